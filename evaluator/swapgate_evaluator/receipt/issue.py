"""Deciding a finished run, then signing and keeping its receipt."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.datadir import DataDir
from swapgate_core.files import write_atomic
from swapgate_evaluator.canonical import content_hash, json_safe
from swapgate_evaluator.case import Suite, Template
from swapgate_evaluator.gate import Gate, decide
from swapgate_evaluator.gate.figures import Figures
from swapgate_evaluator.gate.reviews import more_reviews
from swapgate_evaluator.gate.routes import choose_routes
from swapgate_evaluator.receipt import model
from swapgate_evaluator.receipt.erase import as_file
from swapgate_evaluator.receipt.keys import Signer
from swapgate_evaluator.receipt.link import link_of
from swapgate_evaluator.receipt.text import salted, signed_part

TRIAL_PREFIX = "trial:"


@dataclass(frozen=True, kw_only=True)
class Run:
    """Everything that replay and judging found."""

    kind: model.Kind = "compare"
    suite: Suite
    baseline: model.ModelInfo | None
    candidate: model.ModelInfo
    judge: model.JudgeInfo
    cases: Sequence[model.CaseResult]
    spend_usd: float | None = None
    earlier_spend_usd: float = 0
    budget_usd: float | None = None
    prices: str | None = None
    stopped: str | None = None
    oldest_answer_at: str | None = None
    changes: model.Changes | None = None
    plan: model.Plan | None = None
    watch: model.Watch | None = None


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
    name, candidate = recorded_name(config, suite.name), json_safe(candidate)
    with history.running(config.data, kind, name, candidate) as started:

        def issue(run: Run) -> Issued:
            about = {field: getattr(run.suite, field) for field in model.SuiteInfo.model_fields}
            facts = {
                **vars(run),
                "suite": about | {"name": name},
                "thresholds": thresholds_of(config),
                "run_id": started.id,
                "started_at": started.started_at,
                "finished_at": _now(),
                "review": None,
            }
            issued = seal(config.data, signer, facts, run.suite.templates)
            if config.keep_runs:
                history.prune(config.data, name, candidate, kind, config.keep_runs)
            return issued

        yield issue


def thresholds_of(config: Config) -> model.Thresholds:
    return model.Thresholds.model_validate(config.gate, from_attributes=True)


def recorded_name(config: Config, suite_name: str) -> str:
    """The suite's name in receipts and the history. A trial is marked inside what is signed."""
    name: str = json_safe(suite_name)
    return TRIAL_PREFIX + name if config.trial else name


def seal(
    data: DataDir, signer: Signer, facts: Mapping[str, Any], templates: Mapping[str, Template]
) -> Issued:
    """Add what follows from `facts`, a receipt's other fields, then sign it into the chain."""
    # The verdict is drawn from the cases as they are stored, which is what a verifier sees.
    stored = [
        case.model_dump() if case.erased else salted(json_safe(case.model_dump()))
        for case in facts["cases"]
    ]
    cases = [model.CaseResult.model_validate(case) for case in stored]
    findings = _findings(facts, cases, {json_safe(key): t for key, t in templates.items()})
    with history.chaining(data) as chain:
        place = {
            "id": history.new_id(),
            "created_at": _now(),
            "sequence": len(chain) + 1,
            "previous": chain[-1].content_hash if chain else None,
        }
        unsigned = {"cases": [], "content_hash": "", "signatures": []}
        draft = model.Receipt.model_validate({**facts, **findings, **place, **unsigned})
        content = json_safe(draft.model_dump(exclude=set(unsigned))) | {"cases": stored}
        digest = content_hash(signed_part(content))
        signatures = [signature.model_dump() for signature in signer.sign(digest)]
        content |= {"content_hash": digest, "signatures": signatures}
        receipt = model.Receipt.model_validate(content | {"cases": cases})
        path = history.receipt_path(data, receipt.id)
        write_atomic(path, as_file(content))
        chain.append(link_of(receipt))
    return Issued(receipt, path)


def _findings(
    facts: Mapping[str, Any], cases: list[model.CaseResult], templates: Mapping[str, Template]
) -> dict[str, Any]:
    thresholds, kind, plan = facts["thresholds"], facts["kind"], facts["plan"]
    decision = decide(cases, thresholds, kind, templates, plan=plan, watch=facts["watch"])
    figures = Figures(cases, thresholds, templates)
    overall, regressed = figures.overall(), []
    if kind == "compare" and decision.verdict == "fail":
        regressed = Gate(cases, thresholds, templates).regressed_templates()
    if kind == "compare" and decision.verdict == "inconclusive":
        overall.more_reviews = more_reviews(cases, thresholds, templates)
    return {
        "version": model.VERSION,
        **decision._asdict(),
        "baseline": facts["baseline"] and figures.side(facts["baseline"], "baseline"),
        "candidate": figures.side(facts["candidate"], "candidate"),
        "routes": choose_routes(cases, plan) if plan else [],
        "overall": overall,
        "templates": figures.templates(regressed, also=templates if facts["watch"] else ()),
    }


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
