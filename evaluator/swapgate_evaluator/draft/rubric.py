"""Choosing checks from what recorded answers look like."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import correlation, fmean, median, quantiles

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import When, is_kind, recorded_text
from swapgate_evaluator.checks.code import Code, code_in, is_bare_code
from swapgate_evaluator.checks.json_shape import JsonSchema
from swapgate_evaluator.checks.json_values import JsonValues
from swapgate_evaluator.checks.language import SameLanguage
from swapgate_evaluator.checks.prose import Coverage, KeyFacts, result_of
from swapgate_evaluator.checks.reading.json_text import Liberty
from swapgate_evaluator.checks.reading.words import figures, request_text, word_count
from swapgate_evaluator.checks.refusal import NoNewRefusal
from swapgate_evaluator.checks.script import SameScript
from swapgate_evaluator.checks.sources import Citations, NoEcho, recorded_citations
from swapgate_evaluator.checks.text import Contains, Finished, Length
from swapgate_evaluator.checks.tools import NotCalled, ToolCalls, ValidCalls
from swapgate_evaluator.draft.arguments import note_arguments
from swapgate_evaluator.draft.fields import (
    MOSTLY,
    NEARLY_ALL,
    json_answers,
    learn_filled,
    learn_keys,
    learn_values,
)
from swapgate_evaluator.draft.labels import learn_label

ENOUGH = 30
"""With fewer answers than this, a habit cannot be told from chance."""

_LONG = 800  # characters
_RUNAWAY = 10
_WHOLE = 0.6  # of the recorded length; rewording the same content saves less


def draft_checks(cases: Sequence[Case], allow: list[Liberty]) -> list[Check]:
    """The checks that these cases' recorded answers support, and that nearly all of them pass."""
    texts = [case for case in cases if is_kind(case.recorded, "text")]
    checks: list[Check] = []
    if any(case.request.tools or (case.recorded and case.recorded.tool_calls) for case in cases):
        checks += [ToolCalls(ignore=note_arguments(cases)), ValidCalls()]
    if any(case.denied for case in cases):
        checks.append(NotCalled())
    # Where tools are offered, any case may turn out to be a call, even if none of these is.
    scope: When | None = "text" if checks else None
    kinds = [is_kind(case.recorded, "json") for case in texts]
    if texts and len(json_answers(texts)) >= NEARLY_ALL * len(texts):
        checks += _scoped(_json_checks(texts, allow), scope)
    elif any(kinds):
        structured = [case for case, is_json in zip(texts, kinds, strict=True) if is_json]
        prose = [case for case, is_json in zip(texts, kinds, strict=True) if not is_json]
        checks += _scoped(_json_checks(structured, allow), "json")
        checks += _scoped(_text_checks(prose), "prose")
    elif texts:
        checks += _scoped(_text_checks(texts), scope)
    if texts:
        checks += _scoped([NoNewRefusal(), SameScript(), SameLanguage()], scope)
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
    if values := learn_values(cases):
        yield values
    if filled := learn_filled(cases, values.fields if values else []):
        yield filled
    if not values or _never_differ(cases, values):
        yield _coverage(cases)


def _never_differ(cases: Sequence[Case], check: JsonValues) -> bool:
    """Decisions that are always the same leave the free text to carry the answer."""
    first = cases[0].recorded
    same = first is not None and not any(check.fault(first, case) for case in cases)
    return same and len(cases) >= ENOUGH


def _text_checks(cases: Sequence[Case]) -> Iterator[Check]:
    if label := learn_label(cases):
        yield from (Length(min=1, max_ratio=_RUNAWAY), label)
        return
    yield Length(min=1, min_ratio=_WHOLE if _follows_input(cases) else None, max_ratio=_RUNAWAY)
    if len(cases) >= ENOUGH:
        yield from (Contains(text=line) for line in _dictated_lines(cases))
    texts = [recorded_text(case) for case in cases]
    if fmean(bool(code_in(text)) for text in texts) >= MOSTLY:
        yield Code(bare=fmean(map(is_bare_code, texts)) >= NEARLY_ALL)
    elif fmean(bool(recorded_citations(case)) for case in cases) >= 1 / 2:
        yield Citations()
    yield from (NoEcho(), KeyFacts(result=_ends_on_results(cases)), _coverage(cases))


def _follows_input(cases: Sequence[Case]) -> bool:
    """Whether answers grow in step with requests, as translations do: a short one left some out."""
    asked = [len(request_text(case.request)) for case in cases]
    answered = [len(recorded_text(case)) for case in cases]
    if len(cases) < ENOUGH or len(set(asked)) == 1:
        return False
    short, *_, long = quantiles(answered, n=10)
    return long > 2 * short and correlation(asked, answered) >= NEARLY_ALL


def _coverage(cases: Sequence[Case]) -> Coverage:
    """Half of the terms, and less of a short answer's, where each one weighs more."""
    long = median(len(recorded_text(case)) for case in cases) >= _LONG
    return Coverage(min=0.5 if long else 0.4)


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
    if len(results) < max(NEARLY_ALL * len(cases), 5) or len(set(results)) <= len(results) / 5:
        return False
    return fmean(map(_is_passed_on, cases)) < MOSTLY


def _is_passed_on(case: Case) -> bool:
    """Whether the closing figure is just one of several from the request, as in a summary."""
    stated = figures(recorded_text(case))
    return len(set(stated)) > 1 and stated[-1] in figures(request_text(case.request))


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
