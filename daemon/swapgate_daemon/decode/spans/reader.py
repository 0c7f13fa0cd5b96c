"""One event for each span that is a model call, whatever its dialect."""

from __future__ import annotations

import msgspec

from swapgate_core.chat.values import as_name, as_text
from swapgate_core.errors import InputError
from swapgate_core.event import TraceEvent
from swapgate_daemon.decode import gaps
from swapgate_daemon.decode.batch import Batch, Origin, stable_id
from swapgate_daemon.decode.call import RawCall, fingerprint, set_times, to_event
from swapgate_daemon.decode.faults import EMBEDDING, NOT_A_CALL, WRAPPER, skip_reason
from swapgate_daemon.decode.feedback import add_feedback
from swapgate_daemon.decode.memo import Memo
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.spans import events
from swapgate_daemon.decode.spans.plan import CALL_OPERATIONS, PLANS, Plan, tag_name
from swapgate_daemon.decode.spans.ratings import ratings_on
from swapgate_daemon.decode.spans.toolsets import DEFINITIONS, add_toolset
from swapgate_daemon.decode.tags import add_tags

_CALL = "call"
_SIGNS = frozenset({"provider", "request", "answers", "output_tokens", "error"})


def add_span(span: Span, origin: Origin, batch: Batch) -> None:
    found = read_span(span, origin, batch.source)
    if isinstance(found, str):
        batch.skipped[found] += 1
    else:
        batch.events.append(found)
    plan = PLANS[span.keys]
    if found is WRAPPER and DEFINITIONS in span.keys:
        add_toolset(span, plan.params(span.values), batch)
    if plan.annotations or span.events:
        for rating in ratings_on(span, plan, is_call=not isinstance(found, str)):
            try:
                add_feedback(rating, batch)
            except InputError as error:
                batch.reject(origin, error.problem, as_text(rating._asdict()))


def read_span(span: Span, origin: Origin, source: str) -> TraceEvent | str:
    """The span's event, or why it has none."""
    lost: list[str] = []
    if span.events:
        span = _with_events(span, lost)
    plan = PLANS[span.keys]
    operation = None if plan.operation is None else span.values[plan.operation]
    kind = _KINDS[operation] if type(operation) is str else None
    if kind != _CALL and (kind or not _looks_like_call(plan, has_operation=bool(operation))):
        return kind or (WRAPPER if operation else NOT_A_CALL)
    for skip in plan.skips:
        if reason := skip(span):
            return reason
    call = plan.read(span.values)
    for fix in plan.fixes:
        fix(call, span)
    if kind != _CALL and (reason := _why_no_call(call, has_operation=bool(operation))):
        return reason
    call.lost += lost
    if (span.dropped_attributes or plan.has_gap) and not (call.request and call.response):
        call.lost.append(gaps.EVICTED)
    if span.failure is not None:
        call.error = span.failure or _exception(span) or call.error or "error"
    event = to_event(call, source)
    _place(event, span, origin)
    if plan.tags:
        add_tags(event, [(name, span.values[position]) for name, position in plan.tags])
    if len(span.resource) > 1 and (shared := _RESOURCE_TAGS[tuple(span.resource)]):
        add_tags(event, [(name, span.resource[key]) for name, key in shared])
    return gaps.mark_gaps(event, call.lost)


def _place(event: TraceEvent, span: Span, origin: Origin) -> None:
    set_times(event, span.start, span.end)
    if span.trace_id and span.span_id:
        event.id = span.trace_id + span.span_id
    else:
        content = msgspec.json.encode([span.start, span.end, msgspec.Raw(fingerprint(event))])
        event.id = stable_id(span.trace_id, span.span_id, content, "" if event.ts else origin.mark)
    event.trace_id, event.span_id = span.trace_id or None, span.span_id or None
    event.parent_span_id = span.parent_id or None
    event.service = as_name(span.resource.get("service.name"))


def _kind(operation: str) -> str | None:
    """`_CALL`, a reason to skip, or None for a name that is not known."""
    word = operation.lower().rpartition(".")[2]
    return _CALL if word in CALL_OPERATIONS else skip_reason(word)


def _resource_tags(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(name, key) for key in keys if (name := tag_name(key))]


_KINDS, _RESOURCE_TAGS = Memo(_kind), Memo(_resource_tags)


def _looks_like_call(plan: Plan, *, has_operation: bool) -> bool:
    """For a span that does not say what it is, or whose kind was evicted.

    Wrappers repeat the model and sum the usage, so under a name of their own that is too little.
    """
    fields = plan.fields
    has_model = "model" in fields or "response_model" in fields
    if "messages" in fields and has_model:
        return True
    return not has_operation and (has_model or "messages" in fields) and bool(fields & _SIGNS)


def _why_no_call(call: RawCall, *, has_operation: bool) -> str | None:
    """The values of a span whose keys look like a call's may yet tell otherwise."""
    if "embed" in str(call.model).lower() and not (call.answers or call.output_tokens):
        return EMBEDDING
    if call.messages or call.request or call.output_tokens:
        return None
    is_attempt = (call.model or call.response_model) and (
        call.answers or call.provider or call.error
    )
    return None if is_attempt and not has_operation else NOT_A_CALL


def _with_events(span: Span, lost: list[str]) -> Span:
    """The span with the attributes that its events amount to. Its own come last, and so win."""
    extra, messages = {}, []
    for name, attributes in span.events:
        if name in events.WITH_ATTRIBUTES:
            extra.update(attributes)
        elif name in events.ROLES:
            if message := events.content_of(name, None, attributes):
                messages.append(message)
        elif name == events.CHOICE and (choice := events.content_of(name, None, attributes)):
            extra.setdefault("gen_ai.response.choices", [choice])
    if messages:
        extra["gen_ai.request.messages"] = messages
        if span.dropped_events:
            lost.append(gaps.EVICTED)
    keys, values = (*extra, *span.keys), [*extra.values(), *span.values]
    return msgspec.structs.replace(span, keys=keys, values=values)


def _exception(span: Span) -> str | None:
    for name, attributes in reversed(span.events):
        if name == "exception":
            said = (attributes.get("exception.type"), attributes.get("exception.message"))
            return ": ".join(as_text(part) for part in said if part)
    return None
