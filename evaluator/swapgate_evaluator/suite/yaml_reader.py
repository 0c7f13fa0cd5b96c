"""The one YAML reader. It yields JSON values only, and says on which line a mistake is.

Values are built straight from libyaml's events. That is several times faster than PyYAML's
constructor, and leaves out YAML 1.1's guesses: `no`, `2027-01-02`, `12:30`, `+44` and `007` are
text.
"""

from __future__ import annotations

import codecs
import functools
import math
import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from swapgate_core.errors import SuiteError, UsageError
from swapgate_core.files import read_text

Model = TypeVar("Model", bound=BaseModel)

_MIB = 2**20
MAX_BYTES = 512 * _MIB
MAX_DEPTH = 200
_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_ALIAS_ALLOWANCE = 10_000_000
"""How many characters aliases may repeat, beyond ten times the file's own."""

_WORDS: dict[str, Any] = {"": None, "~": None} | {
    spell(word): value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spell in (str.lower, str.title, str.upper)
}
_SYNTAX = re.compile("token|tab character|not allowed in this context|did not find expected")
_NUMBER = re.compile(r"-?(?:(0|[1-9][0-9]*)|([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+)([eE][-+]?[0-9]+)?)")
_MISTAKES = {
    "missing": "{key} is missing",
    "union_tag_not_found": "a check needs its kind, as in `check: contains`",
    "union_tag_invalid": "there is no check {tag!r}, only {expected_tags}",
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "unknown key {key}"),
    **dict.fromkeys(
        ("dict_type", "model_type", "model_attributes_type", "dataclass_type"),
        "{key}: expected keys with values here",
    ),
}
"""For the kinds of error that pydantic words in its own terms."""


def read_yaml(path: Path) -> Any:
    """The file's one document, or None if it is empty. Keys are always text."""
    return parse_yaml(read_suite_bytes(path), path)


def read_suite_bytes(path: Path) -> bytes:
    """UTF-8 with plain line ends. As a `str`, one emoji would make it four times the size."""
    if path.stat().st_size > MAX_BYTES:
        raise SuiteError(f"{path} is larger than {MAX_BYTES >> 20} MiB", "Split it.")
    data = path.read_bytes()
    try:
        for _ in codecs.iterdecode(
            (data[n : n + _MIB] for n in range(0, len(data), _MIB)), "utf-8"
        ):
            pass
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text", "Save it as UTF-8.") from error
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def read_suite_text(path: Path) -> str:
    return read_suite_bytes(path).decode()


def parse_yaml(text: str | bytes, path: Path) -> Any:
    text = text.encode() if isinstance(text, str) else text
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = str(error.problem)
        if error.context and error.context_mark:
            problem += f" {error.context} that starts on line {error.context_mark.line + 1}"
    except yaml.reader.ReaderError as error:
        line, problem = text.count(b"\n", 0, error.position) + 1, error.reason
    remedy = "Indent with plain spaces, not tabs, and quote text that has YAML's marks in it."
    raise SuiteError(f"{path}, line {line}: {problem}", remedy if _SYNTAX.search(problem) else "")


class Places:
    """The line of each value in a file. It is parsed once, and only when a line is needed."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @functools.cached_property
    def _root(self) -> Any:
        return yaml.compose(read_text(self._path), yaml.CBaseLoader)

    def find(self, *location: str | int) -> tuple[int, yaml.Node]:
        """The deepest value that a pydantic error location leads to, after its line."""
        start = node = self._root
        for step in location:  # steps that are not in the file, such as union tags, are passed over
            if isinstance(node, yaml.MappingNode):
                start, node = next((p for p in node.value if p[0].value == step), (start, node))
            elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
                start = node = node.value[step]
        return start.start_mark.line + 1, node

    def line(self, *location: str | int) -> int:
        return self.find(*location)[0]


def read_as(
    model: type[Model], newest: int, path: Path, content: dict[str, Any], remedy: str
) -> Model:
    """Refuse a newer version by name, and any mistake in the `content` of `path` with its line."""
    if isinstance(version := content.get("version"), int) and version > newest:
        raise SuiteError(
            f"{path} has format {version}, and this swapgate reads {newest}", "Upgrade swapgate."
        )
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise SuiteError(_describe(path, error), remedy) from error
    except RecursionError as error:
        raise SuiteError(f"{path} has a check that is nested too deeply", "Simplify it.") from error


def _describe(path: Path, error: ValidationError, most: int = 5) -> str:
    places, mistakes = Places(path), []
    for fault in error.errors()[:most]:
        key = next((step for step in reversed(fault["loc"]) if isinstance(step, str)), "the file")
        problem = fault["msg"].removeprefix("Value error, ")
        message = _MISTAKES.get(fault["type"], "{key}: {problem}")
        message = message.format_map({**fault.get("ctx", {}), "key": key, "problem": problem})
        mistakes.append(f"line {places.line(*fault['loc'])}: {message}")
    if error.error_count() > most:
        mistakes.append(f"and {error.error_count() - most} more")
    return f"{path}, {'; '.join(mistakes)}"


def _plain(event: Any) -> Any:
    """The value of an unquoted scalar."""
    if (text := event.value) in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789-." or not (number := _NUMBER.fullmatch(text)):
        return text
    if number[1]:
        try:
            return int(text)
        except ValueError:
            raise _mistake(event, "this number has too many digits; quote it") from None
    return float(text) if not text.lstrip("-").isdigit() and math.isfinite(float(text)) else text


class _Builder:
    def __init__(self, text: bytes) -> None:
        self._next = yaml.CBaseLoader(text).get_event
        self._anchors: dict[str, tuple[Any, int]] = {}  # each with its size once expanded
        self._named: set[str] = set()  # those still open too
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
            return self._alias(event, depth)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise _mistake(event, f"the tag {event.tag} is not supported; quote text like this")
        if depth > MAX_DEPTH:
            raise _mistake(event, _TOO_DEEP)
        if event.anchor:
            self._claim(event)
        repeated, end = self._repeated, event
        if kind is yaml.ScalarEvent:
            value = event.value if event.style or event.tag else _plain(event)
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
        sources: list[dict[str, Any]] = []
        key: Any
        while type(key := self._next()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                raise _mistake(key, "a key must be text")
            if key.anchor:
                self._claim(key)
                self._anchors[key.anchor] = key.value, len(key.value)
            name, event = key.value, self._next()
            if type(event) is yaml.ScalarEvent and not (event.anchor or event.tag):  # most values
                value = event.value if event.style else _plain(event)
            else:
                value = self._value(event, depth)
            if name in own:
                raise _mistake(key, f"the key {name} is given twice")
            if name != "<<" or key.style:
                own[name] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise _mistake(key, "only mappings can be merged with <<")
                sources.append(source)
        if sources:  # of which the earlier win
            own = {name: v for source in (*reversed(sources), own) for name, v in source.items()}
        return own, key

    def _claim(self, event: Any) -> None:
        if event.anchor in self._named:
            raise _mistake(event, f"the anchor &{event.anchor} is given twice")
        self._named.add(event.anchor)

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise _mistake(event, f"*{event.anchor} names no earlier anchor; quote text like this")
        value, size = self._anchors[event.anchor]
        self._repeated += size
        if self._repeated > self._allowance:
            raise _mistake(event, "aliases make the content far larger than the file")
        if depth + _height(value) > MAX_DEPTH:
            raise _mistake(event, _TOO_DEEP)
        return value


def _height(value: Any) -> int:
    if not (value and isinstance(value, dict | list)):
        return 0
    return 1 + max(map(_height, value.values() if isinstance(value, dict) else value))


def _mistake(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
