"""What OpenLIT does beyond the GenAI conventions."""

from __future__ import annotations

from swapgate_daemon.decode.faults import REPEATED
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.spans.dialect import Dialect


def _detached(span: Span) -> str | None:
    """After a stream it logs the call's details outside the span that has them too."""
    return REPEATED if not span.span_id and span.end is None else None


DIALECT = Dialect(rank=30, sources={}, skips={"openlit.agent.version_hash": _detached})
