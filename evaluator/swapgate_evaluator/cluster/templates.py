"""Learning templates: first from system prompts, then from the user messages under each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from swapgate_core.escape import one_line
from swapgate_evaluator.cluster import sample
from swapgate_evaluator.cluster.candidates import Field, Group
from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.prompts import BATCH, Prompt
from swapgate_evaluator.cluster.skeleton import SLOT, Reading, short_names
from swapgate_evaluator.cluster.splits import split
from swapgate_evaluator.cluster.tokens import Array, distinct, look_up, mix
from swapgate_evaluator.cluster.tree import Branch, Tree

FREE_FORM, RARE_SYSTEM, NO_CONTENT, RARE_TOOL = range(4)
_CATCH_ALLS = {
    FREE_FORM: ("free-form", "Free-form prompts"),
    RARE_SYSTEM: ("rare-prompts", "Rare system prompts"),
    NO_CONTENT: ("no-content", "Calls without content"),
    RARE_TOOL: ("rare-tools", "Rarely called tools"),
}
_DEEPEST = 8
_EXAMPLES = 200
_VALUES_COMPARED = 20
_WRAPPER = 0.8
"""Text around this share of a system prompt's messages is part of that same template."""


@dataclass
class Template:
    name: str
    skeleton: str
    key: str = ""  # what identifies a template that has no text
    constant: Array = field(default_factory=lambda: np.empty(0, np.uint32))
    prompts: list[Prompt] = field(default_factory=list)


@dataclass(frozen=True)
class Router:
    """Gives each prompt the number of its template."""

    systems: Tree
    users: Tree
    tools: dict[str, int]
    same_as: dict[int, int]  # nodes that are only a step on the way, and their templates

    def route(self, prompts: Sequence[Prompt]) -> list[int]:
        nodes = [
            self.tools.get(p.tool, RARE_TOOL)
            if p.tool is not None
            else (RARE_SYSTEM if p.system else FREE_FORM)
            for p in prompts
        ]
        nodes = self.systems.descend(nodes, [p.system for p in prompts])
        nodes = self.users.descend(nodes, [p.opening for p in prompts])
        return [self.same_as.get(node, node) for node in nodes]


def find_templates(prompts: Sequence[Prompt]) -> tuple[Router, dict[int, Template]]:
    """A router, and every template that it can give."""
    return _Learner(prompts).learn()


class _Learner:
    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self.prompts = prompts
        self.uniform = set(map(id, prompts[: sample.UNIFORM]))  # equal prompts may be in and out
        self.systems = Corpus([p.system for p in prompts])
        self.users = Corpus([p.opening for p in prompts])
        self.members: dict[int, list[Prompt]] = {node: [] for node in _CATCH_ALLS}
        self.by_user: set[int] = set()
        self.same_as: dict[int, int] = {}

    def learn(self) -> tuple[Router, dict[int, Template]]:
        instructed = [p for p in self.prompts if p.system]
        bare = [p for p in self.prompts if not p.system and p.tool is None]
        systems: list[Branch] = []
        users: list[Branch] = []
        left = self._grow(RARE_SYSTEM, instructed, Field.SYSTEM, systems)
        for node, prompts in left.items():
            self._grow(node, prompts, Field.USER_AFTER_SYSTEM, users)
        self._grow(FREE_FORM, bare, Field.USER, users)

        names = sorted({p.tool for p in self.prompts if p.tool})
        tools = {name: number for number, name in enumerate(names, len(self.members))}
        router = Router(Tree(systems), Tree(users), {"": NO_CONTENT} | tools, self.same_as)
        routed = defaultdict(list)
        for start in range(0, len(self.prompts), BATCH):
            batch = self.prompts[start : start + BATCH]
            for prompt, node in zip(batch, router.route(batch), strict=True):
                routed[node].append(prompt)
        templates = {
            node: self._describe(node, routed[node])
            for node in self.members
            if node not in self.same_as
        }
        for name, node in tools.items():
            templates[node] = Template(f"Tool {name}", f"{name}({SLOT})", f"tool {name}")
        short = short_names(t.name for t in templates.values() if t.prompts or t.key)
        for template in templates.values():
            template.name = short.get(template.name) or one_line(template.name)
        return router, templates

    def _grow(
        self, root: int, prompts: list[Prompt], kind: Field, branches: list[Branch]
    ) -> dict[int, list[Prompt]]:
        """Split a node as far as it goes, and return the prompts that stay at each node."""
        corpus = self.systems if kind is Field.SYSTEM else self.users
        by_text = defaultdict(list)
        for prompt in prompts:
            text = prompt.system if kind is Field.SYSTEM else prompt.opening
            by_text[corpus.number[text]].append(prompt)
        weights = np.array([_conversations(same, kind) for same in by_text.values()])
        drawn = [sum(id(p) in self.uniform for p in same) for same in by_text.values()]
        whole = Group(corpus, kind, np.array(list(by_text)), weights, np.minimum(weights, drawn))
        pending = [(root, whole)] if prompts else []
        left = {}
        while pending:
            node, group = pending.pop()
            stays = np.ones(len(group.numbers), bool)
            for block in split(group) if group.depth < _DEEPEST else ():
                child, inner = len(self.members), group.narrowed(block.members)
                self.members[child] = [p for number in inner.numbers for p in by_text[number]]
                branches.append(Branch(node, child, block.shingles))
                pending.append((child, inner))
                stays[block.members] = False
                wraps = inner.weights.sum() >= _WRAPPER * group.weights.sum()
                if wraps and kind is Field.USER_AFTER_SYSTEM and node == root != RARE_SYSTEM:
                    self.same_as[child] = node
                elif kind is not Field.SYSTEM:
                    self.by_user.add(child)
            left[node] = [p for number in group.numbers[stays] for p in by_text[number]]
        return left

    def _describe(self, node: int, routed: list[Prompt]) -> Template:
        if node in _CATCH_ALLS:
            key, name = _CATCH_ALLS[node]
            return Template(name, SLOT, key, prompts=routed)
        prompts = (routed or self.members[node])[:_EXAMPLES]
        system, constant = _common(self.systems, [p.system for p in prompts])
        # What users wrote in a few calls says nothing about what the application adds.
        if node in self.by_user or len({p.opening for p in prompts}) >= 3:
            user, wrapping = _common(self.users, [p.opening for p in prompts])
        else:
            user = SLOT
        if node in self.by_user:
            constant = distinct(np.concatenate([constant, mix(wrapping)]))
        skeleton = f"system: {system}\nuser: {user}" if system else user
        name = user if node in self.by_user else system
        return Template(name, skeleton, constant=constant, prompts=routed)


def _conversations(prompts: list[Prompt], kind: Field) -> int:
    """How many separate uses a text had. Retries and later turns of one chat count once."""
    if len(prompts) == 1:
        return 1
    calls = {(p.turns, p.opening, p.latest, p.system * (kind is Field.SYSTEM)) for p in prompts}
    return max(Counter(turns for turns, *_ in calls).values())


def _common(corpus: Corpus, texts: list[str]) -> tuple[str, Array]:
    """The skeleton of these texts, and its shingles."""
    texts = list(dict.fromkeys(texts))
    numbers = [corpus.number[text] for text in texts]
    usual = corpus.constant(numbers, _WRAPPER)
    if not len(usual):
        return SLOT, usual
    typical = texts[0]
    if len(set(numbers[:5])) > 1:
        held = [look_up(corpus.shingles[number], usual)[1].sum() for number in numbers[:5]]
        typical = texts[np.argmax(held)]
    reading = Reading(typical)
    return reading.skeleton(usual, texts[:_VALUES_COMPARED]), corpus.constant(numbers)
