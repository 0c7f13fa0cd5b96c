"""Showing a model lookalikes in place of pseudonyms, which it never saw in production."""

from __future__ import annotations

import functools
import hashlib
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date

import msgspec

from swapgate_core.redaction.kinds import (
    PSEUDONYM,
    Kind,
    Part,
    kind_of,
    national,
    part_of,
    whole_of,
)
from swapgate_core.redaction.media import edit_text_files, text_files
from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.replay.text import Span, all_text, splice

_TRIES_IN_RANGE = 50
_NATIONAL_DIGITS = 10  # of a stand-in
_NOT_SPELLING = re.compile(r"[\W_]+")
# Group 1 is a letter or digit that is not part of an escape.
_CHARACTER = re.compile(r"\\u[0-9a-fA-F]{4}|\\[nrt]|%(?:2[0B89bd]|40|3[Aa])|([^\W_])")
_GAP = re.compile(r"(?:[^\w\n,;\"]|_|\\u\w{4}|%\w\w){0,3}")
_GAP_IN_WORDS = re.compile(r"(?:[\W_]|\\n){0,4}")  # of an address or a date
_DIALLING = re.compile(r"(?:(?:\+|%2[Bb]|\\u002[Bb]|\b00|(?<!\d))1[^\w\n,;\"(]?|\+)?\(?$")
_ANY_DIALLING = re.compile(rf"(?:\+|%2[Bb])\d{{1,3}}[ .-]?\(?$|{_DIALLING.pattern}")
_KEYED = re.compile(
    rf'\b(?P<key>\w{{1,32}})(?P<quote>\\*"): ?\\*"(?P<pseudonym>{PSEUDONYM.pattern})'
)
_KEYS_OF_PARTS = {
    Part.FIRST: re.compile(r"(?i)(?:first|given|f)_?name|street\w*|\w*(?:line|address)_?\d"),
    Part.MIDDLE: re.compile(r"(?i)middle_?name|city|town|state|country"),
    Part.LAST: re.compile(r"(?i)(?:last|family|sur|l)_?name|zip\w*|post\w*"),
}
_DATE_FORMS = (
    "{0.day} {0:%B %Y}",
    "{0:%B} {0.day}, {0.year}",
    "{0.day} {0:%b %Y}",
    "{0:%b} {0.day}, {0.year}",
    "{0:%d/%m/%Y}",
    "{0:%m/%d/%Y}",
)


class StandIns:
    """The stand-ins of one request. Each depends on its pseudonym alone, unless it would clash.

    A phone number has one pseudonym with its country and one without. Both get the same digits,
    and these come back as whichever the `case` expects. The parts of a name or an address get the
    parts of one stand-in.
    """

    def __init__(self, request: Request, case: Case | None = None) -> None:
        self.request = request
        """As the model is to see it."""
        self._values: dict[str, str] = {}
        self._owners: dict[str, list[str]] = {}  # the pseudonyms of each spelling
        self._case = case
        data = msgspec.json.encode(request)
        text = b"\n".join([data, *text_files(data)]).decode(errors="replace")
        self._found = {match[0] for match in PSEUDONYM.finditer(text)}
        if self._found:
            wholes = sorted(set(map(whole_of, self._found)), key=lambda name: name[:-1])
            self._choose(wholes, _spelling(text), _single_parts(text))
            swapped = edit_text_files(self._swap(data), self._swap)
            self.request = msgspec.json.decode(swapped, type=Request)

    def _swap(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        swapped = PSEUDONYM.sub(lambda match: self._values[match[0]], text)
        return swapped.encode(errors="surrogateescape")

    def restore(self, text: str) -> str:
        """Put the pseudonyms back, however the model spaced, cased or escaped their stand-ins."""
        if not self._owners:
            return text
        characters = [match for match in _CHARACTER.finditer(text) if match[1]]
        places = [match.start() for match in characters]
        spelt = "".join(_plain(match[1]) for match in characters)
        spans = []
        for spelling, owners in self._owners.items():
            at = spelt.find(spelling)
            while at >= 0:
                if span := self._span(text, places, at, at + len(spelling), owners[0]):
                    spans.append(span._replace(text=self._meant(owners, text[slice(*span[:2])])))
                at = spelt.find(spelling, at + 1)
        return splice(text, spans)

    def _choose(self, pseudonyms: Iterable[str], present: str, single: dict[str, Part]) -> None:
        from swapgate_evaluator.replay.lookalikes import parts  # python-stdnum is slow to import

        for pseudonym in pseudonyms:
            kind = kind_of(pseudonym)
            for value in stand_ins_for(pseudonym):
                pieces = {part_of(pseudonym, p): text for p, text in parts(kind, value).items()}
                if pseudonym in single and pieces:
                    value = pieces[part_of(pseudonym, single[pseudonym])]
                # A middle name is another's given name, so it is kept free only if it is used.
                middle = part_of(pseudonym, Part.MIDDLE)
                if kind == Kind.NAME and middle not in self._found:
                    pieces.pop(middle, None)
                owned = dict.fromkeys(_spellings(kind, value), pseudonym)
                owned = {_spelling(text): part for part, text in pieces.items()} | owned
                if not any(self._is_taken(spelling, pseudonym, present) for spelling in owned):
                    break
            self._values |= {part_of(pseudonym, part): value for part in Part} | pieces
            self._values[pseudonym] = value
            for spelling, owner in owned.items():
                self._owners.setdefault(spelling, []).append(owner)

    def _is_taken(self, spelling: str, pseudonym: str, present: str) -> bool:
        rivals = set(self._owners.get(spelling, ())) - {national(pseudonym)}
        return bool(rivals) or spelling in present

    def _meant(self, owners: list[str], written: str) -> str:
        if kind_of(owners[0]) != Kind.PHONE:
            # The real name may have been one word, so a part that the case never uses is the whole.
            is_used = owners[0] in self._found or owners[0] in self._expected
            return owners[0] if is_used else whole_of(owners[0])
        stem = national(owners[0])
        # Given no country, the model's choice of one is as good as production's.
        forms = [
            name
            for name in self._expected
            if name in (*owners, stem) or (owners == [stem] and national(name) == stem)
        ]
        forms = sorted(forms or owners, key=len)
        return forms[-1] if len(_spelling(written)) > _NATIONAL_DIGITS else forms[0]

    @functools.cached_property
    def _expected(self) -> list[str]:
        case = self._case
        wanted = all_text([case.recorded, case.later_steps, case.checks]) if case else ""
        return [match[0] for match in PSEUDONYM.finditer(wanted)]

    def _span(self, text: str, places: list[int], first: int, last: int, owner: str) -> Span | None:
        """Where a run of letters and digits is a whole stand-in, and not part of something else."""
        start, end, kind = places[first], places[last - 1] + 1, kind_of(owner)
        pairs = itertools.pairwise(places[first:last])
        gap = _GAP_IN_WORDS if kind in (Kind.ADDRESS, Kind.BIRTH_DATE) else _GAP
        if not all(gap.fullmatch(text, left + 1, right) for left, right in pairs):
            return None
        if kind == Kind.IP and re.sub(r"[\[\]\\]", "", text[start:end]) != self._values[owner]:
            return None
        dialling = _ANY_DIALLING if national(owner) == owner else _DIALLING
        if kind == Kind.PHONE and (prefix := dialling.search(text, max(start - 10, 0), start)):
            if prefix[0] != "(" or ")" in text[start:end]:
                start = prefix.start()
            first -= sum(place >= start for place in places[max(first - 4, 0) : first])
        before = text[start - 1] if first and places[first - 1] == start - 1 else ""
        # Scripts without spaces run right up to a value, so only ASCII neighbours extend it.
        if any(near.isascii() and near.isalnum() for near in (before, text[end : end + 1])):
            return None
        return Span(start, end, owner)


def stand_ins_for(pseudonym: str) -> Iterator[str]:
    """Candidates without end, in a fixed order."""
    from swapgate_evaluator.replay.lookalikes import lookalike  # python-stdnum is slow to import

    stem = national(pseudonym)
    for attempt in itertools.count():
        number = int.from_bytes(hashlib.sha256(f"{stem}{attempt}".encode()).digest())
        value = lookalike(kind_of(pseudonym), number, roomy=attempt >= _TRIES_IN_RANGE)
        is_national = stem == pseudonym and value.startswith("+1 ")
        # Plain digits still make sense if the real ones were some id that was taken for a phone.
        yield value[3:].replace("-", "") if is_national else value


def _single_parts(text: str) -> dict[str, Part]:
    """The pseudonyms that a key such as `first_name` shows to stand for one part only."""
    single = {}
    for match in _KEYED.finditer(text):
        is_speaker = (
            match["key"] == "name" and match["quote"] == '"'
        )  # which APIs allow no space in
        for part, key in _KEYS_OF_PARTS.items():
            if key.fullmatch("first_name" if is_speaker else match["key"]):
                single[match["pseudonym"]] = part
    return single


def _spellings(kind: str, value: str) -> list[str]:
    if kind == Kind.PHONE:
        return [_spelling(value.removeprefix("+1"))]
    if kind == Kind.BIRTH_DATE and value[0].isdigit():
        day = date.fromisoformat(value)
        return [_spelling(form) for form in (value, *(f.format(day) for f in _DATE_FORMS))]
    return [_spelling(value)]


def _spelling(text: str) -> str:
    return _NOT_SPELLING.sub("", text).lower()


def _plain(character: str) -> str:
    return str(unicodedata.decimal(character, character.lower()[0]))
