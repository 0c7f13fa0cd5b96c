"""Measuring how a repeated stretch of text sits in the prompts that have it."""

from __future__ import annotations

import enum
import functools
import re
from dataclasses import dataclass

import numpy as np

from swapgate_evaluator.cluster.corpus import Block, Corpus
from swapgate_evaluator.cluster.skeleton import Reading
from swapgate_evaluator.cluster.tokens import EDGE, SHINGLE, Array

_EXAMPLES = 12
_COMPARED = 240
_NEARBY = 120
"""Characters before a block in which a label for it is looked for."""

_LABEL = re.compile(
    r"""(?: [:：\["“「`] | <[a-z_]+[^<>]*> | ^\#+[ ].*\n )  # a colon, quote, tag or heading
        (?: [^\w\n]* | \W*\n (?:\W|\d)* ) (?:[^\W\d]+[ ]*)? \Z  # then at most a bullet and a word
    """,
    re.MULTILINE | re.VERBOSE,
)
_TASK_LABEL = re.compile(r"(?i)\b(task|instruction|role|rule|goal|job|guideline)s?\W*\w*\W*\Z")
_DATA_LABEL = re.compile(r"(?i:context|documents?|sources?|passages?)[:>]")
_MENTIONS_DATA = re.compile(r"(?i)\b(context|document|source|passage|article|excerpt)s?\b")
_SECTION = re.compile(rf"[:：>][ \r]*\n|{_DATA_LABEL.pattern}")
_OPENS_SLOT = re.compile(r'[:：\n"“「`>]')


class Field(enum.Enum):
    SYSTEM = enum.auto()
    USER = enum.auto()  # of calls without a system prompt
    USER_AFTER_SYSTEM = enum.auto()


@dataclass(frozen=True)
class Group:
    """Texts that are one template so far."""

    corpus: Corpus
    field: Field
    numbers: Array
    weights: Array  # how many different conversations had each text
    depth: int = 0  # splits of this field that led here

    @functools.cached_property
    def constant(self) -> Array:
        """The shingles that the whole group shares."""
        constant = self.corpus.constant(self.numbers[:_COMPARED])
        # Before any split, only a label counts: a longer wrapper is itself a candidate.
        return constant if self.depth or len(constant) < SHINGLE - 1 else constant[:0]

    @functools.cached_property
    def usual(self) -> Array:
        """The shingles that most of the group has."""
        return self.corpus.constant(self.numbers[:_COMPARED], 0.6)

    def narrowed(self, members: Array) -> Group:
        numbers, weights = self.numbers[members], self.weights[members]
        return Group(self.corpus, self.field, numbers, weights, self.depth + 1)


@dataclass(frozen=True)
class Candidate:
    """A block, and how it sits in one of its texts."""

    block: Block
    weight: int
    words: float  # that its texts share and the rest of the group lacks
    inherited: float  # words that the whole group shares
    free: float  # words that vary
    slight: bool  # no more than a word or two in a slot would leave
    labelled: bool  # stands where the group's text announces data
    announced: bool  # the shared text just before it speaks of a document
    delimited: bool  # punctuation or a line break parts it from what varies


def doubt_about(group: Group, block: Block) -> int:
    """How much a block looks like a value that several templates insert, from 0 to 2.

    Documents follow a heading or a mention. So may instructions, but those then end the prompt.
    """
    numbers = group.numbers[block.members[:_EXAMPLES]]
    reading = Reading(group.corpus.texts[numbers[0]])
    marked = reading.covered(block.shingles)
    first = int(marked.argmax())
    lead = reading.ends[: first + SHINGLE - 1][-1]
    announced = first > EDGE and _MENTIONS_DATA.search(reading.text[:lead][-_NEARBY:])
    if not announced and not _SECTION.search(reading.text[: lead + 2]):
        return int(_is_slight(reading, block) and (first > EDGE or not marked.any()))
    return 1 if _ends_text(reading.covered(group.corpus.constant(numbers)), marked) else 2


def examine(group: Group, block: Block, free: Array) -> Candidate:
    members = block.members[free[block.members]]
    numbers = group.numbers[block.members[:_EXAMPLES]]
    reading = Reading(group.corpus.texts[numbers[0]])
    inherited, marked = reading.covered(group.constant), reading.covered(block.shingles)
    shared = reading.covered(group.corpus.constant(numbers))
    own = shared & ~inherited
    if group.field is not Field.SYSTEM and 2 * len(members) < len(group.numbers):
        own &= ~reading.covered(group.usual)
    first = int(np.argmax(marked & ~inherited if (marked & ~inherited).any() else own))
    lead_in = reading.ends[:first][inherited[:first]].max(initial=0)
    return Candidate(
        Block(block.shingles, members),
        weight=int(group.weights[members].sum()),
        words=reading.count(own),
        inherited=reading.count(inherited),
        free=reading.count(~shared),
        slight=_is_slight(reading, block),
        labelled=_is_labelled(reading, inherited, shared, first, _ends_text(own, marked)),
        announced=bool(_MENTIONS_DATA.search(reading.text[:lead_in][-_NEARBY:])),
        delimited=_is_delimited(reading, shared),
    )


def _is_slight(reading: Reading, block: Block) -> bool:
    return bool(reading.held(block.shingles).sum() <= SHINGLE + 1)


def _ends_text(own: Array, marked: Array) -> bool:
    """Whether a block is the text's ending, and not the last few words of a passage that moves."""
    return bool(own[-1] and 3 * marked.sum() >= own.sum())


def _is_labelled(
    reading: Reading, inherited: Array, shared: Array, first: int, ends_text: bool
) -> bool:
    for gap in np.flatnonzero(inherited[:first] & ~inherited[1 : first + 1])[::-1] + 1:
        before = reading.text[: reading.starts[gap]][-_NEARBY:]
        upcoming = reading.text[reading.starts[gap] : reading.ends[: first + SHINGLE - 1][-1]]
        if _LABEL.search(before) or _DATA_LABEL.search(upcoming):
            after_data = ends_text and not shared[gap:first].all()
            return not after_data and not _TASK_LABEL.search(before)
        if inherited[max(gap - 2 * SHINGLE, 0) : gap].all():
            break  # anything shorter may be a phrase that documents share by chance
    return False


def _is_delimited(reading: Reading, shared: Array) -> bool:
    words = np.flatnonzero(reading.words)
    for edge in np.flatnonzero(shared[words[1:]] != shared[words[:-1]]):
        between = reading.text[reading.ends[words[edge]] : reading.starts[words[edge + 1]]]
        if _OPENS_SLOT.search(between):
            return True
    return False
