"""A span with its attributes as plain values."""

from __future__ import annotations

from typing import Any

import msgspec

Attributes = dict[str, Any]


class Span(msgspec.Struct, gc=False):
    trace_id: str
    span_id: str
    start_ns: int
    end_ns: int
    failed: bool
    status_message: str
    service: str | None
    attributes: Attributes
