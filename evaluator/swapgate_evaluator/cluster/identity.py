"""Template ids that last from night to night, and the links between a prompt's versions.

A new template's id is a hash of its fixed text. What looks fixed shifts a little as traffic grows,
so the data folder also remembers each id with a MinHash sketch of that text: hashes, never words.
"""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import msgspec

from swapgate_core.datadir import DataDir
from swapgate_core.versioned import Versioned, read_versioned, write_versioned
from swapgate_evaluator.cluster.model import template_id
from swapgate_evaluator.cluster.templates import Template

FILE_NAME = "templates.json"
_VERSION = 1
_SKETCH = 48
_SAME = 0.6
"""The Jaccard similarity from which a text is that of a known template."""

_RELATED = 0.25
"""The similarity from which a text may be an edit of another."""

_REMEMBERED = 10_000
_BOILERPLATE = 50
"""A shingle that more known templates than this have does not help to find one."""

Sketches = dict[str, list[int]]


class _Known(Versioned):
    templates: Sketches = msgspec.field(default_factory=dict)  # most recently seen first
    edited_from: dict[str, str] = msgspec.field(default_factory=dict)
    # The times of each template's first and last sampled call.
    active: dict[str, tuple[int, int]] = msgspec.field(default_factory=dict)


class Identities(NamedTuple):
    ids: dict[int, str]
    edited_from: dict[str, str]


def identify(templates: Mapping[int, Template], data: DataDir) -> Identities:
    """An id for each template: that of the known one most like it, or else a new one."""
    known = _load(data)
    seen = {n: t.fixed[:_SKETCH].tolist() for n, t in templates.items() if t.times}
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for _, _, node, key in sorted(
        (-likeness, key != _fresh_id(templates[node]), node, key)
        for likeness, node, key in _matches(seen, known.templates, _SAME)
    ):
        if node not in ids and key not in taken:
            ids[node] = key
            taken.add(key)
    # Templates that no sampled call ended in take their ids last.
    for node in sorted(templates.keys() - ids.keys(), key=lambda n: (n not in seen, n)):
        key = _fresh_id(templates[node])
        while key in taken:
            key = template_id(key.encode())
        ids[node] = key
        taken.add(key)

    current = {ids[node]: sketch for node, sketch in seen.items()}
    earlier = [(key, old) for key, old in known.templates.items() if key not in current]
    sketches = dict([*current.items(), *earlier][:_REMEMBERED])
    active = {key: span for key, span in known.active.items() if key in sketches}
    for node in seen:
        times = [*templates[node].times, *active.get(ids[node], ())]
        active[ids[node]] = min(times), max(times)
    links = {k: v for k, v in known.edited_from.items() if k in sketches and v not in current}
    for _, node, key in sorted(_matches(seen, sketches, _RELATED)):
        if key != ids[node] and _replaced(active.get(key), templates[node].times):
            links[ids[node]] = key
    if (updated := _Known(_VERSION, sketches, links, active)) != known:
        with contextlib.suppress(OSError):  # a read-only copy of the store can still be clustered
            write_versioned(data.create().root / FILE_NAME, updated)
    return Identities(ids, links)


def known_ids(data: DataDir) -> set[str]:
    return set(_load(data).templates)


def _replaced(old: tuple[int, int] | None, times: list[int]) -> bool:
    """Whether a template began before these calls, and ended before most of them.

    Similar prompts that run side by side are two applications, not two versions of one.
    """
    return old is None or (old[0] < min(times) and old[1] < sorted(times)[len(times) // 4])


def _fresh_id(template: Template) -> str:
    return template_id(template.key.encode() or template.fixed.astype("<u4").tobytes())


def _matches(
    sketches: dict[int, list[int]], known: Sketches, least: float
) -> Iterator[tuple[float, int, str]]:
    holders, identical = defaultdict(list), defaultdict(list)
    for key, sketch in known.items():
        identical[tuple(sketch)].append(key)
        for shingle in sketch:
            holders[shingle].append(key)
    for node, sketch in sketches.items():
        if not sketch:
            continue
        votes = Counter(k for s in sketch if len(holders[s]) <= _BOILERPLATE for k in holders[s])
        for key in {*identical[tuple(sketch)], *(key for key, _ in votes.most_common(4))}:
            if (likeness := _jaccard(set(sketch), set(known[key]))) >= least:
                yield likeness, node, key


def _jaccard(one: set[int], other: set[int]) -> float:
    """Estimated from the lowest hashes of two sets."""
    lowest = sorted(one | other)[:_SKETCH]
    return len(one.intersection(other, lowest)) / max(len(lowest), 1)


def _load(data: DataDir) -> _Known:
    remedy = "Delete it. Some templates may then get new ids."
    return read_versioned(data.root / FILE_NAME, _Known, _VERSION, remedy) or _Known(_VERSION)
