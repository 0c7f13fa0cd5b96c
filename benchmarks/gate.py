"""Replaying suites, and the commands that read the receipts."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator

from benchmarks import traffic
from benchmarks.lab import COMPARE, RECEIPT, REPOSITORY, SUITE, Lab
from benchmarks.model import TIERS
from benchmarks.peers import promptfoo
from benchmarks.process import Row, expect

_SIZES = (1000, 10_000)
_TEMPLATES = 4
_NODE_VERIFIER = REPOSITORY / "sdk" / "dist" / "cli.js"


def compare(lab: Lab) -> Iterator[Row]:
    """Each case on two loopback models, with 64 calls in flight, from start-up to the result."""
    for size in _SIZES:
        project, cases = lab.fresh(), lab.scaled(size)
        project.draft_all(cases)
        project.approve()
        for delay in (0, 200):
            setting: Row = {"Cases": cases, "Reply ms": delay}
            with project.models(delay) as url:
                ours = project.swapgate(COMPARE)
                project.expect_passed(cases)
                yield ours.row("`compare`") | setting
                if lab.peers and size == _SIZES[0]:
                    calls = list(traffic.questions(cases))
                    theirs = promptfoo.evaluate(lab.peers, lab.fresh().folder, url, calls)
                    ratio: Row = {"Times as long": theirs.seconds / ours.seconds}
                    yield theirs.row(promptfoo.version(lab.peers)) | setting | ratio


def plan(lab: Lab) -> Iterator[Row]:
    """Eight candidates on four templates, beside a matrix of every model on every case.

    The four cheapest refuse too many requests, so the fifth is the right choice. 64 calls are in
    flight.
    """
    for size in _SIZES:
        project, calls = lab.fresh(), list(traffic.questions(lab.scaled(size, 400), _TEMPLATES))
        project.swapgate("capture --from litellm", project.write_log("cases.jsonl", calls))
        project.swapgate(f"build-evals --out {SUITE} --cases all")
        project.approve()
        flags = [f"--candidate={tier}" for tier in TIERS]
        for delay in (0, 200):
            setting: Row = {"Cases": len(calls), "Reply ms": delay}
            with project.models(delay, more=TIERS) as url:
                ours = project.swapgate(
                    f"plan --suite {SUITE} --baseline old --out {RECEIPT}", *flags
                )
                receipt = json.loads((project.folder / RECEIPT).read_bytes())
                expect(
                    "routes",
                    [route["model"] for route in receipt["routes"]],
                    ["tier4"] * _TEMPLATES,
                )
                yield ours.row("`plan`") | setting | {"Calls": receipt["plan"]["calls"]}
                if lab.peers and size == _SIZES[0] and delay:
                    theirs = promptfoo.evaluate(
                        lab.peers, lab.fresh().folder, url, calls, ["old", *TIERS]
                    )
                    setting |= {"Calls": receipt["plan"]["matrix_calls"]}
                    ratio: Row = {"Times as long": theirs.seconds / ours.seconds}
                    yield theirs.row(promptfoo.version(lab.peers)) | setting | ratio


def receipts(lab: Lab) -> Iterator[Row]:
    """The other commands whose work grows with the suite. The model replies at once."""
    for size in _SIZES:
        project, cases = lab.fresh(), lab.scaled(size)
        rows = [project.draft_all(cases).row("`build-evals --cases all`")]
        rows.append(project.approve().row("`approve`"))
        with project.models():
            rows.append(evaluate(project, cases))
            project.swapgate(COMPARE)
        project.expect_passed(cases)
        for row in (*rows, *read_receipt(project)):
            yield row | {"Cases": cases}


def evaluate(lab: Lab, cases: int) -> Row:
    usage = lab.swapgate(f"eval --suite {SUITE} --model new --save-baseline --out {RECEIPT}")
    lab.expect_passed(cases)
    return usage.row("`eval`")


def read_receipt(lab: Lab) -> Iterator[Row]:
    key = lab.swapgate("public-key")
    lab.write("public.pem", key.output)
    trusted = (RECEIPT, "--public-key", "public.pem")
    yield lab.swapgate("verify", *trusted).row("`verify`")
    if shutil.which("node") and _NODE_VERIFIER.exists():
        yield lab.run("node", _NODE_VERIFIER, *trusted).row("`swapgate-verify` in Node")
    else:
        yield {"Job": "`swapgate-verify` in Node: not built, run `make test-sdk`"}
    yield lab.swapgate("latest --suite suite").row("`latest`")
    for name in ("report.html", "report.md", "report.xml"):
        usage = lab.swapgate(f"report {RECEIPT} --out {name}")
        expect(f"{name} is written", (lab.folder / name).exists(), True)
        yield usage.row(f"`report --out {name}`")
