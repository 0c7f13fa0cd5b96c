"""What a run found, as plain data. The gate reads it, and a receipt holds it."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from swapgate_core.chat import ToolCall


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

    @property
    def decided(self) -> bool:
        return self.verdict in ("pass", "fail")

    @property
    def answered(self) -> bool:
        return self.decided or self.output is not None or bool(self.tool_calls)


class Repeat(Result):
    """A further try by the candidate, which never counts as evidence."""

    id: str  # TASK-burnN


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
    repeats: list[Repeat] = []


class ModelInfo(Entry):
    model: str
    provider: str | None = None
    served: list[str] = []  # the names that the server answered under
    adaptations: list[str] = []  # how requests were changed to suit the server
