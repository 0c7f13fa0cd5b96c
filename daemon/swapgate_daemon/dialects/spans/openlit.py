"""What OpenLIT does beyond the GenAI conventions."""

from __future__ import annotations

from swapgate_daemon.dialects.faults import REPEATED
from swapgate_daemon.dialects.spans.dialect import Dialect
from swapgate_daemon.otlp.records import Span


def _detached(span: Span) -> str | None:
    """After a stream it logs the call's details outside the span that has them too."""
    return REPEATED if not span.span_id and span.end is None else None


DIALECT = Dialect(rank=30, sources={}, skips={"openlit.agent.version_hash": _detached})
