"""The collector: each way in, unusual traffic, a long run and no traffic at all."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator

from benchmarks import traffic, wire
from benchmarks.lab import Collector, Lab
from benchmarks.peers import rotel
from benchmarks.process import Row, Usage
from benchmarks.senders import Sender, by_grpc, by_http, get, send
from benchmarks.traffic import Call

ROUND = 200_000
"""Spans that are encoded and held in memory at once."""

_ROUTES: dict[str, tuple[wire.Encoding, Sender]] = {
    "gRPC, messages as JSON attributes": (wire.blob, by_grpc),
    "gRPC, flattened attributes": (wire.flattened, by_grpc),
    "gRPC, log records joined to spans": (wire.log_records, by_grpc),
    "HTTP, protobuf": (wire.blob, by_http),
    "HTTP, JSON": (wire.otlp_json, by_http),
    "HTTP, LiteLLM webhook": (wire.litellm, by_http),
}


def routes(lab: Lab) -> Iterator[Row]:
    """Calls of 1.6 KB, in batches of 512 over 4 connections, timed until the last is on disk.
    `capture` includes its start-up. Rotel stores nothing, and is timed until it has forwarded all.
    Bytes a span is the whole data folder after a stop, with files that are yet to be deleted.
    """
    calls = list(traffic.ordinary(lab.scaled(100_000)))
    if lab.peers:
        usage = rotel.forward(lab.peers, lab.fresh().folder, calls)
        yield _rates(f"{rotel.version(lab.peers)} with five patterns, gRPC", len(calls), usage)
    for name, (encoding, sender) in _ROUTES.items():
        yield _sent(lab.fresh(), name, calls, encoding, sender)
    log = lab.write_log("calls.jsonl", calls)

    importing = lab.fresh()
    usage = importing.swapgate("capture --from litellm", log)
    yield _checked(importing, "`capture`, LiteLLM log", len(calls), usage)

    tailing = lab.fresh()
    with tailing.collector("--tail", "litellm=*.jsonl") as collector:

        def follow() -> None:
            log.rename(tailing.folder / log.name)
            collector.process.until(lambda: _stored(collector) >= len(calls))

        usage = collector.process.during(follow)
    yield _checked(tailing, "Tailer, LiteLLM log", len(calls), usage)


def shapes(lab: Lab) -> Iterator[Row]:
    """Traffic that is far from ordinary, sent over gRPC unless the row says otherwise."""
    for name, calls, batch in (
        ("100 KB prompts", traffic.long_prompts(lab.scaled(2000)), 32),
        ("50-turn agent traces", traffic.conversations(lab.scaled(5000, least=50)), 100),
        ("PII in every line, 40 a call", traffic.full_of_pii(lab.scaled(10_000)), wire.BATCH),
    ):
        yield _sent(lab.fresh(), name, list(calls), wire.blob, by_grpc, batch=batch)
    singles = list(traffic.ordinary(lab.scaled(10_000, least=200)))
    for transport, sender in (("gRPC", by_grpc), ("HTTP", by_http)):
        name = f"One span a request from 200 senders, {transport}"
        yield _sent(lab.fresh(), name, singles, wire.blob, sender, batch=1, connections=200)


def endurance(lab: Lab) -> Iterator[Row]:
    """One collector takes ten rounds of spans over gRPC, with a pause to encode each."""
    size = lab.scaled(ROUND)
    with lab.collector() as collector:
        rounds = [feed(collector, traffic.ordinary(size, first=n * size)) for n in range(10)]
    yield _rates("First round", size, rounds[0])
    yield _rates("Last round", size, rounds[-1])
    seconds, cpu, peaks, _ = zip(*rounds, strict=True)
    yield _checked(lab, "All ten", 10 * size, Usage(sum(seconds), sum(cpu), max(peaks)))


def idle(lab: Lab) -> Iterator[Row]:
    """A collector that has stored some traffic and follows a file, with nothing arriving."""
    lab.write_log("calls.jsonl", traffic.ordinary(100))
    with lab.collector("--tail", "litellm=*.jsonl") as collector:
        collector.process.until(lambda: _stored(collector) == 100)
        time.sleep(2)  # until the snapshot is published
        usage = collector.process.during(lambda: time.sleep(lab.scaled(10, least=1)))
    yield usage.row("Idle") | {"% of a core": 100 * usage.cpu / usage.seconds}


def feed(collector: Collector, calls: Iterable[Call]) -> Usage:
    requests = list(wire.batches(calls, wire.blob))
    return collector.process.during(lambda: send(by_grpc, collector.grpc, requests))


def _sent(
    lab: Lab,
    name: str,
    calls: list[Call],
    encoding: wire.Encoding,
    sender: Sender,
    batch: int = wire.BATCH,
    connections: int = 4,
) -> Row:
    requests = list(wire.batches(calls, encoding, batch))
    with lab.collector() as collector:
        address = collector.grpc if sender is by_grpc else collector.http
        usage = collector.process.during(lambda: send(sender, address, requests, connections))
    megabytes = sum(len(request.body) for request in requests) / 1e6
    return _checked(lab, name, len(calls), usage) | {"MB/s sent": megabytes / usage.seconds}


def _stored(collector: Collector) -> int:
    counts = re.findall(r'_total{outcome="stored"\S* (\S+)', get(collector.http, "/metrics"))
    return round(sum(map(float, counts)))


def _checked(lab: Lab, name: str, count: int, usage: Usage) -> Row:
    lab.expect_stored(count)
    return _rates(name, count, usage) | {"Bytes a span": lab.stored_bytes() // count}


def _rates(name: str, count: int, usage: Usage) -> Row:
    return {
        "Traffic": name,
        "Spans": count,
        "Spans/s": round(count / usage.seconds),
        "CPU µs a span": round(usage.cpu / count * 1e6),
        "Peak MB": usage.peak_mb,
    }
