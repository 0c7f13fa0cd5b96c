"""Feedback that travels as telemetry: GenAI evaluation events and OpenInference annotations."""

from __future__ import annotations

from collections.abc import Iterator

from swapgate_core.chat.values import as_object
from swapgate_daemon.decode.feedback import Rating
from swapgate_daemon.decode.otlp.records import Attributes, LogRecord, Span
from swapgate_daemon.decode.spans.plan import Plan

EVALUATION = "gen_ai.evaluation.result"


def rating_in_log(record: LogRecord) -> Rating:
    attributes = as_object(record.body) | record.attributes
    return _evaluation(attributes, record.trace_id, record.span_id, record.time)


def ratings_on(span: Span, plan: Plan, *, is_call: bool) -> Iterator[Rating]:
    """A span that rates an earlier one, which has already ended, has one link to it."""
    trace_id, span_id = (not is_call and span.link) or (span.trace_id, span.span_id)
    for name, attributes in span.events:
        if name == EVALUATION:
            yield _evaluation(attributes, trace_id, span_id, span.end)
    for is_of_trace, get in plan.annotations:
        for item in map(as_object, get(span.values)):
            rating = Rating(*map(item.get, ("name", "score", "label", "explanation")))
            target = None if is_of_trace else span_id
            yield rating._replace(trace_id=trace_id, span_id=target, time=span.end)


def _evaluation(attributes: Attributes, trace_id: str, span_id: str, time: int | None) -> Rating:
    fields = ("name", "score.value", "score.label", "explanation")
    rating = Rating(*(attributes.get(f"gen_ai.evaluation.{field}") for field in fields))
    # With a response id, the event may be on the evaluator's span and not on the call's.
    if response_id := attributes.get("gen_ai.response.id"):
        return rating._replace(response_id=response_id, time=time)
    return rating._replace(trace_id=trace_id, span_id=span_id, time=time)
