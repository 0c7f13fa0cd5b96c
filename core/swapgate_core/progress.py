"""How long work reports itself, without knowing who is watching."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the name of the current step, how much of it is done, and its total if known."""


def silent(step: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""
