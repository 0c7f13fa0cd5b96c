"""A small store with two applications and one agent's conversation."""

from swapgate_core.chat import tool_call
from swapgate_core.event import Feedback
from tests.support.reviewing import LABELS, store_calls
from tests.support.stores import event

ROUTING = "Label the ticket with one word: billing, shipping or returns. Say nothing else."
AGENT = "You look after customers' orders, and always act through one of your tools."
QUESTION = "My parcel came crushed. Can you refund order 17?"
PIXEL = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
TOOL = {"type": "function", "function": {"name": "find_order", "parameters": {"type": "object"}}}
SCHEMA = {"type": "json_schema", "json_schema": {"name": "refund", "schema": {"type": "object"}}}


def ticket(number):
    failed = {"status": "error", "error": "Rate limit reached", "output": None}
    fields = {"model": "old", "output": LABELS[number % 3], "cost_usd": 0.01, "latency_ms": 200}
    messages = [
        {"role": "system", "content": ROUTING},
        {"role": "user", "content": f'Ticket "{number}" from Zürich'},
    ]
    return event(number, messages=messages, **fields | (failed if number % 20 == 0 else {}))


def agent_calls():
    """Three calls of one trace: a tool call, a question back, and the end."""
    call = tool_call("call_1", "find_order", {"number": 17})
    pictures = [PIXEL, "https://example.test/parcel.png"]
    asked = [
        {"type": "text", "text": QUESTION},
        *({"type": "image_url", "image_url": {"url": url}} for url in pictures),
    ]
    messages = [
        {"role": "system", "content": AGENT},
        {"role": "user", "content": asked},
        {"role": "assistant", "content": "Let me look. " * 200, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": '{"status": "delivered"}'},
        {"role": "assistant", "content": "Shall I refund it?"},
        {"role": "user", "content": "yes please"},
        {"role": "assistant", "content": "It is refunded."},
    ]
    common = {"model": "agent", "trace_id": "t", "tools": [TOOL], "latency_ms": 900}
    return [
        event(
            1000 + at,
            id=f"agent-{at}",
            span_id=f"span-{at}",
            messages=messages[:at],
            output=messages[at]["content"],
            tool_calls=messages[at].get("tool_calls"),
            params={"temperature": 0.2, "response_format": SCHEMA},
            **common,
        )
        for at in (2, 4, 6)
    ]


def store_traffic():
    rating = Feedback(
        id="f", ts=1, source="otel", span_id="span-6", name="thumbs", score=1, comment="Quick"
    )
    store_calls([*map(ticket, range(60)), *agent_calls()], [rating])
