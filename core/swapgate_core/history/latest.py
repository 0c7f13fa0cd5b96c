"""Choosing the receipt that speaks for a suite now. The caller verifies it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from swapgate_core.datadir import DataDir
from swapgate_core.errors import Exit, NotFoundError, SwapgateError, UsageError
from swapgate_core.history.ledger import Kind, Link, ledger_path, read_ledger, unrecorded_name
from swapgate_core.history.lookup import PastRun, content_of, names_model, past_runs

RECEIPTS_ROUTE = "/v1/receipts"
LIVE_RUNS_HEADER = "Swapgate-Live-Runs"
_HINTS = 3


class UnfinishedRunError(SwapgateError):
    """The run that counts has left no receipt."""

    exit_code = Exit.INCONCLUSIVE
    http_status = 409


class Selection(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a receipt must be about. It is also the query of the collector's route."""

    suite: str
    candidate: str | None = None
    kind: Kind | None = None  # by default `compare`, or `plan` for a suite that has only plans
    baseline: str | None = None
    suite_hash: str | None = None
    prompts: frozenset[str] = frozenset()  # the hashes of the changed prompts
    max_age_s: float = 36 * 3600  # how far back a failure or another candidate matters

    def mismatch(self, candidate: str, link: Link) -> str | None:
        """Why a run of the right suite and kind does not count."""
        if self.candidate is not None and not names_model(self.candidate, candidate):
            return f"is for {candidate}"
        if self.baseline is not None and not names_model(self.baseline, link.baseline or ""):
            return f"has the baseline {link.baseline}"
        if self.suite_hash not in (None, link.suite_hash):
            return "is of another version of the suite"
        if self.prompts != set(link.prompts):
            if not self.prompts:
                return "needed a changed prompt, which --prompt must name"
            return "did not test exactly the prompts that --prompt names"
        if self.kind == "compare" and link.baseline == candidate and not link.prompts:
            return "compares a model with itself"
        if link.partial and link.verdict != "fail":
            return "covers only some of the templates"
        return None


class Latest(NamedTuple):
    content: bytes
    live_runs: int  # which were passed over


def latest_receipt(data: DataDir, wanted: Selection) -> Latest:
    """The receipt of the last run to start, of those that have ended and that count."""
    kind = wanted.kind or _default_kind(data, wanted)
    wanted = msgspec.structs.replace(wanted, kind=kind)
    what = f"{kind} run of the suite {wanted.suite!r}"
    what += f" for {wanted.candidate}" if wanted.candidate else ""
    since = time.time() - wanted.max_age_s
    markers = ledger_path(data).parent.glob(unrecorded_name(kind, wanted.suite, wanted.candidate))
    if any(marker.stat().st_mtime > since for marker in markers):
        raise UnfinishedRunError(
            f"The newest {what} could not be recorded", "Free some disk space, and run it again."
        )
    runs = _runs_that_count(data, wanted, kind, what)
    ended = [past for past in runs if not past.live]
    if not ended:
        raise UnfinishedRunError(f"The first {what} is still going", "Ask again when it ends.")
    recent = [past for past in ended if _seconds(past.run.started_at) > since]
    candidates = list(dict.fromkeys(past.run.candidate for past in recent))
    if wanted.candidate is None and len(candidates) > 1 and kind in ("compare", "eval"):
        raise UsageError(
            f"The suite {wanted.suite!r} has recent runs for {', '.join(candidates)}",
            "Name one with --candidate.",
        )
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
    if link.verdict == "pass" and kind in ("compare", "eval"):
        link = _standing_failure([past.receipt for past in recent if past.receipt]) or link
    return Latest(content_of(data, link), len(runs) - len(ended))


def _default_kind(data: DataDir, wanted: Selection) -> Kind:
    """A comparison of other prompts answers another question, so it does not hide a plan."""
    if wanted.candidate is not None or not past_runs(data, wanted.suite, kind="plan"):
        return "compare"
    links = [past.receipt for past in past_runs(data, wanted.suite)]
    compared = any(link is None or set(link.prompts) == wanted.prompts for link in links)
    return "compare" if compared else "plan"


def _runs_that_count(data: DataDir, wanted: Selection, kind: Kind, what: str) -> list[PastRun]:
    runs = past_runs(data, wanted.suite, wanted.candidate, kind)
    if not runs:
        newest = [run for run in reversed(read_ledger(data).runs) if run.kind == kind]
        known = list(dict.fromkeys(f"{run.suite!r} for {run.candidate}" for run in newest))
        hint = f" The latest runs are of {', '.join(known[:_HINTS])}." if known else ""
        if wanted.candidate and past_runs(data, wanted.suite, kind="plan"):
            hint += " For the suite's plan, give --kind plan and no --candidate."
        elif wanted.suite.endswith((".yaml", ".yml")):
            hint += " --suite takes the `name` in the suite's file, not its path."
        raise NotFoundError(
            f"There is no {what}", f"Check the names, or run `swapgate {kind}`.{hint}"
        )
    reasons = [past.receipt and wanted.mismatch(past.run.candidate, past.receipt) for past in runs]
    if all(reasons):
        raise NotFoundError(
            f"No {what} counts: the newest {reasons[-1]}", f"Run `swapgate {kind}` as CI needs it."
        )
    return [past for past, reason in zip(runs, reasons, strict=True) if not reason]


def _standing_failure(links: Sequence[Link]) -> Link | None:
    """The newest failure that no later pass has answered by a test at least as hard."""
    for place, failed in reversed(list(enumerate(links))):
        if failed.verdict == "fail" and not any(_answers(p, failed) for p in links[place + 1 :]):
            return failed
    return None


def _answers(passed: Link, failed: Link) -> bool:
    return (
        passed.verdict == "pass"
        and passed.baseline == failed.baseline
        and 2 * passed.cases >= failed.cases
        and (passed.judge != "deterministic" or failed.judge in ("deterministic", None))
    )


def _seconds(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()
