"""Times, and durations as people write them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from swapgate_core.errors import UsageError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `15m`, `36h`, `7d` or `2w`."""
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not found:
        raise UsageError(f"{text!r} is not a duration", "Write one like 15m, 36h, 7d or 2w.")
    return timedelta(seconds=float(found[1]) * _SECONDS[found[2]])


def utc_now() -> datetime:
    """The present without a zone, as the store keeps times."""
    return datetime.now(UTC).replace(tzinfo=None)
