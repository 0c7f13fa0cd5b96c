"""Archived files as parts for a pass, with each resent event left in only one of them."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from swapgate_core.archive.bucket import ArchivedFile
from swapgate_core.archive.fleet import open_archive
from swapgate_core.archive.table import BEST_COPY, Shipped
from swapgate_core.config import Config
from swapgate_core.parallel import open_mapper
from swapgate_core.store.part import Part, engine

_WINDOW_ROWS = 1_000_000


class _Extent(NamedTuple):
    first_ts: datetime
    last_ts: datetime
    rows: int
    copy: int  # the part's place in the list


def with_archived_parts(config: Config, local: Sequence[Part], start: datetime) -> list[Part]:
    archive, condition = open_archive(config), local[0].condition
    files = archive.files("traces", start)
    parts = [*(Part(Shipped(archive, "traces", [file]), condition) for file in files), *local]
    repeats = defaultdict(list)
    with open_mapper(config) as mapper:
        for found in mapper(_repeats, list(_windows(parts, _extents(files, local)))):
            for copy, event_id in found:
                repeats[copy].append(event_id)
    return [dataclasses.replace(part, repeats=repeats[n]) for n, part in enumerate(parts)]


def _extents(files: Sequence[ArchivedFile], local: Sequence[Part]) -> list[_Extent]:
    extents = [_Extent(f.first_ts, f.last_ts, f.rows, copy) for copy, f in enumerate(files)]
    for copy, part in enumerate(local, len(files)):
        if len(times := Part(part.source, "true").read(["ts"])["ts"]):
            first, last = pc.min_max(times).as_py().values()
            extents.append(_Extent(first, last, len(times), copy))
    return sorted(extents)


def _windows(parts: Sequence[Part], extents: Sequence[_Extent]) -> Iterator[dict[int, Part]]:
    """Copies of an event share its time, so stretches of time can be searched one by one."""
    edges, rows = [datetime.min], 0
    for extent in extents:
        if rows >= _WINDOW_ROWS:
            edges.append(extent.first_ts)
            rows = 0
        rows += extent.rows
    for low, high in itertools.pairwise([*edges, datetime.max]):
        # Which copy counts must not depend on the condition, which only the worse one may meet.
        inside = f"ts >= timestamp '{low}' and ts < timestamp '{high}'"
        window = {
            e.copy: Part(parts[e.copy].source, inside)
            for e in extents
            if e.first_ts < high and e.last_ts >= low
        }
        if len(window) > 1:
            yield window


def _repeats(window: dict[int, Part]) -> list[tuple[int, str]]:
    columns = ["id", "ts", "incomplete"]
    copies = pa.concat_tables(p.read([*columns, f"{n} as copy"]) for n, p in window.items())
    with engine().cursor() as cursor:
        cursor.register("copies", copies)
        return cursor.execute(
            f"select copy, id from copies join (select id, ts, {BEST_COPY} as best from copies "
            "group by id, ts having count(*) > 1) using (id, ts) where copy != best"
        ).fetchall()
