"""Learning which tool arguments are a note in the model's own words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.reading.words import figures, fold, request_text, word_count
from swapgate_evaluator.checks.tools import read_call
from swapgate_evaluator.draft.fields import MOSTLY

_FEWEST_CALLS = 5


def note_arguments(cases: Sequence[Case]) -> list[str]:
    """Such as the reason for a refund: a phrase beside an id, which says what the call is for."""
    seen = defaultdict(list)
    for case in cases:
        for call in map(read_call, case.recorded.tool_calls if case.recorded else ()):
            arguments, asked = call.arguments or {}, fold(request_text(case.request))
            has_id = any(_is_id(value, asked) for value in arguments.values())
            for name, value in arguments.items():
                seen[name].append(has_id and _is_note(value, asked))
    return sorted(
        name
        for name, notes in seen.items()
        if len(notes) >= _FEWEST_CALLS and fmean(notes) >= MOSTLY
    )


def _is_id(value: Any, asked: str) -> bool:
    text = fold(str(value))
    return len(text) > 3 and " " not in text and bool(figures(text)) and text in asked


def _is_note(value: Any, asked: str) -> bool:
    if not isinstance(value, str) or word_count(value) < 3:
        return False
    return fold(value) not in asked and not figures(value)
