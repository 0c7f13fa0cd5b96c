"""What OpenLIT does beyond the GenAI conventions."""

from __future__ import annotations

from swapgate_daemon.decode.call import RawCall
from swapgate_daemon.decode.faults import REPEATED
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.spans.dialect import Dialect

_MARK = "openlit.agent.version_hash"
_DEFAULTS = [("seed", 0), ("top_p", 1), ("frequency_penalty", 0), ("presence_penalty", 0)]


def _detached(span: Span) -> str | None:
    """After a stream it logs the call's details outside the span that has them too."""
    return REPEATED if not span.span_id and span.end is None else None


def _drop_defaults(call: RawCall, span: Span) -> None:
    """It reports these for a request that did not set them, and some APIs refuse them."""
    call.params = {
        name: value for name, value in call.params.items() if (name, value) not in _DEFAULTS
    }


DIALECT = Dialect(
    rank=30,
    sources={},
    namespaces=["openlit."],
    skips={_MARK: _detached},
    fixes={_MARK: _drop_defaults},
)
