"""`[store]`: how long events are kept."""

from pydantic import Field

from swapgate_core.config.base import Duration, Section


class StoreConfig(Section):
    retention: Duration | None = Field(None, description="Erase older events. Off by default.")
