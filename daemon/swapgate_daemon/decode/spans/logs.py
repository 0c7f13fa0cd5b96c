"""Content that arrives as log records, apart from its span.

A fragment's body holds fields of an event, already in their final shape, so joining cannot fail.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec

from swapgate_core.chat import Message, to_finish_reason, to_messages, to_reply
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

OF_ANY_SPAN = "any:"
"""Starts the id of a fragment whose span may be a tool's or an agent's, and so is never stored."""

_DELAYS = "@"  # in an id, before each record's time since the first: redaction would alter a body's
_MESSAGES = frozenset({*events.ROLES, events.CHOICE})
_PLAIN = {"content", "role"}

Body = dict[str, Any]

_JOINED = frozenset(
    {"messages", "output", "tool_calls", "finish_reason", "params", "prompt_name"}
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
    """Reads the log records of one request. Those of one span become one fragment."""

    def __init__(self, origin: Origin, batch: Batch) -> None:
        self._origin, self._batch = origin, batch
        self._by_span: dict[str, tuple[Body, list[int]]] = {}  # with the time of each turn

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
        for event_id, (body, times) in self._by_span.items():
            start = times[0]
            delays = ",".join([str(time - start) for time in times])
            if _is_plain_exchange(body, times):
                # Only a resend has the same span and times, so the content needs no digest.
                id_ = f"{event_id}-{start}{_DELAYS}{delays}"
                said = body["turn"], body["output"], body["finish_reason"]
                self._batch.fragments.append(Fragment(id_, event_id, start, None, *said))
            else:
                self._add("", event_id, start, body, delays)

    def _read_message(self, name: str, record: LogRecord, event_id: str | None) -> None:
        turns, answer = _turns_or_answer(name, record)
        if not (turns or answer):
            self._batch.skipped[NOT_GENAI_LOG] += 1
        elif not event_id:
            self._batch.skipped["GenAI log record without a span"] += 1
        else:
            body, times = self._by_span.get(event_id) or self._start(event_id)
            time, count = record.time or 0, len(body["turn"])
            if turns:
                times[count:count] = [time] * len(turns)
                body["turn"] += turns
            elif "output" not in body:
                times.append(time)
                body |= answer

    def _start(self, event_id: str) -> tuple[Body, list[int]]:
        return self._by_span.setdefault(event_id, ({"turn": []}, []))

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
        fragment_id = f"{kind}{digest}{_DELAYS}{delays}" if delays else kind + digest
        self._batch.fragments.append(Fragment(fragment_id, event_id, time, body))


def _is_plain_exchange(body: Body, times: list[int]) -> bool:
    if not body.get("output") or body.get("tool_calls") or times != sorted(times):
        return False
    turns, output, reason = body["turn"], body["output"], body["finish_reason"]
    event = TraceEvent(id="", source="", messages=turns, output=output, finish_reason=reason)
    has_tools = any(turn["role"] == "tool" or "tool_calls" in turn for turn in turns)
    return not (has_tools or gaps.mark_gaps(event).incomplete or event.error)


def complete(event: TraceEvent, fragments: Sequence[Fragment]) -> TraceEvent:
    """The event of a span that came without content, with the content of all its log records.

    It may have been completed before, from fewer of them.
    """
    joined = msgspec.structs.replace(event, messages=None)
    if event.messages and event.incomplete:  # the missing message may have come since
        joined.incomplete = event.incomplete.replace(gaps.MESSAGE_LOST, "")
    fragments = list(map(_with_body, fragments))
    reasons = []
    for fragment in fragments:
        for name, value in fragment.body.items():
            if name in _JOINED:
                if getattr(joined, name) is None:
                    setattr(joined, name, value)
            elif name == "tools":  # a span without content has at most their names
                joined.tools = value or joined.tools
            elif name == "incomplete" and value:
                reasons += value.split(gaps.SEPARATOR)
    joined.messages = joined.messages or _turns(fragments) or event.messages
    return gaps.recheck_gaps(joined, reasons)


def _with_body(fragment: Fragment) -> Fragment:
    if fragment.messages is None:
        return fragment
    answer = {"output": fragment.output, "finish_reason": fragment.finish_reason}
    return msgspec.structs.replace(fragment, body={"turn": fragment.messages} | answer)


def _turns(fragments: Sequence[Fragment]) -> list[Message]:
    """In order of time and then of arrival, and once each, however a resend was batched."""
    timed: dict[tuple[int, bytes, int], Message] = {}
    for fragment in fragments:
        turns: list[Message] = fragment.body.get("turn", [])
        delays = list(map(int, (fragment.id.partition(_DELAYS)[2] or "0").split(",")))
        if len(fragments) == 1 and delays == sorted(delays):
            return turns
        times = [fragment.sequence + delay for delay in delays]
        repeats: Counter[tuple[int, bytes]] = Counter()
        for time, turn in zip(
            itertools.chain(times, itertools.repeat(times[-1])), turns, strict=False
        ):
            repeats[key := (time, _encode(turn))] += 1
            timed[*key, repeats[key]] = turn
    return [timed[key] for key in sorted(timed, key=lambda key: key[0])]


def as_event(fragment: Fragment) -> TraceEvent:
    """The event of a record that describes a whole call, for when its span does not come."""
    trace_id, span_id = fragment.event_id[:-SPAN_DIGITS], fragment.event_id[-SPAN_DIGITS:]
    event_id = fragment.id.removeprefix(WHOLE_CALL)
    return TraceEvent(id=event_id, trace_id=trace_id, span_id=span_id, **fragment.body)


def _as_span(record: LogRecord) -> Span:
    given = {"gen_ai.operation.name": "chat"} | as_object(record.body) | record.attributes
    keys, values = tuple(given), list(given.values())
    ids = record.trace_id, record.span_id
    return Span(*ids, record.time, None, keys, values, record.resource)


def _turns_or_answer(name: str, record: LogRecord) -> tuple[list[Message], Body]:
    role, body = events.ROLES.get(name), record.body
    if type(body) is dict and role != "tool":  # nearly all are one text and nothing more
        said = body if role else body.get("message")
        if (
            type(said) is dict
            and said.keys() <= _PLAIN
            and type(text := said.get("content")) is str
        ):
            if role and "role" not in said:
                return [{"role": role, "content": text}], {}
            if not (role or body.get("index") or body.get("tool_calls")):
                return [], {
                    "output": text,
                    "finish_reason": to_finish_reason(body.get("finish_reason")),
                }
    if not (message := events.content_of(name, body, record.attributes)):
        return [], {}
    return (to_messages([message]), {}) if role else ([], _answer_body([message]))


def _agentcore_body(body: Any) -> Body | None:
    """AgentCore's exporter moves the content of a span's events into one record."""
    if type(body) is not dict or not (asked := events.moved_messages(body.get("input"))):
        return None
    answered = events.moved_messages(body.get("output"))
    return {"messages": to_messages(asked)} | (_answer_body(answered) if answered else {})


def _answer_body(messages: list[Any]) -> Body:
    reply = to_reply(messages)
    return {name: getattr(reply, name) for name in ("output", "tool_calls", "finish_reason")}
