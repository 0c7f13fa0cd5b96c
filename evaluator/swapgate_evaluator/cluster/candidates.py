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
_INTRODUCES = re.compile(r'[:：]|["“「`>]\s*\Z')
_MENTIONS_INPUT = re.compile(
    r"(?i)\b(above|below|preceding|following|(?:the|this) (?:text|passage|article|document))\b"
)
_ORDERS = """act analy[sz]e answer ask assess avoid be categori[sz]e check classify compare convert
    create decide describe determine draft evaluate explain extract find fix focus generate give
    given grade help identify judge keep label list output produce propose provide rate read reply
    respond return review rewrite score sort suggest summari[sz]e tell translate turn write
    always never do"""
_INSTRUCTS = re.compile(
    rf"""(?:^|[.:!*-][ ])[ ]*(?:please[ ]|you[ ](?:will[ ])?)?(?:{"|".join(_ORDERS.split())})\b
      | \byou(?:(?:[ ]are|['’]re)[ ](?:an?|the|(?-i:[A-Z])\w*)|r[ ](?:task|job|role|goal))\b
    """,
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
PASSAGE = 20
"""Words that may make a retrieved document."""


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
    uniform: Array  # how many of those are in the uniform sample, which favours no wording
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
        kept = self.numbers[members], self.weights[members], self.uniform[members]
        return Group(self.corpus, self.field, *kept, self.depth + 1)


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
    # In user messages only:
    delimited: bool  # punctuation or a line break parts it from what varies
    apart: bool  # so delimited by its own words, and not by those of the whole group
    leads: bool  # its own words come before all that varies
    presents: bool  # they introduce what varies, speak of it, stand on both sides or give an order
    # In system prompts only:
    informs: bool  # they make a passage without orders, in a system prompt that gives some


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
        slight = _is_slight(reading, block) and (first > EDGE or not marked.any())
        return int(slight or _informs(reading, marked & ~reading.covered(group.usual)))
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
    in_system = group.field is Field.SYSTEM
    borders = [] if in_system else _borders(reading, shared)
    apart = any(own[word] and _OPENS_SLOT.search(gap) for word, gap, _ in borders)
    opening = [gap for word, gap, opens in borders if opens and own[word]]
    leads = any(opens and own[word] for word, _, opens in borders[:1])
    trails = any(not opens and own[word] for word, _, opens in borders[-1:])
    presents = any(map(_INTRODUCES.search, opening)) or (
        apart and ((leads and trails) or bool(_MENTIONS_INPUT.search(reading.excerpt(own))))
    )
    presents |= apart and leads and bool(_INSTRUCTS.search(reading.excerpt(own)))
    return Candidate(
        Block(block.shingles, members),
        weight=int(group.weights[members].sum()),
        words=reading.count(own),
        inherited=reading.count(inherited),
        free=reading.count(~shared),
        slight=_is_slight(reading, block),
        labelled=_is_labelled(reading, inherited, shared, first, _ends_text(own, marked)),
        announced=bool(_MENTIONS_DATA.search(reading.text[:lead_in][-_NEARBY:])),
        delimited=any(_OPENS_SLOT.search(gap) for _, gap, _ in borders),
        apart=apart,
        leads=leads,
        presents=presents,
        informs=in_system and _informs(reading, own),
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


def _informs(reading: Reading, passage: Array) -> bool:
    """Orders elsewhere in the text show that they would be recognised in its language."""
    return bool(
        reading.count(passage) >= PASSAGE
        and _INSTRUCTS.search(reading.excerpt(~passage))
        and not _INSTRUCTS.search(reading.excerpt(passage))
    )


def _borders(reading: Reading, shared: Array) -> list[tuple[int, str, bool]]:
    """Where shared words meet others: the shared one, the gap, and whether a slot opens there."""
    words = np.flatnonzero(reading.words)
    edges = np.flatnonzero(shared[words[1:]] != shared[words[:-1]])
    return [
        (a if shared[a] else b, reading.text[reading.ends[a] : reading.starts[b]], bool(shared[a]))
        for a, b in zip(words[edges], words[edges + 1], strict=True)
    ]
