"""Choosing checks for free text, from what the recorded answers have in common."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import correlation, fmean, median, quantiles

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import Check
from swapgate_evaluator.checks.base import may_hold_back, recorded_text
from swapgate_evaluator.checks.code import Code, code_in, is_bare_code
from swapgate_evaluator.checks.facts import KeyFacts, facts_in
from swapgate_evaluator.checks.focus import OnTopic
from swapgate_evaluator.checks.language import SameLanguage
from swapgate_evaluator.checks.prose import Coverage
from swapgate_evaluator.checks.reading.values import number_in
from swapgate_evaluator.checks.reading.words import (
    figures,
    last_message,
    request_text,
    sentences,
    word_count,
)
from swapgate_evaluator.checks.refusal import StillDeclines, production_declined
from swapgate_evaluator.checks.result import Result, points, result_of
from swapgate_evaluator.checks.script import SameScript
from swapgate_evaluator.checks.sources import Citations, NoEcho, recorded_citations
from swapgate_evaluator.checks.text import Contains, Length
from swapgate_evaluator.draft.fields import ENOUGH, MOSTLY, NEARLY_ALL
from swapgate_evaluator.draft.scales import scale_of

RUNAWAY = 10
_DECLINING = 0.03
_LONG = 800  # characters
_WHOLE, _WHOLE_TRANSLATION = 0.6, 0.7  # of the recorded length; rewording saves less
_ANNOUNCED = re.compile(r"\w\W{0,2}:\W{0,4}[\d./]+(?: out of \d+)?\W*$")  # as in "Rating: 4/5"
_ITEM = re.compile(r"^ *(?:[-*•]|\d+[.)]) ", re.MULTILINE)


def prose_checks(cases: Sequence[Case]) -> Iterator[Check]:
    texts = [recorded_text(case) for case in cases]
    plenty, holds_back = len(cases) >= ENOUGH, any(map(may_hold_back, cases))
    translates = plenty and _translates(cases)
    follows = plenty and _spread(cases) > 2 and _in_step(cases) >= NEARLY_ALL
    least = _WHOLE_TRANSLATION if translates else _WHOLE if follows else None
    steady = plenty and (least or _spread(cases) <= 3) and not holds_back
    yield Length(min=1, min_ratio=least, max_ratio=RUNAWAY / 2 if steady else RUNAWAY)
    if plenty:
        yield from (Contains(text=line) for line in _dictated_lines(cases))
    if is_code := fmean(bool(code_in(text)) for text in texts) >= MOSTLY:
        yield Code(bare=fmean(map(is_bare_code, texts)) >= NEARLY_ALL)
    elif fmean(bool(recorded_citations(case)) for case in cases) >= 1 / 2:
        yield Citations()
    if not holds_back:
        yield OnTopic()
        # Where it is no habit, declining is production's slip, which another model need not share.
        if fmean(map(production_declined, cases)) >= _DECLINING:
            yield StillDeclines()
    yield NoEcho(in_part=translates)
    # There are many ways to a result, and they need share no figure or word.
    if not is_code and not translates and (result := _result(cases)):
        yield result
    else:
        yield KeyFacts(keep="all" if plenty and _lists_everything(cases) else "most")
        yield coverage(cases)


def coverage(cases: Sequence[Case]) -> Coverage:
    """Half of the terms, and less of a short answer's, where each one weighs more."""
    long = median(len(recorded_text(case)) for case in cases) >= _LONG
    return Coverage(min=0.5 if long else 0.4)


def _spread(cases: Sequence[Case]) -> float:
    """How many times longer the long answers are than the short ones."""
    short, *_, long = quantiles((len(recorded_text(case)) for case in cases), n=10)
    return long / max(short, 1)


def _in_step(cases: Sequence[Case]) -> float:
    """How closely answers grow with requests. Where they do, a short one has left some out."""
    asked = [len(request_text(case.request)) for case in cases]
    answered = [len(recorded_text(case)) for case in cases]
    return correlation(asked, answered) if len(set(asked)) > 1 < len(set(answered)) else 0


def _translates(cases: Sequence[Case]) -> bool:
    """Whether answers are in another language than their requests, and match them in extent."""
    asked = [Answer(last_message(case.request)) for case in cases]
    pairs = list(zip(asked, cases, strict=True))
    foreign = (
        any(c.fault(*pair) for c in (SameScript(), SameLanguage())) for pair in pairs[:ENOUGH]
    )
    if fmean(foreign) < 1 / 2:
        return False
    extra = Counter(
        len(sentences(source.output)) - len(sentences(recorded_text(case)))
        for source, case in pairs
    )
    ((usual, count),) = extra.most_common(1)
    return _in_step(cases) >= MOSTLY or (usual in (0, 1) and count >= MOSTLY * len(cases))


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


def _result(cases: Sequence[Case]) -> Result | None:
    """If answers close with a figure of their own, and not a stock one or one passed on."""
    results = {case.id: result for case in cases if (result := result_of(recorded_text(case)))}
    distinct = len(set(results.values()))
    if len(results) < max(NEARLY_ALL * len(cases), 5) or distinct == 1:
        return None
    if fmean(bool(_ANNOUNCED.search(recorded_text(case)[-40:])) for case in cases) >= MOSTLY:
        numbers = [n for result in results.values() if (n := number_in(points(result))) is not None]
        scale = scale_of(numbers, cases) if numbers else None
        return Result(within=scale.within if scale else None)
    passed_on = (results.get(case.id) in figures(request_text(case.request)) for case in cases)
    return Result() if distinct > len(results) / 5 and fmean(passed_on) < MOSTLY else None


def _lists_everything(cases: Sequence[Case]) -> bool:
    """Whether answers are lists with all the figures and names that are particular to a request."""
    if fmean(len(_ITEM.findall(recorded_text(case))) > 1 for case in cases) < MOSTLY:
        return False
    given = [facts_in(request_text(case.request)) for case in cases[:ENOUGH]]
    stock = set.intersection(*given)
    kept = [
        fact in recorded_text(case)
        for case, facts in zip(cases, given, strict=False)
        for fact in facts - stock
    ]
    return len(kept) >= 2 * ENOUGH and fmean(kept) >= NEARLY_ALL
