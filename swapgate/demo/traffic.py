"""The applications' calls, sent as GenAI spans by the real OpenTelemetry SDK."""

from __future__ import annotations

import json
import random

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from swapgate.demo.apps import APPS, App

CALLS_EACH = 40


def send_traffic(address: str) -> int:
    """Return the number of calls sent."""
    rng = random.Random(1)
    for app in APPS:
        provider = TracerProvider(resource=Resource({"service.name": app.service}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(address, insecure=True)))
        tracer = provider.get_tracer(__name__)
        for _ in range(CALLS_EACH):
            tracer.start_span("chat", attributes=_attributes(app, app.question(rng))).end()
        provider.shutdown()
    return CALLS_EACH * len(APPS)


def _attributes(app: App, question: str) -> dict[str, str]:
    answer = app.answer(question, False)
    parts = [{"type": "tool_call", "id": c["id"], **c["function"]} for c in answer.tool_calls]
    output = {"role": "assistant", "parts": parts or [{"type": "text", "content": answer.output}]}
    messages = [
        {"role": role, "parts": [{"type": "text", "content": text}]}
        for role, text in (("system", app.system), ("user", question))
    ]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "scripted-production",
        "gen_ai.input.messages": json.dumps(messages),
        "gen_ai.output.messages": json.dumps([output]),
        "gen_ai.tool.definitions": json.dumps(app.tools),
    }
