"""The traffic screens: the overview, the list of calls, and one call in its conversation."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import NaiveDatetime

from swapgate_core.chat import Message, text_of
from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError
from swapgate_core.event import TraceEvent
from swapgate_evaluator.case import Request
from swapgate_evaluator.question import question_of
from swapgate_evaluator.report.conversation import Conversation, as_message, conversation
from swapgate_evaluator.ui.calls import MOST_RELATED, open_calls
from swapgate_evaluator.ui.indexing import Indexed, Indexer
from swapgate_evaluator.ui.screen import Screen, draw, templates
from swapgate_evaluator.ui.series import COLOURS, charts, period
from swapgate_evaluator.ui.traffic import Filter, choices, overview


class ThreadStep(NamedTuple):
    event: TraceEvent
    shown: Conversation  # only the turns that the calls before it had not shown
    repeated: int  # the turns that are left out for that reason


class TrafficScreens:
    def __init__(self, config: Config, indexer: Indexer) -> None:
        self._config, self._indexer = config, indexer

    def traffic(self, by: Literal["template", "model"] = "template", **query: str) -> Screen:
        chosen, index = Filter.model_validate(query), self._index()
        if not index or not len(index.calls):
            return self._waiting(index)
        figures = overview(index.calls, chosen, by)
        drawn = figures and charts(figures, getattr(figures, f"{by}s"))
        values = {"overview": figures, "charts": drawn, "by": by, "colours": COLOURS}
        return draw("traffic", "Traffic", "traffic", **self._filters(index, chosen), **values)

    def calls(
        self, q: str = "", before: NaiveDatetime | None = None, before_id: str = "", **query: str
    ) -> Screen:
        chosen, index = Filter.model_validate(query), self._index()
        if not index or not len(index.calls):
            return self._waiting(index)
        with open_calls(self._config) as calls:
            cursor = (before, before_id) if before else None
            found = calls.find(index.calls, chosen, q.strip(), cursor)
            values = self._filters(index, chosen) | {"feedback": calls.feedback(found.events)}
        return draw("calls", "Calls", "traffic", found=found, q=q, older=bool(before), **values)

    def call(self, id: str, view: Literal["call", "thread"] = "call") -> Screen:
        with open_calls(self._config) as calls:
            event = calls.event(id)
            related = calls.related(event)
            feedback = calls.feedback(related)
        index = self._indexer.newest
        rows = index.calls.filter(pc.equal(index.calls["id"], id)).to_pylist() if index else []
        values = {
            "event": event,
            "related": related,
            "most": MOST_RELATED,
            "steps": list(_thread(related if view == "thread" else [event])),
            "feedback": feedback,
            "template": rows[0]["template"] if rows else None,
            "cost": rows[0]["spend_usd"] if rows else event.cost_usd,
            "names": index.names if index else {},
        }
        return draw("call", title_of(event), "traffic", view=view, **values)

    def _index(self) -> Indexed | None:
        try:
            return self._indexer.get()
        except NotFoundError:  # there is no store yet
            return Indexed(pa.table({}), {})

    def _waiting(self, index: Indexed | None) -> Screen:
        if index is None:
            return draw("indexing", "Traffic", "traffic", progress=self._indexer.progress)
        return draw("no-traffic", "Traffic", "traffic", config=self._config)

    def _filters(self, index: Indexed, chosen: Filter) -> dict[str, object]:
        return {
            "query": chosen.model_dump(mode="json"),
            "choices": choices(index.calls),
            "names": index.names,
            "behind": self._indexer.is_behind(index),
        }


def _thread(events: list[TraceEvent]) -> Iterator[ThreadStep]:
    """Each call repeats the conversation so far, so only what it adds is shown."""
    seen: list[Message] = []
    for event in events:
        messages = event.messages or []
        pairs = zip(map(_content, seen), map(_content, messages), strict=False)
        repeated = next(
            (at for at, (old, new) in enumerate(pairs) if old != new), min(len(seen), len(messages))
        )
        answered = event.output or event.tool_calls or not event.error
        after = [as_message(event.output, event.tool_calls, "answer")] if answered else []
        after += [as_message(event.error, None, "error")] if event.error else []
        shown = conversation(Request(messages, event.tools or [], event.params or {}), after)
        yield ThreadStep(event, shown._replace(turns=shown.turns[repeated:]), repeated)
        seen = [*messages, as_message(event.output, event.tool_calls, "assistant")]


def _content(message: Message) -> tuple[object, ...]:
    calls = [call["function"]["name"] for call in message.get("tool_calls") or ()]
    return message["role"], text_of(message), calls


def title_of(event: TraceEvent) -> str:
    return question_of(event.messages or []) or "A call with no text"


def time_of(event: TraceEvent) -> datetime:
    return datetime(1970, 1, 1) + timedelta(microseconds=event.ts or 0)


templates.globals.update(title_of=title_of, time_of=time_of, period=period)
