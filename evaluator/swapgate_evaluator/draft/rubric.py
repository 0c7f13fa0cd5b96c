"""Choosing checks from what recorded answers look like."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import When, is_kind, recorded_text
from swapgate_evaluator.checks.json_shape import JsonSchema
from swapgate_evaluator.checks.json_values import JsonValues
from swapgate_evaluator.checks.label import Label, Place, label_in
from swapgate_evaluator.checks.prose import Coverage, KeyFacts, result_of
from swapgate_evaluator.checks.reading.json_text import Liberty
from swapgate_evaluator.checks.reading.values import is_wording, plain
from swapgate_evaluator.checks.reading.words import request_text, word_count
from swapgate_evaluator.checks.refusal import NoNewRefusal
from swapgate_evaluator.checks.script import SameScript
from swapgate_evaluator.checks.text import Contains, Finished, Length
from swapgate_evaluator.checks.tools import NotCalled, ToolCalls, ValidCalls
from swapgate_evaluator.draft.fields import MOSTLY, decision_fields, is_fixed_set, learn_keys

ENOUGH = 30
"""With fewer answers than this, a habit cannot be told from chance."""

NEARLY_ALL = 0.95

_LONG = 800  # characters
_RUNAWAY = 10
_MOST_LABELS = 200


def draft_checks(cases: Sequence[Case], allow: list[Liberty]) -> list[Check]:
    """The checks that these cases' recorded answers support, and that nearly all of them pass."""
    texts = [case for case in cases if is_kind(case.recorded, "text")]
    checks: list[Check] = []
    if any(case.request.tools or (case.recorded and case.recorded.tool_calls) for case in cases):
        checks += [ToolCalls(), ValidCalls()]
    if any(case.denied for case in cases):
        checks.append(NotCalled())
    # Where tools are offered, any case may turn out to be a call, even if none of these is.
    scope: When | None = "text" if checks else None
    kinds = [is_kind(case.recorded, "json") for case in texts]
    if texts and fmean(kinds) >= NEARLY_ALL:
        checks += _scoped(_json_checks(texts, allow), scope)
    elif any(kinds):
        structured = [case for case, is_json in zip(texts, kinds, strict=True) if is_json]
        prose = [case for case, is_json in zip(texts, kinds, strict=True) if not is_json]
        checks += _scoped(_json_checks(structured, allow), "json")
        checks += _scoped(_text_checks(prose), "prose")
    elif texts:
        checks += _scoped(_text_checks(texts), scope)
    if texts:
        checks += _scoped([NoNewRefusal(), SameScript()], scope)
    return [check for check in (*checks, Finished()) if passes_recorded(check, cases) >= NEARLY_ALL]


def passes_recorded(check: Check, cases: Sequence[Case]) -> float:
    results = [
        check.fault(case.recorded, case) is None
        for case in cases
        if case.recorded and check.applies(case)
    ]
    return fmean(results or [True])


def _scoped(checks: Iterable[Check], when: When | None) -> list[Check]:
    return [check.model_copy(update={"when": when}) for check in checks]


def _json_checks(cases: Sequence[Case], allow: list[Liberty]) -> Iterator[Check]:
    yield learn_keys(cases, allow)
    yield JsonSchema()
    if fields := decision_fields(cases):
        yield JsonValues(fields=fields)
    if not fields or _never_differ(cases, fields):
        yield _coverage(cases)


def _never_differ(cases: Sequence[Case], fields: list[str]) -> bool:
    """Decisions that are always the same leave the free text to carry the answer."""
    check, first = JsonValues(fields=fields), cases[0].recorded
    same = first is not None and not any(check.fault(first, case) for case in cases)
    return same and len(cases) >= ENOUGH


def _text_checks(cases: Sequence[Case]) -> Iterator[Check]:
    yield Length(min=1, max_ratio=_RUNAWAY)
    if label := _label(cases, "whole"):
        yield label
        return
    if _share(cases, lambda case: _is_value(recorded_text(case))) >= MOSTLY:
        yield Label(in_sentence=_share(cases, lambda c: is_wording(recorded_text(c))) > 0)
        return
    if len(cases) >= ENOUGH:
        if label := _label(cases, "last_line") or _label(cases, "first_line"):
            yield label
            return
        yield from (Contains(text=line) for line in _dictated_lines(cases))
    yield KeyFacts(result=_ends_on_results(cases))
    yield _coverage(cases)


def _coverage(cases: Sequence[Case]) -> Coverage:
    """Half of the terms, and less of a short answer's, where each one weighs more."""
    long = median(len(recorded_text(case)) for case in cases) >= _LONG
    return Coverage(min=0.5 if long else 0.4)


def _share(cases: Sequence[Case], holds: Callable[[Case], bool]) -> float:
    return fmean(map(holds, cases))


def _is_value(text: str) -> bool:
    return word_count(text) <= 3 and len(text) <= 200


def _label(cases: Sequence[Case], place: Place) -> Label | None:
    given = [label_in(recorded_text(case), place) for case in cases]
    short = [text for text in given if len(text) <= 200 and not is_wording(text)]
    if len(short) < NEARLY_ALL * len(given) or not is_fixed_set(short):
        return None
    labels = {plain(text): text for text, _ in reversed(Counter(short).most_common())}
    if place != "whole" and not _is_verdict(cases, given, len(labels)):
        return None
    return Label(labels=sorted(labels.values()) if len(labels) <= _MOST_LABELS else [], place=place)


def _is_verdict(cases: Sequence[Case], lines: list[str], distinct: int) -> bool:
    """Greetings and sign-offs repeat too, but a verdict varies, among choices that were given."""
    offered = (
        plain(line.rpartition(":")[2] or line) in plain(request_text(case.request))
        for case, line in zip(cases, lines, strict=True)
    )
    return distinct > 1 and fmean(offered) >= MOSTLY


def _dictated_lines(cases: Sequence[Case]) -> list[str]:
    """Lines that every request spells out and every answer repeats, such as a disclaimer."""
    lines = dict.fromkeys(line.strip() for line in recorded_text(cases[0]).splitlines())
    return [
        line
        for line in lines
        if word_count(line) > 2
        and all(
            line in recorded_text(case) and line in request_text(case.request) for case in cases
        )
    ][:3]


def _ends_on_results(cases: Sequence[Case]) -> bool:
    """Whether answers close with a figure that is worked out, and not a stock one."""
    results = [result for case in cases if (result := result_of(recorded_text(case)))]
    return len(results) >= max(NEARLY_ALL * len(cases), 5) and len(set(results)) > len(results) / 5


def rubric_in_words(checks: Sequence[Check]) -> str:
    """The default rubric for an LLM judge."""
    names = {check.check for check in checks}
    demands = {
        "tool_calls": "It calls the right tools with the right arguments, or rightly calls none.",
        "json_keys": "JSON is well formed, has the reference's structure, and holds right values.",
        "label": "It gives the right label or value, in the form asked for.",
        "coverage": "Its facts are right, and it leaves out nothing that the user needs.",
    }
    return "\n".join(
        [
            "The answer does what the request asks at least as well as the recorded reference.",
            *(demand for name, demand in demands.items() if name in names),
            "Wording and style may differ, and the reference may itself be wrong.",
        ]
    )
