"""A cache for the hot path."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """`memo[key]` is `compute(key)`, for keys that are text, bytes or a tuple of those.

    Senders choose the keys, so the bound is on their total size, which `lru_cache` cannot do.
    A hit is one dictionary look-up. Values are shared and must not be changed.
    """

    def __init__(self, compute: Callable[[Key], Value], most_bytes: int = 2**20) -> None:
        self._compute = compute
        self._most_bytes = most_bytes
        self._bytes = 0

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        parts: Any = key if isinstance(key, tuple) else (key,)
        size = 64 + sum(map(len, parts))
        self._bytes += size
        if self._bytes > self._most_bytes:
            self.clear()
            self._bytes = size
        if size <= self._most_bytes:
            self[key] = value
        return value
