"""Wire formats. Each module here is the API of that name, and lists the hosts that speak it."""

from __future__ import annotations

import functools
import importlib
import pkgutil

from swapgate_evaluator.replay.apis.base import Api, Completion, Host

__all__ = ["Api", "Completion", "Host", "all_apis"]


@functools.cache
def all_apis() -> dict[str, Api]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if module.name != "base")
    return {name: importlib.import_module(f"{__name__}.{name}").API for name in names}
