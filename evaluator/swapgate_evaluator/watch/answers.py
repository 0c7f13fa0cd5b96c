"""What can be told of a live answer, which has no recording of its own to compare with."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks import find_faults
from swapgate_evaluator.checks.reading.json_text import find_json
from swapgate_evaluator.checks.refusal import refuses

_FORMS = 8
_LABEL_LENGTH = 40
_LABELS = 50
_CALLS_A_LABEL = 5
"""A field is a label if it has few values, and each recurs this often on average."""


class Examiner:
    """Holds answers to the form of a template's recordings."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._forms: dict[bool, list[Case]] = {}
        for calls_tools in (False, True):
            alike = [case for case in cases if _calls_tools(case) == calls_tools] or list(cases)
            self._forms[calls_tools] = alike[:: len(alike) // _FORMS + 1]

    def faults(self, call: Case) -> list[str]:
        """Why the answer is broken. It is only if no recording's checks would let it through."""
        answer, reasons = answer_of(call), list[str]()
        for case in self._forms[_calls_tools(call)]:
            faults = find_faults(replace(case, request=call.request, denied=()), answer)
            # The other faults are differences from the answer to another request.
            if not (broken := [f.reason for f in faults if f.broken or case.recorded is None]):
                return []
            reasons = reasons or list(dict.fromkeys(broken))
        return reasons


def answer_of(call: Case) -> Answer:
    return call.recorded or Answer()


def is_refusal(call: Case) -> bool:
    answer = answer_of(call)
    return answer.finish_reason == "content_filter" or refuses(answer.output)


def tool_mix(calls: Sequence[Case]) -> Counter[str]:
    """How often each set of tools was called, the empty one included."""
    names = ({c["function"]["name"] for c in answer_of(call).tool_calls} for call in calls)
    return Counter(" ".join(sorted(map(str, called))) for called in names)


def label_mixes(
    then: Sequence[Case], now: Sequence[Case]
) -> Iterator[tuple[Counter[str], Counter[str]]]:
    """The values before and after of each thing that was a label: the answer, or a JSON field."""
    before, after = _values(then), _values(now)
    for field, counts in before.items():
        few = len(counts) <= min(_LABELS, counts.total() / _CALLS_A_LABEL)
        if few and 2 * counts.total() >= len(then) and after[field]:
            yield counts, after[field]


def _values(calls: Sequence[Case]) -> defaultdict[str, Counter[str]]:
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for call in calls:
        text = answer_of(call).output.strip()
        fields: dict[str, object] = {"": text}
        if (parsed := find_json(text)) and isinstance(parsed.value, dict):
            fields = parsed.value
        for field, value in fields.items():
            if isinstance(value, str | int) and 0 < len(str(value)) <= _LABEL_LENGTH:
                found[field][str(value).casefold().strip(" .!*\"'`")] += 1
    return found


def _calls_tools(call: Case) -> bool:
    return bool(answer_of(call).tool_calls)
