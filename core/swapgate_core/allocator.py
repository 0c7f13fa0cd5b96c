"""All tuning of memory allocation. Each function is for the whole process."""

from __future__ import annotations

import os

_M_ARENA_MAX = -8  # mallopt(3)
_LARGEST_REUSED_BYTES = 8 * 2**20


def avoid_huge_pages() -> None:
    """With them, Arrow's allocator holds tens of megabytes that it does not use. Call it early."""
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")


def reuse_large_blocks() -> None:
    """Once glibc has freed a large block, it keeps smaller ones for reuse (M_MMAP_THRESHOLD).

    Otherwise each batch faults its copies in anew, which costs more than searching them.
    """
    bytes(_LARGEST_REUSED_BYTES)


def use_one_heap() -> None:
    """Otherwise Arrow's heap, and glibc's for each thread, each stay at their own highest use."""
    import ctypes
    import platform

    import pyarrow as pa

    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        pa.set_memory_pool(pa.system_memory_pool())
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # for worker processes
