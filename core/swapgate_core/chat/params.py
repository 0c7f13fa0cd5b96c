"""Request parameters under their OpenAI chat names."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from pydantic.alias_generators import to_camel, to_snake

from swapgate_core.chat.tools import to_schema
from swapgate_core.chat.values import (
    as_count,
    as_integer,
    as_name,
    as_number,
    as_object,
    first,
    shallow,
)

Params = dict[str, Any]

KEPT_AS_SENT = (
    "thinking",
    "cache_control",
    "chat_template_kwargs",
    "service_tier",
    "speed",
    "inference_geo",
    "context_management",
    "prompt_cache_retention",
    "prompt_cache_options",
    "prediction",
    "safety_settings",
    "media_resolution",
    "enable_thinking",
    "thinking_budget",
    "think",
    "min_p",
    "typical_p",
    "min_tokens",
    "repetition_penalty",
    "repeat_penalty",
    "grammar",
    "guided_choice",
    "guided_grammar",
    "guided_json",
    "guided_regex",
    "structured_outputs",
)
"""Settings of one provider or server that change the answer or the bill."""

_JSON_MODE = ("json", "json_object", "application/json")
_CHOICES = {"auto": "auto", "none": "none", "required": "required", "any": "required"}
_is_word = re.compile(r"[a-z][a-z0-9_-]*|[A-Z][A-Z_]*").fullmatch
_UNSET: tuple[Any, ...] = (
    "NOT_GIVEN",
    "NotGiven",
    "None",
    "null",
    "undefined",
    "[]",
    "{}",
    "",
    [],
    {},
)


def to_params(given: dict[str, Any]) -> Params:
    """Keep what shapes the answer or the bill, and drop the rest: streaming, keys, metadata."""
    params: Params = {}
    for key, value in given.items():
        if value is None:
            continue
        if known := _READERS.get(key):
            name, read = known
            setting = read(value)
            if setting is not None and (name not in params or not _has_schema(params[name])):
                params[name] = setting
            if name == "tool_choice" and as_object(value).get("disable_parallel_tool_use"):
                params["parallel_tool_calls"] = False
        elif key == "reasoning":
            params |= _reasoning(as_object(value))
        elif key in _GROUPS:
            params |= to_params(shallow(_settings_in(as_object(value))))
    return params


def is_param(key: str) -> bool:
    return key in _READERS or key in _GROUPS


def _settings_in(group: Params) -> Params:
    return {key: value for key, value in group.items() if is_param(key)}


def _reasoning(given: Params) -> Params:
    """OpenRouter's `max_tokens` in here is a budget for thinking, not the output cap."""
    rest = {key: given[key] for key in ("enabled", "max_tokens") if given.get(key) is not None}
    named = {"reasoning_effort": given.get("effort"), "reasoning_mode": given.get("mode")}
    return to_params(named) | ({"reasoning": shallow(rest)} if rest else {})


def _word(value: Any) -> str | None:
    """Instrumentation writes an argument that was left out as `[]`, `NOT_GIVEN` or a repr."""
    return value if type(value) is str and value not in _UNSET and _is_word(value) else None


def _as_sent(value: Any) -> Any:
    if type(value) is str and value.startswith("{"):
        value = as_object(value)
    if isinstance(value, dict):  # an SDK's model is dumped with every field that it has
        value = {key: item for key, item in value.items() if item is not None}
    is_repr = type(value) is str and value.startswith("<") and " object at " in value
    return None if is_repr or value in _UNSET else shallow(value)


def _thinking_config(value: Any) -> Any:
    return _as_sent({to_snake(key): item for key, item in as_object(value).items()})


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
    if len(choice) == 1 and choice.keys() & {"auto", "any", "tool"}:  # Bedrock's
        ((kind, named),) = choice.items()
        choice = {"type": kind, **as_object(named)}
    if choice.get("type") == "allowed_tools":
        allowed = as_object(choice.get("allowed_tools")) or choice
        tools = allowed.get("tools")
        names = [_name_in(as_object(tool)) for tool in tools] if isinstance(tools, list) else []
        return _among(allowed.get("mode"), names)
    if name := _name_in(choice):
        return _among("required", [name])
    return _among(choice.get("type"), [])


def _function_calling(value: Any) -> Any:
    config = {to_snake(key): item for key, item in as_object(value).items()}
    mode, names = str(config.get("mode")).rpartition(".")[2], config.get("allowed_function_names")
    return _among(mode.replace("VALIDATED", "AUTO"), names if isinstance(names, list) else [])


def _name_in(tool: Params) -> str | None:
    return as_name(first(as_object(tool.get("function")) or tool, "name", "toolName"))


def _among(mode: Any, names: list[Any]) -> Any:
    """A tool choice that is limited to these tools, if any are named."""
    choice = _CHOICES.get(str(mode).lower())
    tools = [{"type": "function", "function": {"name": n}} for n in map(as_name, names) if n]
    if not tools or choice in (None, "none"):
        return choice
    if len(tools) == 1 and choice == "required":
        return tools[0]
    return {"type": "allowed_tools", "allowed_tools": {"mode": choice, "tools": tools}}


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
    ("reasoning_effort", _word, "reasoning.level reasoning.effort effort reasoningEffort"),
    ("reasoning_mode", _word, "reasoning.mode"),
    ("thinking_config", _thinking_config, "thinkingConfig"),
    ("verbosity", _word, ""),
    ("tool_choice", _function_calling, "function_calling_config functionCallingConfig"),
    ("tool_choice", _tool_choice, "toolChoice function_call"),
    ("parallel_tool_calls", _flag, ""),
    ("response_format", _response_format, "format output_format responseFormat"),
    ("response_format", _response_format, "response_mime_type responseMimeType"),
    *((name, _as_sent, to_camel(name)) for name in KEPT_AS_SENT),
]
_SCHEMA_KEYS = (
    "structured_output_schema response_schema responseSchema response_json_schema "
    "responseJsonSchema"
)
_READERS = {
    key: (name, read) for name, read, others in _SPELLINGS for key in (name, *others.split())
} | dict.fromkeys(_SCHEMA_KEYS.split(), ("response_format", _schema_format))

# Objects in which APIs and their SDKs keep some of the above.
_GROUPS = frozenset(
    {
        "text",
        "reasoning",
        "output_config",
        "config",
        "generationConfig",
        "generation_config",
        "tool_config",
        "toolConfig",
        "inferenceConfig",
        "additionalModelRequestFields",
        "extra_body",
        "model_kwargs",
    }
)
