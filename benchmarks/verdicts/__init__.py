"""How often the gate's verdict is right, on applications whose truth is known."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from starlette.applications import Starlette
from starlette.routing import Route

from benchmarks.lab import RECEIPT, SUITE, SWAPGATE, Lab
from benchmarks.process import Row
from benchmarks.verdicts.applications import APPLICATIONS
from benchmarks.verdicts.models import MODELS, Ability, Provider
from swapgate_core.errors import Exit
from swapgate_core.web import serve_http

_CASES = 300
_CANDIDATES = [name for name in MODELS if name.startswith(("good", "worse"))]
_GOOD_WITHIN, _WORSE_BY = 2.5, 8  # points; nearer the margin of 5, either verdict can be defended
_OUTCOMES = ("Right", "Inconclusive", "Worse passed", "Good failed")


def accuracy(lab: Lab) -> Iterator[Row]:
    """`compare` with default settings on unedited drafts of eight made-up applications.

    A good candidate is within 2.5 points of the baseline, a worse one is 8 or more below it, and
    those in between are left out. Half word their answers differently. An able judge is right nine
    times in ten, a lenient one passes everything, and an absent one refuses to grade.
    """
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for name, application in APPLICATIONS.items():
        provider = Provider(application, lab.scaled(_CASES), seed=name)
        for ability, tally in _trials(lab.fresh(), provider):
            tallies[ability, "closed" if application.closed else "open"] += tally
    for (judge, answers), tally in sorted(tallies.items()):
        counts: Row = {outcome: tally[outcome] for outcome in _OUTCOMES}
        effort: Row = {"Gradings a call": tally["grading"] / tally["answer"]}
        yield {"Judge": judge, "Answers": answers} | counts | effort


def _trials(lab: Lab, provider: Provider) -> Iterator[tuple[Ability, Counter[str]]]:
    lab.write("calls.jsonl", "".join(f"{json.dumps(call)}\n" for call in provider.traffic()))
    lab.swapgate("capture --from litellm calls.jsonl")
    lab.swapgate(f"build-evals --out {SUITE} --cases all")
    lab.approve()
    app = Starlette(routes=[Route("/v1/chat/completions", provider.complete, methods=["POST"])])
    drops = {name: provider.true_drop(name) for name in _CANDIDATES}
    is_good = {n: d <= _GOOD_WITHIN for n, d in drops.items() if not _GOOD_WITHIN < d < _WORSE_BY}
    with serve_http(app, "127.0.0.1:0") as port:
        url = f"http://127.0.0.1:{port}/v1"
        for ability in get_args(Ability):
            for candidate, good in is_good.items():
                provider.ability, provider.calls = ability, Counter()
                verdict = _verdict(lab, f"baseline@{url}", f"{candidate}@{url}", ability)
                yield ability, provider.calls + Counter([_outcome(verdict, good=good)])


def _verdict(lab: Lab, baseline: str, candidate: str, group: str) -> str:
    lab.write("swapgate.toml", f'run_group = "{group}"')  # so no run reuses another judge's grades
    flags = f"compare --suite {SUITE} --out {RECEIPT} --budget none".split()
    with lab.start(*SWAPGATE, *flags, "--baseline", baseline, "--candidate", candidate) as process:
        process.finish(codes=(0, Exit.FAIL, Exit.INCONCLUSIVE))
    return str(json.loads((lab.folder / RECEIPT).read_bytes())["verdict"])


def _outcome(verdict: str, *, good: bool) -> str:
    if verdict == "inconclusive":
        return "Inconclusive"
    if (verdict == "pass") == good:
        return "Right"
    return "Worse passed" if verdict == "pass" else "Good failed"
