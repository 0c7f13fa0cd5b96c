"""Deciding which repeated text marks a template of its own, and which only fills a slot."""

from __future__ import annotations

from dataclasses import replace
from itertools import compress

import numpy as np

from swapgate_evaluator.cluster.candidates import (
    PASSAGE,
    Candidate,
    Field,
    Group,
    doubt_about,
    examine,
)
from swapgate_evaluator.cluster.corpus import Block
from swapgate_evaluator.cluster.tokens import Array

# Lengths, in words.
_CLAUSE = 5
_SENTENCE = 8
_INSTRUCTION = 12
_DOCUMENT = 40

_FEW = 8
_MOST = 0.8
_LARGE = 0.2
_NOTICEABLE = 0.02
_MEASURABLE = 30
"""Conversations in the uniform sample from which shares can be told."""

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
    passages: list[Candidate] = []  # possible documents, which wait for instructions to choose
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
            if is_open and candidate.informs:
                passages.append(candidate)
                continue
            if is_open:
                _claim(block, free)
                found.append(candidate)
                continue
            crossing += 1
        if (refused := refused + 1) > _PATIENCE + len(found):
            break
    for passage in passages:
        if _is_open(group, passage.block, free, least):
            block = _claim(passage.block, free)
            weight = int(group.weights[block.members].sum())
            found.append(replace(passage, block=block, weight=weight))
        else:
            crossing += bool(free[passage.block.members].any())
    return found, crossing, has_data


def _is_data(candidate: Candidate) -> bool:
    if candidate.words >= PASSAGE:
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
    if sum(c.informs for c in found) > max(len(found) / 2, 2):
        return []  # what tells them apart is something to read, and nothing to do
    return [c for c in found if c.weight >= 3 and (share >= 0.5 or c.weight >= 0.05 * total)]


def _instructions(group: Group, found: list[Candidate], share: float) -> list[Candidate]:
    """Of the phrases in user messages, those that an application put there."""
    specific = found[0].inherited >= _CLAUSE
    if group.field is Field.USER_AFTER_SYSTEM or specific:
        if len(found) > _FEW and np.median([c.words for c in found]) >= _DOCUMENT:
            return []
        if specific and share < _MOST:
            # A shared phrase may join two templates. A shared instruction is one template.
            if group.field is not Field.USER or found[0].inherited >= _INSTRUCTION:
                return []
            large = [c for c in found if c.weight >= max(_FEW, _LARGE * group.weights.sum())]
            return [c for c in large if c.words >= _CLAUSE and c.apart]
    return _authored(group, found)


def _authored(group: Group, found: list[Candidate]) -> list[Candidate]:
    """Tell templates from stock phrases, by form and share: any count is reached in time.

    An application wraps every message that it sends, so templates leave few messages over. A
    stock phrase is optional, and most messages do without one.
    """
    most = 0.5 if group.field is Field.USER and not group.depth else _MOST
    # A stock system prompt may stand before many applications, each too small to be noticeable.
    shared = group.field is not Field.USER_AFTER_SYSTEM or sum(c.presents for c in found) > _FEW
    floor = 0 if shared else _NOTICEABLE * group.weights.sum()
    left, doubtful = np.ones(len(group.numbers), bool), found
    while doubtful:
        weights = group.uniform if group.uniform[left].sum() >= _MEASURABLE else group.weights
        shares = np.array([weights[c.block.members].sum() for c in doubtful]) / weights[left].sum()
        passed = [
            share >= _MOST or _stands_out(group, c, share, floor)
            for c, share in zip(doubtful, shares, strict=True)
        ]
        if not any(passed):
            if shares.sum() >= most:
                return found
            break
        for candidate in compress(doubtful, passed):
            left[candidate.block.members] = False
        doubtful = [c for c in doubtful if left[c.block.members[0]]]
    return [c for c in found if not left[c.block.members[0]]]


def _stands_out(group: Group, candidate: Candidate, share: float, floor: float) -> bool:
    """Whether this is a template even if the messages around it are free text."""
    long = candidate.words >= _INSTRUCTION
    if candidate.weight < max(floor, _CLAUSE if long else _FEW):
        return False
    if share >= _LARGE and (long or (candidate.apart and candidate.words >= _CLAUSE)):
        return True
    if candidate.presents or (long and candidate.apart and candidate.leads):
        return True
    # People sign off at length, but seldom to a model that no system prompt has given a role.
    bare = group.field is Field.USER and not group.depth
    return bare and (candidate.words >= PASSAGE or (long and candidate.apart))


def _is_open(group: Group, block: Block, free: Array, least: int) -> bool:
    weights = group.weights[block.members]
    return bool(weights[free[block.members]].sum() >= max(least, weights.sum() / 2))


def _claim(block: Block, free: Array) -> Block:
    members = block.members[free[block.members]]
    free[members] = False
    return Block(block.shingles, members)
