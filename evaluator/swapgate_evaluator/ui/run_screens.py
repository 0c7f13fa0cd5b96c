"""The history of runs, one run's report and cases, and one run against another."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator

from pydantic import PositiveInt

from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_evaluator.case import Request
from swapgate_evaluator.gate.tally import has_broken, is_decided
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.report import html
from swapgate_evaluator.report.content import is_spared, verdict_label
from swapgate_evaluator.report.conversation import conversation
from swapgate_evaluator.report.trend import all_runs, series, trend_of
from swapgate_evaluator.review.shown import recording_of
from swapgate_evaluator.ui.jobs import Jobs
from swapgate_evaluator.ui.receipts import Receipts
from swapgate_evaluator.ui.screen import PAGE_SIZE, Screen, draw

_TRENDS = 4
OUTCOMES = {
    "Regressed": "fail",
    "Undecided": "warn",
    "Failed": "plain",
    "Improved": "accent",
    "Passed": "pass",
    "Not needed": "plain",
}
"""In the order of the list, each with its colour."""


class RunScreens:
    def __init__(self, config: Config, receipts: Receipts, jobs: Jobs) -> None:
        self._config, self._receipts, self._jobs = config, receipts, jobs

    def runs(self, suite: str = "", kind: str = "", page: PositiveInt = 1) -> Screen:
        every = all_runs(self._config.data)
        runs = [r for r in every if suite in ("", r.run.suite) and kind in ("", r.run.kind)]
        values = {
            "runs": runs[::-1],
            "trends": series(runs)[:_TRENDS],
            "suites": list(dict.fromkeys(past.run.suite for past in reversed(every))),
            "jobs": self._jobs.running(),
        }
        return draw(
            "runs", "Runs", "runs", query={"suite": suite, "kind": kind}, page=page, **values
        )

    def run(self, id: str) -> Screen:
        receipt = self._receipts.get(id)
        trend = trend_of(self._config.data, receipt)
        values = html.values(receipt, trend, os.path.relpath(self._receipts.path(id)), linked=True)
        return self._draw("run", **values)

    def signature(self, id: str) -> Screen:
        return draw("signature", id, "runs", problem=self._receipts.problem(id))

    def cases(
        self,
        run: str,
        q: str = "",
        template: str = "",
        model: str = "",
        outcome: str = "",
        page: PositiveInt = 1,
    ) -> Screen:
        """Of a plan, those of its routes, or else those that were tried on `model`."""
        receipt, text = self._receipts.get(run), q.strip().casefold()
        found = [
            (_outcome(receipt, case), case)
            for case in (_tried_on(model, receipt.cases) if model else receipt.cases)
            if template in ("", case.template)
            and (not text or text in "\n".join(_texts(case)).casefold())
        ]
        rows = [
            row for name in OUTCOMES if outcome in ("", name) for row in found if row[0] == name
        ]
        counts = Counter(name for name, _ in found)
        outcomes = [(name, f"{name} ({counts[name]:,})") for name in OUTCOMES if counts[name]]
        query = {"run": run, "q": q, "template": template, "model": model, "outcome": outcome}
        return self._draw("cases", receipt, rows=rows, outcomes=outcomes, query=query, page=page)

    def case(self, run: str, id: str) -> Screen:
        receipt = self._receipts.get(run)
        if not (case := next((case for case in receipt.cases if case.id == id), None)):
            raise NotFoundError("This run has no such case.")
        whole = self._receipts.whole_case(receipt, case)
        shown = conversation(Request([{"role": "user", "content": case.prompt}]))
        if whole:
            after = recording_of(whole)
            if receipt.watch:  # the stored call is the live one, and no earlier recording
                after = [message | {"role": "answer"} for message in after[:1]]
            shown = conversation(whole.request, after)
        values = {"case": case, "whole": whole, "shown": shown, "outcome": _outcome(receipt, case)}
        return self._draw("case", receipt, **values)

    def diff(self, a: str = "", b: str = "", page: PositiveInt = 1) -> Screen:
        if not (a and b):
            raise UsageError("Choose two runs to compare.")
        first, second = self._receipts.get(a), self._receipts.get(b)
        earlier = {case.id: case for case in first.cases}
        shared = [(earlier[case.id], case) for case in second.cases if case.id in earlier]
        decided = [pair for pair in shared if all(case.candidate.decided for case in pair)]
        changed = [(x, y) for x, y in decided if x.candidate.verdict != y.candidate.verdict]
        changed.sort(key=lambda pair: pair[1].candidate.verdict)
        values = {"shared": len(shared), "decided": len(decided), "changed": changed, "page": page}
        return draw("diff", "One run against another", "runs", first=first, second=second, **values)

    def _draw(self, template: str, receipt: Receipt, **values: object) -> Screen:
        others = [
            past
            for past in reversed(all_runs(self._config.data))
            if past.receipt and not past.receipt.removed and past.run.id != receipt.run_id
            if past.run.suite == receipt.suite.name and past.run.kind == receipt.kind != "watch"
        ]
        values |= {
            "names": {template.id: template.name for template in receipt.templates},
            "tones": OUTCOMES | ({"Failed": "fail"} if receipt.watch else {}),
            "others": others[:PAGE_SIZE],
            "newest": self._receipts.newest(receipt.id).id,
        }
        verdict = verdict_label(receipt.verdict, receipt.review).upper()
        title = f"{verdict}: {receipt.candidate.model} on {receipt.suite.name}"
        return draw(template, title, "runs", receipt=receipt, **values)


def _outcome(receipt: Receipt, case: CaseResult) -> str:
    if not is_decided(case):
        return "Not needed" if is_spared(receipt, case) else "Undecided"
    if case.candidate.verdict == "fail":
        return "Regressed" if has_broken(case) else "Failed"
    return "Improved" if case.baseline and case.baseline.verdict == "fail" else "Passed"


def _tried_on(model: str, cases: list[CaseResult]) -> Iterator[CaseResult]:
    """With that model's answers as the candidate's: to a repaired prompt, if it was sent one."""
    for case in cases:
        if pairs := [pair for pair in case.pairs if pair.model == model]:
            pair = max(pairs, key=lambda pair: pair.repaired)
            sides = {"baseline": pair.baseline, "candidate": pair.candidate, "pairs": []}
            yield case.model_copy(update=sides)


def _texts(case: CaseResult) -> Iterator[str]:
    yield from (case.id, case.prompt)
    for result in filter(None, (case.baseline, case.candidate, *(p.candidate for p in case.pairs))):
        yield result.output or ""
        yield from result.reasons
        yield from map(str, result.tool_calls)
