"""The one YAML reader. It yields JSON values only, and says on which line a mistake is.

Values are built straight from libyaml's events. That is several times faster than PyYAML's
constructor, and leaves out YAML 1.1's guesses: `no`, `2027-01-02`, `12:30`
and `007` are text.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from swapgate_core.errors import SuiteError
from swapgate_core.files import read_text

MAX_BYTES = 512 * 2**20
MAX_DEPTH = 200
_ALIAS_ALLOWANCE = 10_000_000
"""How many characters aliases may repeat, beyond ten times the file's own."""

_WORDS: dict[str, Any] = {"": None, "~": None} | {
    spell(word): value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spell in (str.lower, str.title, str.upper)
}
_SYNTAX = re.compile("token|tab character|not allowed in this context|did not find expected")
_NUMBER = re.compile(r"[-+]?(?:(0|[1-9][0-9]*)|([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+)([eE][-+]?[0-9]+)?)")


def read_yaml(path: Path) -> Any:
    """The file's one document, or None if it is empty. Keys are always text."""
    return parse_yaml(read_suite_text(path), path)


def read_suite_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise SuiteError(f"{path} is larger than {MAX_BYTES >> 20} MiB", "Split it.")
    return read_text(path)


def parse_yaml(text: str, path: Path) -> Any:
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = str(error.problem)
        if error.context and error.context_mark:
            problem += f" {error.context} that starts on line {error.context_mark.line + 1}"
    except yaml.reader.ReaderError as error:
        line, problem = text.encode().count(b"\n", 0, error.position) + 1, error.reason
    remedy = "Indent with plain spaces, not tabs, and quote text that has YAML's marks in it."
    raise SuiteError(f"{path}, line {line}: {problem}", remedy if _SYNTAX.search(problem) else "")


def line_of(path: Path, location: Sequence[str | int]) -> int:
    """The line of the deepest value that a pydantic error location leads to."""
    return _line_in(yaml.compose(read_text(path), yaml.CBaseLoader), location)


def describe_mistakes(path: Path, error: ValidationError, most: int = 5) -> str:
    """What a model refused in the content of `path`, each mistake with its line."""
    root, mistakes = yaml.compose(read_text(path), yaml.CBaseLoader), []
    for fault in error.errors()[:most]:
        key = next((step for step in reversed(fault["loc"]) if isinstance(step, str)), "the file")
        message = {"extra_forbidden": f"unknown key {key}", "missing": f"{key} is missing"}.get(
            fault["type"], f"{key}: {fault['msg'].removeprefix('Value error, ')}"
        )
        mistakes.append(f"line {_line_in(root, fault['loc'])}: {message}")
    if error.error_count() > most:
        mistakes.append(f"and {error.error_count() - most} more")
    return f"{path}, {'; '.join(mistakes)}"


def _line_in(node: yaml.Node | None, location: Sequence[str | int]) -> int:
    line = node.start_mark.line if node else 0
    for step in location:  # steps that are not in the file, such as union tags, are passed over
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    line, node = key.start_mark.line, value
        elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def _plain(text: str) -> Any:
    """The value of an unquoted scalar."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789-+." or not (number := _NUMBER.fullmatch(text)):
        return text
    if number[1]:
        return int(text)
    return float(text) if not text.lstrip("+-").isdigit() and math.isfinite(float(text)) else text


class _Builder:
    def __init__(self, text: str) -> None:
        self._next = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, tuple[Any, int]] = {}  # each with its size once expanded
        self._repeated = 0
        self._allowance = _ALIAS_ALLOWANCE + 10 * len(text)

    def document(self) -> Any:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return None
        value = self._value(self._next(), 0)
        self._next()
        if not isinstance(event := self._next(), yaml.StreamEndEvent):
            raise _mistake(event, "a second document starts here, and the file may hold only one")
        return value

    def _value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self._alias(event)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise _mistake(event, f"the tag {event.tag} is not supported; quote text like this")
        if depth > MAX_DEPTH:
            raise _mistake(event, f"values are nested more than {MAX_DEPTH} deep")
        repeated, end = self._repeated, event
        if kind is yaml.ScalarEvent:
            try:
                value = event.value if event.style or event.tag else _plain(event.value)
            except ValueError:
                raise _mistake(event, "this number has too many digits; quote it") from None
        elif kind is yaml.MappingStartEvent:
            value, end = self._mapping(depth + 1)
        else:
            value = []
            while type(end := self._next()) is not yaml.SequenceEndEvent:
                value.append(self._value(end, depth + 1))
        if event.anchor:
            size = end.end_mark.index - event.start_mark.index + self._repeated - repeated
            self._anchors[event.anchor] = value, size
        return value

    def _mapping(self, depth: int) -> tuple[dict[str, Any], Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        key: Any
        while type(key := self._next()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                raise _mistake(key, "a key must be text")
            name, value = key.value, self._value(self._next(), depth)
            if name in own:
                raise _mistake(key, f"the key {name} is given twice")
            if name != "<<" or key.style:
                own[name] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _mistake(key, "only mappings can be merged with <<")
                merged = source | merged
        return (merged | own if merged else own), key

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _mistake(event, f"*{event.anchor} names no earlier anchor; quote text like this")
        value, size = self._anchors[event.anchor]
        self._repeated += size
        if self._repeated > self._allowance:
            raise _mistake(event, "aliases make the content far larger than the file")
        return value


def _mistake(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
