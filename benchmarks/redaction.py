"""Redaction alone, on tables as the collector holds them and through `swapgate redact`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

import pyarrow as pa

from benchmarks import traffic, wire
from benchmarks.lab import Lab
from benchmarks.peers import presidio
from benchmarks.process import Row, expect
from benchmarks.traffic import Call
from swapgate_core.config.redaction import RedactionConfig
from swapgate_core.event import TraceEvent
from swapgate_core.files import random_key
from swapgate_core.redaction import Redactor
from swapgate_core.tables import to_table

PROFILES = ("default", "bharat", "dpdp-strict")


def profiles(lab: Lab) -> Iterator[Row]:
    """Text redacted per CPU-second. Only `swapgate redact` includes start-up, but a new redactor
    also builds its automaton as it goes.
    """
    calls = list(traffic.ordinary(lab.scaled(40_000)))
    dense = list(traffic.full_of_pii(lab.scaled(2000)))
    later = list(traffic.ordinary(len(calls), first=len(calls)))
    for profile in PROFILES:
        redactor = _redactor(profile)
        yield _in_collector(f"`{profile}`, ordinary traffic, from the start", redactor, calls)
        yield _in_collector(f"`{profile}`, as much again", redactor, later)
    yield _in_collector("`default`, PII in every line", _redactor("default"), dense)

    log = lab.write_log("calls.jsonl", calls)
    usage = lab.swapgate("redact", log)
    expect("lines", usage.output.count("\n"), len(calls))
    expect("addresses left", usage.output.count("@example."), 0)
    yield _row("`swapgate redact`, a log of ordinary traffic", log.stat().st_size, usage.cpu)

    if lab.peers:
        texts = _texts(calls[:500])
        name, cpu = presidio.search(lab.peers, lab.folder, texts)
        yield _row(f"{name}, patterns only, ordinary traffic", len("".join(texts).encode()), cpu)


def _redactor(profile: str) -> Redactor:
    return Redactor(RedactionConfig.model_validate({"profile": profile}), random_key())


def _in_collector(name: str, redactor: Redactor, calls: Sequence[Call]) -> Row:
    tables = [_table(calls[at : at + wire.BATCH]) for at in range(0, len(calls), wire.BATCH)]
    started = time.process_time()
    redacted = [redactor.table(table) for table in tables]
    cpu = time.process_time() - started
    prompts = pa.concat_tables(redacted)["messages"].to_pylist()
    expect("addresses left", sum("@example." in prompt for prompt in prompts), 0)
    return _row(name, len("".join(_texts(calls)).encode()), cpu)


def _table(calls: Sequence[Call]) -> pa.Table:
    events = [
        TraceEvent(
            id=str(call.number),
            source="otlp",
            model="gpt-4o-mini",
            messages=[{"role": role, "content": text} for role, text in call.messages],
            params={"max_tokens": 512},
            output=call.answer,
        )
        for call in calls
    ]
    return to_table(TraceEvent, events)


def _texts(calls: Sequence[Call]) -> list[str]:
    return ["\n".join([*(text for _, text in call.messages), call.answer]) for call in calls]


def _row(name: str, size: int, cpu: float) -> Row:
    return {"Redactor and text": name, "MB": size / 1e6, "MB per CPU-second": size / 1e6 / cpu}
