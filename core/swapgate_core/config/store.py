"""`[store]`: how long events are kept."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from pydantic import Field, field_validator

from swapgate_core.config.base import Duration, Section


class StoreConfig(Section):
    retention: Duration | None = Field(None, description="Erase older events. Off by default.")

    @field_validator("retention", mode="wrap")
    @classmethod
    def _as_meant(cls, given: Any, read: Callable[[Any], timedelta | None]) -> timedelta | None:
        """Whoever writes 6m for months, or 0d for no limit, would lose every event."""
        if (age := read(given)) == timedelta(0):
            raise ValueError("zero would erase everything; leave it out to keep everything")
        if str(given).strip().endswith("m"):
            raise ValueError("m is minutes, not months; write hours, days or weeks, as in 180d")
        return age
