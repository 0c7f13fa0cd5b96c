"""Reading `key: value` in JSON, YAML, headers, query strings, XML and source code."""

from __future__ import annotations

import re
from typing import NamedTuple

from swapgate_core.redaction.scan import behind, pattern, reach
from swapgate_core.redaction.view import QUOTE, QUOTES

ANY_QUOTE = f"['{QUOTE}]"
NEXT_IS_VALUE = rf"{ANY_QUOTE}(?:,[\s\v]*{ANY_QUOTE}value| value=)"
"""As in `{"key": "user", "value": ...}` and `<input name="user" value=...>`."""

ASSIGNS = rf"(?:{ANY_QUOTE}?\]?\*{{0,2}}[ \t]*[:=>|]|</|{NEXT_IS_VALUE})"
"""The part of a trigger that follows a key."""

MARGIN = r"[ >]{0,16}"
"""What may open a line that is indented, or quoted in a reply."""

WRAPPER_END = rf"</\w+>(?![^\0\r\n\v{QUOTE}]{{0,200}}[|,;\t])|'(?:[)\]}}]|, '\w+':)"
"""What closes the tag or the Python string that a text was put into."""

NEXT_TURN = (
    rf"[\n\v]{MARGIN}(?i:user|customer|caller|client|human|me): "
    rf"|user{ANY_QUOTE},\s*{ANY_QUOTE}content{ANY_QUOTE}: ?{ANY_QUOTE}"
)
"""What leads to a user's words, in a transcript or in a request's messages."""

_KEY_BACK = pattern(r"[\w.-]*")
_KEY_WORD = pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SEPARATOR = pattern(
    rf"""(?P<close>{ANY_QUOTE})?(?:
        ,\s*{ANY_QUOTE}value{ANY_QUOTE}\s*:\s*(?:\{{\s*{ANY_QUOTE}\w+Value{ANY_QUOTE}\s*:\s*)?
      | \ value=
      | :?</(?:t[dh]|dt|b|strong|label|span)>:?\s*
        (?:<(?:td|dd|span|code)\b[^<>\0]{{0,80}}>\s*){{0,2}}
      | \*{{0,2}}\ +\|\ +(?=[^|\n\v\0]{{1,200}}\|\ *
        (?:[\0{QUOTE}]|(?-x:{WRAPPER_END})|\r?[\n\v](?![ >|:]*--)))
      | \]?\*{{0,2}}[ \t]*(?:=>|:=|=(?!=)|:(?!:)|>)(?:\*\*(?=\s))?(?(close)\s*|[ \t]*)
    )(?:[bru](?={ANY_QUOTE}))?""",
    re.VERBOSE,
)
_ROW_START = pattern(rf"[\0\n\v>'{QUOTE}] *\|[\w *']*\Z")  # of a table of labels and values
_STRINGS = {
    ord("'"): pattern(rf"[^'\0\n\v{QUOTE}]*"),
    **{
        quote: re.compile(rb"[^\0\n" + QUOTES[: depth + 1] + rb"]*")
        for depth, quote in enumerate(QUOTES)
    },
}
_AFTER_STRING = pattern(r"\s*(?:[,:})\]\0]|\+ |[\"\xf5-\xfd])")
_NUMBER = pattern(r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?(?=\s*[,}\]\0]|\s)")
_SPACE = pattern(r"\s*")
_NEXT_LINE = pattern(r"[ \t]*(?:\r?[\n\v][ \t]{0,3}+(?![ \t]))?")  # unless it is a block of code
_COMMA = pattern(r"\s*,\s*")
_MEMBER = pattern(rf"{ANY_QUOTE}([\w$ -]{{1,40}}){ANY_QUOTE}\s*:\s*")
_LITERAL = pattern(r"null|true|false|None|True|False")
_SCHEMA_WORDS = frozenset(
    b"type $ref anyOf oneOf allOf enum const description title properties format default".split()
)
_NO_VALUE = pattern(
    r"""(?ix) \s* | str(?:ing)? | text | int(?:eger)? | number | bool(?:ean)? | bytes | object | any
    | null | nil | none | undefined | true | false | yes | no | required | optional | n/a | unknown
    | \W?redacted\W? | [*x.]+ | <[\w\ -]+> | \$?\{.*\} | \$\(.* | \$(?-i:[A-Z_]+) | %\(?\w*\)?s"""
)


class Value(NamedTuple):
    start: int
    end: int


class Field(NamedTuple):
    """A key, and where its value starts."""

    words: list[bytes]  # of the key, in lower case
    start: int  # of the key
    quoted: bool  # whether the key is
    separator: bytes
    value_at: int


def field_at(text: bytes, key_end: int) -> Field | None:
    """The field whose key ends here."""
    if not (separator := _SEPARATOR.match(text, key_end)):
        return None
    start = key_end - reach(_KEY_BACK, behind(text, key_end, 64)[::-1])
    if separator[0].lstrip().startswith(b">") and not _is_element(text, start, separator.end()):
        return None
    if b"|" in separator[0] and not _ROW_START.search(behind(text, start, 32)):
        return None
    words = [word.lower() for word in _KEY_WORD.findall(text, start, key_end)]
    return Field(words, start, bool(separator["close"]), separator[0], separator.end())


def value_start(text: bytes, field: Field) -> int:
    """Where a field's bare text starts, which may be on the next line."""
    return reach(_NEXT_LINE, text, field.value_at)


def _is_element(text: bytes, start: int, content: int) -> bool:
    closing = text.find(b"<", content, content + 256)
    return text[start - 1] in b"<:" and closing > content and text[closing + 1] == ord("/")


def string_at(text: bytes, place: int, *, surely: bool = False) -> Value | None:
    """The inside of the string that opens here.

    Unless it `surely` opens, a quote followed by JSON's punctuation is taken to close a string.
    """
    inside = _STRINGS.get(text[place])
    if not inside or (not surely and _AFTER_STRING.match(text, place + 1)):
        return None
    return Value(place + 1, reach(inside, text, place + 1))


def literals(text: bytes, field: Field) -> list[Value] | None:
    """A field's string or number, or those of its flat list or object. None if it is bare text."""
    place = field.value_at
    if field.quoted and text[place] in b"[{":
        found = _members(text, place, field.separator[0])
    elif field.quoted:
        same_quote = text[place] == field.separator[0]
        found = [value] if (value := _scalar(text, place, same_quote)) else []
    elif text[place] in _STRINGS:
        found = [value] if (value := string_at(text, place)) else []
    else:
        return None
    return [value for value in found if is_value(text, value)]


def is_value(text: bytes, value: Value) -> bool:
    """Not a type, a template's slot or a mask."""
    return value.end - value.start > 200 or not _NO_VALUE.fullmatch(text, *value)


def _scalar(text: bytes, place: int, surely: bool) -> Value | None:
    number = _NUMBER.match(text, place)
    return Value(*number.span()) if number else string_at(text, place, surely=surely)


def _members(text: bytes, place: int, quote: int) -> list[Value]:
    """The leading scalars of a list or an object, unless it is a JSON Schema."""
    is_object, found = text[place] == ord("{"), []
    place = reach(_SPACE, text, place + 1)
    for _ in range(256):
        if is_object:
            if not (member := _MEMBER.match(text, place)):
                break
            if member[1] in _SCHEMA_WORDS:
                return []
            place = member.end()
        if value := _scalar(text, place, surely=text[place] == quote):
            found.append(value)
            place = value.end + (value.start > place and text[value.end] == text[place])
        if not (comma := _COMMA.match(text, reach(_LITERAL, text, place))):
            break
        place = comma.end()
    return found
