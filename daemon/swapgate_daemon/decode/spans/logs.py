"""Content that arrives as log records, apart from its span.

A fragment's body holds fields of an event, already in their final shape, so joining cannot fail.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import msgspec

from swapgate_core.chat import Message, Reply, to_finish_reason, to_messages, to_reply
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

WHOLE_CALL = "call:"
"""Starts the id of a fragment that could be an event by itself."""

OF_ANY_SPAN = "any:"
"""Starts the id of a fragment whose span may be a tool's or an agent's, and so is never stored."""

DELAYS = "@"  # in an id, before each record's time since the first: redaction would alter a body's
_MESSAGES = frozenset({*events.ROLES, events.CHOICE})
_PLAIN = {"content", "role"}

Body = dict[str, Any]

# A body is redacted as content, where a bare user id would not be recognised.
_OF_A_WHOLE_CALL = [
    name
    for name in TraceEvent.__struct_fields__
    if name not in ("id", "trace_id", "span_id", "user_id")
]
_encode = msgspec.json.Encoder().encode


class _Exchange(msgspec.Struct, gc=False):
    """What the message records of one span have said."""

    turns: list[Message] = []
    times: list[int] = []  # of each turn
    answer: Reply | None = None
    answered: int = 0


class Reader:
    """Reads the log records of one request. Those of one span become one fragment."""

    def __init__(self, origin: Origin, batch: Batch) -> None:
        self._origin, self._batch = origin, batch
        self._by_span: dict[str, _Exchange] = defaultdict(_Exchange)

    def read(self, record: LogRecord) -> None:
        name = record.name or as_name(record.attributes.get("event.name")) or ""
        event_id = record.trace_id + record.span_id if record.trace_id and record.span_id else None
        if name in _MESSAGES:
            self._read_message(name, record, event_id)
        elif name in events.WITH_ATTRIBUTES:
            self._read_call(record, event_id)
        elif name == EVALUATION:
            add_feedback(rating_in_log(record), self._batch)
        elif event_id and (body := _agentcore_body(record.body)):
            self._add(OF_ANY_SPAN, event_id, record.time or 0, body)
        else:
            self._batch.skipped[NOT_GENAI_LOG] += 1

    def finish(self) -> None:
        for event_id, exchange in self._by_span.items():
            turns, answer = exchange.turns, exchange.answer
            times = [*exchange.times, exchange.answered] if answer else exchange.times
            start = times[0]
            delays = ",".join([str(time - start) for time in times])
            if answer and times == sorted(times) and _is_plain(turns, answer):
                # Only a resend has the same span and times, so the content needs no digest.
                id_, output = f"{event_id}-{start}{DELAYS}{delays}", answer.output
                fragment = Fragment(id_, event_id, start, None, turns, output, answer.finish_reason)
                self._batch.fragments.append(fragment)
            else:
                body = {"turn": turns} | (_answer_body(answer) if answer else {})
                self._add("", event_id, start, body, delays)

    def _read_message(self, name: str, record: LogRecord, event_id: str | None) -> None:
        role = events.ROLES.get(name)
        said = _turns_in(name, role, record) if role else _answer_in(record)
        if not said:
            self._batch.skipped[NOT_GENAI_LOG] += 1
        elif not event_id:
            self._batch.skipped["GenAI log record without a span"] += 1
        elif isinstance(said, list):
            exchange = self._by_span[event_id]
            exchange.turns += said
            exchange.times += [record.time or 0] * len(said)
        elif not (exchange := self._by_span[event_id]).answer:
            exchange.answer, exchange.answered = said, record.time or 0

    def _read_call(self, record: LogRecord, event_id: str | None) -> None:
        found = read_span(span := _as_span(record), self._origin, self._batch.source)
        if isinstance(found, str):
            self._batch.skipped[found] += 1
        elif not event_id:  # no span will claim it
            self._batch.events.append(found)
        else:
            whole = {name: getattr(found, name) for name in _OF_A_WHOLE_CALL}
            self._add(WHOLE_CALL, event_id, record.time or 0, whole)
            if found.tools:  # for a span that has the rest of the content itself
                add_toolset(span, {}, self._batch)

    def _add(self, kind: str, event_id: str, time: int, body: Body, delays: str = "") -> None:
        digest = stable_id(f"{event_id} {time}", _encode(body))
        fragment_id = f"{kind}{digest}{DELAYS}{delays}" if delays else kind + digest
        self._batch.fragments.append(Fragment(fragment_id, event_id, time, body))


def _is_plain(turns: list[Message], answer: Reply) -> bool:
    """Whether no tool is used and nothing is missing."""
    if not answer.output or answer.tool_calls:
        return False
    for turn in turns:
        if turn["role"] == "tool" or "tool_calls" in turn:
            return False
    event = TraceEvent(
        id="", source="", messages=turns, output=answer.output, finish_reason=answer.finish_reason
    )
    return not (gaps.mark_gaps(event).incomplete or event.error)


def _as_span(record: LogRecord) -> Span:
    given = {"gen_ai.operation.name": "chat"} | as_object(record.body) | record.attributes
    keys, values = tuple(given), list(given.values())
    ids = record.trace_id, record.span_id
    return Span(*ids, record.time, None, keys, values, record.resource)


def _turns_in(name: str, role: str, record: LogRecord) -> list[Message]:
    body = record.body  # nearly all are one text and nothing more
    if (
        type(body) is dict
        and len(body) == 1
        and type(body.get("content")) is str
        and role != "tool"
    ):
        return [{"role": role, "content": body["content"]}]
    message = events.content_of(name, body, record.attributes)
    return to_messages([message]) if message else []


def _answer_in(record: LogRecord) -> Reply | None:
    body = record.body
    if type(body) is dict and not (body.get("index") or body.get("tool_calls")):
        said = body.get("message")
        if type(said) is dict and said.keys() <= _PLAIN and type(said.get("content")) is str:
            return Reply(said["content"], None, to_finish_reason(body.get("finish_reason")))
    message = events.content_of(events.CHOICE, body, record.attributes)
    return to_reply([message]) if message else None


def _agentcore_body(body: Any) -> Body | None:
    """AgentCore's exporter moves the content of a span's events into one record."""
    if type(body) is not dict or not (asked := events.moved_messages(body.get("input"))):
        return None
    answered = events.moved_messages(body.get("output"))
    return {"messages": to_messages(asked)} | (_answer_body(to_reply(answered)) if answered else {})


def _answer_body(reply: Reply) -> Body:
    return {name: getattr(reply, name) for name in ("output", "tool_calls", "finish_reason")}
