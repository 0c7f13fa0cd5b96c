"""Prove from real traffic that a model swap makes nothing worse.

docs/python.md describes these names. The slow ones load on first use, so the command starts fast.
"""

import importlib
from typing import TYPE_CHECKING

from swapgate_core.errors import (
    InputError,
    InvalidReceiptError,
    NotFoundError,
    StoreError,
    SuiteError,
    SwapgateError,
    UnauthenticatedError,
    UsageError,
)

__all__ = [
    "Config",
    "InputError",
    "InvalidReceiptError",
    "NotFoundError",
    "Receipt",
    "StaleReceiptError",
    "StoreError",
    "SuiteError",
    "SwapgateError",
    "UnauthenticatedError",
    "UnfinishedRunError",
    "UsageError",
    "approve",
    "build_suite",
    "capture",
    "clusters",
    "compare",
    "evaluate",
    "latest",
    "load_config",
    "plan",
    "query",
    "verify",
    "watch",
]

if TYPE_CHECKING:
    from swapgate.api import (
        Config,
        Receipt,
        StaleReceiptError,
        UnfinishedRunError,
        approve,
        build_suite,
        capture,
        clusters,
        compare,
        evaluate,
        latest,
        load_config,
        plan,
        query,
        verify,
        watch,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'swapgate' has no attribute {name!r}")
        return getattr(importlib.import_module("swapgate.api"), name)


def __dir__() -> list[str]:
    return __all__
