"""Making events of the fragments that log records became."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence

import msgspec

from swapgate_core.chat import Message
from swapgate_core.event import Fragment, TraceEvent
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.spans.logs import DELAYS, WHOLE_CALL
from swapgate_daemon.decode.stamps import SPAN_DIGITS

_JOINED = frozenset(
    {"messages", "output", "tool_calls", "finish_reason", "params", "prompt_name"}
    | {f"{kind}_tokens" for kind in ("input", "output", "cached", "reasoning")}
)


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
        delays = list(map(int, (fragment.id.partition(DELAYS)[2] or "0").split(",")))
        if len(fragments) == 1 and delays == sorted(delays):
            return turns
        times = [fragment.sequence + delay for delay in delays]
        repeats: Counter[tuple[int, bytes]] = Counter()
        for time, turn in zip(
            itertools.chain(times, itertools.repeat(times[-1])), turns, strict=False
        ):
            repeats[key := (time, msgspec.json.encode(turn))] += 1
            timed[*key, repeats[key]] = turn
    return [timed[key] for key in sorted(timed, key=lambda key: key[0])]


def as_event(fragment: Fragment) -> TraceEvent:
    """The event of a record that describes a whole call, for when its span does not come."""
    trace_id, span_id = fragment.event_id[:-SPAN_DIGITS], fragment.event_id[-SPAN_DIGITS:]
    event_id = fragment.id.removeprefix(WHOLE_CALL)
    return TraceEvent(id=event_id, trace_id=trace_id, span_id=span_id, **fragment.body)
