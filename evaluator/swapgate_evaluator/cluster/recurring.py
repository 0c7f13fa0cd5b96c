"""Where a piece of recurring text stands in the messages that have it."""

from __future__ import annotations

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from swapgate_evaluator.cluster.corpus import Corpus
from swapgate_evaluator.cluster.skeleton import Reading
from swapgate_evaluator.cluster.tokens import EDGE, SHINGLE, Array, look_up

USES = 5
"""Conversations that must have a text before it can be told from a coincidence."""

_READ = 12
_COMPARED = 200
"""How many texts are read word by word, and how many are compared by their shingles."""

_LABEL = re.compile(r"\b\w++[:：]")
_SLOT_OPENS = re.compile(
    r"""(?: (?<!\d)[:：] | <[a-z][^<>\n]*> | ^\#+[ ].*\n ) [^\w.]* (?:\d+\.)? [^\n.]* \Z
      | (?: (?<!\S)["“`(\[{]+ | [「«] ) \s* [\w ]* \Z
    """,
    re.VERBOSE | re.MULTILINE,
)
"""A colon, tag, heading, or opening quote or bracket, and then at most a bullet or a value.

It is searched for in the gap between two words.
"""

_BREAK = re.compile(r"[\n.!?。！？:：\"“”`]")
_TERM = re.compile(r"(?=([\u3040-\u9fff]{2}|[\u0e00-\u109f]{5}))|\b([^\W\u0e00-\u9fff]{5})")


@dataclass(frozen=True)
class Group:
    """The different texts of one message, in calls that are one template so far."""

    corpus: Corpus
    numbers: Array
    uses: Array  # how many different conversations had each text
    weights: Array  # each text's share of the traffic, up to a common factor
    questions: dict[int, list[str]] | None  # for system prompts, the user messages under each
    is_root: bool  # the calls have no template yet, so nothing is known to be fixed

    @property
    def is_system(self) -> bool:
        return self.questions is not None

    def narrowed(self, members: Array) -> Group:
        kept = self.numbers[members], self.uses[members], self.weights[members]
        return Group(self.corpus, *kept, self.questions, False)

    @functools.cached_property
    def fixed(self) -> Array:
        """The shingles that nearly all of the texts have."""
        fixed = self.corpus.constant(self.numbers[:_COMPARED])
        return fixed[:0] if self.is_root else fixed

    @functools.cached_property
    def reading(self) -> Callable[[int], Reading]:
        """Reads the text at a position, once."""
        corpus, numbers = self.corpus, self.numbers
        return functools.lru_cache(_COMPARED)(lambda at: Reading(corpus.texts[numbers[at]]))

    def _first_readings(self) -> Iterator[tuple[Reading, Array]]:
        for reading in map(self.reading, range(min(len(self.numbers), _READ))):
            yield reading, reading.covered(self.fixed)

    @functools.cached_property
    def fixed_words(self) -> float:
        return max(reading.count(fixed) for reading, fixed in islice(self._first_readings(), 2))

    @functools.cached_property
    def linking_words(self) -> Array:
        """Words that are fixed too, but stand between values where no shingle fits."""
        varying = (reading.hashes[~fixed] for reading, fixed in self._first_readings())
        return functools.reduce(np.intersect1d, varying)

    @functools.cached_property
    def support(self) -> tuple[Array, Array]:
        """Each shingle, sorted, and the uses of the texts that have it."""
        return self.corpus.support(self.numbers, self.uses)

    @functools.cached_property
    def labels(self) -> Counter[str]:
        """The uses of each label, such as "Context:". Most are too short to make a shingle."""
        found = Counter[str]()
        for number, uses in zip(self.numbers.tolist(), self.uses.tolist(), strict=True):
            if _has_colon(text := self.corpus.texts[number]):
                found.update(dict.fromkeys(_LABEL.findall(text), uses))
        return found

    @functools.cached_property
    def terms(self) -> dict[str, set[int]]:
        """The positions that have each term, among the first texts."""
        found: dict[str, set[int]] = {}
        for position, number in enumerate(self.numbers[:_COMPARED]):
            for term in _terms(self.corpus.texts[number]):
                found.setdefault(term, set()).add(position)
        return found


class _Example(NamedTuple):
    reading: Reading
    shared: Array  # the tokens that all members have
    wider: Array  # those that many other texts of the group have too
    support: Array  # for each of its shingles, the uses of the group's texts that have it

    @property
    def own(self) -> Array:
        own: Array = self.shared & ~self.wider
        return own

    @property
    def fills_slot(self) -> bool:
        reading, shared, wider, _ = self
        words = np.flatnonzero(reading.words)
        first = int(self.own[words].argmax())
        # Its first words may be more widely shared too, as "How do I" is among questions.
        before = words[max(first - SHINGLE, 0) : first]
        while len(before) and not (shared | wider)[before].all():
            before = before[1:]
        if first and not len(before):
            return False
        after = reading.ends[before[0]] if first else 0
        line = reading.text.rfind("\n", 0, after) + 1
        lead = reading.text[line : reading.starts[words[first]]]
        # Only a heading or a tag may begin before those words.
        start = 0 if lead.startswith(("#", "<")) else after - line
        return _SLOT_OPENS.search(lead, start) is not None


class _Gap(NamedTuple):
    """What parts recurring words from text that varies, or from the end of the message."""

    text: str
    follows: bool  # it comes after the recurring words
    outermost: bool  # those words are the first or last of the message


class Recurring:
    """The text that some members of a group have in common, and the others lack."""

    def __init__(self, group: Group, members: Array) -> None:
        self.group, self._members = group, members
        self.uses = int(group.uses[members].sum())
        self._shingles = group.corpus.constant(group.numbers[members[:_COMPARED]])
        self._first = self._example(members[0])
        self._read = [self._first]
        reading, own = self._first.reading, self._first.own
        if group.is_system and not group.is_root and own.any():
            own &= ~look_up(group.linking_words, reading.hashes)[1]
        self.words = reading.count(own)
        self.input_words = reading.count(~self._first.shared & ~self._first.wider)

    def _example(self, member: int) -> _Example:
        group, many = self.group, 1.5 * self.uses
        reading = group.reading(int(member))
        support = _support(group.support, reading)
        wider = reading.spread(support > many)
        for label in _LABEL.finditer(reading.text) if _has_colon(reading.text) else ():
            if group.labels[label[0]] > many:
                wider[(reading.starts >= label.start()) & (reading.starts < label.end())] = True
        if len(group.fixed):
            wider |= reading.covered(group.fixed)
        return _Example(reading, reading.covered(self._shingles), wider, support)

    @property
    def _examples(self) -> Iterator[_Example]:
        """Each is read when it is first needed, since the first often answers the question."""
        for place, member in enumerate(self._members[:_READ]):
            if place == len(self._read):
                self._read.append(self._example(member))
            yield self._read[place]

    def _gaps(self) -> Iterator[_Gap]:
        reading, shared, *_ = self._first
        own = self._first.own
        for start, end in reading.stretches(shared):
            words = np.flatnonzero(reading.words[start:end]) + start
            if not own[words].any():
                continue
            outermost = start < EDGE or end > len(shared) - EDGE
            if start >= EDGE:
                yield _Gap(reading.between(start - 1, words[0]), False, outermost)
            gap = reading.between(words[-1], end)
            # A label that others have too opens their slot, and only ends this text's line.
            if _SLOT_OPENS.search(gap) and not own[words[-1]]:
                gap = "\n"
            if end <= len(shared) - EDGE or _SLOT_OPENS.search(gap):
                yield _Gap(gap, True, outermost)

    @property
    def opens_slot(self) -> bool:
        return any(gap.follows and _SLOT_OPENS.search(gap.text) for gap in self._gaps())

    @property
    def introduces_input(self) -> bool:
        """Whether it begins the message and ends a line, or opens a slot at either end."""
        return any(
            _SLOT_OPENS.search(gap.text) or ("\n" in gap.text and not gap.text.startswith(","))
            for gap in self._gaps()
            if gap.follows and gap.outermost
        )

    @property
    def set_apart(self) -> bool:
        """Whether punctuation or a line break parts it from text that varies."""
        return any(_BREAK.search(gap.text) for gap in self._gaps())

    @property
    def fills_slot(self) -> bool:
        """Whether it comes right after a label, quote, tag or heading that others have too."""
        return self._first.fills_slot

    @property
    def moves(self) -> bool:
        """Whether its place differs from call to call, as that of a ranked document does."""
        if len({example.fills_slot for example in self._examples}) > 1:
            return True
        ends = set()  # whether other recurring text comes before it, and after it
        for reading, shared, wider, support in self._examples:
            if len(own := np.flatnonzero(shared & ~wider)):
                other = ~shared & reading.spread(support > 1)
                words = reading.words * other
                ends.add(
                    (words[: own[0]].sum() > 2 * SHINGLE, words[own[-1] :].sum() > 2 * SHINGLE)
                )
        return ends >= {(True, False), (False, True)}

    def always_comes_with(self, words: float) -> bool:
        """Whether each of its texts has so many words of something that also comes without it."""
        group, members = self.group, self._members
        inside = group.corpus.support(group.numbers[members], group.uses[members])
        return all(
            reading.count(~shared & reading.spread(support - _support(inside, reading) >= USES))
            >= words
            for reading, shared, _, support in self._examples
        )

    @property
    def replaces_fixed_text(self) -> bool:
        """Whether its texts lack more than a few words of what nearly all of the others have."""
        return bool((~look_up(self._shingles, self.group.fixed)[1]).sum() > 2 * SHINGLE)

    @property
    def overlap(self) -> float:
        """The share of the input's uncommon terms that it has too.

        A document shares many with the question that it was retrieved for. An instruction is the
        same whatever the input.
        """
        group, members = self.group, set(self._members[:_COMPARED].tolist())
        others = min(len(group.numbers), _COMPARED) - sum(n < _COMPARED for n in members)
        own = _terms(self._first.reading.excerpt(self._first.own))
        common = {t for t in own if len(group.terms.get(t, members) - members) > others / 4}
        common |= _terms(self._first.reading.excerpt(self._first.wider))
        if group.questions:
            numbers = group.numbers[self._members[:_READ]].tolist()
            inputs = [text for number in numbers for text in group.questions[number]]
        else:
            inputs = [
                reading.excerpt(~shared & ~reading.spread(support >= USES))
                for reading, shared, _, support in self._examples
            ]
        terms = [term for text in inputs[:_COMPARED] for term in _terms(text) - common]
        # Without spaces, every other pair of letters straddles two words.
        asked = sum(0.5 if len(term) == 2 else 1 for term in terms)
        hits = sum(term in own for term in terms)
        return (hits - math.sqrt(hits)) / max(asked, 1)  # less one standard error


def _support(support: tuple[Array, Array], reading: Reading) -> Array:
    shingles, uses = support
    found: Array = uses[look_up(shingles, reading.shingles)[0]]
    return found


def _has_colon(text: str) -> bool:
    return ":" in text or "：" in text


def _terms(text: str) -> set[str]:
    """The first five letters of each longer word, or runs of letters where there are no spaces."""
    return set(map("".join, _TERM.findall(text.lower())))
