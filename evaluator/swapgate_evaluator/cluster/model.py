"""What was learned from a sample, and assigning any call with it. It holds hashes, not traffic."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from swapgate_evaluator.cluster.prompts import BATCH, Prompt, read_prompts
from swapgate_evaluator.cluster.tokens import Array
from swapgate_evaluator.cluster.tree import Routes, Tree
from swapgate_evaluator.cluster.variants import Variants

FREE_FORM, RARE_SYSTEM, NO_CONTENT, RARE_TOOL = range(4)
CATCH_ALLS = {
    FREE_FORM: ("free-form", "Free-form prompts"),
    RARE_SYSTEM: ("rare-prompts", "Rare system prompts"),
    NO_CONTENT: ("no-content", "Calls without content"),
    RARE_TOOL: ("rare-tools", "Rarely called tools"),
}
"""The key and name of each node that takes the calls which fit no template."""

_MOST_KNOWN = 10_000


def template_id(content: bytes) -> str:
    return "t-" + hashlib.sha256(content).hexdigest()[:10]


@dataclass(frozen=True)
class Router:
    """Gives each prompt a node: by its prompt name or tool if it has one, or else by its text."""

    systems: Tree
    users: Tree
    keyed: dict[str, int]  # by the `template_id` of a prompt's key

    def route(self, prompts: Sequence[Prompt], known: Routes | None = None) -> list[int]:
        """System prompts recur, so `known` keeps where they led from one batch to the next."""
        known = {} if known is None or len(known) > _MOST_KNOWN else known
        starts = list(map(self._start, prompts))
        nodes = self.systems.descend(starts, [p.system for p in prompts], known)
        return self.users.descend(nodes, [p.opening for p in prompts], {})

    def _start(self, prompt: Prompt) -> int:
        if (
            self.keyed
            and (key := prompt.key)
            and (node := self.keyed.get(template_id(key.encode())))
        ):
            return node
        if prompt.tool is not None:
            return RARE_TOOL if prompt.tool else NO_CONTENT
        return RARE_SYSTEM if prompt.system else FREE_FORM


@dataclass(frozen=True)
class Topics:
    buckets: Array  # the hashed character shingles that count
    weights: Array  # a row for each of those, and a column for each topic, largest first


@dataclass(frozen=True)
class Model:
    router: Router
    ids: dict[int, str]  # each node's template, after the user's merges
    by_user: frozenset[int]  # nodes that are told apart by the user message
    splits: dict[str, list[tuple[str, str]]]  # the user's: a text to look for, and its template
    edited_from: dict[str, str]
    topics: dict[str, Topics]
    variants: dict[str, Variants]

    def cluster_ids(self, template: str) -> list[str]:
        if template in self.topics:
            count = self.topics[template].weights.shape[1]
        elif template in self.variants:
            count = self.variants[template].count
        else:
            return [template]
        return [f"{template}.{number}" for number in range(1, count + 1)]

    def templates_of(self, prompts: Sequence[Prompt], known: Routes | None = None) -> list[str]:
        found = [self.ids[node] for node in self.router.route(prompts, known)]
        return list(map(self.after_splits, found, prompts)) if self.splits else found

    def after_splits(self, template: str, prompt: Prompt) -> str:
        for text, part in self.splits.get(template, ()):
            if text in prompt.system or text in prompt.opening:
                return self.after_splits(part, prompt)
        return template

    def clusters_of(self, template: str, prompts: Sequence[Prompt]) -> list[str]:
        """The cluster of each of one template's prompts."""
        if template in self.topics:
            from swapgate_evaluator.cluster.topics import assign_topics  # scipy is slow to import

            numbers = assign_topics(self.topics[template], [p.latest for p in prompts])
        elif template in self.variants:
            numbers = self.variants[template].assign([p.system for p in prompts])
        else:
            return [template] * len(prompts)
        ids = self.cluster_ids(template)
        return [ids[number] for number in numbers]

    def assign(self, table: pa.Table) -> list[str]:
        """The cluster id of each row, which depends on that row alone."""
        found: list[str] = []
        known: Routes = {}
        waiting: dict[str, dict[int, Prompt]] = defaultdict(dict)

        def settle(template: str) -> None:
            rows = waiting.pop(template)
            for row, key in zip(rows, self.clusters_of(template, [*rows.values()]), strict=True):
                found[row] = key

        for prompts in read_prompts(table):
            for prompt, template in zip(prompts, self.templates_of(prompts, known), strict=True):
                if template in self.topics or template in self.variants:
                    waiting[template][len(found)] = prompt
                found.append(template)
            for template in [t for t, rows in waiting.items() if len(rows) >= BATCH // 2]:
                settle(template)
        for template in list(waiting):
            settle(template)
        return found


def template_of(cluster: str) -> str:
    return cluster.partition(".")[0]
