"""Learning which tool arguments are free text, in the model's own words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks.reading.values import is_explanation, mentions
from swapgate_evaluator.checks.reading.words import request_text, word_count
from swapgate_evaluator.checks.tools import read_call

_FEWEST_CALLS = 5
_FEWEST_WORDS = 3


def free_arguments(cases: Sequence[Case]) -> list[str]:
    """Those that are mostly a phrase that the request does not hold, such as a search query."""
    seen = defaultdict(list)
    for case in cases:
        for name, value in _arguments(case):
            is_phrase = isinstance(value, str) and word_count(value) >= _FEWEST_WORDS
            seen[name].append(is_phrase and not mentions(request_text(case.request), str(value)))
    return sorted(
        name for name, free in seen.items() if len(free) >= _FEWEST_CALLS and fmean(free) > 1 / 2
    )


def writes_free_text(case: Case, free: Sequence[str]) -> bool:
    """Whether the recorded calls have free text that is more than a reason given for them."""
    return any(name in free and not is_explanation(name) for name, _ in _arguments(case))


def _arguments(case: Case) -> list[tuple[str, object]]:
    calls = map(read_call, case.recorded.tool_calls if case.recorded else ())
    return [pair for call in calls for pair in (call.arguments or {}).items()]
