"""Choosing checks from what recorded answers look like."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import When, is_kind
from swapgate_evaluator.checks.ending import Finished
from swapgate_evaluator.checks.facts import KeyFacts
from swapgate_evaluator.checks.focus import NoLoop
from swapgate_evaluator.checks.json_shape import JsonSchema
from swapgate_evaluator.checks.json_values import JsonValues
from swapgate_evaluator.checks.language import SameLanguage
from swapgate_evaluator.checks.reading.json_text import Liberty
from swapgate_evaluator.checks.refusal import NoNewRefusal
from swapgate_evaluator.checks.script import SameScript
from swapgate_evaluator.checks.text import Length
from swapgate_evaluator.checks.tools import NotCalled, ToolCalls, ValidCalls
from swapgate_evaluator.draft.arguments import note_arguments
from swapgate_evaluator.draft.fields import (
    ENOUGH,
    NEARLY_ALL,
    json_answers,
    learn_filled,
    learn_keys,
    learn_values,
    works_out,
)
from swapgate_evaluator.draft.labels import learn_choice, learn_label
from swapgate_evaluator.draft.prose import RUNAWAY, coverage, prose_checks
from swapgate_evaluator.draft.records import learn_fields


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
        checks += _scoped([NoLoop(), NoNewRefusal(), SameScript(), SameLanguage()], scope)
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
        yield coverage(cases)
    # Text that leads to a worked-out number may take other steps, with other figures.
    if filled and not (values and works_out(cases, values)):
        yield KeyFacts(keep="any")


def _never_differ(cases: Sequence[Case], check: JsonValues) -> bool:
    """Decisions that are always the same leave the free text to carry the answer."""
    first = cases[0].recorded
    same = first is not None and not any(check.fault(first, case) for case in cases)
    return same and len(cases) >= ENOUGH


def _text_checks(cases: Sequence[Case]) -> Iterator[Check]:
    fields = learn_fields(cases)
    if decision := (
        fields if fields and fields.same else learn_choice(cases) or learn_label(cases)
    ):
        yield from (Length(min=1, max_ratio=RUNAWAY), decision)
        return
    if fields:
        yield fields
    yield from prose_checks(cases)


def rubric_in_words(checks: Sequence[Check]) -> str:
    """The default rubric for an LLM judge."""
    names = {check.check for check in checks}
    demands = {
        "tool_calls": "It calls the right tools with the right arguments, or rightly calls none.",
        "json_keys": "JSON is well formed, has the reference's structure, and holds right values.",
        "label": "It gives the right label or value, in the form asked for.",
        "result": "Its result is right.",
        "choice": "It picks the right option.",
        "fields": "It has the parts that were asked for, with right values.",
        "coverage": "Its facts are right, and it leaves out nothing that the user needs.",
    }
    return "\n".join(
        [
            "The answer does what the request asks at least as well as the recorded reference.",
            *(demand for name, demand in demands.items() if name in names),
            "Wording and style may differ, and the reference may itself be wrong.",
        ]
    )
