"""Deciding a finished run, then signing and keeping its receipt."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.files import write_atomic
from swapgate_evaluator.canonical import content_hash, portable
from swapgate_evaluator.case import Suite, Template
from swapgate_evaluator.gate import decide
from swapgate_evaluator.gate.figures import Figures
from swapgate_evaluator.receipt import model
from swapgate_evaluator.receipt.keys import Signer

TRIAL_PREFIX = "trial:"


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
    """Bracket a run, from before its first call. Yields the function that issues its receipt.

    A run that leaves the block without a receipt stays in the history as one that crashed.
    """
    signer = Signer(config.data)
    thresholds = model.Thresholds.model_validate(config.gate, from_attributes=True)
    name = recorded_name(config, suite.name)
    with history.running(config.data, kind, name, portable(candidate)) as started:

        def issue(run: Run) -> Issued:
            named = replace(run.suite, name=name)
            facts = {
                **vars(run),
                "suite": model.SuiteInfo.model_validate(named, from_attributes=True),
                "thresholds": thresholds,
                "run_id": started.id,
                "started_at": started.started_at,
                "finished_at": _now(),
                "review": None,
            }
            return seal(config.data, signer, facts, run.suite.templates)

        yield issue


def recorded_name(config: Config, suite_name: str) -> str:
    """The suite's name in receipts and the history. A trial is marked inside what is signed."""
    name: str = portable(suite_name)
    return TRIAL_PREFIX + name if config.trial else name


def seal(
    data: DataDir, signer: Signer, facts: Mapping[str, Any], templates: Mapping[str, Template]
) -> Issued:
    """Add what follows from `facts`, a receipt's other fields, then sign it into the chain."""
    # The verdict is drawn from the cases as they are stored, which is what a verifier sees.
    stored = [portable(case.model_dump()) for case in facts["cases"]]
    cases = [model.CaseResult.model_validate(case) for case in stored]
    findings = _findings(facts, cases, {portable(key): t for key, t in templates.items()})
    with history.chaining(data) as chain:
        place = {
            "id": history.new_id(),
            "created_at": _now(),
            "sequence": len(chain) + 1,
            "previous": chain[-1].content_hash if chain else None,
        }
        unsigned = {"cases": [], "content_hash": "", "signatures": []}
        draft = model.Receipt.model_validate({**facts, **findings, **place, **unsigned})
        content = portable(draft.model_dump(exclude=set(unsigned))) | {"cases": stored}
        digest = content_hash(content)
        signatures = [signature.model_dump() for signature in signer.sign(digest)]
        content |= {"content_hash": digest, "signatures": signatures}
        receipt = model.Receipt.model_validate(content | {"cases": cases})
        path = history.receipt_path(data, receipt.id)
        write_atomic(path, msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")
        chain.append(_link(receipt))
    return Issued(receipt, path)


def _findings(
    facts: Mapping[str, Any], cases: list[model.CaseResult], templates: Mapping[str, Template]
) -> dict[str, Any]:
    thresholds, kind = facts["thresholds"], facts["kind"]
    names = {key: template.name for key, template in templates.items()}
    figures = Figures(cases, thresholds, templates)
    return {
        "version": model.VERSION,
        **decide(cases, thresholds, kind, names)._asdict(),
        "baseline": facts["baseline"] and figures.side(facts["baseline"], "baseline"),
        "candidate": figures.side(facts["candidate"], "candidate"),
        "overall": figures.overall(),
        "templates": figures.templates(kind),
    }


def _link(receipt: model.Receipt) -> history.Link:
    return history.Link(
        id=receipt.id,
        run_id=receipt.run_id,
        content_hash=receipt.content_hash,
        finished_at=receipt.finished_at,
        verdict=receipt.verdict,
        suite_hash=receipt.suite.hash,
        baseline=receipt.baseline.model if receipt.baseline else None,
        baseline_pass_rate=receipt.baseline.pass_rate if receipt.baseline else None,
        candidate_pass_rate=receipt.candidate.pass_rate,
        cases=len(receipt.cases),
        spend_usd=receipt.spend_usd,
        reviewed_by=receipt.review.by if receipt.review else None,
    )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
