"""What a report says, as plain text that each format lays out and escapes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from swapgate_evaluator.gate.tally import by_template
from swapgate_evaluator.gate.words import counted, dollars, duration, percent, points, rate
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Side, TemplateResult
from swapgate_evaluator.report.trend import Point


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Examples(NamedTuple):
    title: str
    total: int
    cases: list[CaseResult]


def reasons(receipt: Receipt) -> list[str]:
    return [reason for reason in (*receipt.reasons, receipt.stopped) if reason]


def models(receipt: Receipt) -> Table:
    """Quality, cost and latency, with a column for each model."""
    roles = {"Baseline": receipt.baseline, "Candidate": receipt.candidate}
    if receipt.kind == "eval":
        roles = {"Saved baseline": receipt.baseline, "This run": receipt.candidate}
    sides = {role: side for role, side in roles.items() if side}
    measures: dict[str, Callable[[Side], str]] = {
        "Model": lambda side: side.model,
        "Pass rate": lambda side: rate(side.pass_rate),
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


def coverage(receipt: Receipt) -> str:
    size = f"{counted(len(receipt.cases), 'case')} in {counted(len(receipt.templates), 'template')}"
    if receipt.suite.coverage is None:
        return f"The suite has {size}."
    return f"The suite has {size}, and covers {rate(receipt.suite.coverage)} of recorded traffic."


def templates(receipt: Receipt) -> list[TemplateResult]:
    """Those that fail the gate, then by the cases lost, then by traffic."""
    return sorted(
        receipt.templates, key=lambda t: (not t.regressed, t.fixed - t.broke, -(t.share or 0))
    )


def examples(receipt: Receipt, most: int) -> list[Examples]:
    """Up to `most` regressed cases, and a third as many of the others that did not pass."""
    regressed = [breakage.cases for breakage in wording.breakages(receipt)]
    named = {case.id for cases in regressed for case in cases}
    others = [c for c in receipt.cases if c.candidate.verdict != "pass" and c.id not in named]
    noun = "tasks" if receipt.kind == "eval" else "cases"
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
    found = {
        "Suite": f"{suite.name}, {approval}",
        "Gate": gate if receipt.kind == "compare" else None,
        "Provider": receipt.candidate.provider or "not named",
        "Agent model" if receipt.kind == "eval" else "Candidate": receipt.candidate.model,
        "Served as": ", ".join(receipt.candidate.served),
        "Its requests": "; ".join(receipt.candidate.adaptations),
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


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"
