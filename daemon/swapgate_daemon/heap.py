"""Keeping freed memory usable, in a process whose threads pass megabytes to each other."""

from __future__ import annotations

import ctypes
import os
import platform

import pyarrow as pa

_M_ARENA_MAX = -8  # mallopt(3)


def use_one_heap() -> None:
    """Otherwise Arrow's heap, and glibc's for each thread, each stay at their own highest use."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        pa.set_memory_pool(pa.system_memory_pool())
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # for worker processes
