"""The template and topic of every stored event, kept up to date a segment at a time."""

from __future__ import annotations

import functools
import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.config import Config
from swapgate_core.event import TraceEvent
from swapgate_core.parallel import Mapper, open_mapper
from swapgate_core.progress import Progress, silent
from swapgate_core.store import scan
from swapgate_core.store.part import engine
from swapgate_evaluator.cluster import stored
from swapgate_evaluator.cluster.clusterer import learn_model
from swapgate_evaluator.cluster.describe import EXAMPLES, Cluster, describe, describe_templates
from swapgate_evaluator.cluster.edits import load_edits
from swapgate_evaluator.cluster.model import Model, template_of
from swapgate_evaluator.cluster.prompts import COLUMNS, Prompt, read_prompts
from swapgate_evaluator.cluster.spend import SPEND_COLUMNS, spend_of

_REPETITIVE = ("service", "model", "response_model", "status")
_COPIED = ("id", "ts", *_REPETITIVE, "latency_ms", "input_tokens", "output_tokens")
_FEW_EXAMPLES = 5
_STALE_SECONDS = 3600
_STALE_GROWTH = 0.1


@dataclass(frozen=True)
class Index:
    config: Config
    model: Model
    parts: Sequence[tuple[scan.Part, pa.Table]]  # each with the rows of its events
    stale: bool
    """Whether enough has changed since the templates were learned that there may be new ones."""

    @functools.cached_property
    def table(self) -> pa.Table:
        """A row for each event: its `template`, `cluster`, `spend_usd` and `_COPIED` columns."""
        return pa.concat_tables(rows for _, rows in self.parts)

    @functools.cached_property
    def clusters(self) -> dict[str, Cluster]:
        """Every cluster that has events."""
        return describe(self.model, self._prompts(), load_edits(self.config).names)

    def template_names(self) -> dict[str, str]:
        """Quicker than `clusters`, which also finds the keywords of each topic."""
        described = describe_templates(self.model, self._prompts(), load_edits(self.config).names)
        return {template: name for template, (name, _) in described.items()}

    def _prompts(self) -> dict[str, list[Prompt]]:
        """Some of each cluster, from as few segments as hold them all."""
        unread = {n: _counts(rows["cluster"]) for n, (_, rows) in enumerate(self.parts)}
        totals = sum(unread.values(), Counter[str]())
        examples: dict[str, list[Prompt]] = defaultdict(list)
        read = Counter[str]()
        while missing := {key for key, n in totals.items() if read[key] < min(n, _FEW_EXAMPLES)}:
            best = max(unread, key=lambda n: sum(min(unread[n][k], EXAMPLES) for k in missing))
            read += unread.pop(best)
            part, rows = self.parts[best]
            wanted = _first_of_each(rows, missing)
            table = part.read(["id", *COLUMNS], wanted)
            prompts = (prompt for batch in read_prompts(table) for prompt in batch)
            for event, prompt in zip(table["id"].to_pylist(), prompts, strict=True):
                examples[wanted[event]].append(prompt)
        return examples

    def events(self, ids: Collection[str]) -> list[TraceEvent]:
        wanted = pa.array(list(ids), pa.string())
        held = ((p, rows["id"].filter(pc.is_in(rows["id"], wanted))) for p, rows in self.parts)
        return [event for part, own in held if len(own) for event in part.events(own.to_pylist())]

    def examples(self, most: int) -> dict[str, list[TraceEvent]]:
        """Some events of each template, drawn from all of its traffic."""
        with engine().cursor() as cursor:
            cursor.register("calls", self.table)
            query = "select template, min_by(id, hash(id), ?) from calls group by template"
            chosen = cursor.execute(query, [most]).fetchall()
        events = {event.id: event for event in self.events([i for _, ids in chosen for i in ids])}
        return {template: [events[i] for i in ids if i in events] for template, ids in chosen}


def index_of(
    config: Config, parts: Sequence[scan.Part], topics: int | None, progress: Progress = silent
) -> Index:
    """An index of these events alone, which is not stored."""
    tables = []
    with open_mapper(config) as mapper:
        progress("Finding templates", 0, None)
        model, _ = learn_model(config, parts, mapper, topics)
        for rows in mapper(functools.partial(_assign, config, model), parts):
            tables.append(rows)
            progress("Assigning calls", len(tables), len(parts))
    return Index(config, model, list(zip(parts, tables, strict=True)), stale=False)


def open_index(config: Config, *, relearn: bool = False, progress: Progress = silent) -> Index:
    """Assign the events that are new since the last call.

    Templates are learned if they never were or the user has merged or split some since. With
    `relearn` they are also learned if the store has changed, and every event is assigned again.
    """
    parts, edits = scan.select(config), load_edits(config)
    rules, learned = _digest(edits.merges, edits.splits), stored.load_model(config.data)
    names = [_name(part) for part in parts]
    with open_mapper(config) as mapper:
        if not learned or learned.edits != rules or (relearn and learned.parts != _digest(names)):
            progress("Finding templates", 0, None)
            model, _ = learn_model(config, parts, mapper)
            events = sum(part.read(["count(*) as n"])["n"][0].as_py() for part in parts)
            learned = stored.Learned(model, rules, _digest(names), events, time.time())
            stored.save_model(config.data, learned)
        prices = {name: model.model_dump() for name, model in config.models.items()}
        version = _digest(learned.time, prices, _COPIED)
        keyed = {_digest(version, n): p for n, p in zip(names, parts, strict=True)}
        rows = list(_assignments(config, learned.model, keyed, mapper, progress).values())
    change = abs(sum(map(len, rows)) - learned.events)
    old = time.time() - learned.time > _STALE_SECONDS and learned.parts != _digest(names)
    stale = old or change > _STALE_GROWTH * learned.events
    return Index(config, learned.model, list(zip(parts, rows, strict=True)), stale)


_loaded: dict[str, pa.Table] = {}
"""The assignments that this process read last, so that a server does not read them again."""


def _assignments(
    config: Config, model: Model, parts: dict[str, scan.Part], mapper: Mapper, progress: Progress
) -> dict[str, pa.Table]:
    global _loaded
    with ThreadPoolExecutor() as pool:  # Arrow reads without holding the interpreter's lock
        read = pool.map(lambda k: _loaded.get(k) or stored.load_assignments(config.data, k), parts)
        tables = dict(zip(parts, read, strict=True))
    new = [key for key, table in tables.items() if table is None]
    assigned = mapper(functools.partial(_assign, config, model), [parts[key] for key in new])
    for done, (key, table) in enumerate(zip(new, assigned, strict=True), 1):
        stored.save_assignments(config.data, key, table)
        tables[key] = table
        progress("Assigning calls", done, len(new))
    stored.keep_only(config.data, tables)
    _loaded = tables
    return tables


def _assign(config: Config, model: Model, part: scan.Part) -> pa.Table:
    """The part's rows of `Index.table`."""
    table = part.read(list(dict.fromkeys([*_COPIED, *SPEND_COLUMNS, *COLUMNS])))
    clusters = model.assign(table)
    columns = {name: table[name] for name in _COPIED} | {
        "template": pa.array(map(template_of, clusters), pa.string()),
        "cluster": pa.array(clusters, pa.string()),
        "spend_usd": pa.array(spend_of(config, table), pa.float64()),
    }
    encoded = {n: columns[n].dictionary_encode() for n in (*_REPETITIVE, "template", "cluster")}
    return pa.table(columns | encoded)


def _name(part: scan.Part) -> str:
    """What changes whenever the part's events do. Segments are never changed in place."""
    if isinstance(part.source, Path):
        source: object = part.source.name
    elif isinstance(part.source, pa.Table):
        source = part.source["id"].to_pylist(), part.source["messages"].nbytes
    else:
        source = [file.path for file in part.source.files]
    return _digest(source, sorted(part.repeats))


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:24]


def _counts(column: pa.ChunkedArray) -> Counter[str]:
    return Counter({row["values"]: row["counts"] for row in pc.value_counts(column).to_pylist()})


def _first_of_each(rows: pa.Table, clusters: Collection[str]) -> dict[str, str]:
    """Some events of each of these clusters, with their cluster."""
    taken, wanted = Counter[str](), {}
    keys = rows["cluster"].cast(pa.string()).to_pylist()
    for event, key in sorted(zip(rows["id"].to_pylist(), keys, strict=True)):
        if key in clusters and taken[key] < EXAMPLES:
            taken[key] += 1
            wanted[event] = key
    return wanted
