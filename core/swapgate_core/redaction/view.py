r"""Text as the rules read it: escapes undone at every depth, with a way back to the raw bytes.

Rules thus need no knowledge of `\u0040`, `\\n`, `%40` or Devanagari digits, and a match can never
split an escape. A whole batch is decoded at once with array operations.
"""

from __future__ import annotations

import html
import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Places = NDArray[np.int64]

END = b"\0"
"""Stands between cells, and at both ends of the text."""

QUOTES = b'"' + bytes(range(0xF5, 0xFE))
"""A double quote by the number of JSON strings around it, in bytes that UTF-8 never uses."""

QUOTE = r'"\xf5-\xfd'
"""`QUOTES` for use inside a character class."""

ESCAPED_NEWLINE = b"\v"

_GAP = 0xFF  # fills what remains of a decoded escape, until it is cut out
_PADDING = 20  # lets decoders read past the last escape, even once rounded down for `where`
_PART = 2 << 20
_BETWEEN_ESCAPES = re.compile(rb"[ ,:\0]")
_ENTITY = re.compile(rb"&(?:#\d{2,3}|#[xX][0-9a-fA-F]{2}|commat|plus|nbsp|quot|apos|amp);")
_FORM_PHONE = re.compile(rb"%2[Bb]\d(?:[\d+-]|%2[89]){7,24}")  # forms write a space as a plus
_ZEROS = (0x660, 0x6F0, *range(0x966, 0xD67, 0x80), 0xE50, 0xFF10)


def _table(size: int, default: int, entries: dict[int, int]) -> NDArray[np.int32]:
    table = np.full(size, default, np.int32)
    table[list(entries)] = list(entries.values())
    return table


_HEX = _table(256, -(1 << 16), {byte: int(chr(byte), 16) for byte in b"0123456789abcdefABCDEF"})
_LITERAL = b"/'._@"  # which Markdown and regular expressions escape, besides JSON
_SHORT_ESCAPES = _table(
    256, 0, dict(zip(b"nrtbf" + _LITERAL, ESCAPED_NEWLINE + b"\r\t\b\f" + _LITERAL, strict=True))
)
_FOLDS = {
    **{zero + digit: ord("0") + digit for zero in _ZEROS for digit in range(10)},
    **{ord(c): ord(unicodedata.normalize("NFKC", c)) for c in "＋－．＠（）：＝"},
    **dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000), ord(" ")),
    **dict.fromkeys((*range(0x2010, 0x2014), 0x2212), ord("-")),
    **dict.fromkeys((0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, 0xFEFF), _GAP),
}
_FOLD = _table(1 << 16, 0, _FOLDS)
_MAY_FOLD = _table(1 << 16, 0, {int.from_bytes(chr(code).encode()[:2]): 1 for code in _FOLDS})
# Encoders leave letters and digits alone, so the `%41` of LIKE '%4111%' is no escape.
_PERCENT = _table(
    256,
    0,
    {
        **{byte: byte for byte in (*b"\t\r !#$%&'()*+,-./:;<=>?@[]_{|}", *range(0x80, 0xF5))},
        ord('"'): ord("'"),  # it is no part of the JSON around it
        ord("\n"): ord(ESCAPED_NEWLINE),
    },
)


class View:
    def __init__(self, raw: bytes) -> None:
        texts, gaps, start = [], [], 0
        # Decoding takes over 100 bytes for each escape, so it goes in parts.
        while start < len(raw):
            end = cut.end() if (cut := _BETWEEN_ESCAPES.search(raw, start + _PART)) else len(raw)
            text, removed = _decode(raw[start:end])
            texts.append(text)
            gaps += [] if removed is None else [removed + start]
            start = end
        self.text = b"".join(texts)
        self._gaps: Places | None = np.concatenate(gaps) if gaps else None

    def raw_places(self, places: Places) -> Places:
        """Where these offsets into `text` lie in the raw bytes."""
        if self._gaps is None:
            return places
        return (self._gaps - np.arange(len(self._gaps))).searchsorted(places, "right") + places

    def place(self, raw_place: int) -> int:
        """Where an offset into the raw bytes lies in `text`."""
        return raw_place - (0 if self._gaps is None else int(self._gaps.searchsorted(raw_place)))


def _decode(raw: bytes) -> tuple[bytes, Places | None]:
    """The decoded text, and the offsets of the raw bytes that it leaves out."""
    escaped, percent, plain = b"\\" in raw, b"%" in raw, raw.isascii()
    text = _ENTITY.sub(_entity, raw) if b"&" in raw else raw
    if plain and not escaped and not percent and text == raw:
        return raw, None
    if percent:
        text = _FORM_PHONE.sub(lambda number: number[0].replace(b"+", b" "), text)
    data = np.empty((len(text) + _PADDING) // 8 * 8, np.uint8)
    data[: len(text)], data[len(text) :] = np.frombuffer(text, np.uint8), END[0]
    if not plain:
        _fold(data)
    if escaped:
        _unescape(data)
    if percent:
        _unquote(data)
    return data[: len(text)].tobytes().replace(bytes([_GAP]), b""), where(data == _GAP)


_UNMARK = bytes.maketrans(QUOTES + ESCAPED_NEWLINE, b'"' * len(QUOTES) + b"\n")


def unmarked(text: bytes) -> bytes:
    """A stretch of a view with ordinary quotes and line breaks."""
    return text.translate(_UNMARK)


def spelled(text: bytes) -> str:
    return unmarked(text).decode("utf-8", "replace")


def _entity(match: re.Match[bytes]) -> bytes:
    character = html.unescape(match[0].decode()).replace("\xa0", " ").replace('"', "'")
    if len(character) != 1 or not " " <= character <= "~" or character in "\\%":
        return match[0]
    return character.encode().ljust(len(match[0]), bytes([_GAP]))


def where(mask: NDArray[np.bool_]) -> Places:
    """Where a sparse mask is set. It looks at eight places at once, so eight divides its size."""
    words = np.flatnonzero(mask.view(np.uint64) != 0)
    found = np.flatnonzero(mask.view(np.uint64)[words].view(np.bool_))
    places: Places = words[found >> 3] << 3 | found & 7
    return places


def ranges(ends: Places, sizes: Places) -> Places:
    """The places in each range, one range after another."""
    places: Places = np.repeat(ends - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    return places


def _put(data: Bytes, starts: Places, ends: Places, values: NDArray[np.integer]) -> None:
    """Replace each range with one byte."""
    data[ranges(ends, ends - starts)] = _GAP
    data[starts] = values


def _hex(data: Bytes, places: Places) -> NDArray[np.int32]:
    """The two hex digits at each place, or a negative number."""
    return _HEX[data[places]] * 16 + _HEX[data[places + 1]]


def _fold(data: Bytes) -> None:
    """Turn other scripts' digits, spaces and dashes into ASCII, and drop invisible marks."""
    starts = where(data >= 0xC2)
    starts = starts[_MAY_FOLD[data[starts].astype(np.int32) << 8 | data[starts + 1]] > 0]
    if not len(starts):
        return
    first, second, third = (data[starts + n].astype(np.int32) for n in range(3))
    wide = first >= 0xE0
    codes = (first & 0x1F) << 6 | second & 0x3F
    folded = _FOLD[np.where(wide, codes << 6 | third & 0x3F, codes)]
    keep = (folded > 0) & (~wide | (third >> 6 == 2))
    _put(data, starts[keep], (starts + 2 + wide)[keep], folded[keep])


def _unescape(data: Bytes) -> None:
    """Read each run of backslashes with what follows it as one character."""
    slashes = where(data == ord("\\"))
    starts = slashes[data[slashes - 1] != ord("\\")]
    after = slashes[data[slashes + 1] != ord("\\")] + 1
    following, runs = data[after], after - starts
    values = _SHORT_ESCAPES[following]
    # Each encoding doubles the backslashes before a quote and adds one.
    values = np.where(following == ord('"'), _quotes(_trailing_ones(runs)), values)
    _put(data, starts, after + (values > 0), np.where(values > 0, values, ord("\\")))
    if (coded := following == ord("u")).any():
        _unescape_codes(data, starts[coded], after[coded] + 1, runs[coded])


def _unescape_codes(data: Bytes, starts: Places, digits: Places, runs: Places) -> None:
    high, low = _hex(data, digits), _hex(data, digits + 2)
    valid = (high >= 0) & (low >= 0)
    starts, digits, runs, codes = (
        starts[valid],
        digits[valid],
        runs[valid],
        (high << 8 | low)[valid],
    )
    firsts = np.flatnonzero(
        (codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37) & (starts[1:] == digits[:-1] + 4)
    )  # of surrogate pairs
    codes[firsts] = 0x10000 + ((codes[firsts] & 0x3FF) << 10 | codes[firsts + 1] & 0x3FF)
    single = np.select(
        [codes == ord('"'), codes == ord("\n"), codes == 0, codes < 0x80, codes >> 10 == 0x37],
        [_quotes(_trailing_ones(runs | runs - 1)), ord(ESCAPED_NEWLINE), 1, codes, _GAP],
        _FOLD.take(codes, mode="clip"),
    )
    more = 1 + (codes >= 0x800) + (codes >= 0x10000)  # bytes of UTF-8 after the first
    lead = 0xFF80 >> more & 0xFF | codes >> 6 * more
    _put(data, starts, digits + 4, np.where(single > 0, single, lead))
    for place in (1, 2, 3):
        due = (single == 0) & (more >= place)
        data[starts[due] + place] = 0x80 | codes[due] >> 6 * (more[due] - place) & 0x3F


def _trailing_ones(numbers: Places) -> Bytes:
    changed: Bytes = np.bitwise_count(numbers ^ numbers + 1)
    return changed - 1


def _quotes(depths: Bytes) -> Bytes:
    return np.frombuffer(QUOTES, np.uint8).take(depths, mode="clip")


def _unquote(data: Bytes) -> None:
    """Undo percent-encoding, up to three layers of it."""
    starts = where(data == ord("%"))
    digits = starts + 1
    for _ in range(2):
        digits = digits + 2 * ((_hex(data, digits) == ord("%")) & (_hex(data, digits + 2) >= 0))
    values = _PERCENT[_hex(data, digits).clip(0)]
    # The bytes of a non-ASCII character never come alone.
    joined = (data[digits + 2] == ord("%")) | np.append(False, starts[1:] == digits[:-1] + 2)
    keep = (values > 0) & ((values < 0x80) | joined)
    _put(data, starts[keep], digits[keep] + 2, values[keep])
