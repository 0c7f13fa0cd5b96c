"""A new receipt for an old run, with a person's rulings in place of the judge's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.case import Template
from swapgate_evaluator.receipt.issue import Issued, seal
from swapgate_evaluator.receipt.keys import Signer, trusted_keys
from swapgate_evaluator.receipt.model import Overruled, Receipt, Result, Review, Role
from swapgate_evaluator.receipt.verify import verify

Rulings = Mapping[tuple[str, Role], Literal["pass", "fail"]]
"""A verdict for each answer that was ruled on, by case id and side."""


def reissue(config: Config, receipt: Receipt, rulings: Rulings, by: str) -> Issued:
    """Decide again under the same thresholds. The run keeps its times and its place in history."""
    if not by.strip() or not rulings:
        raise UsageError("A review needs the reviewer's name and at least one ruling")
    # Signing a review vouches for everything else in the receipt too.
    verify(receipt.model_dump_json().encode(), trusted_keys(config.data))
    cases = [case.model_copy() for case in receipt.cases]
    by_id = {case.id: case for case in cases}
    recorded = []
    for (case_id, side), verdict in rulings.items():
        result: Result | None = getattr(by_id.get(case_id), side, None)
        if result is None or not result.answered:
            raise UsageError(f"The {side} has no answer to the case {case_id!r} to rule on")
        recorded.append(Overruled(case=case_id, side=side, was=result.verdict, verdict=verdict))
        reasons = [f"ruled {verdict} by {by.strip()}", *result.reasons]
        # The judge's score goes with the judge's verdict, or it could still fail an `eval`.
        score = result.score if verdict == result.verdict else None
        ruled = {"verdict": verdict, "score": score, "probability": None, "reasons": reasons}
        setattr(by_id[case_id], side, result.model_copy(update=ruled))
    review = Review(
        by=by.strip(), receipt_id=receipt.id, content_hash=receipt.content_hash, rulings=recorded
    )
    facts = dict(receipt) | {"cases": cases, "review": review}
    templates = {t.id: Template(t.name, t.share) for t in receipt.templates if t.share is not None}
    return seal(config.data, Signer(config.data), facts, templates)
