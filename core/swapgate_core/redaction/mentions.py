"""Finding the other mentions, in the same record, of a value that a rule found once.

A part of a name or an address gets the pseudonym of the whole with a suffix (see `kinds.Part`).
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from swapgate_core.redaction.custom import is_kept, splits_word
from swapgate_core.redaction.kinds import Kind, Part, part_of
from swapgate_core.redaction.names import is_name_word
from swapgate_core.redaction.scan import PSEUDONYM_BYTES, Hit, disjoint, inside_base64, pattern
from swapgate_core.redaction.view import QUOTES

Name = Callable[[str, bytes], bytes]
"""From a kind and a value to its pseudonym."""

SELF_EVIDENT = frozenset(
    {
        Kind.EMAIL,
        Kind.IBAN,
        Kind.API_KEY,
        Kind.JWT,
        Kind.PRIVATE_KEY,
        Kind.GSTIN,
        Kind.CARD,
        Kind.IP,
    }
)
"""Kinds that are found by their own form wherever they stand."""

_WORDS = (Kind.NAME, Kind.PLACE, Kind.ADDRESS)
_LONGEST = 256
_DISTINCTIVE = pattern(r"(?s)(?=.{5})(?:.*[\d_@#$%&*!]|.{16})")  # unlike "admin", "42" or "2026"
_ADDRESS_PIECE = pattern(r"[^,\r\n\v]+")
_UNIT = pattern(r"(?i)\s*(?:(?:flat|apt|apartment|suite|unit|floor)\W*)?\S?-?\d{1,3}\w?\s*")
_POSTCODE = pattern(r"\b(?:[A-Z]{1,2}\d\w? \d[A-Z]{2}|\d{4} ?[A-Z]{2}|\d[\d -]{2,8}\d)\b")
_REGION = pattern(r" [A-Z]{2,3}\Z")
_WORD = pattern(r"[A-Za-z0-9\x80-\xf4]+")
_IN_NUMBER = pattern(r"\d[.,:/-]\d")
_FEW = 64  # up to so many texts, a search for each beats one pass over the record's words


class Value(NamedTuple):
    kind: str
    text: bytes


class _Mention(NamedTuple):
    kind: str
    pseudonym: bytes
    quoted: bool = False  # counts only as a whole string: a town in a tool call, not in prose


def is_worth_finding(kind: str, text: bytes) -> bool:
    if kind == Kind.PHONE and not text.isdigit():
        return False
    return 1 < len(text) <= _LONGEST and (kind in _WORDS or bool(_DISTINCTIVE.match(text)))


def find_mentions(
    text: bytes, start: int, end: int, values: Mapping[bytes, Value], name: Name
) -> list[Hit]:
    """In the record between two places of a view. Each hit has its pseudonym for a kind."""
    mentions = _mentions(values, name)
    return disjoint(
        (place, place + len(found), mentions[found].pseudonym.decode())
        for place, found in _occurrences(text, start, end, mentions)
        if _stands_alone(text, place, place + len(found), mentions[found])
    )


def _mentions(values: Mapping[bytes, Value], name: Name) -> dict[bytes, _Mention]:
    """What to look for. A part that two people share, such as a surname, belongs to neither."""
    wholes: dict[bytes, _Mention] = {}
    parts: dict[bytes, _Mention] = {}
    for pseudonym, (kind, text) in values.items():
        wholes.update(dict.fromkeys(_spellings(kind, text), _Mention(kind, pseudonym)))
        for piece, part in _parts(kind, text):
            own = name(kind, piece)
            linked = part_of(pseudonym.decode(), part).encode()
            mention = _Mention(kind, linked, kind == Kind.ADDRESS and part != Part.FIRST)
            if parts.get(own, mention) != mention:
                mention = mention._replace(pseudonym=own)
            # A rule may have hidden this part already, under its own pseudonym.
            parts.update(dict.fromkeys((own, *_spellings(kind, piece)), mention))
    return wholes | parts


def _spellings(kind: str, text: bytes) -> set[bytes]:
    """One word counts only with a capital, since many names are also words."""
    if kind not in _WORDS:
        return {text}
    value = text.decode(errors="surrogateescape")
    forms = {value.title(), value.upper()} if len(value) > 3 else {value.title()}
    forms.add(value.lower() if " " in value else value.title())
    if " " in value or not value.islower():
        forms.add(value)
    return {form.encode(errors="surrogateescape") for form in forms}


def _parts(kind: str, text: bytes) -> Iterator[tuple[bytes, Part]]:
    if kind == Kind.NAME:
        words = [word.strip(b".,") for word in text.split()]
        names = [word for word in words if is_name_word(word)] if len(words) > 1 else []
        first, last = (-1, 0) if b"," in text else (0, -1)  # "Doe, Jane"
        for word in names:
            is_last = word == words[last] or (len(names) > 1 and word == names[last])
            yield (
                word,
                Part.LAST if is_last else Part.FIRST if word == names[first] else Part.MIDDLE,
            )
    elif kind == Kind.ADDRESS:
        pieces = [p.strip() for p in _ADDRESS_PIECE.findall(text) if not _UNIT.fullmatch(p)]
        if len(pieces) < 2:
            return
        yield pieces[0], Part.FIRST
        towns = (_REGION.sub(b"", _POSTCODE.sub(b"", piece).strip()) for piece in pieces[1:])
        if town := next((town for town in towns if town and not re.search(rb"\d", town)), None):
            yield town, Part.MIDDLE
        if postcodes := _POSTCODE.findall(b",".join(pieces[1:])):
            yield postcodes[-1], Part.LAST


def _occurrences(
    text: bytes, start: int, end: int, wanted: Mapping[bytes, object]
) -> Iterator[tuple[int, bytes]]:
    if len(wanted) <= _FEW:
        for found in wanted:
            place = start
            while (place := text.find(found, place + 1, end)) >= 0:
                yield place, found
        return
    shapes: dict[bytes, set[tuple[int, int]]] = {}  # by first word: its offset, and the length
    for found in wanted:
        key = PSEUDONYM_BYTES.fullmatch(found)
        if word := _WORD.search(found, key.start(2) if key else 0):
            shapes.setdefault(word[0], set()).add((word.start(), len(found)))
    for word in _WORD.finditer(text, start, end):
        for offset, size in shapes.get(word[0], ()):
            place = word.start() - offset
            if (found := text[place : place + size]) in wanted:
                yield place, found


def _stands_alone(text: bytes, start: int, end: int, mention: _Mention) -> bool:
    if PSEUDONYM_BYTES.fullmatch(text, start, end):
        return True
    if mention.quoted and not (text[start - 1] in QUOTES and text[end] == text[start - 1]):
        return False
    return not (
        splits_word(text, start)
        or splits_word(text, end)
        or _IN_NUMBER.match(text, max(start - 2, 0))
        or _IN_NUMBER.match(text, end - 1)
        or is_kept(text, start, end)
        or inside_base64(text, start, end)
    )
