"""Deciding which recurring text is a template's own, and which only fills one of its slots.

A template is the text of a prompt that does not depend on the input. Documents, questions and
greetings recur too, so recurring text starts a template only if it passes two tests:

1. It is not input. Input fills a slot of more widely shared text, or is about the same things as
   the rest of its call.
2. An application put it there. Such text introduces the input, or is one of a few alternatives
   that leave few calls without one.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from swapgate_evaluator.cluster.corpus import Block
from swapgate_evaluator.cluster.recurring import USES, Group, Recurring
from swapgate_evaluator.cluster.tokens import Array

# Lengths in words. Less than a phrase is a value, and less than a sentence may be shared by chance.
_PHRASE, _SENTENCE, _PASSAGE = 3, 8, 20

_FEW = 8
_MOST = 0.75

_RELATED = 0.15
"""The overlap of terms from which a passage was retrieved for its input."""

_MOST_REFUSED = 300
"""Blocks of one group that may be turned down before the rest are left unread."""


class _Found(NamedTuple):
    """The recurring texts of a group, commonest first."""

    candidates: list[tuple[Block, Recurring]]  # no two in one call
    inputs: list[Block]
    deferred: list[Block]  # sentences that come with several other texts
    values: list[Block]  # of a few words
    free: Array  # whether each text of the group has none of the candidates


def split(group: Group) -> list[Block]:
    """The templates inside a group, without common members. Other texts stay in the group."""
    found = _sort_out(group)
    blocks = [block for block, _ in found.candidates]
    if _lacks_instructions(group):
        return blocks + _short_prompts(group, found)
    # Where other calls have recurring input, these texts may be input that went unrecognised.
    among_input = _share(group, blocks) < _MOST * _share(group, blocks + found.inputs)
    proven = [
        block
        for block, text in found.candidates
        if text.replaces_fixed_text
        or (_frames_input(text) and (text.opens_slot or not among_input))
    ]
    return blocks if not among_input and _are_alternatives(group, found, proven) else proven


def _lacks_instructions(group: Group) -> bool:
    """Only an application writes a system prompt, so the first text found in one needs no proof."""
    return group.is_system and group.fixed_words < _SENTENCE


def _sort_out(group: Group) -> _Found:
    least = 2 if _lacks_instructions(group) else USES
    found, refused = _Found([], [], [], [], np.ones(len(group.numbers), bool)), 0
    deferred_by = np.zeros(len(group.numbers), int)  # each text's first deferred block, from 1
    for block in group.corpus.blocks(group.numbers, group.uses, 2):
        if len(block.members) == len(group.numbers) and not group.is_root:
            continue
        uses, holders = group.uses[block.members], deferred_by[block.members]
        # What lies inside another text is looked at again when that one is split.
        if uses[found.free[block.members]].sum() < _MOST * uses.sum() or (
            holders.min() == holders.max() > 0
        ):
            continue
        text = Recurring(group, block.members)
        if _says_enough(text):
            if text.uses >= least and not _is_input(text):
                found.candidates.append((_claim(block, found.free), text))
                continue
            found.inputs.append(block)
        elif group.is_system and text.words >= _SENTENCE:
            found.deferred.append(block)
            deferred_by[block.members[holders == 0]] = len(found.deferred)
            continue
        elif group.is_system and text.words:
            found.values.append(block)
        if (refused := refused + 1) > _MOST_REFUSED + len(found.candidates):
            break
    return found


def _says_enough(text: Recurring) -> bool:
    if text.group.is_system:
        if text.words < _PHRASE or not _lacks_instructions(text.group):
            return text.words >= _PHRASE
        # A header or optional section of many prompts waits for the text that is their own.
        return not text.always_comes_with(_PHRASE) or _is_input(text)
    if text.opens_slot:
        return True
    # People ask the same things in the same words. A template stands beside other text.
    has_input = text.group.is_root or text.input_words >= 1
    return has_input and text.words >= (_PHRASE if text.set_apart else _SENTENCE)


def _is_input(text: Recurring) -> bool:
    if text.uses >= _MOST * text.group.uses.sum():
        return False
    if text.words < _PASSAGE:
        return text.fills_slot and not text.opens_slot and not _lacks_instructions(text.group)
    return text.fills_slot or (not text.opens_slot and (text.moves or text.overlap >= _RELATED))


def _are_alternatives(group: Group, found: _Found, proven: list[Block]) -> bool:
    """Whether the candidates are a choice that an application makes in every call."""
    blocks = [block for block, _ in found.candidates]
    blocks += [block for block in found.values if found.free[block.members].all()]
    if not found.candidates or (len(blocks) == 1 and not group.is_root):
        return False
    if group.fixed_words < _PHRASE:  # free text may share the message with them
        return _share(group, blocks) >= (1 + _share(group, proven)) / 2  # half of the other calls
    longer = sum(text.words > max(group.fixed_words, _PASSAGE) for _, text in found.candidates)
    if group.fixed_words >= _SENTENCE and longer > max(_FEW, len(blocks) / 2):
        return False  # many long passages after one short instruction are a pool of documents
    return _share(group, blocks) >= _MOST


def _frames_input(text: Recurring) -> bool:
    """Whether this is a template even though most of the messages around it are free text."""
    if text.group.fixed_words >= _PHRASE or text.words < _PHRASE:
        return False
    return text.introduces_input or (text.group.is_root and text.words >= _PASSAGE)


def _short_prompts(group: Group, found: _Found) -> list[Block]:
    """Templates among the system prompts that are left, which have little or no fixed text."""
    free = found.free
    left = found.deferred + found.values + (found.inputs if group.fixed_words < _PHRASE else [])
    blocks = [_claim(block, free) for block in left if free[block.members].mean() >= _MOST]
    if group.is_root:
        # A prompt that was used once counts in a small store, but not in a long tail of them.
        alone = np.flatnonzero(free & ((group.uses > 1) | (free.sum() <= _FEW)))
        blocks += [Block(group.corpus.shingles[group.numbers[n]], np.array([n])) for n in alone]
    return blocks


def _share(group: Group, blocks: Iterable[Block]) -> float:
    chosen = np.zeros(len(group.numbers), bool)
    for block in blocks:
        chosen[block.members] = True
    return float(group.weights[chosen].sum() / group.weights.sum())


def _claim(block: Block, free: Array) -> Block:
    members = block.members[free[block.members]]
    free[members] = False
    return Block(block.shingles, members)
