"""Learning templates and topics from a sample of some events."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.describe import EXAMPLES, Cluster, describe
from swapgate_evaluator.cluster.edits import load_edits
from swapgate_evaluator.cluster.identity import identify
from swapgate_evaluator.cluster.model import FREE_FORM, Model, Topics
from swapgate_evaluator.cluster.prompts import Prompt
from swapgate_evaluator.cluster.sample import UNIFORM, draw
from swapgate_evaluator.cluster.skeleton import SLOT, Reading
from swapgate_evaluator.cluster.templates import find_templates
from swapgate_evaluator.cluster.variants import find_variants

_TOPIC_TEXTS = 3_000
_TOPIC_CALLS = 4
"""The fewest sampled calls for each topic that was asked for."""

_USUAL_TOPICS = 8
_USUAL_TEXTS = 25
"""By default a template has `n` topics once it has `n * n` times this many different texts."""

_USUAL_SHARE = 0.02
"""By default a template with less of the traffic has no topics."""

_SHORT = 40
"""Words. Longer input is a document, whose subject says little about the task."""

_NUMBERS = re.compile(r"_[0-9a-f]{12,}|\d+")


@dataclass(frozen=True)
class Clusterer:
    """Small enough to send to a worker with every part."""

    model: Model
    clusters: dict[str, Cluster]
    """Every cluster that `assign` can give. Some may have no events."""

    def assign(self, table: pa.Table) -> list[str]:
        """The cluster id of each row, which depends on that row alone."""
        return self.model.assign(table)


@dataclass(frozen=True, kw_only=True)
class Chosen(Part):
    """The events of a part that were selected by their template, and the model that gave it."""

    ids: pa.Array
    model: Model

    def read(self, columns: Sequence[str], ids: Collection[str] | None = None) -> pa.Table:
        chosen = self.ids.to_pylist()
        return super().read(columns, chosen if ids is None else set(chosen).intersection(ids))


def learn(
    config: Config, parts: Sequence[Part], mapper: Mapper, topics: int | None = None
) -> Clusterer:
    """Find the templates of these events, and at most `topics` topics in each."""
    model, sampled = learn_model(config, parts, mapper, topics)
    examples = defaultdict(list)
    for template, prompts in sampled.items():
        first = prompts[: EXAMPLES * len(model.cluster_ids(template))]
        for prompt, key in zip(first, model.clusters_of(template, first), strict=True):
            examples[key].append(prompt)
    unsampled = {
        key: Cluster(key, "Other prompts", key, "Other prompts", SLOT)
        for key in (*model.ids.values(), *(k for rules in model.splits.values() for _, k in rules))
        if key not in sampled
    }
    return Clusterer(model, unsampled | describe(model, examples, load_edits(config).names))


def learn_model(
    config: Config, parts: Sequence[Part], mapper: Mapper, topics: int | None = None
) -> tuple[Model, dict[str, list[Prompt]]]:
    """The model, and the sampled prompts of each template."""
    sample = draw(parts, mapper, config.draft.seed)
    if parts and isinstance(parts[0], Chosen):  # a few templates alone might be cut differently
        model = replace(parts[0].model, topics={}, variants={})
        nodes = model.router.route(sample.prompts)
    else:
        router, templates, nodes = find_templates(sample)
        (ids, edited_from), edits = identify(templates, config.data), load_edits(config)
        ids = {node: edits.merged(key) for node, key in ids.items()}
        by_user = frozenset(node for node, template in templates.items() if template.by_user)
        model = Model(router, ids, by_user, edits.split_rules(), edited_from, {}, {})
    sampled = defaultdict(list)
    for node, prompt in zip(nodes, sample.prompts, strict=True):
        sampled[model.after_splits(model.ids[node], prompt)].append(prompt)
    for key, prompts in sampled.items():
        if topics is None and len(prompts) < _USUAL_SHARE * len(sample.prompts):
            continue
        if variants := find_variants([p.system for p in prompts], topics or _USUAL_TOPICS):
            model.variants[key] = variants
        elif found := _topics(prompts, topics, key == model.ids[FREE_FORM], config.draft.seed):
            model.topics[key] = found
    return model, dict(sampled)


def _topics(prompts: list[Prompt], asked: int | None, free_form: bool, seed: int) -> Topics | None:
    wordings = {_NUMBERS.sub("0", p.latest).lower(): p.latest for p in prompts[:UNIFORM]}
    texts = list(wordings.values())[:_TOPIC_TEXTS]
    if asked is None:
        count = min(_USUAL_TOPICS, math.isqrt(len(texts) // _USUAL_TEXTS))
    else:
        count = min(asked, len(texts), len(prompts) // _TOPIC_CALLS)
    if count < 2 or (not free_form and _variable_words(texts[:40]) > _SHORT):
        return None
    from swapgate_evaluator.cluster.topics import find_topics  # scipy is slow to import

    return find_topics(texts, count, seed)


def _variable_words(texts: list[str]) -> float:
    """The usual number of words in which one of these texts differs from the rest."""
    corpus = Corpus(texts)
    constant = corpus.constant(range(len(corpus.texts)))
    readings = map(Reading, corpus.texts)
    return float(np.median([reading.count(~reading.covered(constant)) for reading in readings]))
