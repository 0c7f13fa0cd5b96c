"""Two answers with their differences marked word by word, in bounded time and space."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Prefix

from swapgate_evaluator.canonical import json_safe
from swapgate_evaluator.gate.words import counted
from swapgate_evaluator.receipt.model import Result

_COMPARED = 10_000  # characters of each answer, from the first difference on
_CONTEXT = 150  # characters kept on each side of a long stretch that is the same
_MOST_PIECES = 120
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: a character is a word
_JOINING = "\u0300-\u036f\u0900-\u0dff\u200d\ufe0f"  # marks and Indic scripts, which \w splits
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]|[{_JOINING}])+|\s+|.", re.DOTALL)
_LOOK_BACK = 40  # for the start of the word in which the answers part
_KINDS: dict[bool, Literal["same", "changed"]] = {True: "same", False: "changed"}


class Piece(NamedTuple):
    kind: Literal["same", "changed", "gap"]  # a gap's text says how much is left out
    text: str


class _Stretch(NamedTuple):
    same: bool
    before: str
    after: str


def answer_text(result: Result) -> str:
    """The output, then each tool call on a line. Call ids always differ, so they are left out."""
    lines = [result.output] if result.output else []
    for call in result.tool_calls:
        function = call.get("function")
        named = function if isinstance(function, dict) else {"name": "tool", "arguments": call}
        lines.append(f"{named.get('name')}({_arguments_text(named.get('arguments', ''))})")
    return "\n".join(lines)


def _arguments_text(arguments: object) -> str:
    """In one spelling, so that spacing and the order of keys are not marked as differences."""
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
        return str(json_safe(json.dumps(value, ensure_ascii=False, sort_keys=True)))
    except (ValueError, RecursionError):
        return str(arguments)


def differences(
    before: str, after: str, room: int | None = None
) -> tuple[list[Piece], list[Piece]]:
    """Each answer in pieces, with about `room` characters of it shown, or all of it."""
    stretches = _stretches(before, after)
    return (
        _fit([(s.same, s.before) for s in stretches], before, room),
        _fit([(s.same, s.after) for s in stretches], after, room),
    )


def excerpt(text: str, room: int | None = None) -> list[Piece]:
    """An answer that has nothing to be compared with."""
    return _fit([(True, text[:room])], text, room)


def compared(before: Result | None, after: Result, room: int | None = None) -> list[list[Piece]]:
    """The pieces of each answer that there is."""
    if before and before.answered and after.answered:
        return list(differences(answer_text(before), answer_text(after), room))
    return [excerpt(answer_text(result), room) for result in (before, after) if result]


def is_mostly_alike(answers: Iterable[list[Piece]]) -> bool:
    sizes = [(kind, len(text)) for pieces in answers for kind, text in pieces]
    return 2 * sum(n for kind, n in sizes if kind == "changed") <= sum(n for _, n in sizes)


def _stretches(before: str, after: str) -> list[_Stretch]:
    start = Prefix.similarity(before, after)
    start -= sum(map(len, _WORD.findall(before[max(start - _LOOK_BACK, 0) : start])[-1:]))
    end = start + _COMPARED
    old, new = _WORD.findall(before[start:end]), _WORD.findall(after[start:end])
    found = [_Stretch(True, before[:start], after[:start])]
    steps = list(Indel.opcodes(old, new))
    for number, step in enumerate(steps):
        was = "".join(old[step.src_start : step.src_end])
        now = "".join(new[step.dest_start : step.dest_end])
        # A space or short word between two changes is chance, and reads better as part of them.
        chance = 0 < number < len(steps) - 1 and len(was.strip()) < 3
        found.append(_Stretch(step.tag == "equal" and not chance, was, now))
    joined = []
    for same, group in groupby(found, key=lambda stretch: stretch.same):
        _, befores, afters = zip(*group, strict=True)
        joined.append(_Stretch(same, "".join(befores), "".join(afters)))
    if max(len(before), len(after)) > end and len(joined) > 2 and not joined[-1].same:
        joined.pop()  # made by the cut, which falls at a different word in each answer
    return joined


def _fit(stretches: list[tuple[bool, str]], answer: str, room: int | None) -> list[Piece]:
    if room is None:
        rest = answer[sum(len(text) for _, text in stretches) :]
        return [Piece(_KINDS[same], text) for same, text in (*stretches, (True, rest)) if text]
    pieces: list[Piece] = []
    fold, passed = len(answer) > room, 0
    for same, text in stretches:
        if room <= 0 or len(pieces) >= _MOST_PIECES:
            break
        if fold and same and len(stretches) > 1 and len(text) > 3 * _CONTEXT:
            pieces += [Piece("same", text[:_CONTEXT]), _gap(len(text) - 2 * _CONTEXT)]
            passed, room = passed + len(text) - _CONTEXT, room - _CONTEXT
            text = text[-_CONTEXT:]
        if shown := text[: max(room, _CONTEXT)]:
            pieces.append(Piece(_KINDS[same], shown))
            passed, room = passed + len(shown), room - len(shown)
    # The end is always shown, as that is where an answer is cut off or left unclosed.
    left = len(answer) - passed
    if left > _CONTEXT:
        pieces.append(_gap(left - _CONTEXT))
    return [*pieces, Piece("same", answer[-min(left, _CONTEXT) :])] if left else pieces


def _gap(characters: int) -> Piece:
    return Piece("gap", f" [{counted(characters, 'character')} not shown] ")
