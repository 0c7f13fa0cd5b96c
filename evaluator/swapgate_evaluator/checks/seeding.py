"""Well-formed answers with wrong content, to test checks and judges on."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.findings import same_answer


def seeded_faults(case: Case, others: Sequence[Case]) -> list[tuple[str, Answer]]:
    for other in others:
        if (
            case.recorded
            and other.recorded
            and not same_answer(case, case.recorded, other.recorded)
        ):
            return [("another_answer", other.recorded)]
    return []
