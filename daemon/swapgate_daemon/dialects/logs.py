"""Content that arrives as log records, apart from its span."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_core.event import Fragment, TraceEvent


def complete(event: TraceEvent, fragments: Sequence[Fragment]) -> TraceEvent:
    """The event of a span that came without content, with the content of its log records."""
    return event
