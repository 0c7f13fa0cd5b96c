"""The applications' calls, sent as GenAI spans by the real OpenTelemetry SDK."""

from __future__ import annotations

import json
import random
import time

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from swapgate.demo.apps import APPS, App

CALLS_EACH = 80
_APART_NS = 20 * 60 * 10**9


def send_traffic(address: str) -> int:
    """Return the number of calls sent."""
    rng = random.Random(1)
    for app in APPS:
        provider = TracerProvider(resource=Resource({"service.name": app.service}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(address, insecure=True)))
        tracer = provider.get_tracer(__name__)
        for number in range(CALLS_EACH):
            start = time.time_ns() - (CALLS_EACH - number) * _APART_NS
            attributes = _attributes(app, app.question(rng))
            span = tracer.start_span("chat", attributes=attributes, start_time=start)
            span.end(start + rng.randint(400, 1500) * 10**6)
        provider.shutdown()
    return CALLS_EACH * len(APPS)


def _attributes(app: App, question: str) -> dict[str, str | int]:
    answer = app.answer(question, "recorded")
    parts = [{"type": "tool_call", "id": c["id"], **c["function"]} for c in answer.tool_calls]
    output = {"role": "assistant", "parts": parts or [{"type": "text", "content": answer.output}]}
    messages = [
        {"role": role, "parts": [{"type": "text", "content": text}]}
        for role, text in (("system", app.system), ("user", question))
    ]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "production",
        "gen_ai.usage.input_tokens": len(app.system + question) // 4,
        "gen_ai.usage.output_tokens": 40,
        "gen_ai.input.messages": json.dumps(messages),
        "gen_ai.output.messages": json.dumps([output]),
        "gen_ai.tool.definitions": json.dumps(app.tools),
    }
