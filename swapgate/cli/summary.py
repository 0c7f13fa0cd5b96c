"""A receipt in the terminal: can I swap, which prompts broke and how, and what would I save."""

from __future__ import annotations

from collections.abc import Sequence

from swapgate.cli.output import say
from swapgate_core.escape import one_line
from swapgate_evaluator.gate.words import counted, dollars, duration, rate
from swapgate_evaluator.question import question_in
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.evidence import evidence, needs
from swapgate_evaluator.receipt.model import Receipt, Side

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}
_TEMPLATES, _EXAMPLES = 5, 3
_WIDTH = 200


def say_verdict(receipt: Receipt) -> None:
    verdict = f"{receipt.verdict.upper()}: {one_line(wording.headline(receipt), _WIDTH)}"
    say(verdict, fg=_COLOURS[receipt.verdict], bold=True)
    _say_lines([*receipt.reasons, receipt.stopped])


def say_summary(receipt: Receipt) -> None:
    say_verdict(receipt)
    if receipt.plan:
        from swapgate.cli.plan_summary import say_grid

        say_grid(receipt)
    elif receipt.watch:
        from swapgate.cli.watch_summary import say_signals

        say_signals(receipt.watch)
    else:
        _say_comparison(receipt)
    say_evidence(receipt)
    if money := [line for line in (wording.saving(receipt), wording.spend(receipt)) if line]:
        say("\n" + " ".join(money))


def say_evidence(receipt: Receipt) -> None:
    sections = {
        "What it rests on": evidence(receipt),
        "What the application must match": needs(receipt),
    }
    for title, lines in sections.items():
        if lines:
            say(f"\n{title}", bold=True)
            _say_lines(lines)


def _say_comparison(receipt: Receipt) -> None:
    _say_lines([wording.undecided(receipt, role) for role in ("baseline", "candidate")])
    say()
    _say_sides({"baseline": receipt.baseline, "candidate": receipt.candidate})
    _say_lines(wording.certainty(receipt))
    broken = wording.breakages(receipt)
    if broken:
        say("\nWhat broke", bold=True)
    for breakage in broken[:_TEMPLATES]:
        _say_breakage(breakage)
    if rest := broken[_TEMPLATES:]:
        cases = counted(sum(len(breakage.cases) for breakage in rest), "case")
        say(f"  and {cases} in {counted(len(rest), 'more template')}")


def _say_lines(lines: Sequence[str | None]) -> None:
    for line in filter(None, lines):
        say(f"  {one_line(line, 3 * _WIDTH)}")


def _say_sides(sides: dict[str, Side | None]) -> None:
    """Laid out by hand, since importing Rich would cost more than signing the receipt."""
    row = "  {:9}  {:>9}  {:>10}  {:>9}  {:>8}  {:>8}".format
    say(row("", "pass rate", "by traffic", "cost", "median", "p95"), dim=True)
    for role, side in sides.items():
        if side:
            known = side.estimated_pass_rate if side.undecided else side.pass_rate
            rates = rate(known), rate(side.weighted_pass_rate)
            latency = duration(side.latency_p50_ms), duration(side.latency_p95_ms)
            say(row(role, *rates, dollars(side.cost_usd), *latency))


def _say_breakage(breakage: wording.Breakage) -> None:
    template, cases, _ = breakage
    say(
        f"  {one_line(template.name, 60)}: {len(cases):,} of {counted(template.cases, 'case')}, "
        f"{rate(template.baseline_pass_rate)} to {rate(template.candidate_pass_rate)}"
        + (", which fails the gate" if template.regressed else ""),
        fg="red" if template.regressed else None,
    )
    for case in cases[:_EXAMPLES]:
        mark = " (must pass)" if case.must_pass else ""
        say(f"    {one_line(case.id, 24)}{mark}: {question_in(case.prompt, 70)}")
        say(f"      {one_line(wording.how_it_broke(case), _WIDTH)}")
