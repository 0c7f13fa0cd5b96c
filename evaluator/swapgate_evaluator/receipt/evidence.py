"""What a verdict rests on and what it leaves out, as plain sentences. Callers escape them."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator

from swapgate_evaluator.gate.reviews import agreement
from swapgate_evaluator.gate.tally import is_decided
from swapgate_evaluator.gate.words import counted, listed, moment, rate
from swapgate_evaluator.receipt.model import ModelInfo, Receipt
from swapgate_evaluator.results import OWN_CAP, CaseResult, Pair

_MORE_CASES = (
    "Draft a larger suite with `swapgate build-evals --cases`, from more traffic if need be"
)
_AFTER_A_WATCH = {
    "pass": "Run it every night as a job, with `swapgate schedule`.",
    "fail": "Read the calls with `swapgate ui`, and move back the templates that got worse.",
    "inconclusive": "See what arrives with `swapgate status`, or watch for longer with --since.",
}


def evidence(receipt: Receipt) -> list[str]:
    """Every summary and report shows these, in this order."""
    parts = (deciders, judging, coverage, reviews)
    return [line for part in parts for line in part(receipt)]


def deciders(receipt: Receipt) -> Iterator[str]:
    judge = receipt.judge.model.model if receipt.judge.model else receipt.judge.name
    names = {
        "same": "the same answer from both",
        "broken": "a broken answer",
        "oracle": f"an oracle ({', '.join(receipt.judge.oracles)})",
        "judge": f"the judge ({judge})",
        "recording": "comparison with the recording",
        "form": "form alone",
        "person": "a person",
    }
    pairs = [pair for case in receipt.cases for pair in case.pairs]
    found = [p.decided_by for p in pairs] or [c.decided_by for c in receipt.cases if is_decided(c)]
    counts = Counter(filter(None, found))
    if counts:
        yield f"Decided: {', '.join(f'{n:,} by {names[by]}' for by, n in counts.most_common())}."
    if counts["form"] and receipt.kind == "watch":
        yield f"Nothing looked at the content of {counted(counts['form'], 'answer')}."
        if not receipt.judge.model:
            yield "With --judge auto or --judge-model, a sample is graded."
    elif counts["form"]:
        yield f"Nothing looked at the content of {counted(counts['form'], 'open answer')}."
    spared = sum(case.queue == "judge" and not is_decided(case) for case in receipt.cases)
    if spared and receipt.verdict != "inconclusive" and not receipt.stopped:
        sample = "The graded pairs are a random sample. " if counts["judge"] else ""
        yield f"{sample}The verdict did not need the other {counted(spared, 'pair')} graded."


def judging(receipt: Receipt) -> Iterator[str]:
    judge, names = receipt.judge, {template.id: template.name for template in receipt.templates}
    if fit := [test for test in judge.tests if test.fit]:
        yield (
            f"Tested first, the judge failed {sum(t.faults_failed for t in fit)} of "
            f"{counted(sum(t.faults for t in fit), 'seeded fault')} and passed "
            f"{sum(t.recorded_passed for t in fit)} of "
            f"{counted(sum(t.recorded for t in fit), 'recorded answer')}."
        )
    for test in (test for test in judge.tests if not test.fit):
        why = test.problem or (
            f"it failed {test.faults_failed} of {counted(test.faults, 'seeded fault')} and passed "
            f"{test.recorded_passed} of {counted(test.recorded, 'recorded answer')}"
        )
        which = f'"{listed([names[test.template]])}"' if test.template else "the small templates"
        yield f"The judge was not used for {which}: {why.rstrip('.')}."
    judged = any(case.decided_by == "judge" for case in receipt.cases)
    by_baseline = judge.model and receipt.baseline and judge.model.model == receipt.baseline.model
    if judged and not by_baseline and _judges_itself(receipt):
        yield "The candidate is also the judge, and may favour its own answers."
    elif judged and by_baseline and receipt.verdict == "fail":
        yield (
            "This rests on the baseline as judge, and a model tends to favour its own "
            "answers. For a second opinion, add --rejudge --judge-model with another model."
        )


def _judges_itself(receipt: Receipt) -> bool:
    judge, candidate = receipt.judge.model, receipt.candidate
    if judge and receipt.kind == "watch":  # its candidate is a label for all the live models
        return not set(judge.served).isdisjoint(candidate.served)
    return judge is not None and judge.model == candidate.model


def coverage(receipt: Receipt) -> Iterator[str]:
    suite = receipt.suite
    if suite.only:
        yield f"Only {counted(len(suite.only), 'template')} of the suite ran."
    if suite.coverage is not None:
        left = ", ".join(f"{count:,} ({reason})" for reason, count in suite.left_out.items())
        covered = f"The suite's cases stand for {rate(suite.coverage)} of the recorded calls."
        yield covered + (f" Left out: {left}." if left else "")
    if erased := suite.erased + sum(case.erased for case in receipt.cases):
        yield f"The text of {counted(erased, 'case')} has been erased."
    for warning in receipt.baseline.warnings if receipt.baseline else ():
        yield f"The baseline {warning}."
    if receipt.oldest_answer_at:
        yield f"It reuses answers from as far back as {moment(receipt.oldest_answer_at)}."


def reviews(receipt: Receipt) -> Iterator[str]:
    if review := receipt.review:
        ruled = counted(len({(ruling.case, ruling.side) for ruling in review.rulings}), "answer")
        changed = review.was not in (None, receipt.verdict)
        before = f" Before that, the verdict was {str(review.was).upper()}." if changed else ""
        yield f"{listed(review.reviewers)} ruled on {ruled}.{before}"
    agreed, answers = agreement(receipt.cases)
    if answers:
        yield f"The judge and a person agree on {agreed:,} of {counted(answers, 'answer')}."


def needs(receipt: Receipt) -> list[str]:
    """What the application must do differently, or be ready for, with the new model."""
    if receipt.plan is None:
        return list(_needs(receipt.candidate))
    used = {route.model for route in receipt.routes}
    models = (info for info in receipt.plan.candidates if info.model in used)
    return [f"{info.model}: {need}" for info in models for need in _needs(info)]


def _needs(info: ModelInfo) -> Iterator[str]:
    for change in info.prompts:
        yield f"use the prompt {change.new_file} in place of {change.old_file}"
    for name, value in info.params.items():
        yield f"set {name} to {value}"
    yield from (note for note in info.adaptations if note != OWN_CAP)
    yield from info.warnings


def next_step(receipt: Receipt, path: str | None = None) -> str:
    """`path` is the receipt's file."""
    if receipt.kind == "watch":
        return _AFTER_A_WATCH[receipt.verdict]
    suite = shlex.quote(receipt.suite.file or f"{receipt.suite.name}.yaml")
    path = shlex.quote(path) if path else "RECEIPT.json"
    step = None
    if receipt.verdict == "inconclusive":
        step = _to_settle(receipt, path)
    elif receipt.verdict == "pass" and receipt.kind != "eval":
        step = _after_a_pass(receipt, suite)
    elif receipt.kind == "compare" and receipt.baseline:
        models = ["--baseline", receipt.baseline.model, "--candidate", receipt.candidate.model]
        step = f"Read the failures with `swapgate review {path}`"
        if len(receipt.templates) > 1 and not receipt.candidate.prompts:
            plan = f"swapgate plan --suite {suite} {shlex.join(models)}"
            step += f", or find the templates that can move with `{plan}`"
    return (step or f"See every case with `swapgate report {path} --out report.html`") + "."


def _to_settle(receipt: Receipt, path: str) -> str | None:
    pairs: list[CaseResult | Pair] = [*receipt.cases, *(p for c in receipt.cases for p in c.pairs)]
    results = (result for pair in pairs for result in (pair.baseline, pair.candidate) if result)
    if receipt.stopped or any(result.verdict == "error" for result in results):
        return "Mend any cause that is named above, then run the same command with --resume"
    if more := receipt.overall.more_reviews:
        return (
            f"Rule on about {counted(more, 'pair')} with `swapgate review {path}`, or run the "
            "same command with --rejudge and a stronger --judge-model"
        )
    if receipt.kind == "plan":
        return "Run the same command with --resume and a stronger --judge-model"
    return _MORE_CASES if receipt.thresholds.confidence and receipt.overall.more_cases else None


def _after_a_pass(receipt: Receipt, suite: str) -> str:
    if (plan := receipt.plan) and all(route.model == plan.baseline for route in receipt.routes):
        if not any(trial.replayed for trial in plan.trials):
            return _MORE_CASES
        return "Try other candidates, or add --repair to look for prompts that suit these"
    judge = " --judge auto" if any(test.fit for test in receipt.judge.tests) else ""
    watch = f"swapgate watch --suite {suite} --since 1d{judge}"
    return f"After the swap, check production with `{watch}`"
