"""The format of a receipt."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from swapgate_core.chat import ToolCall
from swapgate_core.errors import Exit

Kind = Literal["compare", "eval"]
Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_CODES = {"pass": Exit.PASS, "fail": Exit.FAIL, "inconclusive": Exit.INCONCLUSIVE}


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Result(Entry):
    """One model's answer to one case. `error` is a failed call; `unscored` was never judged."""

    verdict: Literal["pass", "fail", "needs-review", "error", "unscored"]
    status: str | None = None  # how the task ended, such as "timeout"
    score: float | None = None
    probability: float | None = None
    reasons: list[str] = []
    output: str | None = None
    tool_calls: list[ToolCall] = []
    latency_ms: float | None = None
    cost_usd: float | None = None


class CaseResult(Entry):
    id: str
    template: str
    cluster: str
    must_pass: bool = False
    mode: str | None = None  # of a catalog's task
    digest: str | None = None  # of the task as written, to notice that it has changed
    prompt: str  # the last message, shortened
    baseline: Result | None = None  # absent where an `eval` has no saved result for this task
    candidate: Result
    repeats: list[Result] = []  # further tries by the candidate, which never count as evidence


class ModelInfo(Entry):
    model: str
    provider: str | None = None
    served: list[str] = []  # the names that the server answered under
    adaptations: list[str] = []  # how requests were changed to suit the server


class Side(ModelInfo):
    pass_rate: float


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
    fail_under: float
    max_regression: float
    confidence: float | None = None


class Changes(Entry):
    """Task ids that differ from the saved baseline's."""

    added: list[str] = []
    changed: list[str] = []
    missing: list[str] = []


class Signature(Entry):
    scheme: Literal["hmac-sha256"]
    key_id: str
    value: str


class Receipt(Entry):
    version: Literal[1]
    kind: Kind
    id: str
    created_at: str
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
    cases: list[CaseResult]
    content_hash: str
    signatures: list[Signature]
