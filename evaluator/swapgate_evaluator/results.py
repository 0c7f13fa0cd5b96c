"""What a run found, as plain data. The gate reads it, and a receipt holds it."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from swapgate_core.chat import ToolCall

Role = Literal["baseline", "candidate"]

DecidedBy = Literal["broken", "same", "oracle", "judge", "recording", "form", "person"]
"""
broken     the checks found an answer that the application could not use
same       both models gave the same answer
oracle     a database or a command
judge      a judge
recording  agreement with what production answered
form       neither answer is broken, and nothing looked at their content
person     a reviewer
"""

Queue = Literal["replay", "judge", "person"]
"""Cases that are decided in random order, so that the first few speak for the rest."""

PRODUCTION = "production"
"""What the history calls the candidate of every watch, whichever models were live."""

OWN_CAP = "set an output cap of our own; no answer that it cut is scored"
"""The one adaptation that serves the budget, and that the application need not make."""


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Result(Entry):
    """One model's answer to one case. `error` is a failed call; `unscored` was never judged."""

    verdict: Literal["pass", "fail", "needs-review", "error", "unscored"]
    broken: bool = False  # the application could not use it
    overruled: str | None = None  # the verdict that it had before a person ruled on it
    status: str | None = None  # how the task ended, such as "timeout"
    score: float | None = None
    probability: float | None = None
    reasons: list[str] = []
    output: str | None = None
    tool_calls: list[ToolCall] = []
    latency_ms: float | None = None
    first_token_ms: float | None = None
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


class Pair(Entry):
    """One candidate of a plan beside the baseline, whose answer stands once, in the case."""

    model: str
    repaired: bool = False  # it was sent an amended prompt
    baseline: Result
    candidate: Result
    decided_by: DecidedBy | None = None


class CaseResult(Entry):
    id: str
    template: str
    cluster: str
    must_pass: bool = False
    conversation: str | None = None  # cases that share one pass or fail together
    events: list[str] = []  # the stored calls that it was made from
    recorded_calls: int = 1  # the model calls that production made for it
    mode: str | None = None  # of a catalog's task
    digest: str | None = None  # of the task as written, to notice that it has changed
    prompt: str  # the last message, shortened
    baseline: Result | None = None  # absent where an `eval` has no saved result for this task
    candidate: Result  # in a plan, that of the model which the template moves to
    decided_by: DecidedBy | None = None
    queue: Queue | None = None
    draw: int = 0  # its place in the random order
    repeats: list[Repeat] = []
    pairs: list[Pair] = []  # in a plan, one for each candidate that was tried on it
    salt: str | None = None  # of `text_hash`; erased with the text
    text_hash: str | None = None  # signed in place of the prompt, the answers and the reasons

    @property
    def erased(self) -> bool:
        return self.text_hash is not None and self.salt is None


class PromptChange(Entry):
    """A prompt that one model was sent in place of the recorded one."""

    old_file: str
    new_file: str
    old_hash: str
    new_hash: str
    diff: str
    templates: list[str]
    cases: int


class ModelInfo(Entry):
    model: str
    provider: str | None = None
    served: list[str] = []  # the names that the server answered under
    adaptations: list[str] = []  # how requests were changed to suit the server
    warnings: list[str] = []  # what else the application would meet, such as a cut prompt
    prompts: list[PromptChange] = []
    params: dict[str, object] = {}  # a variant's own


class JudgeTest(Entry):
    """How a judge did on one template's recorded answers, and on faults seeded in them."""

    template: str
    fit: bool
    recorded: int
    recorded_passed: int
    faults: int
    faults_failed: int
    problem: str | None = None  # why it gave no verdicts, if it gave none


class JudgeInfo(Entry):
    name: str
    model: ModelInfo | None = None
    tests: list[JudgeTest] = []
    gradings: int = 0
    oracles: list[str] = []
