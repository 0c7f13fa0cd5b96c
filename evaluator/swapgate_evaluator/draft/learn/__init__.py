"""Choosing checks from what recorded answers look like, and so whether they are closed or open.

Tool calls and JSON have their own checks. Other text takes the first form that fits: named fields,
code, a lettered choice, a label, a final figure, or else open prose.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import When, follows_tool_result, is_kind, recorded_text
from swapgate_evaluator.checks.code import Code
from swapgate_evaluator.checks.json_shape import JsonSchema
from swapgate_evaluator.checks.language import SameLanguage, SameScript
from swapgate_evaluator.checks.open_ended import OpenEnded
from swapgate_evaluator.checks.reading.code import code_in, is_bare_code
from swapgate_evaluator.checks.reading.json_text import Leniency
from swapgate_evaluator.checks.reading.words import request_text, word_count
from swapgate_evaluator.checks.refusal import NoNewRefusal
from swapgate_evaluator.checks.text import Contains
from swapgate_evaluator.checks.tools import NotCalled, ToolCalls, ValidCalls
from swapgate_evaluator.checks.wellformed import Finished, NoEcho, NoLoop
from swapgate_evaluator.draft.learn.arguments import free_arguments, writes_free_text
from swapgate_evaluator.draft.learn.fields import learn_fields
from swapgate_evaluator.draft.learn.json_answers import (
    MIN_ANSWERS,
    MOSTLY,
    NEARLY_ALL,
    is_mostly_prose,
    json_answers,
    learn_filled,
    learn_keys,
    learn_values,
    leniencies_needed,
)
from swapgate_evaluator.draft.learn.labels import learn_choice, learn_label, learn_result

_SOME = 0.1


class TemplateTraits(NamedTuple):
    """What holds for a whole template, since one piece of code reads all of its answers."""

    allow: list[Leniency]
    is_agent: bool  # it goes on calling tools after their results
    is_router: bool  # it mostly calls a tool and never sees a result, so text says that none fits

    @classmethod
    def of(cls, cases: Sequence[Case]) -> Self:
        calling = [case for case in cases if is_kind(case.recorded, "calls")]
        later_calls = sum(map(follows_tool_result, calling))
        return cls(
            leniencies_needed(cases),
            is_agent=later_calls > _SOME * len(calling),
            is_router=2 * len(calling) > len(cases) and not any(map(follows_tool_result, cases)),
        )


def draft_checks(cases: Sequence[Case], traits: TemplateTraits) -> list[Check]:
    """The checks that these cases' recorded answers support, and that nearly all of them pass."""
    texts = [case for case in cases if is_kind(case.recorded, "text")]
    checks = list(_tool_checks(cases, traits))
    # Where tools are offered, any case may turn out to be a call, even if none of these is.
    scope: When | None = "text" if checks else None
    structured = [case for case in texts if is_kind(case.recorded, "json")]
    if texts and len(json_answers(texts)) >= NEARLY_ALL * len(texts):
        checks += _scoped(_json_checks(texts, traits), scope)
    elif structured:
        prose = [case for case in texts if not is_kind(case.recorded, "json")]
        checks += _scoped(_json_checks(structured, traits), "json")
        checks += _scoped(_text_checks(prose, traits), "prose")
    elif texts:
        checks += _scoped(_text_checks(texts, traits), scope)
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


def _tool_checks(cases: Sequence[Case], traits: TemplateTraits) -> Iterator[Check]:
    if any(case.request.tools or is_kind(case.recorded, "calls") for case in cases):
        free = free_arguments(cases)
        yield from (ToolCalls(ignore=free), ValidCalls())
        if traits.is_agent or fmean(writes_free_text(case, free) for case in cases) > _SOME:
            yield OpenEnded(when="calls")
    if any(case.denied for case in cases):
        yield NotCalled()


def _json_checks(cases: Sequence[Case], traits: TemplateTraits) -> Iterator[Check]:
    values = learn_values(cases)
    filled = learn_filled(cases, values.fields if values else [])
    yield from filter(None, (learn_keys(cases, traits.allow), JsonSchema(), values, filled))
    if is_mostly_prose(cases, values):
        yield OpenEnded()


def _text_checks(cases: Sequence[Case], traits: TemplateTraits) -> Iterator[Check]:
    if traits.is_router:
        return
    texts = [recorded_text(case) for case in cases]
    if fields := learn_fields(cases):
        yield from fields
    elif fmean(bool(code_in(text)) for text in texts) >= MOSTLY:
        yield from (Code(bare=fmean(map(is_bare_code, texts)) >= NEARLY_ALL), OpenEnded())
    elif decision := learn_choice(cases) or learn_label(cases) or learn_result(cases):
        yield decision
        # An agent that always ends on the same words decides only when to stop.
        if traits.is_agent and len(set(texts)) == 1:
            yield OpenEnded()
    else:
        yield from (Contains(text=line) for line in _dictated_lines(cases))
        yield from (NoEcho(), OpenEnded())


def _dictated_lines(cases: Sequence[Case]) -> list[str]:
    """Lines that every request spells out and every answer repeats, such as a disclaimer."""
    lines = dict.fromkeys(line.strip() for line in recorded_text(cases[0]).splitlines())
    return [
        line
        for line in lines
        if len(cases) >= MIN_ANSWERS
        and word_count(line) > 2
        and all(line in recorded_text(c) and line in request_text(c.request) for c in cases)
    ][:3]


def rubric_in_words(checks: Sequence[Check]) -> str:
    """The default rubric for a judge, which sees the request and one answer."""
    names = {check.check for check in checks}
    demands = {
        "tool_calls": "It calls the right tools with the right arguments, or rightly calls none.",
        "code": "The code would run, and give the right result.",
    }
    return " ".join(
        [
            "The answer does what was asked, is correct, and makes nothing up.",
            *(demand for name, demand in demands.items() if name in names),
            "Wording and style do not matter.",
        ]
    )
