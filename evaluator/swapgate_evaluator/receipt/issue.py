"""Deciding a finished run, then signing and keeping its receipt."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from swapgate_core.config import Config
from swapgate_core.files import ensure_secret, random_key, write_atomic
from swapgate_evaluator.canonical import content_hash
from swapgate_evaluator.case import Suite
from swapgate_evaluator.gate import decide, pass_rate
from swapgate_evaluator.receipt import model
from swapgate_evaluator.receipt.keys import HMAC_KEY_FILE, hmac_signature


@dataclass(frozen=True, kw_only=True)
class Run:
    """Everything that replay and judging found."""

    kind: model.Kind = "compare"
    suite: Suite
    baseline: model.ModelInfo | None
    candidate: model.ModelInfo
    judge: model.JudgeInfo
    cases: list[model.CaseResult]
    spend_usd: float | None = None
    budget_usd: float | None = None
    prices: str | None = None
    stopped: str | None = None
    changes: model.Changes | None = None


class Issued(NamedTuple):
    receipt: model.Receipt
    path: Path


@contextlib.contextmanager
def recording(
    config: Config, suite: Suite, candidate: str, kind: model.Kind = "compare"
) -> Iterator[Callable[[Run], Issued]]:
    """Bracket a run, from before its first call. Yields the function that issues its receipt."""
    key = ensure_secret(config.data.create().keys / HMAC_KEY_FILE, random_key).strip()

    def issue(run: Run) -> Issued:
        receipt = _decided(config, run)
        unsigned = receipt.model_dump(exclude={"content_hash", "signatures"})
        receipt.content_hash = content_hash(unsigned)
        receipt.signatures = [hmac_signature(key, receipt.content_hash)]
        path = config.data.receipts / f"{receipt.id}.json"
        write_atomic(path, receipt.model_dump_json(indent=1) + "\n")
        return Issued(receipt, path)

    yield issue


def _decided(config: Config, run: Run) -> model.Receipt:
    thresholds = model.Thresholds(**config.gate.model_dump())
    decision, now = decide(run.cases, thresholds, run.kind), datetime.now(UTC)
    return model.Receipt(
        version=1,
        kind=run.kind,
        changes=run.changes,
        id=f"{now:%Y%m%dT%H%M%SZ}-{os.urandom(3).hex()}",
        created_at=now.isoformat(timespec="seconds"),
        verdict=decision.verdict,
        reasons=decision.reasons,
        stopped=run.stopped,
        suite=model.SuiteInfo.model_validate(run.suite, from_attributes=True),
        baseline=_side(run.baseline, [c.baseline for c in run.cases if c.baseline])
        if run.baseline
        else None,
        candidate=_side(run.candidate, [case.candidate for case in run.cases]),
        judge=run.judge,
        thresholds=thresholds,
        spend_usd=run.spend_usd,
        budget_usd=run.budget_usd,
        prices=run.prices,
        cases=run.cases,
        content_hash="",
        signatures=[],
    )


def _side(info: model.ModelInfo, results: list[model.Result]) -> model.Side:
    return model.Side(**info.model_dump(), pass_rate=float(pass_rate(results)))
