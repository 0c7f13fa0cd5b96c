"""Deciding which repeated text marks a template of its own, and which only fills a slot."""

from __future__ import annotations

import numpy as np

from swapgate_evaluator.cluster.candidates import Candidate, Field, Group, doubt_about, examine
from swapgate_evaluator.cluster.corpus import Block
from swapgate_evaluator.cluster.tokens import Array

# Lengths, in words.
_CLAUSE = 5
_SENTENCE = 8
_INSTRUCTION = 12
_PASSAGE = 20
_DOCUMENT = 40

_FEW = 8
_MOST = 0.8
_PATIENCE = 300
"""Blocks of one group that may be turned down before the rest are left unread."""


def split(group: Group) -> list[Block]:
    """The templates inside a group, without common members. Other texts stay in the group."""
    if group.field is Field.SYSTEM and not group.depth:
        return _system_prompts(group)
    if len(group.numbers) < 2 and group.depth:
        return []
    found, crossing, has_data = _candidates(group)
    if not found:
        return []
    total = int(group.weights.sum())
    share = sum(c.weight for c in found) / total
    if has_data and share < 0.5:
        return []
    if group.field is Field.SYSTEM:
        found = _variants(group, found, crossing, share)
    else:
        found = _instructions(group, found, share)
    return [candidate.block for candidate in found]


def _system_prompts(group: Group) -> list[Block]:
    """Whatever system prompts share, since an author wrote them."""
    free, found = np.ones(len(group.numbers), bool), []
    waiting: list[tuple[int, Block]] = []
    for block in group.corpus.blocks(group.numbers, group.weights, 2):
        if not _is_open(group, block, free, 2):
            continue
        if doubt := doubt_about(group, block):
            waiting.append((doubt, block))
        else:
            found.append(_claim(block, free))
    waiting.sort(key=lambda pair: pair[0])
    found += [_claim(block, free) for _, block in waiting if _is_open(group, block, free, 2)]
    if 0 < free.sum() <= _FEW:  # a small store, rather than a long tail
        alone = np.flatnonzero(free)
        found += [Block(group.corpus.shingles[group.numbers[m]], np.array([m])) for m in alone]
    return found


def _candidates(group: Group) -> tuple[list[Candidate], int, bool]:
    """Blocks that read like instructions, how many more cut across them, and if any is data."""
    least = 2 if group.field is Field.SYSTEM else 3
    free, found = np.ones(len(group.numbers), bool), []
    crossing, refused, has_data = 0, 0, False
    for block in group.corpus.blocks(group.numbers, group.weights, least):
        unclaimed = free[block.members].any()
        if not unclaimed or (group.depth and len(block.members) == len(free)):
            continue
        is_open = _is_open(group, block, free, least)
        if not is_open and len(block.shingles) < _INSTRUCTION:
            continue
        candidate = examine(group, block, free)
        if _is_data(candidate):
            has_data = True
        elif _says_enough(group, candidate):
            if is_open:
                _claim(block, free)
                found.append(candidate)
                continue
            crossing += 1
        if (refused := refused + 1) > _PATIENCE + len(found):
            break
    return found, crossing, has_data


def _is_data(candidate: Candidate) -> bool:
    if candidate.words >= _PASSAGE:
        return candidate.labelled or candidate.announced
    return candidate.labelled and candidate.inherited >= _CLAUSE


def _says_enough(group: Group, candidate: Candidate) -> bool:
    if group.field is Field.SYSTEM:
        if candidate.slight and candidate.inherited >= _SENTENCE:
            return False
        return candidate.words >= min(max(candidate.inherited // 4, 1), _CLAUSE)
    if group.field is Field.USER and not group.depth:
        return candidate.words >= 2 or (candidate.delimited and candidate.words >= 1)
    if group.field is Field.USER:
        return candidate.free >= 3 and candidate.words >= min(max(candidate.inherited // 2, 2), 4)
    # People ask one assistant the same things in the same words. A template wraps other text.
    wraps = candidate.delimited or candidate.words >= _INSTRUCTION
    return wraps and candidate.free >= 3 and candidate.words >= 2


def _variants(group: Group, found: list[Candidate], crossing: int, share: float) -> list[Candidate]:
    """Of system prompts with text in common, those that go on to give different instructions."""
    if found[0].inherited < _SENTENCE:
        return found
    total = int(group.weights.sum())
    if 2 * crossing > len(found) and 2 * len(group.numbers) > total:
        return []  # passages that come in ever new combinations were retrieved
    return [c for c in found if c.weight >= 3 and (share >= 0.5 or c.weight >= 0.05 * total)]


def _instructions(group: Group, found: list[Candidate], share: float) -> list[Candidate]:
    """Of the phrases in user messages, those that an application put there."""
    specific = found[0].inherited >= _CLAUSE
    if group.field is Field.USER_AFTER_SYSTEM or specific:
        if len(found) > _FEW and np.median([c.words for c in found]) >= _DOCUMENT:
            return []
        if share >= _MOST:
            return found
        if specific:
            # A shared phrase may join two templates. A shared instruction is one template.
            if group.field is not Field.USER or found[0].inherited >= _INSTRUCTION:
                return []
            large = [c for c in found if c.weight >= max(_FEW, group.weights.sum() / 5)]
            return [c for c in large if c.words >= _CLAUSE and c.delimited]
    elif share >= 0.5:
        return found
    # Among free text, a template needs more evidence than a phrase that a few people hit on.
    floor = 0.02 * group.weights.sum() if group.field is Field.USER_AFTER_SYSTEM else 0
    return [
        c
        for c in found
        if c.weight >= max(floor, _CLAUSE if c.words >= _INSTRUCTION else _FEW)
        and (c.delimited or c.words >= _INSTRUCTION)
    ]


def _is_open(group: Group, block: Block, free: Array, least: int) -> bool:
    weights = group.weights[block.members]
    return bool(weights[free[block.members]].sum() >= max(least, weights.sum() / 2))


def _claim(block: Block, free: Array) -> Block:
    members = block.members[free[block.members]]
    free[members] = False
    return Block(block.shingles, members)
