"""Seeded, made-up model calls. An ordinary one holds about 1.6 KB of text."""

from __future__ import annotations

import functools
import itertools
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

PERSON = "regular@example.org"
"""Writes one ordinary call in every `PERSON_EVERY`, so that there is someone to forget."""
PERSON_EVERY = 5000

_WORDS = """the a my your we you it is was has not can will please and but to of for with on from
order parcel refund invoice account delivery address name password card phone team help check send
arrived late broken missing today week thanks sorry again status number item price support"""
_NOT_PLAIN = ("2026-03-14 09:30", '"later"', "\n1.", "$1,249.00", "4.12.1", "beschädigt", "पार्सल")


class Call(NamedTuple):
    number: int
    messages: list[tuple[str, str]]  # role and text
    answer: str


def ordinary(count: int, *, first: int = 0, templates: int = 20) -> Iterator[Call]:
    """Support questions, a fifth of them with personal data."""
    rng = random.Random(first)
    for number in range(first, first + count):
        question = f"About order {_order(number)}: {_prose(rng, 3)}"
        if number % PERSON_EVERY == 0:
            question += f" Write to {PERSON}."
        elif rng.random() < 0.2:
            question += " " + _personal(rng)
        system = _system(rng.randrange(templates))
        yield Call(number, [("system", system), ("user", question)], _prose(rng, 8))


def long_prompts(count: int) -> Iterator[Call]:
    rng = random.Random(1)
    for call in ordinary(count):
        document = ("user", _prose(rng, 2000)[:100_000])
        yield call._replace(messages=[*call.messages, document])


def conversations(count: int) -> Iterator[Call]:
    """Agent runs of 50 calls, each of which repeats all that came before it."""
    history: list[tuple[str, str]] = []
    for call in ordinary(count):
        history = [*history, call.messages[-1]] if call.number % 50 else call.messages
        yield call._replace(messages=history)
        history = [*history, ("assistant", call.answer)]


def full_of_pii(count: int) -> Iterator[Call]:
    rng = random.Random(1)
    for call in ordinary(count):
        asked, answered = ("\n".join(_personal(rng) for _ in range(20)) for _ in range(2))
        yield Call(call.number, [("user", asked)], answered)


def questions(count: int, templates: int = 20) -> Iterator[Call]:
    """Ordinary calls whose answers a mock model can give again."""
    for call in ordinary(count, templates=templates):
        yield call._replace(answer=answer_to(call.messages[-1][1]))


def answer_to(question: str) -> str:
    order = "".join(re.findall(r"A-\d{8}", question)[:1])
    return f"Order {order} was returned, and your refund will arrive in 5 days."


def _order(number: int) -> str:
    return f"A-{number:08}"


@functools.cache
def _system(template: int) -> str:
    return _prose(random.Random(f"template {template}"), 12)


def _prose(rng: random.Random, sentences: int) -> str:
    return " ".join(rng.choices(_sentences(), k=sentences))


@functools.cache
def _sentences() -> list[str]:
    """Words follow Zipf's law and sentences seldom recur, so this compresses much as prose does."""
    rng = random.Random(0)
    syllables = [a + b for a in "bcdfghlmnprstvw" for b in ("a", "e", "i", "o", "an", "er")]
    rare = ("".join(rng.choices(syllables, k=rng.randint(2, 3))) for _ in range(5000))
    words = [*_WORDS.split(), *rare]
    weights = list(itertools.accumulate(1 / rank for rank in range(2, len(words) + 2)))

    def sentence() -> str:
        chosen = rng.choices(words, cum_weights=weights, k=rng.randint(8, 16))
        if rng.random() < 0.1:
            chosen[rng.randrange(1, len(chosen))] = rng.choice(_NOT_PLAIN)
        return " ".join(chosen).capitalize() + "."

    return [sentence() for _ in range(50_000)]


def _personal(rng: random.Random) -> str:
    n = rng.randrange(10**6)
    return rng.choice(
        (
            f"Write to user{n}@example.org.",
            f"Ring +44 7700 {n:06}.",
            f"My phone number is (415) 555-{n % 10**4:04}.",
            f"I connect from 198.51.{n % 256}.{n // 256 % 256}.",
            f"The key is sk-{rng.randbytes(20).hex()}.",
        )
    )
