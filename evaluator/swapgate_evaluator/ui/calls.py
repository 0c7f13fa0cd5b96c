"""Finding stored calls and reading them whole."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, StoreError
from swapgate_core.event import Feedback, TraceEvent
from swapgate_core.store import reader
from swapgate_core.store.feedback import RATED_CALLS
from swapgate_core.tables import from_table, to_table
from swapgate_evaluator.ui.screen import PAGE_SIZE
from swapgate_evaluator.ui.traffic import Filter

Key = tuple[datetime, str]
"""A call's time and id. Only the time tells which parts of a file can be skipped."""

MOST_RELATED = 200
_SEARCH_ROWS = 15_000  # read at a time, newest first
_SEARCH_SECONDS = 0.3  # after which the page shows what it has, and asks for more
_IDS = ("id", "trace_id", "span_id", "session_id", "response_id", "user_id")


class Found(NamedTuple):
    events: list[TraceEvent]
    cursor: Key | None  # where the next page starts; None after the last
    cut_short: bool = False  # a search has not yet read all the way back


@contextlib.contextmanager
def open_calls(config: Config) -> Iterator[Calls]:
    try:
        with reader.connect(config) as database:
            yield Calls(database)
    except duckdb.IOException as error:
        raise StoreError(
            "Some of the calls cannot be read",
            "Reload. If this goes on, `swapgate status` says why.",
        ) from error


def stored_event(config: Config, event_id: str) -> TraceEvent:
    with open_calls(config) as calls:
        return calls.event(event_id)


class Calls:
    """The store as it was when this was opened."""

    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self._database = database

    def find(self, index: pa.Table, chosen: Filter, text: str, cursor: Key | None) -> Found:
        """One page, newest first."""
        self._database.register("indexed", index)
        condition, values = chosen.condition()
        if cursor:
            condition += " and ts <= ? and (ts, id) < (?, ?)"
            values += [cursor[0], *cursor]
        if not text:
            return self._page(self._newest("indexed", condition, values))
        if " " not in text and any(map(str.isdigit, text)):
            named = f"id in (select id from traces where {' or '.join(f'{c} = ?' for c in _IDS)})"
            keys = self._newest("indexed", f"{condition} and {named}", values + [text] * len(_IDS))
            if keys:
                return self._page(keys)
        return self._search(condition, values, text)

    def _search(self, condition: str, values: list[object], text: str) -> Found:
        """Text is slow to read, so this goes back a stretch at a time and stops after a while."""
        span = f"select min(ts), max(ts) from indexed where {condition}"
        [(oldest, newest)] = self._rows(span, values)
        if oldest is None:
            return Found([], None)
        within = "from indexed where ts between ? and ?"
        [(total,)] = self._rows(f"select count(*) {within}", [oldest, newest])
        shares = [1 - rows / total for rows in range(_SEARCH_ROWS, total, _SEARCH_ROWS)] + [0.0]
        [(lows,)] = self._rows(f"select quantile_disc(ts, {shares}) {within}", [oldest, newest])
        matches, patterns = _matching(text)
        stretch = "ts < ? and ts >= ?"
        selected = f"select id from indexed where {stretch} and {condition}"
        query = f"{stretch} and ({matches}) and id in ({selected})"
        found: list[Key] = []
        deadline = time.monotonic() + _SEARCH_SECONDS
        for high, low in zip([newest + datetime.resolution, *lows], lows, strict=False):
            found += self._newest("traces", query, [high, low, *patterns, high, low, *values])
            if len(found) > PAGE_SIZE:
                break
            if time.monotonic() > deadline and low > oldest:
                return Found(self._page(found).events, (low, ""), cut_short=True)
        return self._page(found)

    def _newest(self, source: str, condition: str, values: list[object]) -> list[Key]:
        order = f"order by ts desc, id desc limit {PAGE_SIZE + 1}"
        return self._rows(f"select ts, id from {source} where {condition} {order}", values)

    def _page(self, keys: list[Key]) -> Found:
        events = self._events(keys[:PAGE_SIZE])[::-1]
        return Found(events, keys[PAGE_SIZE - 1] if keys[PAGE_SIZE:] else None)

    def event(self, event_id: str) -> TraceEvent:
        keys = self._rows("select ts, id from traces where id = ? limit 1", [event_id])
        if found := self._events(keys):
            return found[0]
        raise NotFoundError("This call is not in the store", "It may have been erased or expired.")

    def related(self, event: TraceEvent) -> list[TraceEvent]:
        """The calls of its trace and its session that are nearest in time, oldest first."""
        keys = self._rows(
            "select ts, id from traces where trace_id = ? or session_id = ? "
            f"order by abs(epoch_us(ts) - ?) limit {MOST_RELATED}",
            [event.trace_id, event.session_id, event.ts],
        )
        return self._events(keys) or [event]

    def feedback(self, events: list[TraceEvent]) -> dict[str, list[Feedback]]:
        """By the id of the call that it rates."""
        self._database.register("shown", to_table(TraceEvent, events))
        query = f"with traces as (from shown) from ({RATED_CALLS}) order by ts, id"
        rows = self._database.sql(query).to_arrow_table()
        ratings = defaultdict(list)
        for event, rating in zip(
            rows["event_id"].to_pylist(), from_table(Feedback, rows), strict=True
        ):
            ratings[event].append(rating)
        return dict(ratings)

    def _events(self, keys: list[Key]) -> list[TraceEvent]:
        if not keys:
            return []
        times, ids = zip(*keys, strict=True)
        table = self._database.sql(
            f"from traces where ts between ? and ? and ts in ({', '.join('?' * len(times))}) "
            "and id in ? order by ts, id",
            params=[min(times), max(times), *times, list(ids)],
        ).to_arrow_table()
        return from_table(TraceEvent, table)

    def _rows(self, query: str, values: list[object]) -> list[Any]:
        return self._database.execute(query, values).fetchall()


def _matching(text: str) -> tuple[str, list[object]]:
    """A condition for the calls that hold `text` in any letter case."""
    plain, in_json = (
        f"(?i){re.escape(t)}" for t in (text, json.dumps(text, ensure_ascii=False)[1:-1])
    )
    patterns = {
        "messages": in_json,
        "tool_calls": in_json,
        "attributes": in_json,
        "output": plain,
        "error": plain,
    }
    terms = [f"regexp_matches({column}, ?)" for column in patterns]
    return " or ".join(terms), list(patterns.values())
