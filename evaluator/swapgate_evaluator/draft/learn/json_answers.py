"""Learning from JSON answers what their shape is, and which of their fields are decisions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any, NamedTuple, get_args

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.base import recorded_text
from swapgate_evaluator.checks.json_shape import JsonKeys, json_type
from swapgate_evaluator.checks.json_values import JsonFilled, JsonValues, filled_paths, leaves
from swapgate_evaluator.checks.reading.json_text import FoundJson, Leniency, find_json
from swapgate_evaluator.checks.reading.values import is_explanation, is_wording, plain
from swapgate_evaluator.checks.reading.words import fold, request_text, word_count
from swapgate_evaluator.draft.learn.scales import Scale, scale_of

MIN_ANSWERS = 30
"""The fewest answers from which to learn what they have in common."""

MOSTLY = 0.8
NEARLY_ALL = 0.95
SENTENCE_WORDS = 20
_ALWAYS = 0.98  # short of 1, since production makes mistakes too
_ACCEPTED = 0.01  # of answers; a departure from strict JSON this common does not crash the parser
_FROM_REQUEST = 0.3
_MOST_FIELDS = 200
_LONGEST_QUOTE = 12  # words; where a longer quotation starts and ends is a matter of taste
_MADE_UP_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16}|\d{4}-\d\d-\d\dt\d\d:\d\d:(?!00)")


class FieldValue(NamedTuple):
    value: Any
    in_request: bool
    in_another: bool  # also in another case's request, as a label that the prompt offers is


def _found(cases: Sequence[Case]) -> list[tuple[Case, FoundJson]]:
    return [(case, found) for case in cases if (found := find_json(recorded_text(case)))]


def json_answers(cases: Sequence[Case]) -> list[FoundJson]:
    """The answers that are JSON. If most are, so is one whose JSON follows a long preamble."""
    answers = [found for _, found in _found(cases)]
    whole = [found for found in answers if found.is_the_answer]
    return answers if len(whole) >= MOSTLY * len(cases) else whole


def leniencies_needed(cases: Sequence[Case]) -> list[Leniency]:
    """The departures from strict JSON that the application accepts from production."""
    answers = json_answers(cases)
    counts = Counter(leniency for found in answers for leniency in found.leniencies)
    taken = {leniency for leniency, count in counts.items() if count >= _ACCEPTED * len(answers)}
    # An application that finds JSON inside other text is taken to accept any wrapping.
    return sorted(get_args(Leniency) if taken & {"fence", "text_around"} else taken)


def learn_keys(cases: Sequence[Case], allow: list[Leniency]) -> JsonKeys:
    values = [found.value for _, found in _found(cases)]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    types: dict[str, list[Any]] = defaultdict(list)
    for item in items:
        for key, value in item.items() if isinstance(item, dict) else ():
            types[key].append(json_type(value))
    keys = [key for key, seen in types.items() if len(seen) >= _ALWAYS * len(items)]
    steady = {key: set(types[key]) - {"null"} for key in keys}
    # A string may hold a number or a flag, so only the other types are required.
    typed = {
        key: seen.pop() for key, seen in steady.items() if len(seen) == 1 and seen != {"string"}
    }
    return JsonKeys(keys=keys, types=typed, allow=allow)


def learn_values(cases: Sequence[Case]) -> JsonValues | None:
    """The paths whose values another good model would give too. Key names are not used."""
    seen: dict[str, list[FieldValue]] = defaultdict(list)
    asked = ""
    for case, found in _found(cases):
        before, asked = asked, fold(request_text(case.request))
        for path, value in leaves("", found.value):
            text = fold(str(value).removesuffix(".0"))
            seen[path].append(FieldValue(value, text in asked, text in before))
    commonest = sorted(seen, key=lambda path: -len(seen[path]))[:_MOST_FIELDS]
    fields = [path for path in commonest if _is_decision(path, seen[path])]
    invented = _invented_lists({path: seen[path] for path in commonest}, fields)
    fields = [path for path in fields if not path.startswith(invented)]
    scales = {path: scale for path in fields if (scale := _scale(seen[path], cases))}
    # Beside another decision, a score that is always high is a confidence, and not compared.
    fields = [path for path in fields if path not in scales or scales[path].used_in_full] or fields
    within = {path: scales[path].within for path in fields if path in scales}
    return JsonValues(fields=fields, within=within) if fields else None


def is_mostly_prose(cases: Sequence[Case], decisions: JsonValues | None) -> bool:
    """Whether free text, such as a reply or a summary, is what the JSON is for."""
    if decisions is None:
        return True
    answers = [list(leaves("", found.value)) for _, found in _found(cases)]
    free = [
        sum(
            word_count(str(value))
            for path, value in answer
            if path not in decisions.fields and not is_explanation(path)
        )
        for answer in answers
    ]
    # A decision that never varies, such as a status, says nothing about the rest.
    decided = {str([pair for pair in answer if pair[0] in decisions.fields]) for answer in answers}
    return median(free) > (SENTENCE_WORDS if len(decided) > 1 else 0)


def learn_filled(cases: Sequence[Case], decisions: Sequence[str]) -> JsonFilled | None:
    """The other paths, if production always has something in them."""
    counts = Counter(path for case in cases for path in filled_paths(recorded_text(case)))
    always = {path for path, count in counts.items() if count >= _ALWAYS * len(cases)}
    fields = sorted(always.difference(decisions))[:_MOST_FIELDS]
    return JsonFilled(fields=fields) if fields else None


def _invented_lists(seen: dict[str, list[FieldValue]], decisions: list[str]) -> tuple[str, ...]:
    """Lists of objects that the model thinks up, such as ideas or quiz questions.

    They have free text and nothing that the request supplied. Another model has other items, so
    even their labels and numbers are no decisions.
    """
    free, supplied = set(), set()
    for path, values in seen.items():
        if "[]." in path:
            owner = path[: path.index("[].") + len("[].")]
            if path not in decisions:
                free.add(owner)
            elif fmean(one.in_request and not one.in_another for one in values) >= _FROM_REQUEST:
                supplied.add(owner)
    return tuple(free - supplied)


def _scale(seen: list[FieldValue], cases: Sequence[Case]) -> Scale | None:
    values = [one.value for one in seen]
    is_own = fmean(one.in_request for one in seen) < MOSTLY
    numeric = all(json_type(value) == "number" for value in values)
    return scale_of(values, cases) if is_own and numeric else None


def _is_decision(path: str, seen: list[FieldValue]) -> bool:
    values = [one.value for one in seen]
    if all(isinstance(value, int | float) for value in values):
        return True
    quoted = fmean(one.in_request for one in seen) >= MOSTLY
    if quoted and fmean(word_count(str(value)) <= _LONGEST_QUOTE for value in values) >= MOSTLY:
        return True
    if fmean(map(is_wording, values)) > 1 - MOSTLY:
        return False
    if is_fixed_set(values):
        return True
    # Tags and keywords of the model's own choosing, or ids and clock times that it made up.
    made_up = fmean(bool(_MADE_UP_ID.match(fold(str(value)))) for value in values) >= MOSTLY
    tags = path.endswith("[]") and all(word_count(str(value)) for value in values)
    phrases = fmean(word_count(str(value)) > 2 for value in values) > 1 / 2
    return not (made_up or tags or phrases)


def is_fixed_set(values: Sequence[Any]) -> bool:
    """Whether the next value would very likely be one of these (the Good-Turing estimate)."""
    counts = Counter(map(plain, values))
    return sum(count == 1 for count in counts.values()) <= 0.1 * len(values)
