"""A bounded sample of the traffic that keeps its rare prompts.

Each event has a seeded rank. The lowest ranks make a uniform sample, and a few more are taken from
every group of prompts that start or end alike. Only ranks decide, so parts do not matter.
"""

from __future__ import annotations

import functools
import hashlib
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from swapgate_core.parallel import Mapper
from swapgate_core.store.scan import Part
from swapgate_evaluator.cluster.prompts import COLUMNS, Prompt, read_prompts
from swapgate_evaluator.cluster.tokens import Array, distinct, ranges, run_lengths, run_starts

UNIFORM = 6_000
_SURVEYED = 2_000_000
"""Events among which rare prompts are looked for; each takes 32 bytes."""

_PER_GROUP = 8
_END = 32
_GROUPINGS = {
    # name: (events that make a group, most events taken)
    "system": (2, 10_000),
    "system_start": (2, 10_000),
    "system_end": (2, 3_000),
    "user_start": (5, 4_000),
    "user_end": (5, 3_000),
}
_SURVEY = np.dtype([("rank", "u8"), ("part", "u4"), *((name, "u4") for name in _GROUPINGS)])


class Sample(NamedTuple):
    prompts: list[Prompt]  # in the order of their rank, so the first `UNIFORM` are uniform
    times: list[int]  # of each call, in microseconds


def draw(parts: Sequence[Part], mapper: Mapper, seed: int) -> Sample:
    surveys, size = [np.empty(0, _SURVEY)], 0
    for number, survey in enumerate(mapper(functools.partial(_survey, seed), parts)):
        survey["part"] = number
        surveys.append(survey)
        size += len(survey)
        if size > 1.5 * _SURVEYED:
            surveys, size = [_lowest(surveys)], _SURVEYED
    chosen = _choose(_lowest(surveys))
    wanted = [(parts[n], chosen["rank"][chosen["part"] == n]) for n in distinct(chosen["part"])]
    found = [row for rows in mapper(functools.partial(_fetch, seed), wanted) for row in rows]
    found.sort(key=lambda row: row[0])
    return Sample([prompt for _, prompt, _ in found], [time for _, _, time in found])


def _lowest(surveys: list[Array]) -> Array:
    survey = np.concatenate(surveys)
    surveys.clear()
    return survey[np.argsort(survey["rank"])[:_SURVEYED]]


def _choose(survey: Array) -> Array:
    chosen = [np.arange(min(UNIFORM, len(survey)))]
    for name, (least, most) in _GROUPINGS.items():
        order = np.argsort(survey[name], kind="stable")
        starts = run_starts(survey[name][order])
        sizes = run_lengths(starts, len(order))
        largest = np.argsort(-sizes, kind="stable")[: min(most, int((sizes >= least).sum()))]
        each = np.clip(most // max(len(largest), 1), max(least, 3), _PER_GROUP)
        chosen.append(order[ranges(starts[largest], sizes[largest].clip(max=each))[:most]])
    return survey[distinct(np.concatenate(chosen))]


def _ranks(table: pa.Table, seed: int) -> Array:
    ids = table["id"].to_pylist()
    digests = (hashlib.blake2s(f"{seed} {key}".encode(), digest_size=8).digest() for key in ids)
    return np.frombuffer(b"".join(digests), "<u8")


def _survey(seed: int, part: Part) -> Array:
    table = part.read(["id", *COLUMNS])
    system_keys = functools.lru_cache(4096)(_system_keys)
    rows = (
        (*system_keys(p.key or p.system), *_end_keys(p.opening))
        for prompts in read_prompts(table)
        for p in prompts
    )
    ranks = _ranks(table, seed).tolist()
    return np.array([(rank, 0, *keys) for rank, keys in zip(ranks, rows, strict=True)], _SURVEY)


def _letters(text: str) -> bytes:
    return text.encode().translate(None, b"0123456789")


def _system_keys(text: str) -> tuple[int, int, int]:
    letters = _letters(text)
    return zlib.crc32(letters), zlib.crc32(letters[: 2 * _END]), zlib.crc32(letters[-2 * _END :])


def _end_keys(text: str) -> tuple[int, int]:
    letters = _letters(text)
    return zlib.crc32(letters[:_END]), zlib.crc32(letters[-_END:])


def _fetch(seed: int, wanted: tuple[Part, Array]) -> list[tuple[int, Prompt, int]]:
    part, ranks = wanted
    table = part.read(["id"])
    ids = table["id"].to_pylist()
    rows = np.flatnonzero(np.isin(_ranks(table, seed), ranks, kind="sort"))
    table = part.read(["id", "ts", *COLUMNS], [ids[row] for row in rows])
    prompts = (prompt for batch in read_prompts(table) for prompt in batch)
    times = table["ts"].cast(pa.int64()).to_pylist()
    return list(zip(_ranks(table, seed).tolist(), prompts, times, strict=True))
