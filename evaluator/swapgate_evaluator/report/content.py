"""What a report says, as plain text that each format lays out and escapes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice, zip_longest
from statistics import fmean
from typing import NamedTuple

from swapgate_core.escape import one_line
from swapgate_evaluator.gate.tally import by_template, is_decided, results_of
from swapgate_evaluator.gate.words import (
    counted,
    dollars,
    duration,
    listed,
    moment,
    percent,
    points,
    rate,
)
from swapgate_evaluator.question import question_in
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Review, Side, TemplateResult
from swapgate_evaluator.receipt.verify import decided
from swapgate_evaluator.report.trend import Point
from swapgate_evaluator.results import PromptChange


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Tile(NamedTuple):
    label: str
    value: str
    note: str = ""


class Examples(NamedTuple):
    title: str
    total: int
    cases: list[CaseResult]


_COMMAND = re.compile(r"`(swapgate .*?)`(?=[.,](?: |$))")
_UNDECIDED = {
    "error": "call failed",
    "unscored": "was not asked or not scored",
    "needs-review": "awaits a judge or a person",
}
VERDICTS = {
    "pass": "pass",
    "fail": "fail",
    "needs-review": "undecided",
    "error": "call failed",
    "unscored": "not scored",
}
DECIDERS = {
    "same": "both giving the same answer",
    "broken": "a broken answer",
    "oracle": "an oracle",
    "judge": "the judge",
    "recording": "comparison with the recording",
    "form": "form alone",
    "person": "a person",
}


def reasons(receipt: Receipt) -> list[str]:
    return [reason for reason in (overturned(receipt), *receipt.reasons, receipt.stopped) if reason]


def overturned(receipt: Receipt) -> str | None:
    """That people changed the verdict, and who they were."""
    if not (review := receipt.review):
        return None
    was = review.was or _verdict_before(receipt, review)
    if was == receipt.verdict:
        return None
    change = "settled" if was == "inconclusive" else "overturned"
    names = listed(review.reviewers)
    return f"The run's verdict was {was.upper()}. A review by {names} {change} it."


def _verdict_before(receipt: Receipt, review: Review) -> str:
    """Format 1 does not record it, so the rulings are taken back and it is decided again."""
    cases = {case.id: case.model_copy() for case in receipt.cases}
    for ruling in reversed(review.rulings):
        if result := getattr(cases.get(ruling.case), ruling.side, None):
            setattr(
                cases[ruling.case], ruling.side, result.model_copy(update={"verdict": ruling.was})
            )
    earlier = receipt.model_copy(update={"cases": list(cases.values())})
    return decided(earlier, receipt.thresholds).verdict


def pass_rate(receipt: Receipt, side: Side | None) -> float | None:
    """Of the answers that were decided, since one that was never made has not failed."""
    if side is None or not side.undecided:
        return side.pass_rate if side else None
    if side.estimated_pass_rate is not None:
        return side.estimated_pass_rate
    results = results_of(receipt.cases, "candidate" if side is receipt.candidate else "baseline")
    verdicts = [result.verdict == "pass" for result in results if result.decided]
    return fmean(verdicts) if verdicts else None


def tiles(receipt: Receipt) -> list[Tile]:
    old, new, overall = receipt.baseline, receipt.candidate, receipt.overall
    done, cases = overall.cases - overall.undecided, counted(overall.cases, "case")
    basis = f"{done:,} of {cases}" if overall.undecided else cases
    baseline_rate = f"baseline {rate(pass_rate(receipt, old))}"
    return [
        Tile("Pass rate", rate(pass_rate(receipt, new)), f"{baseline_rate}, from {basis}"),
        Tile("Cost per 1,000 calls", per_thousand(new), f"baseline {per_thousand(old)}"),
        Tile(
            "Median latency",
            duration(new.latency_p50_ms),
            f"baseline {duration(old.latency_p50_ms if old else None)}",
        ),
        Tile("Traffic covered", rate(_covered(receipt)), f"by {basis}"),
    ]


def _covered(receipt: Receipt) -> float | None:
    """A finished sample speaks for all of its template. Cases that were never reached do not."""
    if not (receipt.suite.coverage and receipt.overall.undecided):
        return receipt.suite.coverage
    unfinished = receipt.stopped or receipt.verdict == "inconclusive"
    shares = [(t.share, 1 - t.undecided / (t.cases or 1)) for t in receipt.templates if t.share]
    if not shares:
        return None
    return sum(share * (done if unfinished else done > 0) for share, done in shares)


def headline_figures(receipt: Receipt) -> dict[str, str]:
    """To set one run beside another."""
    return {
        "Model": receipt.candidate.model,
        "Baseline": receipt.baseline.model if receipt.baseline else "-",
        "Run ended": moment(receipt.finished_at),
        **{tile.label: tile.value for tile in tiles(receipt)},
    }


def split_commands(text: str) -> list[str]:
    """Prose and the commands that it quotes, in turn."""
    return _COMMAND.split(one_line(text, 1000))


def verdict_label(verdict: str, reviewed: object) -> str:
    return f"{verdict} after review" if reviewed else verdict


def title(case: CaseResult) -> str:
    return "An erased case" if case.erased else question_in(case.prompt) or case.id


def decider(case: CaseResult) -> str | None:
    """A receipt may name one that settled only the baseline's answer."""
    return DECIDERS[case.decided_by] if case.decided_by and is_decided(case) else None


def why(case: CaseResult) -> str:
    """What went wrong with a case that did not pass, or why it is not decided."""
    before, after = case.baseline, case.candidate
    if is_decided(case):
        return wording.how_it_broke(case)
    role, result = ("baseline", before) if before and after.decided else ("candidate", after)
    cause = "; ".join(result.reasons)
    return f"the {role} {_UNDECIDED[result.verdict]}" + (f": {cause}" if cause else "")


def is_spared(receipt: Receipt, case: CaseResult) -> bool:
    """Undecided only because a random sample had already settled the verdict."""
    sampled = case.queue in ("replay", "judge") or receipt.plan is not None
    results = filter(None, (case.baseline, case.candidate))
    failed = any(result.verdict == "error" for result in results)
    return sampled and not (is_decided(case) or failed or receipt.verdict == "inconclusive")


def models(receipt: Receipt) -> Table:
    """Quality, cost and latency, with a column for each model."""
    roles = {"Baseline": receipt.baseline, "Candidate": receipt.candidate}
    if receipt.kind == "eval":
        roles = {"Saved baseline": receipt.baseline, "This run": receipt.candidate}
    sides = {role: side for role, side in roles.items() if side}
    measures: dict[str, Callable[[Side], str]] = {
        "Model": lambda side: side.model,
        "Pass rate": lambda side: rate(pass_rate(receipt, side)),
        "Weighted by traffic": lambda side: rate(side.weighted_pass_rate),
        "Cost per 1,000 calls": per_thousand,
        "Cost of these cases": lambda side: dollars(side.cost_usd),
        "Median latency": lambda side: duration(side.latency_p50_ms),
        "95th percentile latency": lambda side: duration(side.latency_p95_ms),
    }
    if receipt.suite.origin == "catalog":  # which stands for no traffic
        del measures["Weighted by traffic"]
    rows = [[name, *map(measure, sides.values())] for name, measure in measures.items()]
    return Table(["", *sides], [row for row in rows if set(row[1:]) != {"-"}])


def per_thousand(side: Side | None) -> str:
    cost = side.cost_per_call_usd if side else None
    return dollars(cost and cost * 1000)


def runs(trend: Sequence[Point]) -> Table:
    rows = [
        [
            moment(point.started_at) + (" (another version of the suite)" * point.other_suite),
            point.outcome,
            rate(point.baseline),
            rate(point.candidate),
        ]
        for point in trend
    ]
    return Table(["Run", "Verdict", "Baseline", "Candidate"], rows)


def prompt_changes(receipt: Receipt) -> list[tuple[str, PromptChange]]:
    """Each with the model that it was sent to. In a plan, those of the models that were chosen."""
    routed = {route.model for route in receipt.routes}
    chosen = [m for m in receipt.plan.candidates if m.model in routed] if receipt.plan else []
    return [(m.model, change) for m in chosen or [receipt.candidate] for change in m.prompts]


def templates(receipt: Receipt) -> list[TemplateResult]:
    """Those that fail the gate, those that keep it undecided, then by cases lost and traffic."""
    return sorted(
        receipt.templates,
        key=lambda t: (not t.regressed, -in_doubt(receipt, t), t.fixed - t.broke, -(t.share or 0)),
    )


def in_doubt(receipt: Receipt, template: TemplateResult) -> int:
    """Its undecided cases, if the verdict waits for them."""
    return template.undecided if receipt.verdict == "inconclusive" else 0


def examples(receipt: Receipt, most: int) -> list[Examples]:
    """Up to `most` regressed cases, and a third as many of the others that did not pass."""
    regressed = [breakage.cases for breakage in wording.breakages(receipt)]
    named = {case.id for cases in regressed for case in cases}
    others = [
        case
        for case in receipt.cases
        if case.candidate.verdict != "pass" and case.id not in named
        if not is_spared(receipt, case) and case.candidate.status != "not-made"
    ]
    if receipt.watch:
        alarmed = {signal.template for signal in receipt.watch.signals if signal.verdict == "fail"}
        others.sort(key=lambda case: case.template not in alarmed)
    noun = {"eval": "tasks", "watch": "calls"}.get(receipt.kind, "cases")
    title = f"Other {noun} that did not pass" if regressed else f"{noun.title()} that did not pass"
    sections = [
        _sample(f"Regressed {noun}", regressed, most),
        _sample(title, list(by_template(others).values()), most // 3),
    ]
    return [section for section in sections if section.total]


def _sample(title: str, groups: list[list[CaseResult]], most: int) -> Examples:
    """Must-pass cases first. Templates take turns, so that a large one hides no small one."""
    turns = filter(None, chain.from_iterable(zip_longest(*(group[:most] for group in groups))))
    chosen = list(islice(sorted(turns, key=lambda case: not case.must_pass), most))
    return Examples(title, sum(map(len, groups)), chosen)


def facts(receipt: Receipt) -> list[tuple[str, str]]:
    """What was run, under which rules, and how to find its receipt."""
    suite, judge, limits = receipt.suite, receipt.judge, receipt.thresholds
    approval = f"approved by {suite.approved_by}" if suite.approved_by else "not approved"
    if suite.origin == "catalog":
        approval = "a hand-written catalog, which needs no approval"
    gate = (
        f"a pass rate of at least {percent(limits.fail_under)}, "
        f"and a drop of at most {points(limits.max_regression)}"
    ) + (f" at {percent(limits.confidence)} confidence" if limits.confidence else "")
    model = None if receipt.watch else receipt.candidate.model
    found = {
        "Suite": f"{suite.name}, {approval}",
        "Gate": gate if receipt.kind in ("compare", "plan") else None,
        "Provider": receipt.candidate.provider or ("not named" if receipt.kind == "eval" else ""),
        "Agent model" if receipt.kind == "eval" else "Candidate": model,
        "Served as": ", ".join(receipt.candidate.served),
        "Baseline's requests": "; ".join(receipt.baseline.adaptations if receipt.baseline else ()),
        "Judge": judge.name,
        "Judge model": judge.model.model if judge.model else "none",
        "Prices": receipt.prices,
        "Run ended": moment(receipt.finished_at),
        "Receipt": receipt.id,
        "Content hash": receipt.content_hash,
        "Suite hash": suite.hash,
    }
    return [(label, value) for label, value in found.items() if value]
