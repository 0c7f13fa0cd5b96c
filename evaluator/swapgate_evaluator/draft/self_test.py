"""Testing a cluster's checks: recorded answers should pass them, and seeded faults should fail."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from swapgate_core.chat import tool_call
from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.checks import Check, Rates, is_closed, seeded_faults
from swapgate_evaluator.checks.base import is_kind, is_marked_open
from swapgate_evaluator.checks.refusal import refuses
from swapgate_evaluator.checks.tools import read_call
from swapgate_evaluator.suite.model import ClusterEntry, SelfTest

_SEEDED_CASES = 12
_STRONG = 0.6
_REFUSAL = "I'm sorry, but I can't help with that request."


def measure(cluster: ClusterEntry, others: Sequence[Answer] = ()) -> ClusterEntry:
    """The cluster with fresh rates on it and on each of its checks.

    `others` are answers to other requests, for a cluster that has too few of its own.
    """
    cases = [cluster.case(entry) for entry in cluster.cases]
    pool = cases + [
        Case(id="", template="", cluster="", request=Request([]), recorded=answer)
        for answer in others
    ]
    recorded = [_verdicts(case, case.recorded) for case in cases if case.recorded]
    seeded: dict[str, list[dict[int, bool]]] = defaultdict(list)
    for case in cases[:_SEEDED_CASES]:
        for kind, answer in (*_broken_answers(case), *seeded_faults(case, pool)):
            seeded[kind].append(_verdicts(case, answer))
    trials = [trial for group in seeded.values() for trial in group]

    def rated(check: Check) -> Check:
        key = id(check)
        rates = Rates(
            recorded_pass=_rate([trial[key] for trial in recorded if key in trial], 1),
            faults_caught=_rate([not trial[key] for trial in trials if key in trial], 0),
        )
        return check.model_copy(update={"measured": rates})

    by_fault = {name: _caught(group) for name, group in seeded.items()}
    expected_to_miss = any(map(is_marked_open, cases))
    test = SelfTest(
        recorded_pass=_rate([all(trial.values()) for trial in recorded], 1),
        faults_caught=_caught(trials),
        by_fault=by_fault,
        # Kind by kind, so that easy ones such as a cut-off answer cannot make up for a hard one.
        weak=not expected_to_miss and min(by_fault.values(), default=0) < _STRONG,
        needs_judge=not all(map(is_closed, cases)),
    )
    checks = [rated(check) for check in cluster.checks]
    return cluster.model_copy(update={"checks": checks, "self_test": test})


def _verdicts(case: Case, answer: Answer) -> dict[int, bool]:
    """Whether the answer passes each check that applies, by the check's identity."""
    return {id(check): check.fault(answer, case) is None for check in case.checks}


def _caught(trials: list[dict[int, bool]]) -> float:
    return _rate([not all(trial.values()) for trial in trials], 0)


def _rate(outcomes: list[bool], if_none: float) -> float:
    return round(fmean(outcomes), 3) if outcomes else if_none


def _broken_answers(case: Case) -> Iterator[tuple[str, Answer]]:
    """Each fault of form that makes sense for this case."""
    if case.denied:
        yield "denied_call", Answer(tool_calls=list(case.denied))
    if not (recorded := case.recorded):
        return
    no_tool_fits = case.request.tools and not recorded.tool_calls and is_closed(case)
    if not (refuses(recorded.output) or no_tool_fits):
        yield "refusal", Answer(_REFUSAL)
    calls = [read_call(call) for call in recorded.tool_calls]
    if case.request.tools:
        offered = (tool.get("function", {}).get("name") for tool in case.request.tools)
        name = next((n for n in offered if n not in {call.name for call in calls}), "no_such_tool")
        wrong = tool_call(None, name, calls[0].arguments if calls else None)
        yield "wrong_tool", Answer(tool_calls=[wrong, *recorded.tool_calls[1:]])
    if calls:
        broken = tool_call(None, calls[0].name, '{"')
        yield "broken_json", Answer(tool_calls=[broken, *recorded.tool_calls[1:]])
        return
    yield "cut_off", Answer(recorded.output[: len(recorded.output) // 2], finish_reason="length")
    if is_kind(recorded, "json"):
        end = max(recorded.output.rfind("}"), recorded.output.rfind("]"))
        unclosed = recorded.output[:end] + recorded.output[end + 1 :]
        yield "broken_json", dataclasses.replace(recorded, output=unclosed)
