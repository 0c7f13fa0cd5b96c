"""OpenAI's batch files, fine-tuning files and stored completions.

A batch and a stored completion keep a request apart from its response. `pairing.py` joins them
first, so that each arrives here as one row.
"""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_integer, as_object, first
from swapgate_core.errors import InputError
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.batch import UNRECOGNISED, Batch, Origin, stable_id
from swapgate_daemon.decode.call import RawCall, fingerprint, set_times, to_event
from swapgate_daemon.decode.documents import row_by_row
from swapgate_daemon.decode.faults import skip_reason
from swapgate_daemon.decode.shapes import split_example
from swapgate_daemon.decode.stamps import nanoseconds

Row = dict[str, Any]


def _read_row(row: Row, origin: Origin, batch: Batch) -> None:
    if reason := skip_reason(str(row.get("url", ""))):
        batch.skipped[reason] += 1
    elif call := _call(row):
        event = to_event(call, "openai")
        set_times(
            event, nanoseconds(first(as_object(call.response), "created", "created_at")), None
        )
        mark = "" if event.response_id else origin.mark
        event.id = stable_id("openai", mark, fingerprint(event))
        batch.events.append(gaps.mark_gaps(event, call.lost))
    else:
        batch.skipped[UNRECOGNISED] += 1


def _call(row: Row) -> RawCall | None:
    if "custom_id" in row:
        return _from_batch(row)
    if row.get("object") in ("chat.completion", "response"):
        return _from_stored(row)
    if "preferred_output" in row:
        return RawCall(request=row.get("input"), answers=row["preferred_output"])
    if isinstance(row.get("messages"), list):
        messages, answer = split_example(row["messages"])
        return RawCall(request=row | {"messages": messages}, response=answer or row.get("response"))
    if "prompt" in row and "completion" in row:
        return RawCall(request=row, output=row["completion"])
    return None


def _from_batch(row: Row) -> RawCall:
    if "body" not in row or not row.keys() & {"response", "error"}:
        raise InputError(
            f"The batch {'result' if 'body' in row else 'request'} for this custom_id is missing",
            "Import a batch's input and output files in one command, one batch at a time.",
        )
    result = as_object(row.get("response"))
    body = as_object(result.get("body"))
    error = as_object(row.get("error") or body.get("error"))
    code = as_integer(result.get("status_code")) or 0
    return RawCall(
        provider="openai",
        request=row["body"],
        response=body or None,
        error=first(error, "message", "code") or (f"HTTP {code}" if code >= 400 else None),
    )


def _from_stored(row: Row) -> RawCall:
    """A stored completion repeats its request's settings. Its messages are listed apart."""
    messages = first(row, "messages", "input_messages", "input", "input_items")
    if messages is None:
        raise InputError(
            "The stored completion's messages are missing",
            "Import the list of its messages in the same command, or add them as `messages`.",
        )
    if isinstance(messages := as_object(messages).get("data", messages), list):
        messages = list(map(_with_parts, messages))
    error = as_object(row.get("error")).get("message")
    return RawCall(
        provider="openai", request=row | {"messages": messages}, response=row, error=error
    )


def _with_parts(message: Any) -> Any:
    parts = as_object(message).get("content_parts")
    return message | {"content": parts} if parts else message


read = row_by_row(_read_row)
