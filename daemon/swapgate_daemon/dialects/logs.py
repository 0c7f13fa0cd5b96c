"""Content that arrives as log records, apart from its span.

A fragment's body holds fields of an event, already in their final shape, so joining cannot fail.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from swapgate_core.chat import to_messages, to_reply
from swapgate_core.chat.values import as_name, as_object
from swapgate_core.event import NO_CONTENT, TOOLS_LOST, Fragment, TraceEvent
from swapgate_daemon.batch import Batch, Origin, stable_id
from swapgate_daemon.dialects import events, gaps
from swapgate_daemon.dialects.faults import NOT_GENAI_LOG
from swapgate_daemon.dialects.span import read_span
from swapgate_daemon.otlp.records import LogRecord, Span
from swapgate_daemon.otlp.stamps import SPAN_DIGITS

WHOLE_CALL = "call:"
"""Starts the id of a fragment that could be an event by itself."""

_ANSWER = ("output", "tool_calls", "finish_reason")
_JOINED = (*_ANSWER, "tools", "params", "input_tokens", "output_tokens")
# A body is redacted as content, where a bare user id would not be recognised.
_OF_A_WHOLE_CALL = [
    name
    for name in TraceEvent.__struct_fields__
    if name not in ("id", "trace_id", "span_id", "user_id")
]
_ALWAYS_RECHECKED = (NO_CONTENT, TOOLS_LOST, gaps.SCHEMA_LOST)


class Reader:
    """Reads the log records of one request."""

    def __init__(self) -> None:
        self._seen: Counter[object] = Counter()

    def read(self, record: LogRecord, origin: Origin, batch: Batch) -> None:
        name = record.name or as_name(record.attributes.get("event.name")) or ""
        event_id = record.trace_id + record.span_id if record.trace_id and record.span_id else None
        if name in events.WITH_ATTRIBUTES:
            found = _as_event(record, origin)
            if isinstance(found, str):
                batch.skipped[found] += 1
            elif event_id:
                whole = {name: getattr(found, name) for name in _OF_A_WHOLE_CALL}
                self._add(batch, record, event_id, whole, WHOLE_CALL)
            else:  # it describes a whole call, and no span will claim it
                batch.events.append(found)
        elif not (body := _message_body(name, record)):
            batch.skipped[NOT_GENAI_LOG] += 1
        elif event_id:
            self._add(batch, record, event_id, body)
        else:
            batch.skipped["GenAI log record without a span"] += 1

    def _add(
        self, batch: Batch, record: LogRecord, event_id: str, body: dict[str, Any], kind: str = ""
    ) -> None:
        # Coarse clocks give several records one time: their order of arrival then decides.
        time = record.time or 0
        moment, content = f"{event_id} {time}", msgspec.json.encode(body)
        self._seen[moment] += 1
        self._seen[moment, content] += 1
        batch.fragments.append(
            Fragment(
                id=kind + stable_id(f"{moment} {self._seen[moment, content]}", content),
                event_id=event_id,
                sequence=time + self._seen[moment],
                body=body,
            )
        )


def complete(event: TraceEvent, fragments: Sequence[Fragment]) -> TraceEvent:
    """The event of a span that came without content, with the content of its log records."""
    bodies = [fragment.body for fragment in fragments]
    joined = msgspec.structs.replace(event, incomplete=None)
    turns = [message for body in bodies for message in body.get("turn", ())]
    whole = next((body["messages"] for body in bodies if body.get("messages")), None)
    joined.messages = event.messages or whole or turns or None
    for body in bodies:
        for name in _JOINED:
            if getattr(joined, name) is None:
                setattr(joined, name, body.get(name))
    said = [event.incomplete, *(body.get("incomplete") for body in bodies)]
    reasons = gaps.SEPARATOR.join(filter(None, said)).split(gaps.SEPARATOR)
    return gaps.mark_gaps(joined, [why for why in reasons if why and why not in _ALWAYS_RECHECKED])


def alone(fragment: Fragment) -> TraceEvent:
    """The event of a record that describes a whole call, for when its span does not come."""
    trace_id, span_id = fragment.event_id[:-SPAN_DIGITS], fragment.event_id[-SPAN_DIGITS:]
    event_id = fragment.id.removeprefix(WHOLE_CALL)
    return TraceEvent(id=event_id, trace_id=trace_id, span_id=span_id, **fragment.body)


def _as_event(record: LogRecord, origin: Origin) -> TraceEvent | str:
    given = {"gen_ai.operation.name": "chat"} | as_object(record.body) | record.attributes
    keys, values = tuple(given), list(given.values())
    ids = record.trace_id, record.span_id
    return read_span(Span(*ids, record.time, None, keys, values, record.resource), origin)


def _message_body(name: str, record: LogRecord) -> dict[str, Any] | None:
    if name != events.CHOICE and name not in events.ROLES:
        return None
    message = events.content_of(name, record.body, record.attributes)
    if not message:
        return None
    if name != events.CHOICE:
        return {"turn": to_messages([message])}
    reply = to_reply([message])
    return {name: getattr(reply, name) for name in _ANSWER}
