"""Tool definitions of any shape as OpenAI chat tools."""

from __future__ import annotations

from typing import Any

from swapgate_core.chat.shape import Tool
from swapgate_core.chat.values import as_name, as_object, as_text, few, first, shallow, wrong_type

_SCHEMA_KEYS = (
    "parameters",
    "input_schema",
    "inputSchema",
    "parameters_json_schema",
    "parametersJsonSchema",
)


def to_tools(items: Any, left_out: list[Any] | None = None) -> list[Tool]:
    """Read function tools. Others, such as a provider's own web search, go to `left_out`."""
    if isinstance(items, dict):
        items = [items]
    if not isinstance(items, list):
        raise wrong_type("The list of tools", items, "an array")
    tools = []
    for item in map(as_object, few(items, "tools")):
        declared = first(item, "function_declarations", "functionDeclarations")
        for entry in map(as_object, declared) if isinstance(declared, list) else [item]:
            if tool := _tool(entry):
                tools.append(tool)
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
    return {"type": "function", "function": function}


def to_schema(value: Any) -> dict[str, Any]:
    """A JSON Schema, out of one or out of Gemini's variant with its types in capitals."""
    schema = shallow(as_object(value))
    return _from_gemini(schema) if str(schema.get("type")).isupper() else schema


def _from_gemini(schema: dict[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in schema.items() if value is not None}
    if isinstance(plain.get("type"), str):
        plain["type"] = plain["type"].lower()
    if isinstance(plain.get("items"), dict):
        plain["items"] = _from_gemini(plain["items"])
    if properties := as_object(plain.get("properties")):
        plain["properties"] = {k: _from_gemini(as_object(v)) for k, v in properties.items()}
    return plain
