"""Template ids that last from night to night.

A new template's id is a hash of its constant text. What looks constant shifts a little as traffic
grows, so the data folder also remembers each id with a sketch of that text: hashes, never words.
"""

from __future__ import annotations

import contextlib
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from swapgate_core.datadir import DataDir
from swapgate_core.versioned import Versioned, read_versioned, write_versioned
from swapgate_evaluator.cluster.templates import Template

FILE_NAME = "templates.json"
_VERSION = 1
_SKETCH = 48
_ALIKE = 0.6
_REMEMBERED = 10_000
_BOILERPLATE = 50
"""A shingle that more known templates than this have does not help to find one."""

Sketches = dict[str, list[int]]


class _Known(Versioned):
    templates: Sketches  # most recently seen first


def identify(templates: dict[int, Template], data: DataDir) -> dict[int, str]:
    """An id for each template: that of the known one most like it, or else a new one."""
    path = data.root / FILE_NAME
    known = _load(path)
    sketches = {n: t.constant[:_SKETCH].tolist() for n, t in templates.items() if not t.key}
    seen = {node: sketch for node, sketch in sketches.items() if templates[node].prompts}
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for _, _, node, key in sorted(
        (-likeness, key != _fresh_id(templates[node]), node, key)
        for likeness, node, key in _matches(seen, known)
    ):
        if node not in ids and key not in taken:
            ids[node] = key
            taken.add(key)
    # Templates that no sampled call ended in take their ids last.
    for node in sorted(templates.keys() - ids.keys(), key=lambda n: (n not in seen, n)):
        key = _fresh_id(templates[node])
        while key in taken:
            key = _hashed(key.encode())
        ids[node] = key
        taken.add(key)
    current = {ids[node]: sketch for node, sketch in seen.items()}
    if any(known.get(key) != sketch for key, sketch in current.items()):
        _save(data, current | {key: old for key, old in known.items() if key not in current})
    return ids


def _fresh_id(template: Template) -> str:
    return _hashed(template.key.encode() or template.constant.astype("<u4").tobytes())


def _hashed(content: bytes) -> str:
    return "t-" + hashlib.sha256(content).hexdigest()[:10]


def _matches(sketches: dict[int, list[int]], known: Sketches) -> Iterator[tuple[float, int, str]]:
    holders, identical = defaultdict(list), defaultdict(list)
    for key, sketch in known.items():
        identical[tuple(sketch)].append(key)
        for shingle in sketch:
            holders[shingle].append(key)
    for node, sketch in sketches.items():
        votes = Counter(k for s in sketch if len(holders[s]) <= _BOILERPLATE for k in holders[s])
        for key in {*identical[tuple(sketch)], *(key for key, _ in votes.most_common(3))}:
            if (likeness := _jaccard(set(sketch), set(known[key]))) >= _ALIKE:
                yield likeness, node, key


def _jaccard(one: set[int], other: set[int]) -> float:
    """Estimated from the lowest hashes of two sets."""
    lowest = sorted(one | other)[:_SKETCH]
    return len(one.intersection(other, lowest)) / max(len(lowest), 1)


def _load(path: Path) -> Sketches:
    remedy = "Delete it. Some templates may then get new ids."
    known = read_versioned(path, _Known, _VERSION, remedy)
    return known.templates if known else {}


def _save(data: DataDir, sketches: Sketches) -> None:
    kept = dict(list(sketches.items())[:_REMEMBERED])
    with contextlib.suppress(OSError):  # a read-only copy of the store can still be clustered
        write_versioned(data.create().root / FILE_NAME, _Known(_VERSION, kept))
