"""JSON values as YAML that reads well, diffs by line and comes back exactly.

libyaml's emitter cannot write comments, escapes emoji and folds long lines, so that one changed
word moves a paragraph.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

_UNPRINTABLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff"
_ESCAPED = re.compile(f'["\\\\\t\n{_UNPRINTABLE}]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_NOT_PLAIN = re.compile(f"[\t\n{_UNPRINTABLE}]|: | #|[: ]$")
# An editor that trims trailing blanks would change a block that has some.
_NOT_BLOCK = re.compile(f"[{_UNPRINTABLE}]|[ \t](?:\n|$)")
_WORD = re.compile(r"[\w./-]+")
_KEYWORDS = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})
_LONGEST_SIMPLE_KEY = 150  # YAML allows 1,024 characters, and an escape takes six


class Commented(dict[str, Any]):
    """A mapping with lines of comment above it."""

    def __init__(self, fields: dict[str, Any], comments: Iterable[str]) -> None:
        super().__init__(fields)
        self.comments = list(comments)


def comment(text: str) -> str:
    return f"# {' '.join(re.sub(f'[{_UNPRINTABLE}]', ' ', text).split())}".rstrip()


def to_yaml(content: dict[str, Any]) -> str:
    return "".join(yaml_lines(content))


def yaml_lines(content: dict[str, Any]) -> Iterator[str]:
    return (f"{line}\n" for line in _mapping(content, ""))


def _mapping(fields: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in fields.items():
        if len(key) > _LONGEST_SIMPLE_KEY:
            yield f"{indent}? {_scalar(key)}"
        name = "" if len(key) > _LONGEST_SIMPLE_KEY else _scalar(key)
        yield from _value(f"{indent}{name}:", value, indent + "  ")


def _value(lead: str, value: Any, indent: str) -> Iterator[str]:
    if isinstance(value, str) and _suits_a_block(value):
        body = value.removesuffix("\n")
        indented = "2" if body.lstrip("\n")[0] in " \t" else ""
        chomp = "-" if body == value else "+" if body.endswith("\n") else ""
        yield f"{lead} |{indented}{chomp}"
        yield from (line and indent + line for line in body.split("\n"))
    elif isinstance(value, str) and "\n" in value.strip():
        yield from _quoted_lines(lead, value, indent)
    elif not isinstance(value, dict | list):
        yield f"{lead} {_scalar(value)}"
    elif not value:
        yield f"{lead} {value}"
    elif isinstance(value, dict):
        yield lead
        yield from _mapping(value, indent)
    elif all(isinstance(item, str) and _WORD.fullmatch(item) for item in value) and len(value) < 9:
        yield f"{lead} [{', '.join(map(_scalar, value))}]"
    else:
        yield lead
        for item in value:
            yield from _item(item, indent)


def _item(item: Any, indent: str) -> Iterator[str]:
    if isinstance(item, Commented):
        yield from (indent + line for line in item.comments)
    if isinstance(item, dict) and item:
        lines = _mapping(item, indent + "  ")
        yield f"{indent}- {next(lines).lstrip(' ')}"
        yield from lines
    else:
        yield from _value(f"{indent}-", item, indent + "  ")


def _quoted_lines(lead: str, text: str, indent: str) -> Iterator[str]:
    """Text that needs escapes still gets a line for each of its own."""
    yield f'{lead} "\\'
    lines = [_ESCAPED.sub(_escape, line) for line in text.split("\n")]
    for number, line in enumerate(lines, 1):
        start = "\\" if line.startswith(" ") else ""  # or the blanks would count as indentation
        yield indent + start + line + ('"' if number == len(lines) else "\\n\\")


def _suits_a_block(text: str) -> bool:
    return "\n" in text and bool(text.strip()) and not _NOT_BLOCK.search(text)


def _scalar(value: Any) -> str:
    if isinstance(value, str):
        if value[:1].isalpha() and value.lower() not in _KEYWORDS and not _NOT_PLAIN.search(value):
            return value
        if '"' in value and not re.search(f"['\t\n{_UNPRINTABLE}]", value):
            return f"'{value}'"
        return f'"{_ESCAPED.sub(_escape, value)}"'
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    # YAML 1.1 readers take an exponent without a point for text.
    return repr(value) if "." in repr(value) else repr(value).replace("e", ".0e")


def _escape(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}"
