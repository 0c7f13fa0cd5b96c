"""Faults of decoding: an answer that is cut off, has stray tokens, loops or echoes."""

from __future__ import annotations

import re
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import last_message, request_text

_CUT_OFF = ("length", "max_tokens", "content_filter")
_STRAY = re.compile(
    r"<[|｜][^<>\s]{1,40}>|<(?:unused|reserved|extra_id)\w*>|<(?:pad|unk|bos|eos|\w+_of_turn)>"
    r"|\[/?INST\]|<</?SYS>>|[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]"
)
_NEXT_TURN = re.compile(r"^(?:User|Human|Assistant): ", re.MULTILINE)

_LOOP_CHARACTERS, _LOOP_REPEATS = 400, 3


class Finished(Check):
    check: Literal["finished"] = "finished"

    def can_judge(self, case: Case) -> bool:
        return not (case.recorded and case.recorded.finish_reason in _CUT_OFF)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.finish_reason in _CUT_OFF:
            return Fault(f"is cut off ({answer.finish_reason})", broken=True)
        if found := _STRAY.findall(_all_text(answer)):
            known = request_text(case.request) + _all_text(case.recorded or Answer())
            if new := [token for token in dict.fromkeys(found) if token not in known]:
                shown = quoted(ascii(token)[1:-1] for token in new)
                return Fault(f"has the reserved token or control character {shown}", broken=True)
        # A dialogue may be what was asked for, so this alone is not sure.
        if _NEXT_TURN.search(answer.output) and not _NEXT_TURN.search(
            f"{recorded_text(case)}\n{request_text(case.request)}"
        ):
            return Fault("runs on into another turn of the chat", broken=False)
        return None

    def claim(self) -> str:
        return "Is not cut off, and has no reserved token, control character or further turn."


def _all_text(answer: Answer) -> str:
    return answer.output + "".join(call["function"]["arguments"] for call in answer.tool_calls)


class NoLoop(Check):
    check: Literal["no_loop"] = "no_loop"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if _loops(answer.output) and not _loops(recorded_text(case)):
            return Fault("ends by repeating the same text over and over", broken=True)
        return None

    def claim(self) -> str:
        return "Does not end in a loop, repeating the same text over and over."


def _loops(text: str) -> bool:
    """Whether the text ends in exact repeats of one piece, unlike the rows of a list or table."""
    text = text.rstrip()
    previous = text.rfind(text[-_LOOP_CHARACTERS:], 0, -1)
    if previous < 0 or not text:
        return False
    period = len(text) - _LOOP_CHARACTERS - previous
    return text.endswith(text[-period:] * _LOOP_REPEATS)


class NoEcho(Check):
    check: Literal["no_echo"] = "no_echo"
    in_part: bool = Field(False, description="Has no effect. Suites of format 1 set it.")

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        asked = last_message(case.request).strip()
        echoes = answer.output.strip() == asked != recorded_text(case).strip() and is_wording(asked)
        # Not broken: a proofreader may rightly find nothing to change.
        return Fault("only repeats the request", broken=False) if echoes else None

    def claim(self) -> str:
        return "Does not just repeat the last message, unless production did."
