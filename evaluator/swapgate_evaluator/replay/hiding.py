"""Hiding the personal data in an answer without changing what its checks make of it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel

from swapgate_core.redaction.kinds import PSEUDONYM, kind_of, national
from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.replay.standins import stand_ins_for
from swapgate_evaluator.replay.text import Edit, edit_answer

Mask = Callable[[str, str], str]
"""From a value and its pseudonym to what stands in its place."""

# The quotes are taken along because a JSON number gains them when it is hidden.
_MARK = re.compile(rf'(?P<quote>\\{{0,7}}"|)(?P<pseudonym>{PSEUDONYM.pattern})(?P=quote)')
_NO_KEY = (
    "The answer holds personal data that can be compared with the recorded answer's only under "
    "the store's pseudonym key. Set SWAPGATE_REDACTION_KEY"
)
_UNFAIR = (
    "Hiding the personal data in the answer would change its verdict. "
    "If the value is public, add it to redaction.allow"
)


def hide_fairly(
    answer: Answer, request: Request | None, case: Case | None, redact: Edit, *, keyed: bool
) -> Answer | str:
    """The answer to judge, or why there can be none.

    A value that the case holds as a pseudonym becomes that pseudonym, and one that it holds in
    the clear stays. Any other is new, and gets the first mask that leaves the checks unmoved.
    """
    given = _all_text(request)
    wanted = _all_text(case.checks if case else ())
    expected = _all_text([case.recorded, case.rubric, wanted] if case else [])
    held = f"{given}\n{expected}"
    as_pseudonyms, folded = _pseudonyms(held), held.casefold()
    in_the_clear = _pseudonyms(redact(held)) - as_pseudonyms

    def masked(mask: Mask) -> Answer:
        def choose(value: str, pseudonym: str) -> str:
            if same := _same(pseudonym, as_pseudonyms):
                return same
            known = _same(pseudonym, in_the_clear) or value.casefold() in folded
            return value if known else mask(value, pseudonym)

        return edit_answer(answer, lambda text: _replace(text, redact(text), choose))

    truth = _misses(case, masked(lambda value, pseudonym: value))
    if truth and not keyed:
        unasked = [pseudonym for pseudonym in _in_order(expected) if pseudonym not in given]
        if unasked and not _misses(case, masked(_in_turn(unasked))):
            return _NO_KEY
    masks: list[Mask] = [
        lambda value, pseudonym: pseudonym,
        lambda value, pseudonym: next(stand_ins_for(pseudonym)),
        lambda value, pseudonym: "*" * len(value),
        lambda value, pseudonym: f"{pseudonym} {_shared(value, wanted)}",
    ]
    for disguised in map(masked, masks):
        if _misses(case, disguised) == truth:
            return disguised
    hidden = masked(masks[0])
    return hidden if truth and _misses(case, hidden) else _UNFAIR


def _same(pseudonym: str, among: set[str]) -> str | None:
    """The pseudonym, or else that of the same phone number with or without its country."""
    if pseudonym in among:
        return pseudonym
    forms = (name for name in among if national(name) == pseudonym or name == national(pseudonym))
    return min(forms, default=None)


def _misses(case: Case | None, answer: Answer) -> set[tuple[int, bool]]:
    """Which of the case's checks the answer fails, and how badly."""
    faults = [check.fault(answer, case) for check in case.checks] if case else []
    return {(place, fault.broken) for place, fault in enumerate(faults) if fault}


def _shared(value: str, wanted: str) -> str:
    """The longest part of a value that the case spells out, such as a domain."""
    matcher = difflib.SequenceMatcher(None, value.lower(), wanted.lower(), autojunk=False)
    start, _, size = matcher.find_longest_match()
    return value[start : start + size]


def _in_turn(expected: list[str]) -> Mask:
    """Suppose that each new value is the next expected one of its kind."""
    chosen: dict[str, str] = {}

    def mask(value: str, pseudonym: str) -> str:
        left = (
            p for p in expected if kind_of(p) == kind_of(pseudonym) and p not in chosen.values()
        )
        return chosen.setdefault(pseudonym, next(left, pseudonym))

    return mask


def _replace(text: str, redacted: str, choose: Mask) -> str:
    """Line `text` up with its redacted form, to choose again for each value that was hidden."""
    marks = list(_MARK.finditer(redacted))
    if text == redacted or not marks:
        return redacted
    start = marks[0].start()
    pieces = [redacted[:start]]
    for mark, following in zip(marks, [*marks[1:], None], strict=True):
        quote, pseudonym = mark["quote"], mark["pseudonym"]
        between = redacted[mark.end() : following.start() if following else None]
        end = text.find(between, start + 1) if following else len(text) - len(between)
        if text.startswith(mark[0], start):  # it was a pseudonym already
            end = start + len(mark[0])
        if end <= start or not text.startswith(between, end):
            return redacted
        value = text[start:end].removeprefix(quote).removesuffix(quote)
        chosen = value if value == pseudonym else choose(value, pseudonym)
        pieces += [text[start:end] if chosen == value else quote + chosen + quote, between]
        start = end + len(between)
    return "".join(pieces)


def _in_order(text: str) -> list[str]:
    return list(dict.fromkeys(match[0] for match in PSEUDONYM.finditer(text)))


def _pseudonyms(text: str) -> set[str]:
    return set(_in_order(text))


def _all_text(value: Any) -> str:
    return "\n".join(_leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, BaseModel | Request | Answer):
        value = vars(value)
    if isinstance(value, dict | list | tuple | set | frozenset):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
