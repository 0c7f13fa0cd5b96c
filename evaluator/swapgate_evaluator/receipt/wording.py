"""What a receipt means, in plain text, for the terminal and for reports. Callers escape it."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from swapgate_evaluator.gate import regressed_tasks
from swapgate_evaluator.gate.tally import by_template, has_broken, results_of
from swapgate_evaluator.gate.words import counted, dollars, listed, percent, points
from swapgate_evaluator.receipt.model import (
    CaseResult,
    Interval,
    Receipt,
    Role,
    TemplateResult,
)
from swapgate_evaluator.receipt.plan_wording import bill

_WATCHED = {
    "pass": "Nothing that is watched has got worse on {}",
    "fail": "Production has got worse on {}",
    "inconclusive": "This watch cannot tell whether production has got worse on {}",
}
_UNDECIDED = {"error": "failed", "unscored": "not made or not scored", "needs-review": "to review"}


class Breakage(NamedTuple):
    template: TemplateResult
    cases: list[CaseResult]  # the must-pass ones first
    causes: list[tuple[str, int]]  # with the number of cases, commonest first


def headline(receipt: Receipt) -> str:
    """Can I swap? It claims no more than the interval supports."""
    new = receipt.candidate
    if plan := receipt.plan:
        moving = sum(route.model != plan.baseline for route in receipt.routes)
        templates = counted(len(receipt.routes), "template")
        return f"{moving:,} of {templates} can move from {plan.baseline}" + _proviso(receipt)
    if receipt.kind == "watch":
        return _WATCHED[receipt.verdict].format(receipt.suite.name)
    if receipt.kind != "compare" or receipt.baseline is None:
        return f"{new.model} on {receipt.suite.name}"
    swap = f"from {receipt.baseline.model} to {new.model}"
    if new.prompts and new.model == receipt.baseline.model:
        swap = f"to {listed([change.new_file for change in new.prompts])} on {new.model}"
    elif new.prompts:
        swap += _proviso(receipt)
    if receipt.verdict == "fail":
        return f"Do not swap {swap}"
    if receipt.verdict == "inconclusive":
        return f"This run cannot tell whether to swap {swap}"
    interval, cases = receipt.overall.interval, counted(receipt.overall.cases, "case")
    if any(case.decided_by == "form" for case in receipt.cases):
        return f"No regression in form found in {cases}, {swap}"
    if interval and -interval.low <= receipt.thresholds.max_regression:
        return f"You can swap {swap}"
    return f"No regression found in {cases}, {swap}"


def _proviso(receipt: Receipt) -> str:
    files = [change.new_file for change in receipt.candidate.prompts]
    if not files:
        return ""
    return f", {'but only ' if receipt.verdict == 'pass' else ''}with the prompt in {listed(files)}"


def breakages(receipt: Receipt) -> list[Breakage]:
    """Which prompts broke, and how. Those that fail the gate come first, then the worst hit."""
    if receipt.kind == "eval":
        broken = regressed_tasks(receipt.cases)
    else:
        broken = [case for case in receipt.cases if has_broken(case)]
    groups = by_template(sorted(broken, key=lambda case: not case.must_pass))
    found = [
        Breakage(template, cases, Counter(map(how_it_broke, cases)).most_common())
        for template in receipt.templates
        if (cases := groups.get(template.id))
    ]
    return sorted(
        found, key=lambda b: (not (b.template.regressed or b.cases[0].must_pass), -len(b.cases))
    )


def how_it_broke(case: CaseResult) -> str:
    before, after = case.baseline, case.candidate
    old, new = before.score if before else None, after.score
    if old is not None and new is not None and new < old and not has_broken(case):
        fell = f"its score fell from {old:.2f} to {new:.2f}"
        return f"{'; '.join(after.reasons)} ({fell})" if after.reasons else fell
    status = None if after.status == "success" else after.status
    plainly = "it stopped passing" if has_broken(case) else "it did not pass"
    return "; ".join(after.reasons) or status or plainly


def interval_text(interval: Interval | None) -> str:
    """In points of pass rate."""
    return f"{interval.low * 100:+.1f} to {interval.high * 100:+.1f}" if interval else "-"


def certainty(receipt: Receipt) -> list[str]:
    """How far the pass rate changed, how sure that is, and what would settle it."""
    overall, margin = receipt.overall, points(receipt.thresholds.max_regression)
    if overall.interval is None or overall.undecided == overall.cases or receipt.plan:
        return []
    lines = [
        f"Of {counted(overall.cases - overall.undecided, 'decided case')}, {overall.broke:,} broke "
        f"and {overall.fixed:,} got better. The change in pass rate is "
        f"{interval_text(overall.interval)} points at {percent(overall.level)} confidence."
    ]
    if overall.undecided:
        lines.append(f"That allows for {counted(overall.undecided, 'undecided case')}.")
    if overall.conversations:
        lines.append(f"That interval is of {counted(overall.conversations, 'whole conversation')}.")
    if overall.more_reviews or receipt.stopped:
        return lines
    if receipt.kind == "compare" and overall.more_cases is None:
        lines.append(f"The drop is too near {margin} for more cases to be likely to settle it.")
    elif receipt.kind == "compare" and overall.more_cases:
        more = counted(overall.more_cases, "more case")
        lines.append(f"About {more} would settle whether the drop is within {margin}.")
    return lines


def undecided(receipt: Receipt, role: Role) -> str | None:
    """One model's calls that are neither pass nor fail, with the commonest reason but the stop."""
    due = receipt.cases
    if receipt.verdict != "inconclusive":  # a sample has spoken for the rest of its queue
        due = [case for case in due if case.queue not in ("replay", "judge")]
    results = [result for result in results_of(due, role) if not result.decided]
    if not results or receipt.plan:
        return None
    kinds = Counter(result.verdict for result in results)
    counts = ", ".join(f"{count:,} {_UNDECIDED[kind]}" for kind, count in kinds.most_common())
    causes = (result.reasons[0] for result in results if result.reasons)
    reasons = Counter(cause for cause in causes if cause != receipt.stopped).most_common(1)
    return f"Calls to the {role}: {counts}" + "".join(f" ({reason})" for reason, _ in reasons)


def saving(receipt: Receipt) -> str | None:
    """What would I save? None where there are not two models to choose from."""
    if receipt.plan:
        return bill(receipt)
    if receipt.kind != "compare" or receipt.baseline is None:
        return None
    before, after = receipt.baseline.cost_per_call_usd, receipt.candidate.cost_per_call_usd
    if before is None or after is None:
        return "The saving is unknown: no case has a price for both models."
    if before == after:
        return f"Both models cost {dollars(after * 1000)} per 1,000 calls."
    prices = f"{dollars(after * 1000)} per 1,000 calls instead of {dollars(before * 1000)}"
    if after < before:
        return f"Swapping would save {percent(round(1 - after / before, 3))}: {prices}."
    more = f"{percent(round(after / before - 1, 3))} more" if before else "more"
    return f"Swapping would cost {more}: {prices}."


def spend(receipt: Receipt) -> str | None:
    if receipt.spend_usd is None:
        return None
    cap = "" if receipt.budget_usd is None else f" of its {dollars(receipt.budget_usd)} budget"
    return f"This run spent {dollars(receipt.spend_usd)}{cap}."
