"""Telling a receipt from a suite."""

from __future__ import annotations

import codecs
from pathlib import Path

import msgspec


def is_receipt(path: Path) -> bool:
    """By content, since JSON is also YAML. Only a file that is not valid JSON goes by its name."""
    data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        return "clusters" not in msgspec.json.decode(data, type=dict[str, msgspec.Raw])
    except (ValueError, RecursionError):
        return path.suffix.lower() == ".json"
