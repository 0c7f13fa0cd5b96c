"""Judges turn an answer into a ruling."""

from __future__ import annotations

import pkgutil

from swapgate_core.config import Config
from swapgate_evaluator.case import Suite
from swapgate_evaluator.judge.base import Judge, Ruling, score

__all__ = ["Judge", "Ruling", "load_judge", "score"]

_BUILT_IN = {
    "combined": "CombinedJudge",
    "deterministic": "DeterministicJudge",
    "llm": "LlmJudge",
    "typed": "TypedJudge",
}


def load_judge(config: Config, suite: Suite) -> Judge:
    """The configured judge, or the default one for this kind of suite."""
    name = config.judge.name or _default(config, suite)
    if name in _BUILT_IN:
        kind: type[Judge] = pkgutil.resolve_name(f"{__name__}.{name}:{_BUILT_IN[name]}")
        return kind.create(config, suite)
    # Listing entry points reads every installed package's metadata, so only plug-ins pay for it.
    from swapgate_evaluator.judge.plugins import Guarded, load_plugin

    plugin = load_plugin("swapgate.judges", name, Judge, _BUILT_IN)  # type: ignore[type-abstract]
    return Guarded(name, plugin.create(config, suite))


def _default(config: Config, suite: Suite) -> str:
    if suite.origin == "catalog":
        return "combined"
    return "llm" if config.judge.model else "deterministic"
