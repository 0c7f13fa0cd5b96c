"""How a job's run ended, for people, scripts and the webhook."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from swapgate_core.config.jobs import Event, JobConfig
from swapgate_core.errors import Exit

Outcome = Literal["pass", "fail", "inconclusive", "error", "waiting", "interrupted", "busy"]

_EXITS = {"pass": Exit.PASS, "fail": Exit.FAIL, "error": Exit.ERROR}
_BEST_TO_WORST = (Exit.PASS, Exit.INCONCLUSIVE, Exit.ERROR, Exit.FAIL)


class Signed(msgspec.Struct, kw_only=True):
    """A receipt's figures. They leave the machine, so no answer of a model belongs here."""

    id: str
    content_hash: str
    baseline: str | None
    candidate: str
    baseline_pass_rate: float | None
    candidate_pass_rate: float
    spend_usd: float | None
    kind: str = "compare"
    routes: dict[str, str] = {}  # of a plan: each template's model


class Report(msgspec.Struct, kw_only=True):
    job: str
    suite: str
    outcome: Outcome
    reasons: list[str] = []
    receipt: Signed | None = None
    draft: str | None = None  # the path of one that is pending
    new_draft: bool = False
    problems: list[str] = []  # what went wrong besides the gate
    ran: bool = True  # False if this is the last run's report, and the job is not due
    next_run: datetime

    @classmethod
    def begin(cls, job: JobConfig, outcome: Outcome, *reasons: str) -> Report:
        return cls(
            job=job.name,
            suite=job.suite.stem,
            outcome=outcome,
            reasons=list(reasons),
            next_run=job.next_after(datetime.now(UTC)),
        )

    @property
    def exit_code(self) -> Exit:
        gate = _EXITS.get(self.outcome, Exit.INCONCLUSIVE)
        return worst_exit([gate, Exit.ERROR if self.problems else Exit.PASS])

    @property
    def events(self) -> set[Event]:
        match self.outcome:
            case "pass" | "fail" | "error":
                events: set[Event] = {self.outcome}
            case _:
                events = {"inconclusive"}
        if self.problems:
            events.add("error")
        if self.new_draft:
            events.add("draft")
        return events

    @property
    def text(self) -> str:
        stale = "" if self.ran else " (its last run; it is not due)"
        lines = [f"Job {self.job} on the suite {self.suite}: {self.outcome.upper()}{stale}"]
        lines += self.reasons
        if (signed := self.receipt) and signed.kind != "compare":
            lines.append(f"Receipt {signed.id}.")
        elif signed:
            rates = f"{signed.candidate} passed {signed.candidate_pass_rate:.1%}"
            if signed.baseline_pass_rate is not None:
                rates += f", and {signed.baseline} {signed.baseline_pass_rate:.1%}"
            lines.append(f"{rates}. Receipt {signed.id}.")
        if self.draft:
            lines.append(f"A draft is pending. Next: swapgate review {self.draft}")
        return "\n".join(lines + self.problems)

    def fields(self) -> dict[str, Any]:
        return {"text": self.text, "exit_code": int(self.exit_code), **msgspec.to_builtins(self)}


def worst_exit(codes: Iterable[Exit]) -> Exit:
    return max(codes, key=_BEST_TO_WORST.index, default=Exit.PASS)
