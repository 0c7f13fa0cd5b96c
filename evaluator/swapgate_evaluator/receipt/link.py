"""What the history keeps of a receipt."""

from __future__ import annotations

from swapgate_core.history import Link
from swapgate_evaluator.receipt.model import Receipt


def link_of(receipt: Receipt) -> Link:
    spend = receipt.spend_usd
    return Link(
        id=receipt.id,
        run_id=receipt.run_id,
        content_hash=receipt.content_hash,
        finished_at=receipt.finished_at,
        verdict=receipt.verdict,
        suite_hash=receipt.suite.hash,
        baseline=receipt.baseline.model if receipt.baseline else None,
        baseline_pass_rate=receipt.baseline.rate if receipt.baseline else None,
        candidate_pass_rate=receipt.candidate.rate,
        cases=len(receipt.cases),
        spend_usd=spend and round(spend - receipt.earlier_spend_usd, 10),
        reviewed_by=", ".join(receipt.review.reviewers) if receipt.review else None,
        judge=receipt.judge.name,
        prompts=sorted({change.new_hash for change in receipt.candidate.prompts}),
        partial=bool(receipt.suite.only),
    )
