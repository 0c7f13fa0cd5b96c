"""Request parameters under their OpenAI chat names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from swapgate_core.chat.tools import to_schema
from swapgate_core.chat.values import as_count, as_integer, as_name, as_number, as_object, first

Params = dict[str, Any]

_JSON_MODE = ("json", "json_object", "application/json")
_CHOICES = {"auto": "auto", "none": "none", "required": "required", "any": "required"}


def to_params(given: dict[str, Any]) -> Params:
    """Keep what shapes a model's answer, and drop the rest: streaming, retries, keys, metadata."""
    params: Params = {}
    for key, value in given.items():
        if value is None:
            continue
        if known := _READERS.get(key):
            name, read = known
            if (value := read(value)) is not None and not _has_schema(params.get(name)):
                params[name] = value
        elif key in _GROUPS:
            inner = as_object(value)
            params |= to_params({k: v for k, v in inner.items() if k not in _GROUPS})
    return params


def is_param(key: str) -> bool:
    return key in _READERS or key in _GROUPS


def _has_schema(earlier: Any) -> bool:
    """A format that has its schema is not replaced by a second, vaguer mention of it."""
    return type(earlier) is dict and "json_schema" in earlier


def _flag(value: Any) -> bool | None:
    return {"true": True, "false": False}.get(str(value).lower())


def _seed(value: Any) -> int | None:
    return value if type(value) is int and -(2**63) <= value < 2**63 else as_integer(value)


def _stop(value: Any) -> list[str] | None:
    stops = value if isinstance(value, list) else [value]
    return [stop for stop in stops if isinstance(stop, str) and stop] or None


def _bias(value: Any) -> dict[str, int | None] | None:
    return {token: as_integer(bias) for token, bias in as_object(value).items()} or None


def _tool_choice(value: Any) -> Any:
    choice = as_object(value) or {"type": value}
    if name := as_name(first(as_object(choice.get("function")) or choice, "name", "toolName")):
        return {"type": "function", "function": {"name": name}}
    return _CHOICES.get(str(choice.get("type")).lower())


def _response_format(value: Any) -> Params | None:
    """`{"type": "json_schema"}` alone says that there was a schema and that it is not known."""
    given = as_object(value) or {"type": value}
    spec = as_object(given.get("json_schema")) or given
    if "properties" in spec:
        spec = {"schema": spec, "name": given.get("name"), "strict": given.get("strict")}
    if schema := to_schema(spec.get("schema")):
        described = {"name": as_name(spec.get("name")) or "response", "schema": schema}
        if isinstance(spec.get("strict"), bool):
            described["strict"] = spec["strict"]
        return {"type": "json_schema", "json_schema": described}
    if given.get("type") == "json_schema":
        return {"type": "json_schema"}
    return {"type": "json_object"} if given.get("type") in _JSON_MODE else None


def _schema_format(value: Any) -> Params | None:
    given = as_object(value)
    wrapped = "properties" not in given and ("schema" in given or "json_schema" in given)
    return _response_format(given if wrapped else {"schema": given})


_SPELLINGS: list[tuple[str, Callable[[Any], Any], str]] = [
    ("temperature", as_number, ""),
    ("top_p", as_number, "topP"),
    ("top_k", as_count, "topK"),
    ("max_tokens", as_count, "max_completion_tokens max_output_tokens maxOutputTokens maxTokens"),
    ("frequency_penalty", as_number, "frequencyPenalty"),
    ("presence_penalty", as_number, "presencePenalty"),
    ("seed", _seed, ""),
    ("n", as_count, "choice.count candidate_count candidateCount"),
    ("stop", _stop, "stop_sequences stopSequences"),
    ("logit_bias", _bias, ""),
    ("reasoning_effort", as_name, "reasoning.level effort"),
    ("verbosity", as_name, ""),
    ("tool_choice", _tool_choice, "toolChoice function_call"),
    ("parallel_tool_calls", _flag, ""),
    ("response_format", _response_format, "format output_format responseFormat"),
    ("response_format", _response_format, "response_mime_type responseMimeType"),
]
_SCHEMA_KEYS = "structured_output_schema response_schema responseSchema response_json_schema"
_READERS = {
    key: (name, read) for name, read, others in _SPELLINGS for key in (name, *others.split())
} | dict.fromkeys(_SCHEMA_KEYS.split(), ("response_format", _schema_format))

# Objects in which the Responses, Anthropic, Gemini and Bedrock APIs keep some of the above.
_GROUPS = frozenset(
    {"text", "reasoning", "output_config", "config", "generationConfig", "inferenceConfig"}
)
