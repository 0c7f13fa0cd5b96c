"""From a stored event to a case."""

from __future__ import annotations

import hashlib

import msgspec

from swapgate_core.event import TraceEvent
from swapgate_evaluator.case import Answer, Case, Request
from swapgate_evaluator.draft import policy


def case_of(event: TraceEvent, template: str, cluster: str) -> Case:
    """One call as a case with no checks, named after its event."""
    case = Case(
        id=event.id,
        template=template,
        cluster=cluster,
        request=Request(event.messages or [], event.tools or [], event.params or {}),
        recorded=answer_of(event),
        events=[event.id],
        input_tokens=event.input_tokens,
    )
    return policy.with_decision(case, event) if event.source == policy.SOURCE else case


def answer_of(event: TraceEvent) -> Answer:
    return Answer(event.output or "", event.tool_calls or [], event.finish_reason)


def salt_of(event: TraceEvent) -> str:
    """Drawn from what only the stored event holds, so drafts repeat and erasure destroys it."""
    unlisted = event.ts, event.latency_ms, event.trace_id, event.span_id, event.response_id
    return hashlib.sha256(msgspec.json.encode(unlisted)).hexdigest()[:24]
