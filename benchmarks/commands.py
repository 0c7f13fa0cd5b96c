"""Every command on a small input, where start-up is most of the time."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks import gate, traffic
from benchmarks.lab import COMPARE, SUITE, SWAPGATE, Lab
from benchmarks.process import Row, expect

_CALLS = 100
_JOB = f"""[[jobs]]
name = "nightly"
cron = "@daily"
suite = "{SUITE}"
baseline = "old"
candidate = "new"
since = "9999d"
"""


def small_jobs(lab: Lab) -> Iterator[Row]:
    """Each command once, on 100 calls or cases, with a model that replies at once."""
    lab.fresh().draft_all(10)  # so that no row pays for compiling or a cold disk cache
    lab.write_log("calls.jsonl", traffic.questions(_CALLS))

    def timed(name: str, *arguments: str) -> Row:
        return lab.swapgate(name, *arguments).row(f"`{name}`")

    yield timed("--help")
    yield timed("compare --help")
    yield timed("capture", "--from", "litellm", "calls.jsonl")
    lab.expect_stored(_CALLS)
    with lab.start(*SWAPGATE, "collect", "--grpc=127.0.0.1:0", "--http=127.0.0.1:0") as collector:
        collector.announced("Listening")
        yield collector.finish(stop=True).row("`collect`, started and stopped")
    yield timed("status")
    yield timed("sql", "from traces limit 10")
    yield timed("redact", "calls.jsonl")
    yield timed("clusters")
    yield timed("build-evals", "--out", SUITE)
    yield lab.approve().row("`approve`")
    yield timed("public-key")
    with lab.models(settings=_JOB):
        yield gate.evaluate(lab, _CALLS)
        yield timed("schedule", "--once", "--force")
        lab.swapgate("latest --suite suite")  # exits 0 only if the job has gated
        yield lab.swapgate(COMPARE).row("`compare`")
    lab.expect_passed(_CALLS)
    yield from gate.read_receipt(lab)
    yield timed("forget", traffic.PERSON, "--yes")
    expect("events left", lab.count(), _CALLS - 1)
    yield timed("demo", "--dir", "tour")
