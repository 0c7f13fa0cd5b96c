"""Templates by signature: the system prompt without its numbers."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
import pyarrow as pa

from swapgate_core.chat import text_of
from swapgate_core.config import Config
from swapgate_core.escape import one_line
from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part

COLUMNS = ("messages", "tools", "tool_calls", "policy_action")
"""What `Clusterer.assign` reads."""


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

    def assign(self, table: pa.Table) -> list[str]:
        """The cluster id of each row, which depends on that row alone."""
        return [cluster.id for cluster in _clusters(table)]


def learn(
    config: Config, parts: Sequence[Part], mapper: Mapper, topics: int | None = None
) -> Clusterer:
    return Clusterer({c.id: c for found in mapper(_distinct, parts) for c in found})


def _distinct(part: Part) -> set[Cluster]:
    return set(_clusters(part.read(COLUMNS)))


def _clusters(table: pa.Table) -> Iterator[Cluster]:
    for text in table["messages"].to_pylist():
        messages = msgspec.json.decode(text or "[]")
        system = "\n".join(text_of(m) for m in messages if m["role"] == "system")
        skeleton = re.sub(r"\d+", "{n}", system)
        key = "t-" + hashlib.sha256(skeleton.encode()).hexdigest()[:10]
        name = one_line(skeleton, 60) or "No system prompt"
        yield Cluster(key, name, key, name, skeleton)
