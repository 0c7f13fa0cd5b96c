"""The format of a receipt. Fields that version 1 lacks have defaults."""

from __future__ import annotations

from typing import Final, Literal

from pydantic import Field

from swapgate_core.errors import Exit
from swapgate_core.history import Kind as Kind
from swapgate_core.history import Verdict as Verdict
from swapgate_evaluator.case import Template
from swapgate_evaluator.gate.model import Interval as Interval
from swapgate_evaluator.gate.model import Overall as Overall
from swapgate_evaluator.gate.model import Plan as Plan
from swapgate_evaluator.gate.model import Route as Route
from swapgate_evaluator.gate.model import Side as Side
from swapgate_evaluator.gate.model import TemplateResult as TemplateResult
from swapgate_evaluator.gate.model import Thresholds as Thresholds
from swapgate_evaluator.gate.model import Watch as Watch
from swapgate_evaluator.results import CaseResult as CaseResult
from swapgate_evaluator.results import Entry as Entry
from swapgate_evaluator.results import JudgeInfo as JudgeInfo
from swapgate_evaluator.results import ModelInfo as ModelInfo
from swapgate_evaluator.results import Repeat as Repeat
from swapgate_evaluator.results import Result as Result
from swapgate_evaluator.results import Role as Role

VERSION: Final = 2
Scheme = Literal["hmac-sha256", "ed25519"]
EXIT_CODES = {"pass": Exit.PASS, "fail": Exit.FAIL, "inconclusive": Exit.INCONCLUSIVE}


class SuiteInfo(Entry):
    name: str
    hash: str
    origin: Literal["drafted", "catalog"]
    approved_by: str | None
    coverage: float | None  # the share of recorded calls that the cases of this run stand for
    file: str | None = None
    only: list[str] = []  # the templates that ran, if not all did
    left_out: dict[str, int] = {}  # recorded calls that have no case, by reason
    erased: int = 0  # cases that had been erased before the run


class Changes(Entry):
    """Task ids that differ from the saved baseline's."""

    added: list[str] = Field(default_factory=list)
    changed: list[str] = Field(default_factory=list)
    missing: list[str] = Field(default_factory=list)


class Overruled(Entry):
    """A person's ruling on one answer."""

    case: str
    side: Role
    was: str
    verdict: Literal["pass", "fail"]
    by: str | None = None


class Review(Entry):
    by: str
    receipt_id: str  # the receipt that was reviewed
    content_hash: str
    rulings: list[Overruled]  # those of earlier reviews too
    was: Verdict | None = None  # the run's verdict before any review

    @property
    def reviewers(self) -> list[str]:
        return list(dict.fromkeys(ruling.by or self.by for ruling in self.rulings))


class Signature(Entry):
    scheme: Scheme
    key_id: str
    value: str


class Receipt(Entry):
    version: Literal[1, 2]
    kind: Kind
    id: str
    run_id: str  # shared with the receipts of its reviews, as are the run's times
    started_at: str
    finished_at: str
    oldest_answer_at: str | None = None  # if it used answers from before its start
    created_at: str
    sequence: int  # its place in the data folder's chain, from 1
    previous: str | None  # the content hash of the receipt before it
    verdict: Verdict
    reasons: list[str]
    stopped: str | None  # why the run ended early
    suite: SuiteInfo
    baseline: Side | None
    candidate: Side  # of a plan, the mix of models that its routes give
    judge: JudgeInfo
    thresholds: Thresholds
    spend_usd: float | None
    earlier_spend_usd: float = 0  # the part of it that an earlier receipt has reported
    budget_usd: float | None
    prices: str | None  # where the prices came from
    changes: Changes | None
    review: Review | None
    routes: list[Route] = []
    plan: Plan | None = None
    watch: Watch | None = None
    overall: Overall
    templates: list[TemplateResult]
    cases: list[CaseResult]
    content_hash: str
    signatures: list[Signature]

    def traffic(self) -> dict[str, Template]:
        """The templates whose share of traffic is known, as the gate takes them."""
        return {
            template.id: Template(template.name, template.share, template.monthly_calls)
            for template in self.templates
            if template.share is not None
        }
