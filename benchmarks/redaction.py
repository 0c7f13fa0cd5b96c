"""Megabytes of stored text redacted per CPU-second, for each profile."""

from __future__ import annotations

import random
import string
import time

import pyarrow as pa

from swapgate_core.chat.shape import tool_call
from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.event import TraceEvent
from swapgate_core.files import random_key
from swapgate_core.redaction import Redactor
from swapgate_core.tables import to_table

PROFILES = ("default", "bharat", "dpdp-strict")
BATCHES, ROWS = 24, 512
PII_SHARE = 0.2

WORDS = """the a my your we you it is was has not can will please and but to of for with on from
order parcel refund invoice account delivery address name password card phone team help check send
arrived late broken missing today week thanks sorry again status number item price support"""
ASIDES = (
    "It was due on 2026-03-14 at 09:30.",
    'The page said "try again later".',
    "Steps:\n1. Sign in.\n2. Open the list.",
    "That makes $1,249.00, or 15% more.",
    "The app is at version 4.12.1.",
    "Das Paket kam gestern beschädigt an.",
    "मेरा पार्सल कब आएगा?",
)


def _prose(rng: random.Random, sentences: int) -> str:
    words = WORDS.split()
    return " ".join(
        " ".join(rng.choices(words, k=rng.randint(7, 14))).capitalize() + "."
        for _ in range(sentences)
    )


def _personal(rng: random.Random) -> str:
    return rng.choice(
        (
            f"Write to user{rng.randrange(10**6)}@example.org.",
            f"Ring +44 7700 {rng.randrange(10**6):06}.",
            f"My phone number is (415) 555-{rng.randrange(10**4):04}.",
            f"I connect from 198.51.{rng.randrange(256)}.{rng.randrange(256)}.",
            f"The key is sk-{''.join(rng.choices(string.ascii_letters + string.digits, k=40))}.",
        )
    )


def _event(rng: random.Random, system: str) -> TraceEvent:
    order = f"A-{rng.randrange(10**8):08}"
    question = f"About order {order}: {_prose(rng, 3)} {rng.choice(ASIDES)}"
    if rng.random() < PII_SHARE:
        question += " " + _personal(rng)
    calls = [tool_call("call_1", "find_order", {"order": order})] if rng.random() < 0.2 else None
    return TraceEvent(
        id=rng.randbytes(16).hex(),
        source="otlp",
        service="support",
        model="gpt-4o-mini",
        response_id=f"chatcmpl-{rng.randbytes(12).hex()}",
        messages=[{"role": "system", "content": system}, {"role": "user", "content": question}],
        params={"temperature": 0.2, "max_tokens": 512},
        output=_prose(rng, 8),
        tool_calls=calls,
    )


def traffic() -> list[pa.Table]:
    rng = random.Random(1)
    systems = [_prose(rng, 12) for _ in range(20)]
    return [
        to_table(TraceEvent, [_event(rng, rng.choice(systems)) for _ in range(ROWS)])
        for _ in range(BATCHES)
    ]


def measure() -> dict[str, float]:
    tables = traffic()
    texts = ("messages", "params", "output", "tool_calls")
    megabytes = sum(table.select(texts).nbytes for table in tables) / 1e6
    speeds = {}
    for profile in PROFILES:
        redactor = Redactor(RedactionConfig.model_validate({"profile": profile}), random_key())
        started = time.process_time()
        for table in tables:
            redactor.table(table)
        speeds[profile] = megabytes / (time.process_time() - started)
    return speeds


if __name__ == "__main__":
    for name, speed in measure().items():
        print(f"{name:12} {speed:5.0f} MB per CPU-second")
