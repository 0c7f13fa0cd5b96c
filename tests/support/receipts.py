"""Runs made up from outcomes, and their receipts, with no model involved."""

from dataclasses import replace

from swapgate_evaluator.case import Suite, Template
from swapgate_evaluator.receipt.issue import Run, recording
from swapgate_evaluator.receipt.model import CaseResult, JudgeInfo, ModelInfo, Result

_VERDICTS = {"p": "pass", "f": "fail", "e": "error", "u": "unscored", "r": "needs-review"}


def result(letter, **fields):
    if letter == "-":
        return None
    answer = {"output": "an answer"} if letter in "pfr" else {}
    reasons = {"reasons": ["is not a JSON object"]} if letter == "f" else {}
    return Result(verdict=_VERDICTS[letter], **{**answer, **reasons, **fields})


def cases(template="orders", must_pass=False, before=None, after=None, **counts):
    """`pf=3` gives three cases that the baseline passes and the candidate fails.

    The other letters are e for error, u for unscored, r for needs-review and - for no result.
    `before` and `after` are further fields of the two results.
    """
    return [
        CaseResult(
            id=f"{template}-{pair}-{number}",
            template=template,
            cluster=template,
            must_pass=must_pass,
            prompt=f"Question {number}",
            baseline=result(pair[0], **before or {}),
            candidate=result(pair[1], **after or {}),
        )
        for pair, count in counts.items()
        for number in range(count)
    ]


def queued(queue, results):
    """The cases as a random sample would hold them, drawn in this order."""
    return [case.model_copy(update={"queue": queue, "draw": n}) for n, case in enumerate(results)]


def suite(name="support", shares=None):
    templates = {key: Template(f"The {key} prompt", part) for key, part in (shares or {}).items()}
    return Suite(
        name=name,
        hash="sha256:" + "0" * 64,
        origin="drafted",
        approved_by="tester",
        coverage=1.0,
        templates=templates,
        cases=[],
    )


def run(results, name="support", candidate="new", shares=None, **fields):
    baseline, judge = fields.pop("baseline", "old"), fields.pop("judge", "auto")
    return Run(
        suite=fields.pop("suite", replace(suite(name, shares), only=fields.pop("only", ()))),
        baseline=ModelInfo(model=baseline) if any(case.baseline for case in results) else None,
        candidate=ModelInfo(model=candidate),
        judge=JudgeInfo(name=judge),
        cases=results,
        **fields,
    )


def issue(config, results, **options):
    finished = run(results, **options)
    with recording(config, finished.suite, finished.candidate.model, finished.kind) as sign:
        return sign(finished)
