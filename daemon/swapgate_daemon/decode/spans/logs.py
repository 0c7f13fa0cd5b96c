"""Content that arrives as log records, apart from its span.

A fragment's body holds fields of an event, already in their final shape, so joining cannot fail.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import msgspec

from swapgate_core.chat import to_messages, to_reply
from swapgate_core.chat.values import as_name, as_object
from swapgate_core.event import Fragment, TraceEvent
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.batch import Batch, Origin, stable_id
from swapgate_daemon.decode.faults import NOT_GENAI_LOG
from swapgate_daemon.decode.feedback import add_feedback
from swapgate_daemon.decode.otlp.records import LogRecord, Span
from swapgate_daemon.decode.spans import events
from swapgate_daemon.decode.spans.ratings import EVALUATION, rating_in_log
from swapgate_daemon.decode.spans.reader import read_span
from swapgate_daemon.decode.spans.toolsets import add_toolset
from swapgate_daemon.decode.stamps import SPAN_DIGITS

WHOLE_CALL = "call:"
"""Starts the id of a fragment that could be an event by itself."""

Body = dict[str, Any]

_JOINED = frozenset(
    {"output", "tool_calls", "finish_reason", "params", "prompt_name"}
    | {f"{kind}_tokens" for kind in ("input", "output", "cached", "reasoning")}
)
# A body is redacted as content, where a bare user id would not be recognised.
_OF_A_WHOLE_CALL = [
    name
    for name in TraceEvent.__struct_fields__
    if name not in ("id", "trace_id", "span_id", "user_id")
]
_encode = msgspec.json.Encoder().encode


class Reader:
    """Reads the log records of one request."""

    def __init__(self) -> None:
        self._seen: dict[object, int] = {}

    def read(self, record: LogRecord, origin: Origin, batch: Batch) -> None:
        name = record.name or as_name(record.attributes.get("event.name")) or ""
        event_id = record.trace_id + record.span_id if record.trace_id and record.span_id else None
        if name in events.WITH_ATTRIBUTES:
            found = read_span(span := _as_span(record), origin, batch.source)
            if isinstance(found, str):
                batch.skipped[found] += 1
            elif event_id:
                whole = {name: getattr(found, name) for name in _OF_A_WHOLE_CALL}
                self._add(batch, record, event_id, whole, WHOLE_CALL)
                if found.tools:  # for a span that has the rest of the content itself
                    add_toolset(span, {}, batch)
            else:  # it describes a whole call, and no span will claim it
                batch.events.append(found)
        elif name == EVALUATION:
            add_feedback(rating_in_log(record), batch)
        elif not (body := _message_body(name, record)):
            batch.skipped[NOT_GENAI_LOG] += 1
        elif event_id:
            self._add(batch, record, event_id, body)
        else:
            batch.skipped["GenAI log record without a span"] += 1

    def _add(
        self, batch: Batch, record: LogRecord, event_id: str, body: Body, kind: str = ""
    ) -> None:
        # Coarse clocks give several records one time: their order of arrival then decides.
        seen, time = self._seen, record.time or 0
        moment, content = f"{event_id} {time}", _encode(body)
        place = seen[moment] = seen.get(moment, 0) + 1
        record_id = stable_id(moment, content)
        repeat = seen[record_id] = seen.get(record_id, -1) + 1
        if repeat:
            record_id = stable_id(record_id, str(repeat))
        batch.fragments.append(Fragment(kind + record_id, event_id, time + place, body))


def complete(event: TraceEvent, bodies: Iterable[Body]) -> TraceEvent:
    """The event of a span that came without content, with the content of its log records."""
    joined = msgspec.structs.replace(event)
    turns, reasons = [], []
    for body in bodies:
        for name, value in body.items():
            if name == "turn":
                turns += value
            elif name in _JOINED and getattr(joined, name) is None:
                setattr(joined, name, value)
            elif name == "messages":
                joined.messages = joined.messages or value
            elif name == "tools":  # a span without content has at most their names
                joined.tools = value or joined.tools
            elif name == "incomplete" and value:
                reasons += value.split(gaps.SEPARATOR)
    joined.messages = joined.messages or turns or None
    return gaps.recheck_gaps(joined, reasons)


def alone(fragment: Fragment) -> TraceEvent:
    """The event of a record that describes a whole call, for when its span does not come."""
    trace_id, span_id = fragment.event_id[:-SPAN_DIGITS], fragment.event_id[-SPAN_DIGITS:]
    event_id = fragment.id.removeprefix(WHOLE_CALL)
    return TraceEvent(id=event_id, trace_id=trace_id, span_id=span_id, **fragment.body)


def _as_span(record: LogRecord) -> Span:
    given = {"gen_ai.operation.name": "chat"} | as_object(record.body) | record.attributes
    keys, values = tuple(given), list(given.values())
    ids = record.trace_id, record.span_id
    return Span(*ids, record.time, None, keys, values, record.resource)


def _message_body(name: str, record: LogRecord) -> Body | None:
    role, body = events.ROLES.get(name), record.body
    if not role and name != events.CHOICE:
        return _agentcore_body(body) if type(body) is dict and "input" in body else None
    text = body.get("content") if type(body) is dict and len(body) == 1 else None
    if role and role != "tool" and type(text) is str:  # as nearly all are
        return {"turn": [{"role": role, "content": text}]}
    message = events.content_of(name, body, record.attributes)
    if not message:
        return None
    if role:
        return {"turn": to_messages([message])}
    return _answer_body([message])


def _agentcore_body(body: Body) -> Body | None:
    """AgentCore's exporter moves the content of a span's events into one record."""
    asked, answered = (events.moved_messages(body.get(key)) for key in ("input", "output"))
    if not asked:
        return None
    return {"messages": to_messages(asked)} | (_answer_body(answered) if answered else {})


def _answer_body(messages: list[Any]) -> Body:
    reply = to_reply(messages)
    return {
        "output": reply.output,
        "tool_calls": reply.tool_calls,
        "finish_reason": reply.finish_reason,
    }
