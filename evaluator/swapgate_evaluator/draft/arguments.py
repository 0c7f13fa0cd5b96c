"""Learning which tool arguments are a note in the model's own words."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import (
    figures,
    fold,
    request_text,
    stem,
    word_count,
    words,
)
from swapgate_evaluator.checks.tools import read_call, tool_schemas
from swapgate_evaluator.draft.fields import MOSTLY

_FEWEST_CALLS = 5


def note_arguments(cases: Sequence[Case]) -> list[str]:
    """Such as the reason for a refund: a phrase beside the id or choice that matters."""
    seen = defaultdict(list)
    for case in cases:
        for call in map(read_call, case.recorded.tool_calls if case.recorded else ()):
            arguments, asked = call.arguments or {}, fold(request_text(case.request))
            has_id = any(_is_id(value, asked) for value in arguments.values())
            has_choice = '"enum"' in json.dumps(tool_schemas(case).get(call.name))
            for name, value in arguments.items():
                anchored = has_id or (has_choice and _is_own_sentence(value, asked))
                seen[name].append(anchored and _is_note(value, asked))
    return sorted(
        name
        for name, notes in seen.items()
        if len(notes) >= _FEWEST_CALLS and fmean(notes) >= MOSTLY
    )


def _is_id(value: Any, asked: str) -> bool:
    text = fold(str(value))
    return len(text) > 3 and " " not in text and bool(figures(text)) and text in asked


def _is_own_sentence(value: Any, asked: str) -> bool:
    """Unlike a search query, it is not made of the request's words, and unlike code, of words."""
    if not is_wording(value) or word_count(value) < MOSTLY * len(value.split()):
        return False
    given = set(map(stem, words(asked)))
    return fmean([stem(word) in given for word in words(value)] or [True]) < 2 / 3


def _is_note(value: Any, asked: str) -> bool:
    if not isinstance(value, str) or word_count(value) < 3:
        return False
    return fold(value) not in asked and not figures(value)
