"""`[watch]`: how live traffic is held against a suite."""

from swapgate_core.config.base import Section


class WatchConfig(Section):
    pass
