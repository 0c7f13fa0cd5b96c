"""Imports, watches, dry runs, erasure, repair and `latest`, each at two sizes."""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Iterator

import yaml

from benchmarks import traffic
from benchmarks.lab import COMPARE, RECEIPT, SUITE, Lab
from benchmarks.process import Row, expect

_SIZES = (1000, 10_000)
_CALLS_A_CASE = 10  # of live traffic, for the watch and the repair
_TOKEN = '[collector]\nread_token = "benchmark"\n'


def at_two_sizes(lab: Lab) -> Iterator[Row]:
    """Whole commands and scripts. The watch and the repair read ten calls for each case."""
    for size in _SIZES:
        cases = lab.scaled(size, 200)
        for row in (*_imports(lab.fresh(), cases), *_after_a_swap(lab.fresh(), cases)):
            yield row | {"Cases": cases}


def _imports(lab: Lab, cases: int) -> Iterator[Row]:
    pairs = [(call.messages[-1][1], call.answer) for call in traffic.questions(cases)]
    csv.writer(sheet := io.StringIO()).writerows([("question", "expected"), *pairs])
    lab.write("tests.csv", sheet.getvalue())
    tests = [
        {"vars": {"question": question}, "assert": [{"type": "icontains", "value": answer}]}
        for question, answer in pairs
    ]
    lab.write("tests.yaml", yaml.safe_dump({"prompts": ["Answer: {{question}}"], "tests": tests}))
    for kind, file in (("csv", "tests.csv"), ("promptfoo", "tests.yaml")):
        usage = lab.swapgate(f"import {kind} {file} --out {kind}.yaml --json")
        expect("tasks", json.loads(usage.output)["tasks"], cases)
        yield usage.row(f"`import {kind}`")


def _after_a_swap(lab: Lab, cases: int) -> Iterator[Row]:
    lab.draft_all(cases)
    lab.approve()
    with lab.models(settings=_TOKEN):
        usage = lab.swapgate(f"{COMPARE} --dry-run --requests requests.jsonl")
        expect("requests", (lab.folder / "requests.jsonl").read_bytes().count(b"\n"), 2 * cases)
        yield usage.row("`compare --dry-run --requests`")
        lab.swapgate(f"{COMPARE} --report report.html")
    yield lab.swapgate("latest --suite suite").row("`latest`")
    pinned = f"latest --suite suite --suite-file {SUITE} --baseline old"
    yield lab.swapgate(pinned).row("`latest --suite-file`")
    with lab.collector() as collector:
        yield lab.swapgate(f"latest --suite suite --url http://{collector.http}").row(
            "`latest --url`"
        )
    yield _python(lab, "latest", "'suite'")

    live = list(traffic.questions((1 + _CALLS_A_CASE) * cases))[cases:]
    log = lab.write_log("live.jsonl", live)
    lab.swapgate("capture --from litellm", log)
    log.unlink()
    yield lab.swapgate(f"watch --suite {SUITE} --since 9999d").row("`watch`")
    yield _python(lab, "watch", f"'{SUITE}', since='9999d'")

    (lab.folder / ".swapgate" / "live.duckdb").unlink()
    yield lab.swapgate("repair --yes").row("`repair`, without `live.duckdb`")
    expect("events after the repair", lab.count(), cases + len(live))

    usage = lab.swapgate("forget --yes", traffic.PERSON)
    erased = [c for c in json.loads((lab.folder / RECEIPT).read_bytes())["cases"] if not c["salt"]]
    expect("cases erased", len(erased), len(range(0, cases, traffic.PERSON_EVERY)))
    yield usage.row("`forget`, with a suite, receipts, requests and a report")


def _python(lab: Lab, function: str, arguments: str) -> Row:
    script = f"import swapgate; assert swapgate.{function}({arguments}).verdict == 'pass'"
    return lab.run(sys.executable, "-c", script).row(f"Python: `{function}`")
