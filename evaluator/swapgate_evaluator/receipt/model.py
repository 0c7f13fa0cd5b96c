"""The format of a receipt."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from swapgate_core.chat import ToolCall
from swapgate_core.errors import Exit

Verdict = Literal["pass", "fail", "inconclusive"]
EXIT_CODES = {"pass": Exit.PASS, "fail": Exit.FAIL, "inconclusive": Exit.INCONCLUSIVE}


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)


class Result(Entry):
    """One model's answer to one case. `error` is a failed call; `unscored` was never judged."""

    verdict: Literal["pass", "fail", "needs-review", "error", "unscored"]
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
    prompt: str  # the last message, shortened
    baseline: Result
    candidate: Result


class ModelInfo(Entry):
    model: str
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


class Signature(Entry):
    scheme: Literal["hmac-sha256"]
    key_id: str
    value: str


class Receipt(Entry):
    version: Literal[1]
    id: str
    created_at: str
    verdict: Verdict
    reasons: list[str]
    stopped: str | None  # why the run ended early
    suite: SuiteInfo
    baseline: Side
    candidate: Side
    judge: JudgeInfo
    thresholds: Thresholds
    spend_usd: float | None
    budget_usd: float | None
    prices: str | None  # where the prices came from
    cases: list[CaseResult]
    content_hash: str
    signatures: list[Signature]
