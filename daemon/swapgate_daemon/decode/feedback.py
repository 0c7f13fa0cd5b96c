"""Ratings of answers, from whichever record carries them."""

from __future__ import annotations

from typing import Any, NamedTuple

import msgspec

from swapgate_core.chat.values import as_name, as_number, as_text
from swapgate_core.errors import InputError
from swapgate_core.event import Feedback
from swapgate_daemon.decode.batch import Batch, stable_id
from swapgate_daemon.decode.stamps import SPAN_DIGITS, TRACE_DIGITS, hex_id, nanoseconds

_TRUTH = {"true": 1.0, "false": 0.0}


class Rating(NamedTuple):
    """Raw values by meaning. Each may have any type."""

    name: Any = None
    score: Any = None
    label: Any = None
    comment: Any = None
    response_id: Any = None
    trace_id: Any = None
    span_id: Any = None
    user_id: Any = None
    time: Any = None


def add_feedback(rating: Rating, batch: Batch) -> None:
    """Raises InputError if it names no call, or says nothing about it."""
    score = _score(rating.score)
    feedback = Feedback(
        id="",
        source=batch.source,
        response_id=_text(as_name(rating.response_id)),
        trace_id=hex_id(rating.trace_id, TRACE_DIGITS) or None,
        span_id=hex_id(rating.span_id, SPAN_DIGITS) or None,
        user_id=as_name(rating.user_id),
        name=_text(rating.name) or "feedback",
        score=score,
        label=_text(rating.label) or (_text(rating.score) if score is None else None),
        comment=_text(rating.comment),
    )
    if not (feedback.response_id or feedback.trace_id or feedback.span_id):
        raise InputError("The feedback names no call", "Give response_id, or trace_id and span_id.")
    if score is None and not (feedback.label or feedback.comment):
        raise InputError("The feedback has no score, label or comment")
    if score is None and feedback.label and feedback.label[0].isdigit() and not rating.label:
        raise InputError("The score is not a plain number", "Write it like 0.5.")
    if time := nanoseconds(rating.time):
        feedback.ts = time // 1000
    feedback.id = stable_id("feedback", msgspec.json.encode(feedback))
    batch.feedback.append(feedback)


def _score(value: Any) -> float | None:
    if isinstance(value, bool):
        return float(value)
    if not isinstance(value, str):
        return as_number(value)
    text = value.strip().lower().replace("\N{MINUS SIGN}", "-")
    if text.endswith("%"):
        return None if (percent := _score(text.rstrip("%"))) is None else percent / 100
    return _TRUTH.get(text, as_number(text))


def _text(value: Any) -> str | None:
    return None if value is None else as_text(value).strip() or None
