"""Whether an answer reaches its end, and stops there."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.values import is_wording
from swapgate_evaluator.checks.reading.words import NUMBERING, request_text, sentences

_CUT_OFF = ("length", "max_tokens", "content_filter")
_STOPS = tuple(".!?。！？।؟")
_DANGLING = re.compile(r"(?:\s(?:the|an?|and|or|but|of|your|our|their|its|because|than)|[,，(])$")
_LINK = re.compile(r"[/@#]|\w\.\w")
_OPENING_TAG = re.compile(
    r"<(?!(?:img|br|hr|input|meta|link)\b)([a-z][a-z0-9]*)(?: [^<>]*[^<>/])?>"
)
_NEXT_TURN = re.compile(r"^(?:User|Human|Assistant): |<\|\w+\|>|\[/?INST\]", re.MULTILINE)


class Finished(Check):
    check: Literal["finished"] = "finished"

    def can_judge(self, case: Case) -> bool:
        return not (case.recorded and case.recorded.finish_reason in _CUT_OFF)

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.finish_reason in _CUT_OFF:
            return Fault(f"is cut off ({answer.finish_reason})", broken=True)
        text, recorded = answer.output.strip(), recorded_text(case).strip()
        if answer.tool_calls or not text or not recorded or text == recorded:
            return None
        if _is_open(text) and not _is_open(recorded):
            return Fault("breaks off inside a code block or a tag", broken=False)
        if _breaks_off(text, recorded):
            return Fault("breaks off in mid-sentence", broken=False)
        if _NEXT_TURN.search(text) and not _NEXT_TURN.search(
            f"{recorded}\n{request_text(case.request)}"
        ):
            return Fault("runs on into another turn of the chat", broken=True)
        return None

    def claim(self) -> str:
        return "Is not cut off, by a limit or in mid-sentence, and writes no further turn."


def _is_open(text: str) -> bool:
    tag = _OPENING_TAG.match(text)
    return text.count("```") % 2 == 1 or bool(tag and f"</{tag[1]}>" not in text)


def _breaks_off(text: str, recorded: str) -> bool:
    """Terse answers have no full stop either, so it takes more than that to show a cut."""
    if _DANGLING.search(text[-10:]):
        return is_wording(text) and not _DANGLING.search(recorded[-10:])
    in_sentences = any(line.endswith(_STOPS) for line in recorded.splitlines())
    if not in_sentences or unicodedata.category(text[-1])[0] not in "LMN":
        return False
    if is_wording(text) and recorded.startswith(text):
        return recorded[len(text)] not in (*_STOPS, *",;:\n")
    *earlier, last = sentences(NUMBERING.sub("- ", text))
    final = last.split()[-1]
    punctuates = earlier and earlier[-1].endswith(_STOPS) and is_wording(earlier[-1])
    if not punctuates or _LINK.search(final) or any(final + stop in recorded for stop in _STOPS):
        return False
    # A line to itself may be a signature, a slogan or a label with its value.
    alone = text.rpartition("\n")[2].strip() == last and not last.startswith(("- ", "* ", "#"))
    return not alone or (is_wording(last) and ": " not in last and not final[0].isupper())
