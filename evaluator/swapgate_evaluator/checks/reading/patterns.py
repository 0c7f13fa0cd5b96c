"""Users' regular expressions, run by RE2 in time linear in the text."""

from __future__ import annotations

import functools
from typing import Any


@functools.lru_cache(maxsize=512)
def compile_pattern(pattern: str) -> Any:
    """Raises ValueError for a pattern that RE2 does not accept."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"{problem}; RE2 has no look-around or back-references") from error


def matches(pattern: str, text: str) -> bool:
    return compile_pattern(pattern).search(text.encode(errors="replace").decode()) is not None
