"""The format of a receipt."""

from __future__ import annotations

from typing import Final, Literal

from pydantic import Field

from swapgate_core.errors import Exit
from swapgate_core.history import Kind as Kind
from swapgate_core.history import Verdict as Verdict
from swapgate_evaluator.results import CaseResult as CaseResult
from swapgate_evaluator.results import Entry as Entry
from swapgate_evaluator.results import ModelInfo as ModelInfo
from swapgate_evaluator.results import Repeat as Repeat
from swapgate_evaluator.results import Result as Result

VERSION: Final = 1
Role = Literal["baseline", "candidate"]
Scheme = Literal["hmac-sha256", "ed25519"]
EXIT_CODES = {"pass": Exit.PASS, "fail": Exit.FAIL, "inconclusive": Exit.INCONCLUSIVE}


class Side(ModelInfo):
    pass_rate: float  # over all cases, so an undecided call counts as not passed
    weighted_pass_rate: float | None  # each template by its share of traffic
    undecided: int
    cost_usd: float | None
    cost_per_call_usd: float | None  # weighted by traffic, on the cases priced for both models
    latency_p50_ms: float | None
    latency_p95_ms: float | None


class Interval(Entry):
    """Bounds on the candidate's true pass rate minus the baseline's."""

    low: float = Field(ge=-1, le=1)
    high: float = Field(ge=-1, le=1)


class Comparison(Entry):
    cases: int
    broke: int  # the baseline passed and the candidate failed
    fixed: int
    undecided: int  # cases with a call that is neither pass nor fail
    interval: Interval | None  # wide enough for any outcome of the undecided calls


class Overall(Comparison):
    level: float  # of every interval in the receipt
    more_cases: int | None  # about how many would settle it: 0 if it is settled, null if too many


class TemplateResult(Comparison):
    id: str
    name: str
    share: float | None  # of recorded traffic
    baseline_pass_rate: float | None
    candidate_pass_rate: float
    regressed: bool  # shown to have dropped by more than `max_regression`


class SuiteInfo(Entry):
    name: str
    hash: str
    origin: Literal["drafted", "catalog"]
    approved_by: str | None
    coverage: float | None


class JudgeInfo(Entry):
    name: str
    model: ModelInfo | None = None


class Thresholds(Entry):
    fail_under: float = Field(ge=0, le=1)
    max_regression: float = Field(ge=0, le=1)
    confidence: float | None = Field(default=None, gt=0, lt=1)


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


class Review(Entry):
    by: str
    receipt_id: str  # the receipt that was reviewed
    content_hash: str
    rulings: list[Overruled]


class Signature(Entry):
    scheme: Scheme
    key_id: str
    value: str


class Receipt(Entry):
    version: Literal[1]
    kind: Kind
    id: str
    run_id: str  # shared with the receipts of its reviews, as are the run's two times
    started_at: str
    finished_at: str
    created_at: str
    sequence: int  # its place in the data folder's chain, from 1
    previous: str | None  # the content hash of the receipt before it
    verdict: Verdict
    reasons: list[str]
    stopped: str | None  # why the run ended early
    suite: SuiteInfo
    baseline: Side | None
    candidate: Side
    judge: JudgeInfo
    thresholds: Thresholds
    spend_usd: float | None
    budget_usd: float | None
    prices: str | None  # where the prices came from
    changes: Changes | None
    review: Review | None
    overall: Overall
    templates: list[TemplateResult]
    cases: list[CaseResult]
    content_hash: str
    signatures: list[Signature]
