"""Times, and durations as people write them."""

from __future__ import annotations

import re
import time
from datetime import UTC, datetime, timedelta

from swapgate_core.errors import UsageError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST_YEARS = 200


def parse_duration(text: str) -> timedelta:
    """Read `90s`, `15m`, `36h`, `7d` or `2w`."""
    remedy = "Write one like 15m, 36h, 7d or 2w."
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdwSMHDW])", text.strip())):
        raise UsageError(f"{text!r} is not a duration", remedy)
    if found[2] == "M":
        raise UsageError(f"{text!r} could mean minutes or months", remedy)
    seconds = float(found[1]) * _SECONDS[found[2].lower()]
    if seconds > _LONGEST_YEARS * 365 * _SECONDS["d"]:
        raise UsageError(f"{text!r} is longer than {_LONGEST_YEARS} years", remedy)
    return timedelta(seconds=seconds)


def utc_now() -> datetime:
    """The present without a zone, as the store keeps times."""
    return datetime.now(UTC).replace(tzinfo=None)


class Every:
    """Says when a chore is due: after `first` seconds, and then each `seconds`."""

    def __init__(self, seconds: float, first: float | None = None) -> None:
        self._seconds = seconds
        self._next = time.monotonic() + (seconds if first is None else first)

    def due(self) -> bool:
        if is_due := time.monotonic() >= self._next:
            self._next = time.monotonic() + self._seconds
        return is_due
