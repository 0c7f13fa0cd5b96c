"""Selecting events by their template as well as by what was recorded."""

from __future__ import annotations

import re
import weakref
from datetime import timedelta

import duckdb
import pyarrow as pa

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_core.event import TraceEvent
from swapgate_core.store import scan, schema
from swapgate_core.store.part import engine
from swapgate_evaluator.cluster.clusterer import Chosen
from swapgate_evaluator.cluster.index import open_index

_NAMES_A_CLUSTER = re.compile(r"(?i)'[^']*'|\b(template|template_name|cluster)\b")


def select(
    config: Config, since: timedelta | None = None, where: str | None = None
) -> list[scan.Part]:
    """As `scan.select`, with `template`, `template_name` and `cluster` as further columns."""
    if not where or not any(_NAMES_A_CLUSTER.findall(where)):
        return scan.select(config, since, where)
    index = open_index(config, relearn=True)
    recent = scan.select(config, since)[-1].condition
    names = {c.template: c.template_name for c in index.clusters.values()}
    words = set(re.findall(r"\w+", where.lower()))
    columns = [
        f"{name}::json as {name}" if name in schema.JSON_TYPED else name
        for name in TraceEvent.__struct_fields__
        if name in words or name in ("id", "ts")
    ]
    parts: list[scan.Part] = []
    with engine().cursor() as cursor:
        cursor.register(
            "names",
            pa.table(
                {
                    "template": pa.array(names, pa.string()),
                    "template_name": pa.array(names.values(), pa.string()),
                }
            ),
        )
        for part, rows in index.parts:
            cursor.register("events", part.read([column.partition(":")[0] for column in columns]))
            cursor.register("assigned", rows.select(["id", "template", "cluster"]))
            traces = (
                f"select {', '.join(columns)}, template, template_name, cluster "
                "from events join assigned using (id) left join names using (template)"
            )
            try:
                query = f"select id from ({traces}) as traces where {recent} and ({where}\n)"
                ids = cursor.sql(query).to_arrow_table()["id"].combine_chunks()
            except duckdb.Error as error:
                raise UsageError(
                    f"--where is not a condition on the traces view: {error}",
                    "An example is: template = 't-06a2312fde'",
                ) from error
            if len(ids):
                parts.append(Chosen(part.source, part.condition, ids=ids, model=index.model))
    if parts:  # the index's own parts hold the lease that keeps their segments from being merged
        weakref.finalize(parts[-1], len, index.parts)
    return parts
