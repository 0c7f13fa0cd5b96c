"""Keeping keys and personal data out of what a run writes."""

from __future__ import annotations

from swapgate_core.config import Config
from swapgate_evaluator.replay.models import Model


class Privacy:
    def __init__(self, config: Config) -> None:
        self._keys: set[str] = set()

    def guard(self, model: Model) -> None:
        self._keys |= {model.key} if model.key else set()

    def message(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text
