"""Filling in prompts that are written with `{{ name }}`, as in promptfoo."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from swapgate_core.chat import to_messages
from swapgate_core.errors import SwapgateError
from swapgate_evaluator.importers.output import UnsupportedError
from swapgate_evaluator.suite.yaml_reader import parse_yaml

_ONLY_AT_RUN_TIME = {"env": "environment variables", "_conversation": "earlier tests' answers"}


def as_text(value: Any) -> str:
    """Text as it is, nothing for a missing value, and anything else as JSON."""
    if value is None or isinstance(value, str | jinja2.Undefined):
        return str(value or "")
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else as_text(value)


# Nunjucks, which promptfoo uses, is a port of Jinja.
_JINJA = ImmutableSandboxedEnvironment(
    undefined=jinja2.ChainableUndefined, finalize=as_text, keep_trailing_newline=True
)
_JINJA.filters["dump"] = _dump
_JINJA.filters["load"] = json.loads


@functools.lru_cache(maxsize=256)
def _compiled(text: str) -> tuple[jinja2.Template, set[str]]:
    try:
        return _JINJA.from_string(text), meta.find_undeclared_variables(_JINJA.parse(text))
    except jinja2.TemplateError as error:
        raise UnsupportedError(f"a template that cannot be read ({error})") from error


def variables_in(text: str) -> set[str]:
    return _compiled(text)[1]


def render(value: Any, variables: Mapping[str, Any]) -> Any:
    """Fill in every string of a JSON value."""
    if isinstance(value, dict):
        return {key: render(item, variables) for key, item in value.items()}
    if isinstance(value, list):
        return [render(item, variables) for item in value]
    if not (isinstance(value, str) and ("{{" in value or "{%" in value)):
        return value
    template, used = _compiled(value)
    for name in sorted(used & _ONLY_AT_RUN_TIME.keys() - variables.keys()):
        raise UnsupportedError(f"a template that uses {_ONLY_AT_RUN_TIME[name]}")
    try:
        return template.render(variables)
    except (jinja2.TemplateError, ValueError, TypeError, ArithmeticError) as error:
        raise UnsupportedError(f"a template that cannot be filled in ({error})") from error


def prompt_fields(prompt: str, variables: Mapping[str, Any]) -> dict[str, Any]:
    """A task's `description`, or its `messages` if the prompt is a chat in JSON or YAML."""
    if chat := _chat(prompt):  # filled in after parsing, so that a quote in a value breaks nothing
        return {"messages": to_messages(render(chat, variables))}
    text = render(prompt, variables)
    return {"messages": to_messages(chat)} if (chat := _chat(text)) else {"description": text}


@functools.lru_cache(maxsize=16)
def _chat(text: str) -> list[dict[str, Any]] | None:
    try:
        is_yaml = text.lstrip().startswith("- role:")
        items = parse_yaml(text, Path()) if is_yaml else json.loads(text)
    except (ValueError, RecursionError, SwapgateError):
        return None
    is_chat = isinstance(items, list) and all(isinstance(m, dict) and "role" in m for m in items)
    return items if is_chat else None
