"""The part of a suite that is on screen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from swapgate_core.chat import text_of
from swapgate_core.escape import one_line, printable
from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check, find_faults
from swapgate_evaluator.gate.words import counted, listed
from swapgate_evaluator.question import question_of
from swapgate_evaluator.review.edits import SOUND, all_must_pass
from swapgate_evaluator.review.shown import View, recording_of, request_html
from swapgate_evaluator.suite import SuiteFile, coverage_statement
from swapgate_evaluator.suite.model import CaseEntry, ClusterEntry

CLUSTERS_A_PAGE = 25
CASES_A_PAGE = 8
_INSPECTED = 200  # cases of a cluster on which a check is first tried, to keep each view quick


class Cursor(BaseModel):
    """Where a person is. `rank` and `case` count among those that the filter lets through."""

    rank: int = 0
    case: int = 0
    search: str = ""
    weak_only: bool = False
    edited: list[str] = []  # these stay listed when no longer weak, or they would vanish in use
    cluster: str | None = None  # an id from a link, which takes the place of `rank`


def suite_view(suite: SuiteFile, cursor: Cursor) -> View:
    clusters, search = suite.clusters, cursor.search.strip().casefold()
    found = {
        index: cases
        for index, cluster in enumerate(clusters)
        if not cursor.weak_only or _is_weak(cluster) or cluster.id in cursor.edited
        if (cases := _matching_cases(cluster, search)) is not None
    }
    order = sorted(found, key=lambda index: -clusters[index].share)
    named = (at for at, index in enumerate(order) if clusters[index].id == cursor.cluster)
    rank, page = _page(next(named, cursor.rank), len(order), CLUSTERS_A_PAGE)
    index = order[rank] if order else None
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
        "cluster": None
        if index is None
        else _cluster(clusters[index], found[index], cursor.case) | {"index": index},
    }


def check_view(check: Check, cases: Sequence[Case]) -> View:
    return {
        "claim": check.describe(),
        "measured": check.measured and check.measured.model_dump(),
        "fields": check.model_dump(mode="json", exclude={"measured"}),
        "applies": (applies := sum(map(check.applies, cases))),
        "problem": _problem(check, cases) if applies else "It applies to no case.",
    }


def concerns(suite: SuiteFile) -> list[str]:
    """Every check that misleads, and then the weak clusters."""
    found = [
        f"In “{one_line(cluster.name, 50)}”, check {number}: {view['problem']}"
        for cluster in suite.clusters
        if cluster.cases
        for number, view in enumerate(_checks(cluster), 1)
        if view["problem"]
    ]
    if weak := [cluster.name for cluster in suite.clusters if cluster.cases and _is_weak(cluster)]:
        which = counted(len(weak), "cluster")
        found.append(f"The checks of {which} could let a worse model through: {listed(weak)}.")
    return found


def _problem(check: Check, cases: Sequence[Case]) -> str | None:
    if check.measured and check.measured.recorded_pass < SOUND:
        most = "most of" if check.measured.recorded_pass else "all of"
        return f"It fails {most} production's own answers, so it cannot tell good models from bad."
    if missing := check.unmatched(cases):
        return f"No recorded answer has {listed(missing)}."
    return None


def _checks(cluster: ClusterEntry) -> list[View]:
    some = [cluster.case(entry) for entry in cluster.cases[:_INSPECTED]]
    views = [check_view(check, some) for check in cluster.checks]
    if cluster.cases[_INSPECTED:] and any(view["problem"] for view in views):
        every = [cluster.case(entry) for entry in cluster.cases]
        return [check_view(check, every) for check in cluster.checks]
    return views


def _page(wanted: int, total: int, size: int) -> tuple[int, range]:
    """The nearest place that exists, and the page that holds it."""
    at = max(min(wanted, total - 1), 0)
    start = at - at % size
    return at, range(start, min(start + size, total))


def _matching_cases(cluster: ClusterEntry, search: str) -> Sequence[int] | None:
    """All of them if the cluster's own text matches, and None if nothing does."""
    shared = cluster.shared
    own = [cluster.id, cluster.name, cluster.template_name or "", cluster.rubric or ""]
    own += [shared.opening, shared.closing, *map(text_of, shared.messages)]
    if any(search in text.casefold() for text in own):
        return range(len(cluster.cases))
    texts = ("\n".join(_texts(entry)).casefold() for entry in cluster.cases)
    return [index for index, text in enumerate(texts) if search in text] or None


def _texts(entry: CaseEntry) -> Iterator[str]:
    yield entry.id
    yield from map(text_of, entry.messages)
    for answer in filter(None, (entry.recorded, *(step.answer for step in entry.later_steps))):
        yield answer.output
        yield from (str(call["function"]) for call in answer.tool_calls)


def _is_weak(cluster: ClusterEntry) -> bool:
    test = cluster.self_test
    return test.weak or test.recorded_pass < SOUND if test else not cluster.checks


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


def _cluster(cluster: ClusterEntry, matching: Sequence[int], case: int) -> View:
    at, page = _page(case, len(matching), CASES_A_PAGE)
    rows = [{"at": row, **_case_row(cluster, cluster.cases[matching[row]])} for row in page]
    return {
        **_summary(cluster),
        "id": cluster.id,
        "template_name": cluster.template_name and printable(cluster.template_name),
        "all_must_pass": all_must_pass(cluster),
        "rubric": cluster.rubric,
        "self_test": cluster.self_test and cluster.self_test.model_dump(),
        "checks": _checks(cluster),
        "cases": {"at": at, "total": len(matching), "rows": rows},
        "case": _case(cluster, matching[at]) if matching else None,
    }


def _case_row(cluster: ClusterEntry, entry: CaseEntry) -> View:
    case = cluster.case(entry)
    faults = find_faults(case, case.recorded) if case.recorded else []
    # What all the cases share would give them all the same title.
    question = question_of(entry.messages or case.request.messages)
    return {
        "title": printable(question) or "A request with no text",
        "must_pass": case.must_pass,
        "unchecked": not case.checks,
        "faults": [fault.reason for fault in faults],
    }


def _case(cluster: ClusterEntry, index: int) -> View:
    entry = cluster.cases[index]
    case = cluster.case(entry)
    return {
        **_case_row(cluster, entry),
        "index": index,
        "id": entry.id,
        "event": entry.events[0] if entry.events else None,
        "conversation": request_html(case.request, recording_of(case)),
        "own_checks": [check.describe() for check in entry.checks],
        "rubric": entry.rubric,
    }
