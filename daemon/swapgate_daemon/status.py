"""What has arrived in a store, what was left out, and what to do about it."""

from __future__ import annotations

from typing import Any, NamedTuple

import duckdb

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError
from swapgate_core.event import NO_CONTENT, TOOLS_LOST
from swapgate_core.store import files
from swapgate_core.store.reader import reading
from swapgate_daemon.control import running_collector

Row = dict[str, Any]

_MOST = 50
_QUERIES = {
    "sources": """
        select source,
            coalesce(sum(records) filter (outcome = 'stored'), 0) as stored,
            coalesce(sum(records) filter (outcome = 'duplicate'), 0) as duplicates,
            coalesce(sum(records) filter (outcome = 'log record'), 0) as log_records,
            coalesce(sum(records) filter (outcome = 'feedback'), 0) as feedback,
            coalesce(sum(records) filter (outcome = 'skipped'), 0) as skipped,
            coalesce(sum(records) filter (outcome = 'rejected'), 0) as rejected,
            date_trunc('second', max(ts)) as last_arrival
        from intake where outcome != 'expired' group by all order by source""",
    "services": f"""
        select service, model, count(*) as events, count(*) filter (status = 'error') as errors,
            count(incomplete) as incomplete, date_trunc('second', max(ts)) as newest
        from traces group by all order by events desc, service, model limit {_MOST}""",
    "skipped": """
        select source, reason, sum(records) as records from intake where outcome = 'skipped'
        group by all order by records desc, source, reason""",
    "rejected": f"""
        select source, reason, count(*) as records, arg_max(place, ts) as last_place from rejects
        group by all order by records desc, source, reason limit {_MOST}""",
    "expired": """
        select records, date_trunc('second', ts) as last_erased from intake
        where outcome = 'expired'""",
    "incomplete": """
        select source, incomplete as reason, count(*) as events from traces
        where incomplete is not null group by all order by events desc, source, reason""",
}
_CONTENT_SWITCH = {
    "otel": "Some spans have no content, so they cannot become test cases. Where the application "
    "runs, set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental. Older instrumentations take "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true and send content as logs, so export "
    "logs here too. OpenLLMetry's switch is TRACELOOP_TRACE_CONTENT=true.",
    "litellm": "Some LiteLLM calls have no content, so they cannot become test cases. "
    "Set turn_off_message_logging to false in litellm_settings.",
}
_TOOLS_ADVICE = (
    "Some calls used tools that their spans do not define, so they cannot become test cases. "
    "Instrument the model's SDK under your framework too: docs/inputs.md says what each needs."
)


class Status(NamedTuple):
    place: str
    collector: Row | None  # None unless one is running
    events: int
    tables: dict[str, list[Row]]
    advice: list[str]


def read_status(config: Config) -> Status:
    try:
        with reading(config) as database:
            tables = {name: _rows(database, query) for name, query in _QUERIES.items()}
            events = _rows(database, "select count(*) as events from traces")[0]["events"]
    except NotFoundError as error:
        return Status(str(config.data_dir), None, 0, {name: [] for name in _QUERIES}, [str(error)])
    files.check_live_database(config.data)
    place = f"{config.data_dir} and {config.archive.url}" if config.archive.url else config.data_dir
    return Status(str(place), _collector(config), events, tables, _advice(tables))


def _rows(database: duckdb.DuckDBPyConnection, query: str) -> list[Row]:
    cursor = database.execute(query)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def _collector(config: Config) -> Row | None:
    with running_collector(config) as collector:
        names = ("grpc", "http", "profile", "ready")
        return {name: getattr(collector.status, name) for name in names} if collector else None


def _advice(tables: dict[str, list[Row]]) -> list[str]:
    empty = {row["source"] for row in tables["incomplete"] if NO_CONTENT in row["reason"]}
    advice = [text for source, text in _CONTENT_SWITCH.items() if source in empty]
    if any(TOOLS_LOST in row["reason"] for row in tables["incomplete"]):
        advice.append(_TOOLS_ADVICE)
    if tables["rejected"]:
        advice.append("`swapgate sql 'from rejects'` shows each rejected record.")
    return advice
