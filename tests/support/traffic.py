"""Small made-up calls in the forms that the collector reads."""

import json

import grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2_grpc import TraceServiceStub

START = 1_767_225_600


def logged_call(index, question, answer="ok", *, system=None, tool_calls=None, **params):
    """A LiteLLM logging payload."""
    messages = [{"role": "system", "content": system}] if system else []
    message = {"role": "assistant", "content": answer, "tool_calls": tool_calls}
    return {
        "id": f"call-{index}",
        "call_type": "acompletion",
        "status": "success",
        "model": "production",
        "startTime": START + index,
        "endTime": START + index + 0.5,
        "messages": [*messages, {"role": "user", "content": question}],
        "model_parameters": params,
        "response": {"choices": [{"message": message, "finish_reason": "stop"}]},
    }


def export_request(numbers, question="Where is order {}?"):
    """One chat span for each number, which is also its span id."""
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for number in numbers:
        span = spans.add(
            trace_id=(number + 1).to_bytes(16),
            span_id=(number + 1).to_bytes(8),
            start_time_unix_nano=(START + number) * 10**9,
            end_time_unix_nano=(START + number + 1) * 10**9,
        )
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "production",
            "gen_ai.input.messages": _blob("user", question.format(number)),
            "gen_ai.output.messages": _blob("assistant", "On its way."),
        }
        for key, value in attributes.items():
            span.attributes.add(key=key).value.string_value = value
    return request


def export(address, request):
    with grpc.insecure_channel(address) as channel:
        return TraceServiceStub(channel).Export(request, timeout=60)


def _blob(role, text):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])
