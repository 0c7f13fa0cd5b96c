"""Learning clusters from a sample, and assigning every event to one."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster import sample
from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.identity import identify
from swapgate_evaluator.cluster.prompts import BATCH, read_prompts
from swapgate_evaluator.cluster.skeleton import Reading
from swapgate_evaluator.cluster.templates import FREE_FORM, Router, Template, find_templates
from swapgate_evaluator.cluster.variants import Variants, find_variants

if TYPE_CHECKING:
    from swapgate_evaluator.cluster.topics import Topics

_TOPIC_TEXTS = 3_000
_TOPIC_CALLS = 4
"""The fewest sampled calls for each topic that was asked for."""

_USUAL_TOPICS = 8
_USUAL_TEXTS = 25
"""Unasked, a template has `n` topics once it has `n * n` times this many different texts."""

_USUAL_SHARE = 0.02
_SHORT = 40
"""Words. Longer input is a document, whose subject says little about the task."""

_NUMBERS = re.compile(r"_[0-9a-f]{12,}|\d+")


@dataclass(frozen=True)
class Cluster:
    id: str
    name: str
    template: str  # the template's id
    template_name: str
    skeleton: str


@dataclass(frozen=True)
class Clusterer:
    """Small enough to send to a worker with every part."""

    clusters: dict[str, Cluster]
    """Every cluster that `assign` can give. Some may have no events."""

    router: Router
    ids: dict[int, list[str]]  # each template's clusters
    topics: dict[int, Topics | Variants]

    def assign(self, table: pa.Table) -> list[str]:
        """The cluster id of each row, which depends on that row alone."""
        found: list[str] = []
        waiting: dict[int, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))

        def settle(template: int) -> None:
            rows, texts = waiting.pop(template)
            for row, topic in zip(rows, self.topics[template].assign(texts), strict=True):
                found[row] = self.ids[template][topic]

        for prompts in read_prompts(table):
            for prompt, template in zip(prompts, self.router.route(prompts), strict=True):
                if template in self.topics:
                    rows, texts = waiting[template]
                    rows.append(len(found))
                    by_system = isinstance(self.topics[template], Variants)
                    texts.append(prompt.system if by_system else prompt.latest)
                found.append(self.ids[template][0])
            for template in [t for t, (rows, _) in waiting.items() if len(rows) >= BATCH // 2]:
                settle(template)
        for template in list(waiting):
            settle(template)
        return found


def learn(
    config: Config, parts: Sequence[Part], mapper: Mapper, topics: int | None = None
) -> Clusterer:
    """Find the templates of these events, and at most `topics` topics in each."""
    prompts = sample.draw(parts, mapper, config.draft.seed)
    router, templates = find_templates(prompts)
    keys = identify(templates, config.data)
    clusters: dict[int, list[Cluster]] = {}
    models = {}
    for node, template in templates.items():
        key, name = keys[node], template.name
        labels = {key: name}
        if model := _topics(node, template, topics, len(prompts), config.draft.seed):
            models[node] = model
            labels = {f"{key}.{n}": f"{name} › {words}" for n, words in enumerate(model.names, 1)}
        clusters[node] = [Cluster(*label, key, name, template.skeleton) for label in labels.items()]
    ids = {node: [cluster.id for cluster in found] for node, found in clusters.items()}
    return Clusterer({c.id: c for found in clusters.values() for c in found}, router, ids, models)


def _topics(
    node: int, template: Template, asked: int | None, sampled: int, seed: int
) -> Topics | Variants | None:
    prompts = template.prompts
    if asked is None and len(prompts) < _USUAL_SHARE * sampled:
        return None
    if variants := find_variants([p.system for p in prompts], asked or _USUAL_TOPICS):
        return variants
    wordings = {_NUMBERS.sub("0", p.latest).lower(): p.latest for p in prompts[: sample.UNIFORM]}
    texts = list(wordings.values())[:_TOPIC_TEXTS]
    if asked is None:
        count = min(_USUAL_TOPICS, math.isqrt(len(texts) // _USUAL_TEXTS))
    else:
        count = min(asked, len(texts), len(prompts) // _TOPIC_CALLS)
    if count < 2 or (node != FREE_FORM and _variable_words(texts[:40]) > _SHORT):
        return None
    from swapgate_evaluator.cluster.topics import find_topics  # scipy is slow to import

    return find_topics(texts, count, seed)


def _variable_words(texts: list[str]) -> float:
    """The usual number of words in which one of these texts differs from the rest."""
    corpus = Corpus(texts)
    constant = corpus.constant(range(len(corpus.texts)))
    readings = map(Reading, corpus.texts)
    return float(np.median([reading.count(~reading.covered(constant)) for reading in readings]))
