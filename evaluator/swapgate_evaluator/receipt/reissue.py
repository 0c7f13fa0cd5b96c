"""A new receipt for an old run, with a person's rulings in place of the judge's."""

from __future__ import annotations

from swapgate_core import history
from swapgate_core.config import Config
from swapgate_core.errors import UsageError
from swapgate_evaluator.gate.reviews import Rulings as Rulings
from swapgate_evaluator.gate.reviews import with_rulings
from swapgate_evaluator.receipt.issue import Issued, seal
from swapgate_evaluator.receipt.keys import Signer, trusted_keys
from swapgate_evaluator.receipt.model import Overruled, Receipt, Result, Review
from swapgate_evaluator.receipt.verify import verify


def newest_of_run(config: Config, receipt: Receipt) -> Receipt:
    """The same run as the data folder has it now: after its reviews, and without erased text."""
    chain = history.read_ledger(config.data).receipts
    links = [link for link in chain if link.run_id == receipt.run_id]
    if not links or not (path := history.receipt_path(config.data, links[-1].id)).exists():
        return receipt
    return verify(path.read_bytes(), trusted_keys(config.data))


def reissue(config: Config, receipt: Receipt, rulings: Rulings, by: str) -> Issued:
    """Decide again under the same thresholds. The run keeps its times and its earlier rulings."""
    if not (by := by.strip()) or not rulings:
        raise UsageError("A review needs the reviewer's name and at least one ruling")
    if receipt.kind not in ("compare", "eval"):
        raise UsageError(
            f"The verdict of a {receipt.kind} cannot be reviewed",
            "Run `swapgate compare --template` for the template in doubt, and review that.",
        )
    # Signing a review vouches for everything else in the receipt too.
    verify(receipt.model_dump_json(exclude_unset=True).encode(), trusted_keys(config.data))
    receipt = newest_of_run(config, receipt)
    earlier = receipt.review
    recorded = [
        ruling.model_copy(update={"by": ruling.by or earlier.by})
        for ruling in earlier.rulings
    ] if earlier else []  # fmt: skip
    before = {case.id: case for case in receipt.cases if not case.erased}
    for (case_id, side), verdict in rulings.items():
        result: Result | None = getattr(before.get(case_id), side, None)
        if result is None or not result.answered:
            raise UsageError(f"The {side} has no answer to the case {case_id!r} to rule on")
        was = result.verdict
        recorded.append(Overruled(case=case_id, side=side, was=was, verdict=verdict, by=by))
    review = Review(
        by=by,
        receipt_id=receipt.id,
        content_hash=receipt.content_hash,
        rulings=recorded,
        was=earlier.was if earlier else receipt.verdict,
    )
    facts = dict(receipt) | {"cases": with_rulings(receipt.cases, rulings, by), "review": review}
    return seal(config.data, Signer(config.data), facts, receipt.traffic())
