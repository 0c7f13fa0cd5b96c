"""Token counts, out of any API's usage object."""

from __future__ import annotations

from typing import Any, NamedTuple

from swapgate_core.chat.values import as_count, as_object, first

_INPUT = ("prompt_tokens", "input_tokens", "inputTokens", "promptTokenCount", "prompt_token_count")
_OUTPUT = (
    "completion_tokens",
    "output_tokens",
    "outputTokens",
    "candidatesTokenCount",
    "candidates_token_count",
)
_INPUT_DETAILS = ("prompt_tokens_details", "input_tokens_details", "input_token_details")
_OUTPUT_DETAILS = ("completion_tokens_details", "output_tokens_details", "output_token_details")
_CACHE_READS = ("cache_read_input_tokens", "cacheReadInputTokens")
_CACHE_WRITES = ("cache_creation_input_tokens", "cacheWriteInputTokens")
_CACHED = (
    *_CACHE_READS,
    "prompt_cache_hit_tokens",
    "cachedContentTokenCount",
    "cached_content_token_count",
)


class TokenCounts(NamedTuple):
    input_tokens: int | None
    output_tokens: int | None
    cached_tokens: int | None = None  # part of the input
    reasoning_tokens: int | None = None  # part of the output


def to_usage(value: Any) -> TokenCounts:
    usage = as_object(value)
    if "input" in usage or "output" in usage:
        return _from_langfuse(usage)
    read, written = _count(usage, *_INPUT), _count(usage, *_OUTPUT)
    if len(usage) <= 3 and "prompt_tokens" in usage and "completion_tokens" in usage:
        return TokenCounts(read or None, written or None)
    if "prompt_tokens" not in usage:  # Anthropic and Bedrock count cached tokens apart
        read += _count(usage, *_CACHE_READS) + _count(usage, *_CACHE_WRITES)
    thoughts = _count(usage, "thoughtsTokenCount", "thoughts_token_count")  # and Gemini these
    cached = _count(as_object(first(usage, *_INPUT_DETAILS)), "cached_tokens", "cache_read")
    details = as_object(first(usage, *_OUTPUT_DETAILS))
    return TokenCounts(
        read or None,
        as_count(written + thoughts),
        cached or _count(usage, *_CACHED) or None,
        thoughts or _count(details, "reasoning_tokens", "reasoning", "thinking_tokens") or None,
    )


def _count(usage: dict[str, Any], *keys: str) -> int:
    return as_count(first(usage, *keys)) or 0


def _from_langfuse(usage: dict[str, Any]) -> TokenCounts:
    """Each token is under exactly one key, such as `input` or `input_cached_tokens`."""

    def total(*words: str) -> int | None:
        keys = (key for key in usage if any(word in key for word in words))
        return as_count(sum(_count(usage, key) for key in keys))

    return TokenCounts(
        total("input"), total("output"), total("cached", "cache_read"), total("reasoning")
    )
