"""A one-line title for a request: what the person asked."""

from __future__ import annotations

import re
from collections.abc import Sequence

from swapgate_core.chat import Message, text_of
from swapgate_core.escape import one_line

_WIDTH = 140
_FOLLOW_UP = 25  # characters; a shorter message, such as "yes please", needs the one before it
_EDGE = 2000  # characters read at each end of a long message
_QUESTION = re.compile(r"(?:[^.!?。？؟\n]|\.(?=\S))+[?？؟]")


def question_of(messages: Sequence[Message]) -> str:
    """The user's last message, after the last one of substance if it is only a follow-up."""
    spoken = [message for message in messages if message.get("role") == "user"] or messages[-1:]
    texts = [text for message in spoken if (text := text_of(message).strip())]
    if not texts:
        return ""
    *earlier, last = texts
    if earlier and len(last) < _FOLLOW_UP:
        topic = next((text for text in reversed(earlier) if len(text) >= _FOLLOW_UP), earlier[0])
        return f"{question_in(topic, _WIDTH - _FOLLOW_UP)} → {one_line(last)}"
    return question_in(last)


def question_in(text: str, width: int = _WIDTH) -> str:
    """Applications put retrieved text in the middle, so the question is at one of the ends."""
    if len(text := text.strip()) <= width:
        return one_line(text, width)
    first, last = (_lines(text[:_EDGE]) or [""]), (_lines(text[-_EDGE:]) or [""])
    for line in (*reversed(last[-3:]), *first[:2]):
        if asked := _QUESTION.findall(line[-4 * width :]):
            return one_line(line if len(line) <= width else asked[-1], width)
    # Retrieved passages are long, and a cue such as "Answer:" says nothing.
    ends = [line for line in (*last[-2:], first[0]) if len(line) >= _FOLLOW_UP]
    return one_line(min(ends, key=len, default=text), width)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
