"""OpenInference's `input.value` and `output.value`, where a span has its content nowhere else."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.values import as_object
from swapgate_daemon.decode.faults import WRAPPER
from swapgate_daemon.decode.langchain import plain_messages, plain_response
from swapgate_daemon.decode.otlp.records import Span
from swapgate_daemon.decode.shapes import maybe_json, prompt_or_messages, text_or_answers
from swapgate_daemon.decode.spans.dialect import Dialect, Via

_OUTCOMES = (
    "llm.token_count.",
    "llm.input_messages",
    "llm.output_messages",
    "llm.prompts",
    "gen_ai.",
)


def _messages(value: Any) -> Any:
    """Any other object is the arguments of a traced function."""
    if not isinstance(given := maybe_json(value), dict):
        return prompt_or_messages(value)
    messages = plain_messages(given.get("messages"))
    is_chat = isinstance(messages, list) and all(isinstance(item, dict) for item in messages)
    return messages if is_chat else None


def _answers(value: Any) -> Any:
    return plain_response(as_object(value)) or text_or_answers(value)


def _helper_method(span: Span) -> str | None:
    """LlamaIndex gives the kind LLM to every method of a model, also those that call nothing."""
    if span.failure is not None or any(key.startswith(_OUTCOMES) for key in span.keys):
        return None
    arguments = as_object(span.get("input.value"))
    return WRAPPER if arguments and "model" not in arguments and not _messages(arguments) else None


DIALECT = Dialect(
    rank=90,
    sources={
        "messages": [Via("input.value", _messages)],
        "answers": [Via("output.value", _answers)],
    },
    skips={"input.value": _helper_method},
)
