"""Judges turn an answer into a ruling."""

from __future__ import annotations

import pkgutil
from dataclasses import replace

from swapgate_core.config import Config
from swapgate_evaluator.case import Suite
from swapgate_evaluator.judge.auto import AutoJudge
from swapgate_evaluator.judge.base import Judge, Ruling, result_of, without_answer
from swapgate_evaluator.judge.grader import named_model
from swapgate_evaluator.replay import Model

__all__ = ["Judge", "Ruling", "default_judge", "load_judge", "result_of", "without_answer"]

_BUILT_IN = {
    "combined": "CombinedJudge",
    "deterministic": "DeterministicJudge",
    "llm": "LlmJudge",
    "typed": "TypedJudge",
}


def default_judge(suite: Suite) -> str:
    return "combined" if suite.origin == "catalog" else "auto"


def load_judge(config: Config, suite: Suite, name: str, production: Model | None = None) -> Judge:
    """`production` is the `auto` judge's model if the settings name none."""
    if name == "auto":
        own = production and replace(production, stored_only=False, baseline=False)
        return AutoJudge(config, named_model(config) if config.judge.model else own)
    if name in _BUILT_IN:
        kind: type[Judge] = pkgutil.resolve_name(f"{__name__}.{name}:{_BUILT_IN[name]}")
        return kind.create(config, suite)
    # Listing entry points reads every installed package's metadata, so only plug-ins pay for it.
    from swapgate_evaluator.judge.plugins import Guarded, load_plugin

    plugin = load_plugin("swapgate.judges", name, Judge, ["auto", *_BUILT_IN])  # type: ignore[type-abstract]
    return Guarded(name, plugin.create(config, suite))
