"""What the gate is given beside the cases, and the figures that it gives back."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pydantic import Field

from swapgate_core.history import Verdict
from swapgate_evaluator.results import Entry, ModelInfo


class Decision(NamedTuple):
    verdict: Verdict
    reasons: list[str]


class Thresholds(Entry):
    fail_under: float = Field(ge=0, le=1)
    max_regression: float = Field(ge=0, le=1)
    confidence: float | None = Field(default=None, gt=0, lt=1)


class Side(ModelInfo):
    pass_rate: float  # over all cases, so an undecided call counts as not passed
    estimated_pass_rate: float | None = None  # from the decided ones; null if they cannot tell
    weighted_pass_rate: float | None  # each template's estimate by its share of traffic
    undecided: int
    broken: int = 0
    cost_usd: float | None
    cost_per_call_usd: float | None  # weighted by traffic, on the cases priced for both models
    latency_p50_ms: float | None
    latency_p95_ms: float | None
    first_token_p50_ms: float | None = None

    @property
    def rate(self) -> float:
        """The best figure that there is for its pass rate."""
        return self.pass_rate if self.estimated_pass_rate is None else self.estimated_pass_rate


class Interval(Entry):
    """Bounds on the candidate's true pass rate minus the baseline's."""

    low: float = Field(ge=-1, le=1)
    high: float = Field(ge=-1, le=1)


class Comparison(Entry):
    cases: int
    conversations: int | None = None  # if fewer than the cases; the interval is then of these
    broke: int  # the baseline passed and the candidate failed
    fixed: int
    undecided: int  # cases with a call that is neither pass nor fail
    interval: Interval | None  # wide enough for what the undecided calls may hold


class Overall(Comparison):
    level: float  # of every interval in the receipt
    more_cases: int | None  # about how many would settle it: 0 if it is settled, null if too many
    more_reviews: int | None = None  # about how many pairs a person must rule on for a verdict


class TemplateResult(Comparison):
    id: str
    name: str
    share: float | None = Field(ge=0, le=1)  # of recorded traffic
    monthly_calls: float | None = None
    baseline_pass_rate: float | None  # both are estimated from the decided cases
    candidate_pass_rate: float | None
    regressed: bool  # shown to have dropped by more than `max_regression`


class Trial(Entry):
    """One candidate on one template of a plan."""

    template: str
    model: str
    verdict: Literal["pass", "fail", "inconclusive", "skipped"]
    reason: str
    repaired: bool = False  # with an amended prompt, after the same model failed without
    first_draw: int = 0  # a repaired prompt was chosen on the cases before this one
    replayed: int = 0
    pass_rate: float | None = None
    baseline_pass_rate: float | None = None  # on the same cases, as is the baseline's cost
    interval: Interval | None = None
    cost_per_call_usd: float | None = None
    baseline_cost_per_call_usd: float | None = None
    latency_p95_ms: float | None = None


class Route(Entry):
    template: str
    model: str


class Bill(Entry):
    """What one template costs a month, at its recorded traffic and the measured prices."""

    template: str
    before_usd: float | None
    after_usd: float | None
    before_per_call_usd: float | None = None
    after_per_call_usd: float | None = None


class Plan(Entry):
    baseline: str
    candidates: list[ModelInfo]
    trials: list[Trial]  # each template's in the order of trying
    max_latency_ms: float | None = None
    least_cases: int  # a template with fewer independent cases stays on the baseline
    bills: list[Bill]
    calls: int  # that were made, gradings included
    matrix_calls: int  # that every model on every case would have taken


class Signal(Entry):
    """One thing that a watch measured on one template."""

    template: str
    name: str
    verdict: Literal["pass", "fail", "inconclusive", "info"]
    text: str  # holds nothing from the traffic
    then: float | None = None
    now: float | None = None
    then_count: int | None = None
    now_count: int | None = None
    p_value: float | None = None


class Watch(Entry):
    since: str
    calls: int
    signals: list[Signal]
    cost_before_usd: float | None = None  # what the watched calls would have cost as recorded
    cost_now_usd: float | None = None
