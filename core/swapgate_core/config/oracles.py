"""`[oracles.NAME]`: where the truth about an answer can be run."""

from swapgate_core.config.base import Section


class OracleConfig(Section):
    pass
