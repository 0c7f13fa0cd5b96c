"""Adding one stored call to a suite."""

from __future__ import annotations

import pyarrow.compute as pc

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, SuiteError
from swapgate_core.event import TraceEvent
from swapgate_core.redaction.media import media_kinds
from swapgate_evaluator.case import Case
from swapgate_evaluator.cluster.index import Index, open_index
from swapgate_evaluator.draft.events import case_of, salt_of
from swapgate_evaluator.draft.redaction import CaseRedactor
from swapgate_evaluator.draft.sharing import split_shared
from swapgate_evaluator.draft.template import draft_template
from swapgate_evaluator.erasure.expiry import note_copies
from swapgate_evaluator.suite.model import FORMAT_VERSION, ClusterEntry, SuiteFile

_EXAMPLES = 60  # answers to learn checks from, for a template that the suite does not have


def add_call(config: Config, suite: SuiteFile, event_id: str) -> SuiteFile:
    """It joins its cluster, or another of its template, or else starts a new one."""
    held = (case.events or [case.id] for cluster in suite.clusters for case in cluster.cases)
    if any(event_id in events for events in held):
        raise SuiteError("This call is in that suite already.")
    index = open_index(config)
    rows = index.table.filter(pc.equal(index.table["id"], event_id)).to_pylist()
    if not rows:
        raise NotFoundError("This call is no longer in the store.")
    [event] = index.events([event_id])
    if problem := _why_not_replayable(config, event):
        raise SuiteError(f"This call cannot be a case: {problem}.")
    redactor = CaseRedactor(config)
    [event] = redactor.events([event])
    case = case_of(event, rows[0]["template"], rows[0]["cluster"])
    related = [cluster for cluster in suite.clusters if cluster.template == case.template]
    home = max(related, key=lambda c: (c.id == case.cluster, c.share), default=None)
    grown = _joined(home, case) if home else _new_cluster(index, case, redactor)
    grown.cases[-1].salt = salt_of(event)
    note_copies(config, [event])
    clusters = [grown if cluster is home else cluster for cluster in suite.clusters]
    clusters += [] if home else [grown]
    return suite.model_copy(update={"clusters": clusters, "version": FORMAT_VERSION})


def _why_not_replayable(config: Config, event: TraceEvent) -> str | None:
    if media_kinds(event.messages or []) and not config.draft.media:
        return "its images or files are not redacted. `media = true` under [draft] allows them"
    return "it ended in an error" if event.status == "error" else event.incomplete


def _joined(cluster: ClusterEntry, case: Case) -> ClusterEntry:
    """What the cases have in common is worked out again, as the new one may share less."""
    shared, (*earlier, added) = split_shared([*map(cluster.case, cluster.cases), case])
    entries = [
        entry.model_copy(
            update={"messages": new.messages, "tools": new.tools, "params": new.params}
        )
        for entry, new in zip(cluster.cases, earlier, strict=True)
    ]
    return cluster.model_copy(update={"shared": shared, "cases": [*entries, added]})


def _new_cluster(index: Index, case: Case, redactor: CaseRedactor) -> ClusterEntry:
    """Its share is 0, since one chosen call is no sample of its traffic."""
    alike = index.table.filter(pc.equal(index.table["template"], case.template))
    others = index.events(set(alike["id"][-_EXAMPLES:].to_pylist()) - {case.id})
    answered = redactor.events([e for e in others if e.status == "ok" and not e.incomplete])
    cases = [case, *(case_of(event, case.template, case.cluster) for event in answered)]
    [drafted] = draft_template(cases, {case.id}, index.clusters, {case.cluster: 0})
    return redactor.names([drafted])[0]
