"""One case's answers, decided side by side. docs/judges.md has the rules as a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from swapgate_evaluator.case import Case
from swapgate_evaluator.checks import is_closed, same_answer
from swapgate_evaluator.judge import Ruling, result_of
from swapgate_evaluator.results import DecidedBy, Queue, Result, Role
from swapgate_evaluator.run.turn import Attempt, Move

_NOT_GRADED = Ruling("unscored", reasons=["was not graded, as the verdict did not need it"])
_NOBODY = "differs from the recording, and nobody has judged it"


@dataclass(eq=False)
class Pair:
    """An `eval` has only a candidate. An answer is open until it has a result."""

    case: Case
    attempts: Mapping[Role, Attempt]
    redact: Callable[[Result], Result]
    results: dict[Role, Result] = field(default_factory=dict)  # redacted
    open: list[Role] = field(default_factory=list)
    decided_by: DecidedBy | None = None
    queue: Queue | None = None

    def decide(self, role: Role, ruling: Ruling, by: DecidedBy | None) -> None:
        attempt = self.attempts[role]
        result = result_of(attempt.reply, ruling)
        result.broken = bool(attempt.finding and attempt.finding.kind == "broken")
        result.broken &= result.verdict == "fail"
        self.results[role] = self.redact(result)
        self.open = [other for other in self.open if other != role]
        if self.decided_by != "broken" and result.decided:
            self.decided_by = by
        if ruling.verdict == "needs-review" and not self.case.must_pass:
            self.queue = self.queue or "person"

    def await_judge(self) -> None:
        self.queue = None if self.case.must_pass else "judge"
        for role in self.open:
            self.results[role] = self.redact(result_of(self.attempts[role].reply, _NOT_GRADED))

    @property
    def is_closed(self) -> bool:
        return all(_is_closed(self.attempts[role]) for role in self.open)

    def move_to_grade(self, role: Role) -> Move:
        """Two agents are graded at the same point: where the first of them left the recording."""
        moves = self.attempts[role].moves
        strayed = [len(other.moves) for other in self.attempts.values() if other.strayed]
        return moves[min([*strayed, len(moves)]) - 1]

    def decide_if_same(self) -> None:
        if len(self.open) < 2:
            return
        first, second = self.attempts.values()
        (case, one), (_, other) = first.moves[-1], second.moves[-1]
        apart = first.strayed != second.strayed
        apart |= first.strayed and len(first.moves) != len(second.moves)
        if not apart and same_answer(case, one, other):
            # Whatever the truth, it is the same for both, so the recording only sets the level.
            ruling = _by_recording(first) if _is_closed(first) else Ruling("pass")
            for role in self.attempts:
                self.decide(role, ruling, "same")

    def decide_without_judge(self, *, by_form: bool = False) -> None:
        """`by_form` passes an open text that no check objects to. Otherwise it awaits a person."""
        for role in self.open:
            attempt = self.attempts[role]
            assert attempt.finding
            case, answer = attempt.moves[-1]
            calls = answer.tool_calls or (case.recorded and case.recorded.tool_calls)
            if _is_closed(attempt) or attempt.finding.kind == "agrees":
                self.decide(role, _by_recording(attempt), self.decided_by or "recording")
            elif role == "baseline" and self.decided_by == "broken":
                self.decide(role, Ruling("pass"), "broken")
            elif by_form and not calls and not attempt.finding.reasons:
                self.decide(role, Ruling("pass"), "form")
            else:
                reasons = attempt.finding.reasons or [_NOBODY]
                self.decide(role, Ruling("needs-review", reasons=reasons), None)


def by_checks(attempt: Attempt) -> Ruling:
    """A failure, scored by the share of checks that hold."""
    assert attempt.finding
    reasons, checks = attempt.finding.reasons, attempt.moves[-1].case.checks
    answer = attempt.moves[-1].answer
    held = 1 - len(reasons) / len(checks) if checks and (answer.output or answer.tool_calls) else 0
    return Ruling("fail", max(held, 0), reasons or ["differs from the recording"])


def _by_recording(attempt: Attempt) -> Ruling:
    agrees = attempt.finding and attempt.finding.kind == "agrees"
    return Ruling("pass", 1) if agrees else by_checks(attempt)


def _is_closed(attempt: Attempt) -> bool:
    return not attempt.strayed and is_closed(attempt.moves[-1].case)
