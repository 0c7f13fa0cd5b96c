"""Learning templates: first from system prompts, then from the user messages under each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.model import (
    CATCH_ALLS,
    FREE_FORM,
    RARE_SYSTEM,
    Router,
    template_id,
)
from swapgate_evaluator.cluster.prompts import BATCH, Prompt
from swapgate_evaluator.cluster.recurring import Group
from swapgate_evaluator.cluster.sample import UNIFORM, Sample
from swapgate_evaluator.cluster.splits import split
from swapgate_evaluator.cluster.tokens import Array, distinct, mix
from swapgate_evaluator.cluster.tree import Branch, Routes, Tree

_EXAMPLES = 200
_EXTRA_WEIGHT = 0.01
"""What a call weighs in a share if it was sampled only because its prompt is rare."""


@dataclass
class Template:
    key: str = ""  # what identifies it, if its text does not
    fixed: Array = field(default_factory=lambda: np.empty(0, np.uint32))  # sorted shingles
    by_user: bool = False  # whether the user message tells it from others
    times: list[int] = field(default_factory=list)  # of its sampled calls


def find_templates(sample: Sample) -> tuple[Router, dict[int, Template], list[int]]:
    """A router, the template of each node that it can give, and the node of each sampled call."""
    learner = _Learner(sample.prompts)
    router = learner.router()
    known: Routes = {}
    nodes = [
        node
        for start in range(0, len(sample.prompts), BATCH)
        for node in router.route(sample.prompts[start : start + BATCH], known)
    ]
    routed = defaultdict(list)
    for prompt, time, node in zip(*sample, nodes, strict=True):
        routed[node].append(prompt)
        learner.templates[node].times.append(time)
    for node, prompts in learner.members.items():
        learner.fix_text(learner.templates[node], (routed[node] or prompts)[:_EXAMPLES])
    return router, learner.templates, nodes


class _Learner:
    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self.keys = sorted({p.key for p in prompts if p.key})
        self.prompts = [p for p in prompts if not p.name and p.tool is None]
        self.uniform = set(map(id, prompts[:UNIFORM]))  # equal prompts may be in and out of it
        self.systems = Corpus([p.system for p in self.prompts])
        self.users = Corpus([p.opening for p in self.prompts])
        self.templates = {node: Template(key) for node, (key, _) in CATCH_ALLS.items()}
        self.members: dict[int, list[Prompt]] = {}

    def router(self) -> Router:
        systems: list[Branch] = []
        users: list[Branch] = []
        left = self._grow(RARE_SYSTEM, [p for p in self.prompts if p.system], systems, False)
        left[FREE_FORM] = [p for p in self.prompts if not p.system]
        for node, prompts in left.items():
            self._grow(node, prompts, users, True)
        keyed = {template_id(key.encode()): self._add(Template(key)) for key in self.keys}
        return Router(Tree.of(systems), Tree.of(users), keyed)

    def _add(self, template: Template) -> int:
        self.templates[node := len(self.templates)] = template
        return node

    def _grow(
        self, root: int, prompts: list[Prompt], branches: list[Branch], by_user: bool
    ) -> dict[int, list[Prompt]]:
        """Split a node as far as it goes, and return the prompts that stay at each node."""
        if not prompts:
            return {}
        corpus = self.users if by_user else self.systems
        by_text = defaultdict(list)
        for prompt in prompts:
            by_text[corpus.number[prompt.opening if by_user else prompt.system]].append(prompt)
        uses = np.array([_conversations(same) for same in by_text.values()])
        drawn = [sum(id(p) in self.uniform for p in same) for same in by_text.values()]
        weights = np.minimum(uses, drawn) + _EXTRA_WEIGHT * uses
        questions = {n: [p.latest for p in same[:_EXAMPLES]] for n, same in by_text.items()}
        is_root = root == (FREE_FORM if by_user else RARE_SYSTEM)
        numbers = np.array(list(by_text))
        whole = Group(corpus, numbers, uses, weights, None if by_user else questions, is_root)
        pending, left = [(root, whole)], {}
        while pending:
            node, group = pending.pop()
            stays = np.ones(len(group.numbers), bool)
            for block in split(group) if group.is_root or len(group.numbers) > 1 else ():
                child, inner = self._add(Template(by_user=by_user)), group.narrowed(block.members)
                self.members[child] = [p for number in inner.numbers for p in by_text[number]]
                branches.append(Branch(node, child, block.shingles))
                pending.append((child, inner))
                stays[block.members] = False
            left[node] = [p for number in group.numbers[stays] for p in by_text[number]]
        return left

    def fix_text(self, template: Template, prompts: list[Prompt]) -> None:
        template.fixed = _fixed(self.systems, [p.system for p in prompts])
        if template.by_user:
            wrapping = _fixed(self.users, [p.opening for p in prompts])
            template.fixed = distinct(np.concatenate([template.fixed, mix(wrapping)]))


def _conversations(prompts: list[Prompt]) -> int:
    """How many separate uses a text had. Retries and later turns of one chat count once."""
    if len(prompts) == 1:
        return 1
    calls = {(p.turns, p.opening, p.latest) for p in prompts}
    return max(Counter(turns for turns, *_ in calls).values())


def _fixed(corpus: Corpus, texts: list[str]) -> Array:
    return corpus.constant([corpus.number[text] for text in dict.fromkeys(texts)])
