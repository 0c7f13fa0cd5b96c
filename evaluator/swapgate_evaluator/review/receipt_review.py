"""The actions of the blind review. Each ruling is on disk before it is acknowledged."""

from __future__ import annotations

import contextlib
import secrets
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from swapgate_core.chat import text_of
from swapgate_core.config import Config
from swapgate_core.errors import NotFoundError, UsageError
from swapgate_core.files import exclusive, write_atomic
from swapgate_core.versioned import Versioned, read_versioned
from swapgate_evaluator.case import Case, Request
from swapgate_evaluator.gate.reviews import Ruling, Rulings, agreement, more_reviews, with_rulings
from swapgate_evaluator.receipt.issue import Issued
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Role
from swapgate_evaluator.receipt.reissue import reissue
from swapgate_evaluator.report.diff import answer_text, differences, excerpt, is_mostly_alike
from swapgate_evaluator.review.blind import Pair, blind_pairs, masked, model_names
from swapgate_evaluator.review.shown import View, macro_html, recording_of, request_html

VERSION = 1

FindCase = Callable[[CaseResult], Case | None]
"""The case as it was run, if its suite or its stored call is at hand."""


class _Progress(Versioned):
    seed: str
    rulings: dict[str, dict[Literal["baseline", "candidate"], Literal["pass", "fail"]]]


class ReceiptReview(contextlib.ExitStack):
    """Of the newest receipt of a run. Hold `lock` while an action runs, and close it after."""

    def __init__(self, config: Config, receipt: Receipt, find_case: FindCase) -> None:
        super().__init__()
        if receipt.kind not in ("compare", "eval"):
            raise UsageError(
                f"The verdict of a {receipt.kind} cannot be reviewed",
                "Run `swapgate compare --template` for the template in doubt, and review that.",
            )
        self.lock = threading.Lock()
        self.issued: Issued | None = None
        self.receipt, self._config, self._find_case = receipt, config, find_case
        self._path = config.data.root / "reviews" / f"{receipt.id}.json"
        self._progress = _read_progress(self._path)
        self.pairs = blind_pairs(receipt, self._progress.seed)
        self._names = model_names(receipt)
        self._templates = {template.id: template.name for template in receipt.templates}
        try:
            self.enter_context(exclusive(self._path.with_suffix(".lock")))
        except BlockingIOError:
            raise UsageError("This receipt is open in another review", "End that first.") from None

    def actions(self) -> list[Callable[..., object]]:
        return [self.view, self.reference, self.rule, self.issue]

    def refresh(self, receipt: Receipt) -> None:
        """Take the same receipt as it was read again, as cases may have been erased from it."""
        with self.lock:
            if receipt is not self.receipt:
                self.receipt, self.pairs = receipt, blind_pairs(receipt, self._progress.seed)

    @property
    def ruled(self) -> int:
        return sum(pair.case.id in self._progress.rulings for pair in self.pairs)

    def view(self, at: int = 0, skip_ruled: bool = False) -> View:
        at = max(min(at, len(self.pairs) - 1), 0)
        rulings = self._progress.rulings
        if skip_ruled:
            onward = (*range(at, len(self.pairs)), *range(at))
            at = next((i for i in onward if self.pairs[i].case.id not in rulings), at)
        pair = self._pair(at)
        case, ruling = self._find_case(pair.case), rulings.get(pair.case.id, {})
        request = case.request if case else Request([{"role": "user", "content": pair.case.prompt}])
        return {
            "at": at,
            "total": len(self.pairs),
            "ruled": self.ruled,
            "template": self._templates.get(pair.case.template, pair.case.template),
            "must_pass": pair.case.must_pass,
            "request": request_html(request),
            "whole": case is not None,
            "rubric": case and case.rubric,
            "has_reference": bool(case and case.recorded),
            "answers": self._answers(pair, "\n".join(map(text_of, request.messages))),
            "verdicts": [ruling.get(role) for role in pair.roles],
        }

    def reference(self, at: int) -> str:
        """Sent only when asked for, since production's answer may resemble the baseline's."""
        case = self._find_case(self._pair(at).case)
        return request_html(Request([]), recording_of(case) if case else [])

    def rule(self, at: int, verdicts: tuple[Ruling, Ruling] | None) -> View:
        """On the left answer and the right, and move on. None takes the ruling back."""
        pair, rulings = self._pair(at), dict(self._progress.rulings)
        if verdicts:
            sides = zip(pair.roles, verdicts, pair.results(), strict=True)
            rulings[pair.case.id] = {role: verdict for role, verdict, result in sides if result}
        else:
            rulings.pop(pair.case.id, None)
        progress = msgspec.structs.replace(self._progress, rulings=rulings)
        write_atomic(self._path, msgspec.json.encode(progress), 0o600)
        self._progress = progress
        return self.view(at, skip_ruled=True)

    def outlook(self) -> View:
        """How many more rulings a verdict needs. It changes nothing, so it needs no lock."""
        receipt = self.receipt
        cases = with_rulings(receipt.cases, self._rulings(), "you")
        more = None
        if receipt.kind == "compare":
            more = more_reviews(cases, receipt.thresholds, receipt.traffic())
        agreed, answers = agreement(cases)
        return {"more": more, "agreed": agreed, "judged": answers}

    def issue(self, by: str) -> View:
        self.issued = reissue(self._config, self.receipt, self._rulings(), by)
        self._path.unlink(missing_ok=True)
        return {"verdict": self.issued.receipt.verdict, "id": self.issued.receipt.id}

    def _rulings(self) -> Rulings:
        """Without those on cases that have been erased since."""
        rulings = self._progress.rulings
        found: dict[tuple[str, Role], Ruling] = {}
        for pair in self.pairs:
            for role, verdict in rulings.get(pair.case.id, {}).items():
                found[pair.case.id, role] = verdict
        return found

    def _pair(self, at: int) -> Pair:
        if self.issued:
            raise NotFoundError("This review has ended with a new receipt", "Reload to go on.")
        if at not in range(len(self.pairs)):
            raise NotFoundError("There is no such case.")
        return self.pairs[at]

    def _answers(self, pair: Pair, request: str) -> list[str | None]:
        results = pair.results()
        left, right = (masked(answer_text(r), self._names, request) if r else "" for r in results)
        pieces = differences(left, right)
        if not (all(results) and is_mostly_alike(pieces)):
            pieces = excerpt(left), excerpt(right)
        shown = zip(results, pieces, strict=True)
        return [macro_html("marked", answer) if result else None for result, answer in shown]


def _read_progress(path: Path) -> _Progress:
    kept = read_versioned(path, _Progress, VERSION, "Delete it to start again.")
    return kept or _Progress(VERSION, secrets.token_hex(), {})
