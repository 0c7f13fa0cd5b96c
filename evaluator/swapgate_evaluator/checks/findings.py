"""What a case's checks say about an answer, taken together."""

from __future__ import annotations

from typing import Literal, NamedTuple

from swapgate_evaluator.case import Answer, Case, Fault
from swapgate_evaluator.checks.base import Check, is_marked_open
from swapgate_evaluator.checks.reading.code import code_blocks, normal_code, without_code
from swapgate_evaluator.checks.reading.json_text import find_json
from swapgate_evaluator.checks.tools import same_calls


class Finding(NamedTuple):
    """
    broken  the application could not use the answer, or it fails a stated requirement
    agrees  parsed and normalised, it is the recorded answer or gives the recorded decision
    unsure  anything else
    """

    kind: Literal["broken", "agrees", "unsure"]
    reasons: list[str]


def find_faults(case: Case, answer: Answer) -> list[Fault]:
    """One fault for each of the case's checks that the answer fails. An empty one always fails."""
    if not answer.output.strip() and not answer.tool_calls:
        return [Fault("is empty", broken=True)]
    return [fault for check in case.checks if (fault := check.fault(answer, case))]


def examine(case: Case, answer: Answer) -> Finding:
    if faults := find_faults(case, answer):
        # With no recording to differ from, every check is a requirement.
        broken = case.recorded is None or any(fault.broken for fault in faults)
        reasons = list(dict.fromkeys(fault.reason for fault in faults))
        return Finding("broken" if broken else "unsure", reasons)
    agrees = is_closed(case) or (case.recorded and _same_content(case.recorded, answer))
    return Finding("agrees" if agrees else "unsure", [])


def is_closed(case: Case) -> bool:
    """Whether the answer is a decision, which a check can compare with the recorded one."""
    return any(check.decides(case) for check in _checks(case)) and not is_marked_open(case)


def same_answer(case: Case, first: Answer, second: Answer) -> bool:
    """Whether two answers are sure to be equally right, so that neither needs grading."""
    if first == second:
        return True
    if not is_closed(case):
        return _same_content(first, second)
    checks = _checks(case)
    if any(check.tells_apart(first, second, case) for check in checks):
        return False
    # Two scores may be close to each other while only one is close to the recorded score.
    deciding = [check for check in checks if check.decides(case)]
    return all(bool(c.fault(first, case)) == bool(c.fault(second, case)) for c in deciding)


def _checks(case: Case) -> list[Check]:
    return [check for check in case.checks if isinstance(check, Check)]


def _same_content(first: Answer, second: Answer) -> bool:
    if first.tool_calls or second.tool_calls:
        return same_calls(first, second)
    ours, theirs = first.output, second.output
    if ours == theirs:
        return True
    one, other = find_json(ours), find_json(theirs)
    if one and other and "text_around" not in one.leniencies | other.leniencies:
        return one.value == other.value
    if without_code(ours).split() != without_code(theirs).split():
        return False
    return [*map(normal_code, code_blocks(ours))] == [*map(normal_code, code_blocks(theirs))]
