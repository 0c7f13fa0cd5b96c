"""Words and shingles of many texts at once, as arrays of hashes."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SHINGLE = 4
"""Tokens in a shingle."""

_OPEN, _CLOSE = "\x02\x02", "\x03\x03"
EDGE = len(_OPEN)
"""Marker tokens at each end of a text, so that a shingle can say "at the very start"."""

# Kinds of character. The last three are letters of one word wherever they touch.
_SPACE, _MARK, _IDEOGRAPH, _UNSPACED, _LOWER, _UPPER, _DIGIT = range(7)
_RANGES = {
    _MARK: [(0, 0xBF), (0x964, 0x965), (0x2000, 0x2BFF), (0x3000, 0x303F), (0xFE00, 0xFFFF)],
    _IDEOGRAPH: [(0x3400, 0x9FFF), (0xF900, 0xFAFF)],
    # Thai, Lao and Tibetan; Myanmar; Khmer; kana.
    _UNSPACED: [(0xE00, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0xFF66, 0xFF9F)],
}
_WORDS = np.array([0, 0, 0.5, 0.5, 1, 1, 0], np.float32)  # how much of a word each kind is
_VALUE = 1
_ODD = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Tokens:
    """Tokens of several texts, end to end. Values such as numbers and names all hash alike."""

    hashes: Array
    words: Array  # how much of a word each token is: nothing for a value or punctuation
    starts: Array  # offsets in the marked texts, end to end
    ends: Array
    bounds: Array  # text `i` has the tokens from `bounds[i]` up to `bounds[i + 1]`

    def shingles(self) -> Array:
        """For each token, a hash of the run that starts there.

        A text's last tokens start no run. They get its signature, a hash of the whole text.
        """
        found: Array = self.hashes.copy()
        for step in range(1, SHINGLE):
            found[:-step] = found[:-step] * _ODD + self.hashes[step:]
        found = mix(found)
        steps = np.arange(1, SHINGLE, dtype=np.uint32)
        last = self.bounds[1:, None] - steps
        found[last] = 0
        found[last] = mix(
            np.add.reduceat(found, self.bounds[:-1], dtype=np.uint32)[:, None] + steps
        )
        return found


def mix(values: Array) -> Array:
    """Scatter 32-bit values, the same way on every machine."""
    mixed: Array = values >> 16
    mixed ^= values
    mixed *= np.uint32(0x7FEB352D)
    mixed ^= mixed >> 15
    mixed *= np.uint32(0x846CA68B)
    mixed ^= mixed >> 16
    return mixed


def owners(bounds: Array) -> Array:
    """For each item of some runs laid end to end, the number of its run."""
    return np.repeat(np.arange(len(bounds) - 1, dtype=np.uint32), np.diff(bounds))


def ranges(starts: Array, lengths: Array) -> Array:
    """The indices of these runs, end to end."""
    before = np.cumsum(lengths) - lengths
    indices: Array = np.repeat(starts - before, lengths) + np.arange(lengths.sum())
    return indices


def places(chosen: Array) -> Array:
    """`np.flatnonzero` without its wrappers, which cost more than the work on one text."""
    return chosen.nonzero()[0]


def run_starts(ordered: Array) -> Array:
    """Where each run of equal values begins."""
    first = np.empty(len(ordered), bool)
    first[:1], first[1:] = True, ordered[1:] != ordered[:-1]
    return places(first)


def run_lengths(starts: Array, total: int) -> Array:
    lengths: Array = np.concatenate((starts[1:], [total])) - starts
    return lengths


def distinct(values: Array) -> Array:
    """`np.unique` by sorting, which for integers is many times faster than its hash table."""
    ordered = np.sort(values)
    found: Array = ordered[run_starts(ordered)]
    return found


def look_up(ordered: Array, values: Array) -> tuple[Array, Array]:
    """Where each value is in a sorted array, and whether it is there at all."""
    if not len(ordered):
        return np.zeros(len(values), int), np.zeros(len(values), bool)
    at = ordered[:-1].searchsorted(values)
    return at, ordered[at] == values


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def letters_of(codes: Array) -> Array:
    """Whether each character belongs to a word, numbers aside."""
    kinds = _kinds().take(codes, mode="clip")
    found: Array = (kinds > _MARK) & (kinds != _DIGIT)
    return found


def tokenize(texts: Sequence[str]) -> Tokens:
    """Split one or more texts. A text's tokens do not depend on the others."""
    codes = code_points(_OPEN + (_CLOSE + _OPEN).join(texts) + _CLOSE + " ")
    kinds = _kinds().take(codes, mode="clip")
    family = np.minimum(kinds, _LOWER)
    breaks = (family == _MARK) | (family == _IDEOGRAPH)
    breaks[1:] |= family[1:] != family[:-1]
    # Without spaces, the letters themselves pick the breaks, so a phrase splits alike anywhere.
    unspaced = places(family == _UNSPACED)
    breaks[unspaced[codes[unspaced] % 3 == 0]] = True
    cuts = places(breaks)
    solid = places(kinds[cuts])
    starts, ends = cuts[solid], cuts[solid + 1]
    kind, first, last = kinds[starts], codes[starts], codes[ends - 1]
    total = (codes * codes * codes).cumsum(dtype=np.uint32)
    hashes = mix(((total[ends - 1] - total[starts]) * _ODD + first) * _ODD + last)

    # A capital that starts no sentence marks a name, a weekday or a month.
    value = (kind == _UPPER) & (kinds[starts + 1] != _UPPER)
    capitals = places(value)
    before = first[capitals - 1]
    inside = (kind[capitals - 1] != _MARK) | (before == ord(",")) | (before == ord(":"))
    touching = codes[starts[capitals] - 1]
    in_name = (touching == ord("'")) & (kind[capitals - 2] == _UPPER)
    value[capitals] = (inside & (touching == ord(" "))) | in_name
    value[starts.searchsorted(places(kinds == _DIGIT), "right") - 1] = True
    hashes[value] = _VALUE
    words = np.where(value, 0, _WORDS.take(kind))

    # "Monday, 4 May 2026, 10:15" is one value, and so is "Ada Lovelace".
    joins = value.copy()
    joins[1:-1] |= value[:-2] & value[2:] & (kind[1:-1] == _MARK)
    joins[1:] &= joins[:-1]  # now: whether it continues the token before it
    kept = places(~joins)
    starts, ends = starts[kept], ends[np.concatenate((kept[1:], [len(ends)])) - 1]
    offsets = list(accumulate((len(text) + 2 * EDGE for text in texts), initial=0))
    return Tokens(hashes[kept], words[kept], starts, ends, starts.searchsorted(offsets))


@functools.cache
def _kinds() -> Array:
    """The kind of each character. Those past the table, emoji mostly, count as its last."""
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    kinds = np.full(len(characters), _LOWER, np.uint8)
    for kind, spans in _RANGES.items():
        for low, high in spans:
            kinds[low : high + 1] = kind
    kinds[np.strings.islower(characters)] = _LOWER
    kinds[np.strings.isupper(characters)] = _UPPER
    kinds[np.strings.isdecimal(characters)] = _DIGIT
    kinds[np.strings.isspace(characters)] = _SPACE
    kinds[[ord("-"), ord("_")]] = _LOWER  # inside order numbers, UUIDs and pseudonyms
    return kinds
