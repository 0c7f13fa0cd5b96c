"""Numbers and lists as reasons, summaries and reports write them."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_core.escape import one_line

_LISTED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(one_line(name, 50) for name in names[:_LISTED])
    return f"{shown} and {len(names) - _LISTED:,} more" if len(names) > _LISTED else shown


def percent(share: float) -> str:
    """A threshold, with as many digits as it was given."""
    return f"{share * 100:g}%"


def points(share: float) -> str:
    return f"{share * 100:g} point{'' if share == 0.01 else 's'}"


def rate(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "-"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"
