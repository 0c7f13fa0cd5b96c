"""The layout of the receipts folder.

    ID.json              a receipt, never changed but to erase the text of a case
    history/ledger.json  every run in order of starting, and every receipt in order of issue
    history/ID.lock      held by the process of a run for as long as it lives
    history/*.unrecorded an empty file for a run that could not be written to the ledger

The ledger is replaced whole under a lock, so readers need none. Paths are made of ids alone:
names of suites and models are users' text.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import math
import os
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from swapgate_core.datadir import DataDir
from swapgate_core.files import exclusive
from swapgate_core.versioned import Versioned, read_versioned, write_versioned

VERSION = 2

Kind = Literal["compare", "eval", "plan", "watch"]
Verdict = Literal["pass", "fail", "inconclusive"]
Id = Annotated[str, msgspec.Meta(pattern=r"^\d{8}T\d{6}Z-[0-9a-f]+$")]


class Started(msgspec.Struct, frozen=True, kw_only=True):
    id: Id
    kind: Kind
    suite: str
    candidate: str
    started_at: str


class Link(msgspec.Struct, frozen=True, kw_only=True):
    """A receipt's place in the chain, with enough of its content to draw a trend."""

    id: Id
    run_id: Id
    content_hash: str
    finished_at: str
    verdict: Verdict
    suite_hash: str
    baseline: str | None
    baseline_pass_rate: float | None
    candidate_pass_rate: float
    cases: int
    spend_usd: float | None  # less what an earlier receipt has reported for the same answers
    reviewed_by: str | None
    judge: str | None = None
    prompts: list[str] = []  # the hashes of the changed prompts that the verdict rests on
    partial: bool = False  # only some of the suite's templates ran
    removed: bool = False  # its file was pruned or erased


class Ledger(Versioned):
    runs: list[Started]
    receipts: list[Link]


_enclosing: ContextVar[tuple[Path, Started] | None] = ContextVar("run", default=None)


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{os.urandom(4).hex()}"


def receipt_path(data: DataDir, receipt_id: str) -> Path:
    return data.receipts / f"{receipt_id}.json"


def ledger_path(data: DataDir) -> Path:
    return data.receipts / "history" / "ledger.json"


def read_ledger(data: DataDir) -> Ledger:
    remedy = "Restore it, or move it away to begin a new history."
    return read_versioned(ledger_path(data), Ledger, VERSION, remedy) or Ledger(VERSION, [], [])


@contextlib.contextmanager
def running(
    data: DataDir, kind: Kind, suite: str, candidate: str, *, joinable: bool = False
) -> Iterator[Started]:
    """Record that a run has started, and show it as live until the block or the process ends.

    A block for the same suite and candidate inside a `joinable` one is the same run. So a caller
    can begin a run before reading its suite, and a crash from then on counts against it.
    """
    if outer := _enclosing.get():
        root, run = outer
        if (root, run.kind, run.suite, run.candidate) == (data.root, kind, suite, candidate):
            yield run
            return
    run_id = new_id()
    lock = _lock_path(data, run_id)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    run = Started(id=run_id, kind=kind, suite=suite, candidate=candidate, started_at=now)
    try:
        with exclusive(lock):
            # An empty file needs no disk space, so it stays to block `latest` on a full disk.
            marker = lock.with_name(unrecorded_name(kind, suite, candidate))
            try:
                with _editing(data) as ledger:
                    ledger.runs.append(run)
            except OSError:
                marker.touch()
                raise
            marker.unlink(missing_ok=True)
            _enclosing.set((data.root, run) if joinable else outer)
            yield run
    finally:
        _enclosing.set(outer)
        lock.unlink(missing_ok=True)


def unrecorded_name(kind: Kind, suite: str, candidate: str | None) -> str:
    """With no candidate, a pattern for them all."""

    def digest(text: str) -> str:
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    model = "*" if candidate is None else digest(candidate.partition("@http")[0])
    return f"{kind}-{digest(suite)}-{model}.unrecorded"


def is_live(data: DataDir, run: Started) -> bool:
    try:
        with _lock_path(data, run.id).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextlib.contextmanager
def chaining(data: DataDir) -> Iterator[list[Link]]:
    """Yield the chain to one writer at a time, who writes a receipt and then appends its link.

    A crash between the two leaves a file outside the chain, and a run that did not finish.
    """
    with _editing(data) as ledger:
        yield ledger.receipts


def remove_receipts(data: DataDir, ids: Collection[str]) -> None:
    """Delete these receipts' files. Their links stay, so the chain and the trends stay whole."""
    with chaining(data) as chain:
        chain[:] = [replace(link, removed=True) if link.id in ids else link for link in chain]
    for receipt_id in ids:
        receipt_path(data, receipt_id).unlink(missing_ok=True)


@contextlib.contextmanager
def _editing(data: DataDir) -> Iterator[Ledger]:
    with exclusive(_lock_path(data, "ledger"), wait=math.inf):
        ledger = read_ledger(data)
        yield ledger
        ledger.version = VERSION
        write_versioned(ledger_path(data), ledger)


def _lock_path(data: DataDir, name: str) -> Path:
    return ledger_path(data).with_name(f"{name}.lock")
