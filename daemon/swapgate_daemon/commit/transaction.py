"""Writing a group of redacted batches in one transaction."""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.erasure.matching import Covered, without
from swapgate_core.event import Feedback, Fragment, Reject, TraceEvent
from swapgate_core.store.live import Store
from swapgate_core.tables import Record, concatenated, only, to_table
from swapgate_daemon.commit import nested
from swapgate_daemon.commit.join import Joiner
from swapgate_daemon.decode.spans.toolsets import TOOLSET
from swapgate_daemon.redact import Outcome, Redacted


def commit(store: Store, joiner: Joiner, batches: Sequence[Redacted]) -> list[Outcome]:
    with store.transaction():
        if store.tombstones.ids or store.tombstones.people:
            batches = [_without_erased(batch, Covered(store.tombstones)) for batch in batches]
        rejects, _ = store.claim(_gather("rejects", Reject, batches))
        store.append("rejects", rejects)
        feedback, fresh_feedback = store.claim(_gather("feedback", Feedback, batches))
        store.append("feedback", feedback)
        events, fresh = store.claim(_gather("traces", TraceEvent, batches))
        fragments = _gather("fragments", Fragment, batches)
        records, toolsets = (
            _log_records(fragments),
            only(fragments, pc.equal(fragments["id"], TOOLSET)),
        )
        events, changed, whole = joiner.add(events, records)
        store.append("traces", events)
        flags = {"traces": iter(fresh), "feedback": iter(fresh_feedback)}
        outcomes = [_outcome(batch, flags) for batch in batches]
        counts = _counts(batches, outcomes)
        counts["otel", "stored", ""] -= joiner.standalone.remove_superseded(events)
        for dropped in joiner.reconcile(changed, toolsets):
            counts[dropped.source, "stored", ""] -= 1
            counts[dropped.source, "skipped", nested.REASON] += 1
        if any(counts.values()):
            store.count({key: records for key, records in counts.items() if records})
        if state := {key: value for batch in batches for key, value in batch.state.items()}:
            store.set_state(state)
    joiner.finish(whole)
    return outcomes


def _without_erased(batch: Redacted, erased: Covered) -> Redacted:
    tables = {name: without(erased, table) for name, table in batch.tables.items()}
    dropped = sum(map(len, batch.tables.values())) - sum(map(len, tables.values()))
    skipped = batch.skipped + Counter({"erased by forget": dropped})
    return dataclasses.replace(batch, tables=tables, skipped=skipped)


def _gather(name: str, kind: type[Record], batches: Sequence[Redacted]) -> pa.Table:
    tables = [batch.tables[name] for batch in batches if batch.tables.get(name)]
    return concatenated(tables) if tables else to_table(kind, [])


def _log_records(fragments: pa.Table) -> pa.Table:
    return only(fragments, pc.not_equal(fragments["id"], TOOLSET)) if len(fragments) else fragments


def _count_records(fragments: pa.Table) -> int:
    """A fragment's id lists the times of the records in it."""
    ids = _log_records(fragments)["id"]
    return len(ids) + int(pc.sum(pc.count_substring(ids, ",")).as_py() or 0)


def _outcome(batch: Redacted, fresh: Mapping[str, Iterator[bool]]) -> Outcome:
    rows = Counter({name: len(table) for name, table in batch.tables.items()})
    new = {name: sum(itertools.islice(flags, rows[name])) for name, flags in fresh.items()}
    return Outcome(
        stored=new["traces"],
        duplicates=sum(rows[name] - stored for name, stored in new.items()),
        fragments=rows["fragments"] and _count_records(batch.tables["fragments"]),
        rejected=rows["rejects"],
        skipped=batch.skipped,
        feedback=new["feedback"],
    )


def _counts(
    batches: Sequence[Redacted], outcomes: Sequence[Outcome]
) -> Counter[tuple[str, str, str]]:
    counts: Counter[tuple[str, str, str]] = Counter()
    for batch, outcome in zip(batches, outcomes, strict=True):
        counts[batch.source, "stored", ""] += outcome.stored
        counts[batch.source, "duplicate", ""] += outcome.duplicates
        counts[batch.source, "log record", ""] += outcome.fragments
        counts[batch.source, "feedback", ""] += outcome.feedback
        counts[batch.source, "rejected", ""] += outcome.rejected
        counts.update({(batch.source, "skipped", why): n for why, n in batch.skipped.items()})
    return counts
