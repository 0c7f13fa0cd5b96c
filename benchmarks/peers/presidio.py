"""Presidio's pattern recognisers, without a language model. They only find, and replace nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.process import Process, expect

_SCRIPT = Path(__file__).with_name("guests") / "presidio_search.py"


def search(peers: Path, folder: Path, texts: Sequence[str]) -> tuple[str, float]:
    """Presidio's name and version, and the CPU-seconds that it takes after starting up."""
    (folder / "texts.json").write_text(json.dumps(texts))
    with Process([peers / "presidio/bin/python", _SCRIPT, "texts.json"], folder, {}) as process:
        result = json.loads(process.finish().output.splitlines()[-1])
    expect("addresses found", result["addresses"], sum(text.count("@example.") for text in texts))
    return f"Presidio {result['version']}", result["cpu"]
