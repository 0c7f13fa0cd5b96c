"""Names and skeletons, read from a few calls of each cluster so that no text has to be stored."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from swapgate_core.escape import one_line
from swapgate_core.redaction.names import likely_names
from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.keywords import INSIDE_SENTENCE, keywords
from swapgate_evaluator.cluster.model import CATCH_ALLS, Model, template_of
from swapgate_evaluator.cluster.prompts import Prompt
from swapgate_evaluator.cluster.skeleton import SLOT, Reading, merge_slots, short_names
from swapgate_evaluator.cluster.tokens import look_up

EXAMPLES = 100
"""Calls of a cluster that are enough to describe it."""

_COMPARED = 30
_USUAL = 0.8
"""Text in this share of a template's calls is shown in its skeleton."""


@dataclass(frozen=True)
class Cluster:
    id: str
    name: str
    template: str  # the template's id
    template_name: str
    skeleton: str
    edited_from: str | None = None  # the template that this one's prompt was before an edit


def describe(
    model: Model, examples: Mapping[str, Sequence[Prompt]], names: Mapping[str, str]
) -> dict[str, Cluster]:
    """Every cluster of the templates that have examples. `names` are the user's own."""
    clusters = {}
    for template, (name, skeleton) in describe_templates(model, examples, names).items():
        keys = model.cluster_ids(template)
        labels = [name]
        if len(keys) > 1:
            by_system = template in model.variants
            texts = [
                [p.system if by_system else p.latest for p in examples.get(k, ())] for k in keys
            ]
            labels = [f"{name} › {words}" for words in keywords(texts)]
        link = model.edited_from.get(template)
        for key, label in zip(keys, labels, strict=True):
            clusters[key] = Cluster(key, label, template, name, skeleton, link)
    return clusters


def describe_templates(
    model: Model, examples: Mapping[str, Sequence[Prompt]], names: Mapping[str, str]
) -> dict[str, tuple[str, str]]:
    """The name and the skeleton of each template that has examples."""
    by_template = defaultdict(list)
    for key, prompts in sorted(examples.items()):
        by_template[template_of(key)].append(prompts)
    mixed = {
        template: [p for p in chain(*zip_longest(*groups)) if p][:EXAMPLES]
        for template, groups in by_template.items()
    }
    nodes = iter(model.router.route([p for prompts in mixed.values() for p in prompts]))
    outlines = {t: _outline(model, [(next(nodes), p) for p in found]) for t, found in mixed.items()}
    split_on = {key: text for rules in model.splits.values() for text, key in rules}
    short = short_names(title for title, _ in outlines.values())
    described = {}
    for template, (title, skeleton) in outlines.items():
        name = one_line(split_on[template], 60) if template in split_on else short[title]
        described[template] = names.get(template, name), skeleton
    return described


def _outline(model: Model, routed: list[tuple[int, Prompt]]) -> tuple[str, str]:
    """A template's title and skeleton. One that was merged is shown by its commonest part."""
    [(node, _)] = Counter(node for node, _ in routed).most_common(1)
    prompts = [prompt for other, prompt in routed if other == node]
    if node in CATCH_ALLS:
        return CATCH_ALLS[node][1], SLOT
    if (tool := prompts[0].tool) is not None:
        return prompts[0].name or f"Tool {tool}", f"{tool}({SLOT})"
    system = _skeleton([p.system for p in prompts])
    # What users wrote in one or two calls says nothing about what the application adds.
    told = node in model.by_user or len({p.opening for p in prompts}) > 2
    user = _skeleton([p.opening for p in prompts]) if told else SLOT
    title = prompts[0].name or _without_names(user if node in model.by_user else system)
    return title, f"system: {system}\nuser: {user}" if system else user


def _skeleton(texts: list[str]) -> str:
    texts = list(dict.fromkeys(texts))[:_COMPARED]
    if len(texts) == 1:
        return merge_slots(texts[0])
    corpus = Corpus(texts)
    numbers = [corpus.number[text] for text in texts]
    usual = corpus.constant(numbers, _USUAL)
    if not len(usual):
        return SLOT
    held = [look_up(corpus.shingles[number], usual)[1].sum() for number in numbers[:5]]
    return Reading(texts[np.argmax(held)]).skeleton(usual, texts)


def _without_names(title: str) -> str:
    """With a slot for each known given name, and each word that is capitalised in mid-sentence."""
    for name in likely_names(title):
        title = title.replace(name, SLOT)
    return merge_slots(INSIDE_SENTENCE.sub(lambda w: SLOT if w[0].istitle() else w[0], title))
