"""Why a record is rejected or skipped."""

from __future__ import annotations

import msgspec
from google.protobuf.message import DecodeError

from swapgate_core.chat.values import too_deep
from swapgate_core.errors import InputError

UNREADABLE = (
    InputError,
    DecodeError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)
"""What code that trusts a record's shape raises when the record has another."""

# Skip reasons are stored without redaction, so they are never made from input.
NOT_A_CALL = "not a model call"
EMBEDDING = "embedding"
WRAPPER = "agent or wrapper span"
REPEATED = "second record of one call"
NOT_GENAI_LOG = "log record without GenAI content"
_SKIPPED_BY_WORD = {
    "embed": EMBEDDING,
    "tool": "tool span",
    **dict.fromkeys(("agent", "chain", "workflow", "task", "step"), WRAPPER),
    **dict.fromkeys(("retriev", "rerank", "search"), "retrieval"),
    **dict.fromkeys(("image", "speech", "transcri", "audio", "video"), "image or audio call"),
    **dict.fromkeys(("moderation", "guardrail", "evaluat"), "guardrail or evaluation"),
}

_SYNC_TYPES = ("completion", "text_completion", "responses", "generate_content")
LITELLM_CALLS = (
    *_SYNC_TYPES,
    *(f"a{name}" for name in _SYNC_TYPES),
    "agenerate_content_stream",
    "generate_content_stream",
    "anthropic_messages",
)
"""The call types of LiteLLM that are chat calls."""


def skip_reason(operation: str) -> str | None:
    """Why an operation of this name is not a chat call, if its name tells."""
    return next((why for word, why in _SKIPPED_BY_WORD.items() if word in operation), None)


def reject_reason(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return str(too_deep())
    if isinstance(error, DecodeError):
        return "The record is not valid OTLP protobuf"
    if isinstance(error, (InputError, msgspec.MsgspecError)):
        return str(error)
    return f"A field has an unexpected shape ({type(error).__name__}: {error})"
