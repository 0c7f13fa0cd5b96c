"""Finding a suite's runs and their receipts."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_core.datadir import DataDir
from swapgate_core.errors import NotFoundError
from swapgate_core.history.ledger import (
    Kind,
    Link,
    Started,
    is_live,
    read_ledger,
    receipt_path,
    remove_receipts,
)


class PastRun(NamedTuple):
    run: Started
    receipt: Link | None  # its newest, so a review takes the place of the receipt that it rules on
    live: bool
    finished: int | None  # the place of its first receipt in the chain


def names_model(name: str, label: str) -> bool:
    """Whether `name` means the model that a receipt calls `label`. `MODEL` means `MODEL@URL`."""
    return label == name or label.startswith((f"{name}@http://", f"{name}@https://"))


def past_runs(
    data: DataDir, suite: str, candidate: str | None = None, kind: Kind = "compare"
) -> list[PastRun]:
    """A suite's runs, oldest first, including those that crashed or are still going."""
    before = read_ledger(data)
    runs = [
        run
        for run in before.runs
        if (run.suite, run.kind) == (suite, kind)
        and (candidate is None or names_model(candidate, run.candidate))
    ]
    issued = {link.run_id for link in before.receipts}
    live = {run.id for run in runs if run.id not in issued and is_live(data, run)}
    # Read again: a run that finished while we looked at its lock has not crashed.
    chain = read_ledger(data).receipts
    newest = {link.run_id: link for link in chain}
    first = {link.run_id: place for place, link in reversed(list(enumerate(chain)))}
    return [
        PastRun(run, newest.get(run.id), run.id in live and run.id not in newest, first.get(run.id))
        for run in runs
    ]


def prune(data: DataDir, suite: str, candidate: str, kind: Kind, keep: int) -> None:
    """Remove the receipts of all but the newest `keep` runs of this suite and candidate."""
    ledger = read_ledger(data)
    key = suite, candidate, kind
    ids = [run.id for run in ledger.runs if (run.suite, run.candidate, run.kind) == key]
    old = set(ids[:-keep])
    if doomed := {link.id for link in ledger.receipts if link.run_id in old and not link.removed}:
        remove_receipts(data, doomed)


def read_receipt(data: DataDir, receipt_id: str) -> bytes:
    for link in read_ledger(data).receipts:
        if link.id == receipt_id:
            return content_of(data, link)
    raise NotFoundError(f"There is no receipt {receipt_id!r}")


def content_of(data: DataDir, link: Link) -> bytes:
    try:
        return receipt_path(data, link.id).read_bytes()
    except FileNotFoundError as error:
        raise NotFoundError(
            f"The receipt {link.id} has been removed", "Restore it, or run the suite again."
        ) from error
