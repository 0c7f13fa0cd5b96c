"""What a call comes to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from swapgate_evaluator.case import Answer

Status = Literal["success", "error", "timeout", "over-budget", "withheld", "not-made"]
"""
success      there is an answer
error        the server refused the request, or kept failing
timeout      no answer within the call's wall-clock limit
over-budget  the call does not fit its own `limit_usd`
withheld     an answer came that cannot fairly be judged: a cap of ours cut it off, say
not-made     the run stopped first, as it does when its budget is spent
"""


@dataclass(frozen=True, kw_only=True)
class Reply:
    """An answer, or why there is none."""

    status: Status = "success"  # without an answer, the default is read as "error"
    answer: Answer | None = None
    error: str | None = None
    transient: bool = False  # the model never had its say, so a resumed run asks again
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    latency_ms: float | None = None
    first_token_ms: float | None = None  # known only if the answer was streamed

    def __post_init__(self) -> None:
        if self.answer is None and self.status == "success":
            object.__setattr__(self, "status", "error")

    @property
    def made(self) -> bool:
        """False if the lack of an answer is our doing, which leaves the case unscored."""
        return self.status not in ("not-made", "withheld")


def not_made(reason: str | None) -> Reply:
    return Reply(status="not-made", error=reason, transient=True)


def combined(calls: list[Reply], ending: Reply) -> Reply:
    """`ending`, with the cost and the time of all the calls that led to it."""
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    latencies = [call.latency_ms for call in calls if call.latency_ms is not None]
    return replace(
        ending,
        cost_usd=sum(costs) if costs else None,
        latency_ms=round(sum(latencies), 1) if latencies else None,
    )
