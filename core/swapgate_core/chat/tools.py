"""Tool definitions of any shape as OpenAI chat tools."""

from __future__ import annotations

from typing import Any

from pydantic.alias_generators import to_camel

from swapgate_core.chat.shape import Tool, cache_control_of, keep_cache_control
from swapgate_core.chat.values import (
    as_integer,
    as_name,
    as_object,
    as_text,
    few,
    first,
    shallow,
    wrong_type,
)

_SCHEMA_KEYS = (
    "parameters",
    "input_schema",
    "inputSchema",
    "parameters_json_schema",
    "parametersJsonSchema",
)
_KEYWORDS = {"defs": "$defs", "ref": "$ref"}


def to_tools(items: Any, left_out: list[Any] | None = None) -> list[Tool]:
    """Read function tools. Others, such as a provider's own web search, go to `left_out`."""
    if isinstance(items, dict):
        items = [items]
    if not isinstance(items, list):
        raise wrong_type("The list of tools", items, "an array")
    tools: list[Tool] = []
    for item in map(as_object, few(items, "tools")):
        if "cachePoint" in item:  # Bedrock marks the end of what is cached with an entry of its own
            for tool in tools[-1:]:
                tool["cache_control"] = cache_control_of(item)
            continue
        declared = first(item, "function_declarations", "functionDeclarations")
        for entry in map(as_object, declared) if isinstance(declared, list) else [item]:
            if found := _tool(entry):
                tools.append(found)
            elif left_out is not None:
                left_out.append(entry)
    return tools


def _tool(entry: dict[str, Any]) -> Tool | None:
    source = as_object(first(entry, "function", "toolSpec")) or entry
    name, schema = as_name(source.get("name")), as_object(first(source, *_SCHEMA_KEYS))
    if not name or not (schema or entry.get("type") in (None, "function")):
        return None
    function: dict[str, Any] = {"name": name}
    if description := source.get("description"):
        function["description"] = as_text(description)
    if schema:
        function["parameters"] = to_schema(schema.get("json", schema))
    if source.get("strict") is True:
        function["strict"] = True
    return keep_cache_control(entry, {"type": "function", "function": function})


def to_schema(value: Any) -> dict[str, Any]:
    """A JSON Schema, out of one or out of Gemini's variant with its types in capitals."""
    schema = shallow(as_object(value))
    return _from_gemini(schema) if _is_geminis(schema) else schema


def _is_geminis(schema: dict[str, Any]) -> bool:
    kind = schema.get("type")
    has_own_key = not schema.keys().isdisjoint(("any_of", "property_ordering", "propertyOrdering"))
    return has_own_key or (isinstance(kind, str) and kind.rpartition(".")[2].isupper())


def _from_gemini(schema: Any) -> dict[str, Any]:
    plain = {
        _KEYWORDS.get(key) or (to_camel(key) if "_" in key else key): value
        for key, value in as_object(schema).items()
        if value is not None
    }
    plain.pop("propertyOrdering", None)
    if isinstance(plain.get("type"), str):
        plain["type"] = plain["type"].rpartition(".")[2].lower()
    for key, value in plain.items():
        if key in ("items", "additionalProperties") and isinstance(value, dict):
            plain[key] = _from_gemini(value)
        elif key in ("properties", "$defs"):
            plain[key] = {name: _from_gemini(inner) for name, inner in as_object(value).items()}
        elif key == "anyOf" and isinstance(value, list):
            plain[key] = list(map(_from_gemini, value))
        elif key == "$ref" and isinstance(value, str):
            plain[key] = value.replace("#/defs/", "#/$defs/")
        elif key.startswith(("min", "max")) and isinstance(value, str):  # 64-bit, and so text
            plain[key] = as_integer(value)
    return _or_null(plain) if plain.pop("nullable", None) is True else plain


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    if isinstance(schema.get("type"), str) and "enum" not in schema:
        return schema | {"type": [schema["type"], "null"]}
    return {"anyOf": [schema, {"type": "null"}]}
