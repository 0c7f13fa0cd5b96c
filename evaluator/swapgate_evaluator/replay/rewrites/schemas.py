"""Rewrites of JSON Schemas. Answers are still checked against the recorded ones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from swapgate_core.chat import Tool, as_text, text_of
from swapgate_evaluator.case import Request
from swapgate_evaluator.replay.rewrites.messages import split_system

Schema = dict[str, Any]

_NAMED = ("properties", "$defs", "definitions")
_LISTED = ("anyOf", "oneOf", "allOf")
# What Anthropic's structured output enforces: anthropic/lib/_parse/_transform.py.
_ENFORCED = {*_NAMED, *_LISTED, "items", "$ref", "type", "enum", "const", "required", "title"}
_FORMATS = "date-time time date duration email hostname uri ipv4 ipv6 uuid".split()  # noqa: SIM905
_IGNORED = ("description", "additionalProperties", "$schema", "$id", "propertyOrdering")


def schema_of(params: dict[str, Any]) -> Schema | None:
    match params.get("response_format"):
        case {"json_schema": {"schema": dict(schema)}}:
            return schema
    return None


def schema_in_prompt(request: Request, wanted: Any) -> Request:
    """Ask in words for the `response_format` that the server cannot enforce."""
    schema = schema_of({"response_format": wanted})
    words = "Answer with JSON and nothing else."
    words += f" It must match this JSON Schema:\n{as_text(schema)}" if schema else ""
    system, rest = split_system(request.messages)
    last = system.pop() if system else {"role": "system", "content": ""}
    if isinstance(parts := last.get("content"), list):
        last = last | {"content": [*parts, {"type": "text", "text": words}]}
    else:
        last = last | {"content": f"{text_of(last)}\n\n{words}".lstrip()}
    return replace(request, messages=[*system, last, *rest])


def can_be_closed(schema: Schema) -> bool:
    """False if some part is free-form: closing an object of any keys would leave only `{}`."""
    typed = ("type", "$ref", "enum", "const", *_LISTED)
    return not any(
        not any(key in node for key in typed)
        or (_is_object(node) and not node.get("properties") and not _is_closed(node))
        or isinstance(node.get("additionalProperties"), dict)
        for node in _nodes(schema)
    )


def unknown_schema_as_json_mode(request: Request) -> Request:
    if request.params.get("response_format") != {"type": "json_schema"}:
        return request
    return replace(request, params=request.params | {"response_format": {"type": "json_object"}})


def json_named_in_prompt(request: Request) -> Request:
    in_json_mode = request.params.get("response_format") == {"type": "json_object"}
    if not in_json_mode or any("json" in text_of(m).lower() for m in request.messages):
        return request
    return schema_in_prompt(request, None)


def with_closed_schemas(request: Request) -> Request:
    def closed(spec: Schema, key: str) -> Schema:
        if can_be_closed(spec[key]):
            return spec | {key: _closed(spec[key])}
        return spec | {"strict": False}

    def tool_closed(tool: Tool) -> Tool:
        function = tool["function"]
        strict = function.get("strict") and function.get("parameters")
        return tool | {"function": closed(function, "parameters")} if strict else tool

    params = request.params
    if schema_of(params):
        wanted = params["response_format"]
        wanted = wanted | {"json_schema": closed(wanted["json_schema"], "schema")}
        params = params | {"response_format": wanted}
    return Request(request.messages, list(map(tool_closed, request.tools)), params)


def strict_only_if_possible(request: Request) -> Request:
    """OpenAI's strict mode needs every object closed and every property required."""

    def relaxed(item: Schema, spec_key: str, schema_key: str) -> Schema:
        spec = item[spec_key]
        possible = not spec.get("strict") or all(
            _is_closed(node) and set(node.get("properties", ())) == set(node.get("required", ()))
            for node in filter(_is_object, _nodes(spec.get(schema_key)))
        )
        return item if possible else item | {spec_key: spec | {"strict": False}}

    params = request.params
    if schema_of(params):
        wanted = relaxed(params["response_format"], "json_schema", "schema")
        params = params | {"response_format": wanted}
    tools = [relaxed(tool, "function", "parameters") for tool in request.tools]
    return Request(request.messages, tools, params)


def _closed(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept: Schema = {}
    moved: Schema = {}
    for key, value in schema.items():
        if key in _NAMED:
            kept[key] = {name: _closed(child) for name, child in value.items()}
        elif key in _LISTED:
            kept["anyOf" if key == "oneOf" else key] = list(map(_closed, value))
        elif key == "items":
            kept[key] = _closed(value)
        elif key in _ENFORCED or value in {"format": _FORMATS, "minItems": (0, 1)}.get(key, ()):
            kept[key] = value
        elif key not in _IGNORED:
            moved[key] = value
    if words := [text for text in (schema.get("description"), moved and as_text(moved)) if text]:
        kept["description"] = "\n\n".join(words)
    return kept | {"additionalProperties": False} if _is_object(schema) else kept


def _nodes(schema: Any) -> Iterator[Schema]:
    if isinstance(schema, dict):
        yield schema
        named = (child for key in _NAMED for child in (schema.get(key) or {}).values())
        listed = (child for key in _LISTED for child in schema.get(key) or ())
        for child in (*named, *listed, schema.get("items")):
            yield from _nodes(child)


def _is_object(node: Schema) -> bool:
    kind = node.get("type")
    return kind == "object" or (isinstance(kind, list) and "object" in kind)


def _is_closed(node: Schema) -> bool:
    return node.get("additionalProperties") is False
