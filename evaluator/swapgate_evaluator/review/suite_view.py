"""The part of a suite that is on screen."""

from __future__ import annotations

from pydantic import BaseModel

from swapgate_core.chat import text_of
from swapgate_core.escape import one_line, printable
from swapgate_evaluator.checks import Check, find_faults
from swapgate_evaluator.review.shown import View, shown_answer, shown_message, shown_request
from swapgate_evaluator.suite import SuiteFile, coverage_statement
from swapgate_evaluator.suite.model import CaseEntry, ClusterEntry

CLUSTERS_A_PAGE = 25
CASES_A_PAGE = 8
_LONG_WORDING = 240


class Cursor(BaseModel):
    """Where a person is. `rank` counts among the clusters that the filter lets through."""

    rank: int = 0
    case: int = 0
    search: str = ""
    weak_only: bool = False
    edited: list[str] = []  # these stay listed when no longer weak, or they would vanish in use


def suite_view(suite: SuiteFile, cursor: Cursor) -> View:
    clusters = suite.clusters
    order = [index for index, cluster in enumerate(clusters) if _is_listed(cluster, cursor)]
    order.sort(key=lambda index: -clusters[index].share)
    rank, page = _page(cursor.rank, len(order), CLUSTERS_A_PAGE)
    return {
        "name": suite.name,
        "coverage": coverage_statement(suite),
        "totals": {
            "clusters": len(clusters),
            "cases": sum(len(cluster.cases) for cluster in clusters),
            "must_pass": sum(map(_must_pass, clusters)),
            "weak": sum(map(_is_weak, clusters)),
        },
        "largest_share": max((cluster.share for cluster in clusters), default=0),
        "clusters": {
            "at": rank,
            "total": len(order),
            "rows": [{"at": at, **_summary(clusters[order[at]])} for at in page],
        },
        "cluster": _cluster(clusters[order[rank]], cursor.case) | {"index": order[rank]}
        if order
        else None,
    }


def check_view(check: Check) -> View:
    return {
        "claim": check.describe(),
        "measured": check.measured and check.measured.model_dump(),
        "fields": check.model_dump(mode="json", exclude={"measured"}),
    }


def _page(wanted: int, total: int, size: int) -> tuple[int, range]:
    """The nearest place that exists, and the page that holds it."""
    at = max(min(wanted, total - 1), 0)
    start = at - at % size
    return at, range(start, min(start + size, total))


def _is_listed(cluster: ClusterEntry, cursor: Cursor) -> bool:
    if cursor.weak_only and not _is_weak(cluster) and cluster.id not in cursor.edited:
        return False
    names = f"{cluster.id}\n{cluster.name}\n{cluster.template_name or ''}"
    return cursor.search.strip().casefold() in names.casefold()


def _is_weak(cluster: ClusterEntry) -> bool:
    return cluster.self_test.weak if cluster.self_test else not cluster.checks


def _must_pass(cluster: ClusterEntry) -> int:
    return len(cluster.cases) if cluster.must_pass else sum(c.must_pass for c in cluster.cases)


def _summary(cluster: ClusterEntry) -> View:
    return {
        "name": printable(cluster.name),
        "share": cluster.share,
        "size": len(cluster.cases),
        "weak": _is_weak(cluster),
        "must_pass": _must_pass(cluster),
    }


def _cluster(cluster: ClusterEntry, case: int) -> View:
    at, page = _page(case, len(cluster.cases), CASES_A_PAGE)
    return {
        **_summary(cluster),
        "id": cluster.id,
        "template_name": cluster.template_name and printable(cluster.template_name),
        "all_must_pass": cluster.must_pass,
        "rubric": cluster.rubric,
        "self_test": cluster.self_test and cluster.self_test.model_dump(),
        "checks": [check_view(check) for check in cluster.checks],
        "cases": {
            "at": at,
            "total": len(cluster.cases),
            "rows": [{"at": row, **_case_row(cluster, cluster.cases[row])} for row in page],
        },
        "case": _case(cluster, cluster.cases[at]) if cluster.cases else None,
    }


def _case_row(cluster: ClusterEntry, entry: CaseEntry) -> View:
    case = cluster.case(entry)
    faults = find_faults(case, case.recorded) if case.recorded else []
    last = (entry.messages or case.request.messages)[-1]
    return {
        "opening": printable(one_line(text_of(last), 120)) or entry.id,
        "must_pass": case.must_pass,
        "unchecked": not case.checks,
        "faults": [fault.reason for fault in faults],
    }


def _request(cluster: ClusterEntry, entry: CaseEntry) -> View:
    """Long wording that all the cases share stands apart, where the page folds it."""
    shared, request = cluster.shared, shown_request(cluster.request(entry))
    if len(shared.opening + shared.closing) <= _LONG_WORDING:
        return request
    opening, closing = (
        [{"role": "shared", "content": text}] if text else []
        for text in (shared.opening, shared.closing)
    )
    messages = [*shared.messages, *opening, *entry.messages, *closing]
    return request | {"messages": [shown_message(message) for message in messages]}


def _case(cluster: ClusterEntry, entry: CaseEntry) -> View:
    recorded = entry.recorded
    return {
        **_case_row(cluster, entry),
        "id": entry.id,
        "request": _request(cluster, entry),
        "recorded": recorded and shown_answer(recorded.output, recorded.tool_calls),
        "denied": shown_answer("", entry.denied) if entry.denied else None,
        "key_terms": entry.key_terms.split(),
        "own_checks": [check.describe() for check in entry.checks],
        "rubric": entry.rubric,
    }
