"""Markdown that fits a pull request comment.

Hosts find mentions, issue numbers and links in text even after backslash escapes, but never in
code. So any word that is not plainly harmless goes in a code span, and answers in a code block.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate.words import counted, dollars, rate
from swapgate_evaluator.receipt import plan_wording, wording
from swapgate_evaluator.receipt.evidence import next_step
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.report import content, layers, rollout
from swapgate_evaluator.report.caveats import notes
from swapgate_evaluator.report.content import Table
from swapgate_evaluator.report.diff import compared, excerpt
from swapgate_evaluator.report.stamp import LONGEST_STAMP
from swapgate_evaluator.report.trend import Point

_MOST_BYTES = 60_000  # GitHub takes 65,536 characters, and whoever posts may add a few lines
_ROWS, _CASES, _RUNS = 25, 12, 10
_ANSWER, _SENTENCE, _CELL, _DIFF = 600, 500, 120, 4000
_BAR = 10
_SIGNS = {"pass": "✅", "fail": "❌", "inconclusive": "⚠️"}
_HARMLESS = re.compile(
    r"""-|…|[█░]+
      | (?!.*(?:[0-9a-f]{7}|gh-\d))                       # GitHub would link a commit or an issue
        [("']* (?:[-+$](?=\d))?                           # what opens a word or a number
        [^\W_]+ (?:(?:[-'’]|(?<=\d)[.,:](?=\d))[^\W_]+)*  # as in gpt-4o or 1,000.5
        [%)"'.,;:?!…]*""",
    re.IGNORECASE | re.VERBOSE,
)


def render(receipt: Receipt, trend: Sequence[Point] = (), path: str | None = None) -> str:
    """Blocks are kept in order of importance for as long as they fit."""
    ending = _table(Table(["", "This run"], content.facts(receipt)))
    ending = f"<details><summary>About this run</summary>\n\n{ending}\n\n</details>\n"
    kept, room = [], _MOST_BYTES - LONGEST_STAMP - len(ending.encode())
    for block in filter(None, _blocks(receipt, trend, path)):
        if (room := room - len(block.encode()) - 2) < 0:
            kept.append("The rest does not fit here. See the HTML report.")
            break
        kept.append(block)
    return "\n\n".join([*kept, ending])


def _blocks(receipt: Receipt, trend: Sequence[Point], path: str | None) -> Iterator[str]:
    verdict = f"{receipt.verdict.upper()}: {wording.headline(receipt)}"
    yield f"## {_SIGNS[receipt.verdict]} {_text(verdict)}"
    yield _bullets(content.reasons(receipt))
    yield f"**Next:** {_with_commands(next_step(receipt, path))}"
    kinds = {"compare": _comparison, "eval": _evaluation, "plan": _plan, "watch": _watch}
    yield from kinds[receipt.kind](receipt)
    for title, lines in notes(receipt).items():
        yield f"### {title}\n\n{_bullets(lines)}"
    for model, change in content.prompt_changes(receipt):
        diff = "".join(piece.text for piece in excerpt(change.diff, _DIFF))
        yield f"### {_text(f'The prompt {change.new_file}, for {model}')}\n\n{_diff_block(diff)}"
    if trend:
        yield "### Trend\n\n" + _table(content.runs(trend[-_RUNS:]))
    for title, total, cases in content.examples(receipt, _CASES):
        shown = f"{len(cases)} of {total:,}" if len(cases) < total else total
        yield f"### {title} ({shown})"
        yield from map(_case, cases)


def _comparison(receipt: Receipt) -> Iterator[str]:
    yield _tiles(content.tiles(receipt)[::3])
    yield _table(content.models(receipt))
    lines = [*wording.certainty(receipt), wording.saving(receipt), wording.spend(receipt)]
    yield _bullets(filter(None, lines))
    header = ["Template", "Traffic", "Cases", "Broke", "Baseline", "Candidate", "Change, in points"]
    rows = [
        [
            template.name,
            rate(template.share),
            f"{template.cases:,}" + _doubt(content.in_doubt(receipt, template)),
            f"{template.broke:,}" + (" (fails the gate)" if template.regressed else ""),
            rate(template.baseline_pass_rate),
            rate(template.candidate_pass_rate),
            wording.interval_text(template.interval),
        ]
        for template in content.templates(receipt)
    ]
    yield "### Templates\n\n" + _table(Table(header, rows))


def _doubt(undecided: int) -> str:
    return f" ({undecided:,} undecided)" if undecided else ""


def _tiles(tiles: Iterable[content.Tile]) -> str:
    return _bullets(f"{label}: {value}" + f" ({note})" * bool(note) for label, value, note in tiles)


def _plan(receipt: Receipt) -> Iterator[str]:
    plan = receipt.plan
    assert plan
    lines = [plan_wording.bill(receipt), plan_wording.effort(plan), wording.spend(receipt)]
    yield _bullets(filter(None, lines))
    costs = plan_wording.costs(receipt)
    models, grid = [info.model for info in plan.candidates], plan_wording.grid(receipt)
    rows = [
        [
            row.template.name,
            *(plan_wording.cell(row.trials.get(model), plan) for model in models),
            row.model,
            *map(dollars, costs.templates.get(row.template.id, (None, None))),
        ]
        for row in grid
    ]
    before = "A month now" if costs.monthly else "Of 1,000 calls"
    yield _table(Table(["Template", *models, "Use", before, "After"], rows))
    yield _bullets(
        f"{one_line(row.template.name, 60)} stays: {plan_wording.why_it_stays(row)}"
        for row in grid[:_ROWS]
        if row.model == plan.baseline
    )


def _watch(receipt: Receipt) -> Iterator[str]:
    yield _tiles(rollout.watch_tiles(receipt))
    groups = rollout.signals(receipt)
    rows = [[name, s.name, s.verdict, s.text] for name, signals in groups for s in signals]
    rows.sort(key=lambda row: rollout.URGENCY.index(row[2]))
    yield _table(Table(["Template", "Signal", "Verdict", "Finding"], rows))


def _evaluation(receipt: Receipt) -> Iterator[str]:
    rows = [
        [label, f"{value} ({note})" if note else value]
        for label, value, note in layers.totals(receipt)
    ]
    named = ("Provider", "Agent model", "Judge model")
    rows += [[label, value] for label, value in content.facts(receipt) if label in named]
    yield _table(Table(["", "This run"], rows))
    noun = layers.layer_noun(receipt)
    header = [noun.title(), "Executions", "Passed", "Share passed", "Average score"]
    rows = [
        [s.name, f"{s.executions:,}", s.passes, _bar(s.passed / s.tasks), s.average]
        for s in layers.layers(receipt)
    ]
    yield f"### By {noun}\n\n" + _table(Table(header, rows))


def _bar(share: float) -> str:
    return ("█" * int(share * _BAR)).ljust(_BAR, "░")


def _case(case: CaseResult) -> str:
    """The baseline's answer as removed lines and the candidate's as added ones."""
    before = case.baseline if case.baseline and case.baseline.answered else None
    answers = zip("-+" if before else "+", compared(before, case.candidate, _ANSWER), strict=True)
    lines = [f"  {content.title(case)}"]
    for sign, pieces in () if case.erased else answers:
        answer = "".join(piece.text for piece in pieces)
        lines += [f"{sign} {line}" for line in answer.splitlines() or ["[no answer]"]]
    title = f"Case {one_line(case.id, _CELL)}{' (must pass)' if case.must_pass else ''}"
    body = _diff_block("\n".join(line.rstrip() for line in lines))
    return f"**{_text(title)}** — {_text(content.why(case))}\n\n{body}"


def _diff_block(text: str) -> str:
    fence = "``" + _ticks(body := _defused(text))
    return f"{fence}diff\n{body}\n{fence}"


def _with_commands(text: str) -> str:
    """A command between backticks stays in one piece, to be copied."""
    parts = content.split_commands(text)
    written = [_text(parts[0])]
    for command, after in zip(parts[1::2], parts[2::2], strict=True):
        written += [_code(_defused(command)) + after[0], _text(after[1:])]
    return " ".join(filter(None, written))


def _table(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        # Renderers disagree on an escaped bar inside code, so a look-alike stands in.
        return f"| {' | '.join(_text(cell, _CELL).replace('|', '¦') for cell in cells)} |"

    rule = "|---" * len(table.header) + "|"
    lines = [line(table.header), rule, *map(line, table.rows[:_ROWS])]
    if rest := table.rows[_ROWS:]:
        lines.append(f"\nThe HTML report has {counted(len(rest), 'more row')}.")
    return "\n".join(lines)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_text(line)}" for line in lines)


def _text(text: str, width: int = _SENTENCE) -> str:
    words = _defused(one_line(text, width)).split()
    return " ".join(
        " ".join(run) if harmless else _code(" ".join(run))
        for harmless, run in groupby(words, key=lambda word: bool(_HARMLESS.fullmatch(word)))
    )


def _code(text: str) -> str:
    ticks, pad = _ticks(text), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _ticks(text: str) -> str:
    """More backticks than the text has in a row."""
    return "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)


def _defused(text: str) -> str:
    """Tools look for marker comments in the source, code or not, so a word joiner breaks them."""
    return printable(text).replace("<!--", "<!\u2060--")
