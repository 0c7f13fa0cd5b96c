"""LangSmith's runs and feedback, from its SDK, its API or a bulk export."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_name, as_object, as_text, first, folded
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.documents import read_rows, row_by_row
from swapgate_daemon.decode.feedback import Rating, add_feedback
from swapgate_daemon.decode.otlp.bare import exported_span
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans.dialects.langsmith import KIND, METADATA
from swapgate_daemon.decode.spans.reader import add_span

Row = dict[str, Any]


def _read_row(row: Row, origin: Origin, batch: Batch) -> None:
    fields = folded(row)
    if "runtype" in fields:
        _read_run(fields, origin, batch)
        _read_averages(fields, batch)
        if isinstance(children := fields.get("childruns"), list):
            read_rows(children, _read_row, origin, batch)
    elif "key" in fields and "runid" in fields:
        rating = Rating(
            fields["key"],
            fields.get("score"),
            fields.get("value"),
            fields.get("comment"),
            trace_id=fields.get("traceid"),
            span_id=fields["runid"],
            time=fields.get("createdat"),
        )
        add_feedback(rating, batch)
    else:
        batch.skipped[UNRECOGNISED] += 1


def _read_run(run: Row, origin: Origin, batch: Batch) -> None:
    """Under the attributes by which LangSmith's SDK would have exported it."""
    extra = as_object(run.get("extra"))
    metadata = as_object(extra.get("metadata"))
    settings = first(extra, "invocation_params") or metadata.get("ls_invocation_params")
    attributes = {METADATA + key: value for key, value in metadata.items()} | {
        KIND: run["runtype"],
        METADATA + "ls_invocation_params": settings,
        "langsmith.span.tags": maybe_json(run.get("tags")),
        "gen_ai.request.model": metadata.get("ls_model_name"),
        "gen_ai.provider.name": metadata.get("ls_provider"),
        "gen_ai.prompt": as_text(inputs) if (inputs := run.get("inputs")) else None,
        "gen_ai.completion": as_text(outputs) if (outputs := run.get("outputs")) else None,
        "gen_ai.usage.input_tokens": run.get("prompttokens"),
        "gen_ai.usage.output_tokens": run.get("completiontokens"),
        "gen_ai.usage.cost": run.get("totalcost"),
    }
    span = exported_span(
        attributes,
        (run.get("traceid") or run.get("id"), run.get("id"), run.get("parentrunid")),
        (run.get("starttime"), run.get("endtime")),
    )
    span.failure = as_name(run.get("error"))
    add_span(span, origin, batch)


def _read_averages(run: Row, batch: Batch) -> None:
    """A run carries a summary of its feedback: the mean score, and the count of each label."""
    for name, summary in as_object(run.get("feedbackstats")).items():
        given = as_object(summary)
        rating = Rating(name, trace_id=run.get("traceid") or run.get("id"), span_id=run.get("id"))
        if given.get("avg") is not None:
            add_feedback(rating._replace(score=given["avg"]), batch)
        for label in as_object(given.get("values")):
            add_feedback(rating._replace(label=label), batch)


read = row_by_row(_read_row)
