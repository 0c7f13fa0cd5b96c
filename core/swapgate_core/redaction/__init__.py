"""Replacing personal data with keyed pseudonyms."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from swapgate_core.redaction.kinds import PSEUDONYM

if TYPE_CHECKING:
    from swapgate_core.redaction.key import pseudonym_key
    from swapgate_core.redaction.redactor import Redactor

__all__ = ["PSEUDONYM", "Redactor", "pseudonym_key"]

_HOMES = {"Redactor": "redactor", "pseudonym_key": "key"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that code which only reads pseudonyms starts quickly."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
