"""Editing the text of an answer without breaking JSON that it holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass, replace
from typing import Any, NamedTuple

from pydantic import BaseModel

from swapgate_core.chat import ToolCall, tool_call
from swapgate_evaluator.case import Answer

Edit = Callable[[str], str]

_QUOTE = re.compile(r'\\.|(")')
_JSON_START = re.compile(r'\{\s*"|^\s*\[', re.MULTILINE)
_BEFORE_VALUE = re.compile(r'("\s*:|[\[,])\s*$')
_AFTER_VALUE = re.compile(r"\s*[,\]}]")


class Span(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, spans: Iterable[Span]) -> str:
    """Put each span's text in its place. What replaces a JSON number is quoted."""
    pieces, done, quotes = [], 0, 0
    opening = _JSON_START.search(text)
    counted = opening.start() if opening else len(text)
    for start, end, new in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start < done:
            continue
        if start > counted and text[start:end].isdecimal():
            quotes += _QUOTE.findall(text, counted, start).count('"')
            counted = start
            opened = _BEFORE_VALUE.search(text, max(start - 80, 0), start)
            if quotes % 2 == 0 and opened and _AFTER_VALUE.match(text, end):
                new = f'"{new}"'
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def edit_calls(calls: Iterable[ToolCall], edit: Edit) -> list[ToolCall]:
    functions = ((call.get("id"), call["function"]) for call in calls)
    return [tool_call(id_, edit(f["name"]), edit(f["arguments"])) for id_, f in functions]


def edit_answer(answer: Answer, edit: Edit) -> Answer:
    return replace(
        answer, output=edit(answer.output), tool_calls=edit_calls(answer.tool_calls, edit)
    )


def all_text(value: Any) -> str:
    return "\n".join(_leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, BaseModel) or is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict | list | tuple | set | frozenset):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield str(value)
