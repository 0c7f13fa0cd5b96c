"""Seeded faults: well-formed answers with wrong content, to test checks and judges on."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.choice import options_of, recorded_choice
from swapgate_evaluator.checks.findings import examine, is_closed, same_answer
from swapgate_evaluator.checks.reading.code import code_in, python_in
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import NUMBERING, request_text, words
from swapgate_evaluator.checks.seeding.claims import reversed_claims
from swapgate_evaluator.checks.seeding.code import wrong_code

_NUMBER = re.compile(r"(?<![A-Za-z0-9_\\])(?<!\d[.,:/])\d{1,15}(?![A-Za-z0-9_])")
_TRIES = 20  # of each kind


def seeded_faults(case: Case, others: Sequence[Case]) -> list[tuple[str, Answer]]:
    """At most one of each kind that can be made of the recorded answer. None is broken."""
    if (recorded := case.recorded) is None:
        return []
    kinds: list[tuple[str, Iterable[Answer]]] = [
        ("changed_figure", _changed_figures(case, recorded)),
        *((kind, [Answer(text)]) for kind, text in _changed_texts(case, recorded)),
        ("another_answer", _other_answers(case, recorded, others)),
    ]
    firsts = ((kind, _first_wrong(case, answers)) for kind, answers in kinds)
    return [(kind, answer) for kind, answer in firsts if answer]


def _first_wrong(case: Case, answers: Iterable[Answer]) -> Answer | None:
    tried = itertools.islice(answers, _TRIES)
    return next((answer for answer in tried if examine(case, answer).kind == "unsure"), None)


def _changed_texts(case: Case, recorded: Answer) -> Iterator[tuple[str, str]]:
    text = recorded.output
    if recorded.tool_calls:
        return
    if is_closed(case):
        if letter := recorded_choice(case):
            other = next(option for option in options_of(case) if option != letter)
            yield "changed_choice", re.sub(rf"\b{letter}\b(?! [a-z])", other, text)
    elif code_in(text):
        yield from wrong_code(text)
    else:
        yield "reversed_claim", reversed_claims(text)


def _changed_figures(case: Case, recorded: Answer) -> Iterator[Answer]:
    """In an open answer, only a figure that the request gave is sure to be wrong when changed."""
    if python_in(recorded.output):
        return  # the figure may be in an example or a comment
    arguments = [call["function"]["arguments"] for call in recorded.tool_calls]
    stated = _NUMBER.findall(" ".join(arguments) or NUMBERING.sub("", recorded.output))
    if not stated:
        return
    supplied, closed = set(_NUMBER.findall(request_text(case.request))), is_closed(case)
    # A decision comes last, and a long figure is more likely a fact than a count of steps.
    ordered = reversed(stated) if closed else sorted(stated, key=len, reverse=True)
    for figure in dict.fromkeys(ordered):
        if closed or figure in supplied:
            yield _edited(recorded, functools.partial(_with_another, figure))


def _with_another(figure: str, text: str) -> str:
    other = f"{(int(figure[0]) + 3) % 9 + 1}{figure[1:]}"
    return _NUMBER.sub(lambda found: other if found[0] == figure else found[0], text)


def _edited(answer: Answer, edit: Callable[[str], str]) -> Answer:
    calls = [
        call | {"function": call["function"] | {"arguments": edit(call["function"]["arguments"])}}
        for call in answer.tool_calls
    ]
    return dataclasses.replace(answer, output=edit(answer.output), tool_calls=calls)


def _other_answers(case: Case, recorded: Answer, others: Sequence[Case]) -> Iterator[Answer]:
    # Starting after the case itself gives each case another partner.
    start = next((place for place, other in enumerate(others) if other.id == case.id), 0)
    closed = is_closed(case)
    for other in (*others[start:], *others[:start]):
        answer = other.recorded
        if not answer or other.request == case.request or same_answer(case, recorded, answer):
            continue
        if closed or answer.tool_calls or recorded.tool_calls or _is_off_topic(other, case):
            yield answer


def _is_off_topic(other: Case, case: Case) -> bool:
    """Whether the other case's answer cannot serve this one, as "You are welcome" might."""
    ours, theirs = (c.recorded.output if c.recorded else "" for c in (case, other))
    said, expected = set(words(theirs)), set(words(ours))
    particular = set(words(request_text(other.request))) - set(words(request_text(case.request)))
    if any(len(word) > 3 or word.isdigit() for word in said & particular - expected):
        return True
    return is_wording(theirs) and 2 * len(said & expected) < len(said)
