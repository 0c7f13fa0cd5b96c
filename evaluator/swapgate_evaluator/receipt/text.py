"""The text of a case: signed through a salted hash, so that it can be erased afterwards.

These functions work on a case as JSON, as `sdk/src/text.ts` does.
"""

from __future__ import annotations

import os
from typing import Any

from swapgate_evaluator.canonical import content_hash

Json = dict[str, Any]

_EMPTY: Json = {"salt": None, "prompt": "", "output": None, "tool_calls": [], "reasons": []}
"""The keys that hold text, at any depth of a case, with their values once erased."""


def salted(case: Json) -> Json:
    fresh = case | {"salt": os.urandom(16).hex()}
    return fresh | {"text_hash": _text_hash(fresh)}


def erased(value: Any) -> Any:
    """What is left of a case without its text. This is the form that is signed."""
    if isinstance(value, dict):
        kept = {
            key: erased(item)
            for key, item in value.items()
            if type(item) in (dict, list) and key not in _EMPTY
        }
        return value | kept | {key: empty for key, empty in _EMPTY.items() if key in value}
    if isinstance(value, list):
        return [erased(item) for item in value]
    return value


def is_intact(case: Any) -> bool:
    """Whether it has all of the text that was signed, or none."""
    if not isinstance(case, dict) or case.get("salt") is None:
        return bool(case == erased(case))
    return case.get("text_hash") == _text_hash(case)


def signed_part(receipt: Json) -> Json:
    signed = {k: value for k, value in receipt.items() if k not in ("content_hash", "signatures")}
    if receipt["version"] > 1 and "cases" in signed:
        signed["cases"] = erased(signed["cases"])
    return signed


def _text_hash(case: Json) -> str:
    return content_hash({key: value for key, value in case.items() if key != "text_hash"})
