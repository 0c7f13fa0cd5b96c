"""Ratings in a file or request of their own."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import first, folded
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin
from swapgate_daemon.decode.documents import row_by_row
from swapgate_daemon.decode.feedback import Rating, add_feedback

_SUMMARIES = ("total", "totals", "grand total", "sum", "average", "mean")


def _read_row(row: dict[str, Any], origin: Origin, batch: Batch) -> None:
    fields = folded(row)
    rating = Rating(
        name=fields.get("name"),
        score=first(fields, "score", "value", "rating"),
        label=fields.get("label"),
        comment=first(fields, "comment", "explanation"),
        response_id=fields.get("responseid"),
        trace_id=fields.get("traceid"),
        span_id=fields.get("spanid"),
        user_id=first(fields, "userid", "user"),
        time=first(fields, "ts", "timestamp", "time", "createdat"),
    )
    if str(rating.response_id or rating.trace_id).strip(" :").lower() in _SUMMARIES:
        batch.skipped["summary row"] += 1  # its figure would pass for the top of the scale
    elif any(value is not None for value in rating[1:7]):
        add_feedback(rating, batch)
    else:
        batch.skipped[UNRECOGNISED] += 1


read = row_by_row(_read_row)
