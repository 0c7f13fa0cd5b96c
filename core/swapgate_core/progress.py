"""How long work reports itself, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the name of the current step, how much of it is done, and its total if known."""

LINES_VARIABLE, LINE_START = "_SWAPGATE_PROGRESS_LINES", "\x1e"
"""With the variable set, a command tells its parent of its progress in lines of JSON (RFC 7464)."""


def silent(step: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""
