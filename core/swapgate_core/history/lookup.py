"""Finding a suite's runs, and the receipt that speaks for it now."""

from __future__ import annotations

from typing import NamedTuple

from swapgate_core.datadir import DataDir
from swapgate_core.errors import Exit, NotFoundError, SwapgateError
from swapgate_core.history.ledger import Kind, Link, Started, is_live, read_ledger, receipt_path

RECEIPTS_ROUTE = "/v1/receipts"
LIVE_RUNS_HEADER = "Swapgate-Live-Runs"
_HINTS = 3


class UnfinishedRunError(SwapgateError):
    """The run that counts has left no receipt."""

    exit_code = Exit.INCONCLUSIVE
    http_status = 409


class PastRun(NamedTuple):
    run: Started
    receipt: Link | None  # its newest, so a review takes the place of the receipt that it rules on
    live: bool
    finished: int | None  # the place of its first receipt in the chain


class Latest(NamedTuple):
    content: bytes
    live_runs: int  # which were passed over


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


def latest_receipt(
    data: DataDir, suite: str, candidate: str | None = None, kind: Kind = "compare"
) -> Latest:
    """The receipt of the last run to start, of those that have ended. It is not yet verified."""
    runs = past_runs(data, suite, candidate, kind)
    what = f"{kind} run of the suite {suite!r}" + (f" for {candidate}" if candidate else "")
    if not runs:
        newest = [run for run in reversed(read_ledger(data).runs) if run.kind == kind]
        known = list(dict.fromkeys(f"{run.suite!r} for {run.candidate}" for run in newest))
        hint = f" The latest runs are of {', '.join(known[:_HINTS])}." if known else ""
        raise NotFoundError(
            f"There is no {what}", f"Check the names, or run `swapgate {kind}`.{hint}"
        )
    ended = [past for past in runs if not past.live]
    if not ended:
        raise UnfinishedRunError(f"The first {what} is still going", "Ask again when it ends.")
    run, link, _, finished = ended[-1]
    if link is None or finished is None:
        raise UnfinishedRunError(
            f"The newest {what}, started at {run.started_at}, ended without a receipt",
            "Its own output says why, such as a suite that awaits approval. `--resume` finishes "
            "a run that was interrupted.",
        )
    if link.verdict == "pass":  # A run that began earlier but ended later is as new as this one.
        later = [past.receipt for past in ended if (past.finished or 0) > finished]
        link = next((other for other in later if other and other.verdict != "pass"), link)
    return Latest(_content(data, link), len(runs) - len(ended))


def read_receipt(data: DataDir, receipt_id: str) -> bytes:
    for link in read_ledger(data).receipts:
        if link.id == receipt_id:
            return _content(data, link)
    raise NotFoundError(f"There is no receipt {receipt_id!r}")


def _content(data: DataDir, link: Link) -> bytes:
    try:
        return receipt_path(data, link.id).read_bytes()
    except FileNotFoundError as error:
        raise NotFoundError(
            f"The receipt {link.id} has been removed", "Restore it, or run the suite again."
        ) from error
