"""LangSmith's runs, which its SDK exports with their inputs and outputs as JSON."""

from __future__ import annotations

from swapgate_core.chat.values import as_object, first
from swapgate_daemon.decode.call import RawCall
from swapgate_daemon.decode.langchain import plain_messages, plain_response
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.shapes import maybe_json, text_or_answers
from swapgate_daemon.decode.spans.dialect import Dialect

KIND, METADATA = "langsmith.span.kind", "langsmith.metadata."


def _open_run(call: RawCall, span: Span) -> None:
    """The inputs are LangChain's messages, or the arguments of a wrapped SDK call."""
    inputs = as_object(maybe_json(span.get("gen_ai.prompt")))
    if "messages" in inputs:
        call.request = inputs | {"messages": plain_messages(inputs["messages"])}
    elif "prompts" in inputs:
        call.messages = inputs["prompts"]
    elif inputs.keys() & {"input", "contents", "prompt"}:
        call.request = inputs
    outputs = as_object(maybe_json(span.get("gen_ai.completion")))
    if response := plain_response(outputs):
        call.response = response
    elif outputs.keys() & {"choices", "candidates", "role", "object"}:
        call.response = outputs
    elif (answer := first(outputs, "message", "messages", "output")) is not None:
        call.answers = text_or_answers(plain_messages(answer))


DIALECT = Dialect(
    rank=5,
    operation_keys=[KIND],
    namespaces=["langsmith."],
    tag_prefixes=[METADATA],
    tags={"langsmith.span.tags": "tags", "langsmith.trace.session_name": "project"},
    sources={
        "session_id": [METADATA + name for name in ("session_id", "thread_id", "conversation_id")],
        "user_id": [METADATA + "user_id"],
        "prompt_name": [METADATA + "lc_hub_repo"],
        "options": [METADATA + "ls_invocation_params"],
        "usage": [METADATA + "usage_metadata"],
    },
    param_prefixes=[METADATA + "ls_"],
    fixes={KIND: _open_run},
)
