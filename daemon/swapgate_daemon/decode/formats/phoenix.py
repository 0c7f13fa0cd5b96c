"""Phoenix's spans and annotations, from its API or as the rows of its client's data frames."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from swapgate_core.chat.values import as_object, first, shallow
from swapgate_core.errors import InputError
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.documents import row_by_row
from swapgate_daemon.decode.feedback import Rating, add_feedback
from swapgate_daemon.decode.otlp.bare import exported_span, span_events
from swapgate_daemon.decode.otlp.from_json import failure_of
from swapgate_daemon.decode.spans.reader import add_span

Row = dict[str, Any]

_ATTRIBUTES = "attributes."
_KNOWN_KEYS = ("context", "context.trace_id", "annotator_kind")
# Phoenix nests the dotted names of attributes, but these hold JSON of their own.
_WHOLE = (
    *("metadata", ".json_schema", ".invocation_parameters", ".value", ".arguments", ".content"),
    *("gen_ai.input.messages", "gen_ai.output.messages", ".definitions", ".system_instructions"),
    "events",
)
_TEXTS = (".value", ".content", ".arguments", ".explanation")
_LONGEST_REPR = 2**22


def _read_row(row: Row, origin: Origin, batch: Batch) -> None:
    if row.keys().isdisjoint(_KNOWN_KEYS):  # a spreadsheet's user may have restyled the header
        row = {key.lower().replace(" ", "_"): value for key, value in row.items()}
    fields = dict(
        pair for key, value in shallow(row).items() for pair in _flat(key, _value(key, value))
    )
    if "annotator_kind" in fields:
        rating = Rating(
            first(fields, "annotation_name", "name"),
            fields.get("result.score"),
            fields.get("result.label"),
            fields.get("result.explanation"),
            trace_id=fields.get("trace_id"),
            span_id=first(fields, "span_id", "context.span_id"),
            time=fields.get("created_at"),
        )
        add_feedback(rating, batch)
    elif "context.trace_id" in fields:
        _read_span(fields, origin, batch)
    else:
        batch.skipped[UNRECOGNISED] += 1


def _read_span(fields: Row, origin: Origin, batch: Batch) -> None:
    attributes = {
        k.removeprefix(_ATTRIBUTES): v for k, v in fields.items() if k.startswith(_ATTRIBUTES)
    }
    if fields.get("span_kind") not in (None, "UNKNOWN"):
        attributes["openinference.span.kind"] = fields["span_kind"]
    span = exported_span(
        attributes,
        (fields["context.trace_id"], fields.get("context.span_id"), fields.get("parent_id")),
        (fields.get("start_time"), fields.get("end_time")),
    )
    span.failure = failure_of(
        {"code": fields.get("status_code"), "message": fields.get("status_message")}
    )
    span.events = span_events(fields.get("events"))
    add_span(span, origin, batch)


def _value(key: str, value: Any) -> Any:
    """pandas writes a list or an object into CSV as its Python repr."""
    is_repr = isinstance(value, str) and value.startswith(("[{'", "{'", "['"))
    if not is_repr or key.endswith(_TEXTS):
        return value
    try:
        return ast.literal_eval(value[:_LONGEST_REPR])
    except (SyntaxError, ValueError, MemoryError):
        raise InputError("A cell holds Python objects", "Export JSON lines or Parquet.") from None


def _flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    is_objects = isinstance(value, list) and value and isinstance(value[0], dict)
    if key.endswith(_WHOLE) or not (is_objects or isinstance(value, dict)):
        if value is not None:
            yield key, value
        return
    for name, inner in enumerate(value) if is_objects else as_object(value).items():
        yield from _flat(f"{key}.{name}", inner)


read = row_by_row(_read_row)
