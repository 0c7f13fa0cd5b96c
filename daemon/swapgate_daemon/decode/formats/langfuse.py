"""Langfuse's observations, traces and scores, from its API, its UI or its blob storage export."""

from __future__ import annotations

import functools
from typing import Any

from swapgate_core.chat.values import as_name, as_object, as_text, first, folded
from swapgate_daemon.decode import repair
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.documents import read_rows, row_by_row
from swapgate_daemon.decode.faults import WRAPPER
from swapgate_daemon.decode.feedback import Rating, add_feedback
from swapgate_daemon.decode.formats import FORMATS
from swapgate_daemon.decode.otlp.bare import exported_span
from swapgate_daemon.decode.shapes import maybe_json
from swapgate_daemon.decode.spans.reader import add_span

Row = dict[str, Any]

# The attributes by which Langfuse's SDK would have sent each field.
_ATTRIBUTES = {
    "observation.type": ["type"],
    "observation.model.name": ["model", "providedmodelname"],
    "observation.model.parameters": ["modelparameters"],
    "observation.usage_details": ["usagedetails", "usage"],
    "observation.cost_details": ["costdetails"],
    "observation.prompt.name": ["promptname"],
    "observation.prompt.version": ["promptversion"],
    "session.id": ["sessionid"],
    "user.id": ["userid"],
    "environment": ["environment"],
    "release": ["release"],
    "version": ["version"],
}
_OF_THE_TRACE = ("sessionid", "userid", "environment", "release", "tags")


def _read_row(row: Row, origin: Origin, batch: Batch, trace: Row | None = None) -> None:
    fields = (trace or {}) | {k: v for k, v in folded(row).items() if v not in (None, "", {})}
    if "type" in fields and "starttime" in fields:
        _read_observation(fields, origin, batch)
    elif fields.keys() & {"value", "stringvalue"} and "name" in fields:
        _read_score(fields, batch)
    elif FORMATS["langfuse"].has(fields):
        _read_trace(fields, origin, batch)
    else:
        batch.skipped[UNRECOGNISED] += 1


def _read_trace(fields: Row, origin: Origin, batch: Batch) -> None:
    """In a list of traces, the observations and scores are only ids."""
    batch.skipped[WRAPPER] += 1
    shared = {key: fields[key] for key in _OF_THE_TRACE if key in fields}
    shared["tracemetadata"] = fields.get("metadata")
    for key in ("observations", "scores"):
        if isinstance(items := fields.get(key), list):
            rows = [item for item in items if isinstance(item, dict)]
            read_rows(rows, functools.partial(_read_row, trace=shared), origin, batch)


def _read_observation(fields: Row, origin: Origin, batch: Batch) -> None:
    attributes = {name: first(fields, *keys) for name, keys in _ATTRIBUTES.items()}
    attributes["trace.tags"] = maybe_json(first(fields, "tags", "tracetags"))
    for key in ("input", "output"):
        attributes[f"observation.{key}"] = _content(fields.get(key))
    if not attributes["observation.cost_details"]:
        total = first(fields, "totalcost", "calculatedtotalcost")
        attributes["observation.cost_details"] = {"total": total}
    metadata = as_object(fields.get("tracemetadata")) | as_object(fields.get("metadata"))
    attributes |= {f"observation.metadata.{key}": value for key, value in metadata.items()}
    span = exported_span(
        {f"langfuse.{name}": value for name, value in attributes.items()},
        (fields.get("traceid"), fields.get("id"), fields.get("parentobservationid")),
        (fields["starttime"], fields.get("endtime")),
    )
    if str(fields.get("level")).upper() == "ERROR":
        span.failure = as_name(fields.get("statusmessage")) or ""
    span.resource = {
        "service.name": as_object(metadata.get("resourceAttributes")).get("service.name")
    }
    add_span(span, origin, batch)


def _content(value: Any) -> str | None:
    """As the SDK sends it: text, or JSON. Exports encode JSON text once more."""
    if isinstance(value, str) and value.startswith(('"[{\\"', '"{\\"')) and value.endswith('"'):
        value = repair.decode(value, repair.ANY)
    return None if value is None else as_text(value)


def _read_score(fields: Row, batch: Batch) -> None:
    subject = folded(fields.get("subject"))
    if subject.get("kind") in ("trace", "observation"):
        fields = fields | {
            "traceid": subject.get("traceid"),
            f"{subject['kind']}id": subject.get("id"),
        }
    if not (fields.get("traceid") or fields.get("observationid")):
        batch.skipped["score of a session or an experiment"] += 1
        return
    # The number that stands beside a category's name is only its position.
    is_category = str(fields.get("datatype")).upper() not in ("NUMERIC", "BOOLEAN", "NONE")
    label = first(fields, "stringvalue", "value") if is_category else None
    rating = Rating(
        name=fields["name"],
        score=None if is_category else first(fields, "value", "stringvalue"),
        label=label,
        comment=fields.get("comment"),
        trace_id=fields.get("traceid"),
        span_id=fields.get("observationid"),
        time=fields.get("timestamp"),
    )
    add_feedback(rating, batch)


read = row_by_row(_read_row)
