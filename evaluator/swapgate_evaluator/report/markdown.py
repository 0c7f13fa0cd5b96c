"""Markdown that fits a pull request comment.

Hosts find mentions, issue numbers and links in text even after backslash escapes, but never in
code. So any word that is not plainly harmless goes in a code span, and answers in a code block.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from swapgate_core.escape import one_line, printable
from swapgate_evaluator.gate.words import counted, rate
from swapgate_evaluator.receipt import wording
from swapgate_evaluator.receipt.model import CaseResult, Receipt
from swapgate_evaluator.report import content, layers
from swapgate_evaluator.report.caveats import caveats
from swapgate_evaluator.report.content import Table
from swapgate_evaluator.report.diff import answer_text, differences, excerpt
from swapgate_evaluator.report.trend import Point

_MOST_BYTES = 60_000  # GitHub takes 65,536 characters, and whoever posts may add a few lines
_ROWS, _CASES, _RUNS = 25, 12, 10
_ANSWER, _SENTENCE, _CELL = 600, 500, 120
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


def render(receipt: Receipt, trend: Sequence[Point] = ()) -> str:
    """Blocks are kept in order of importance for as long as they fit."""
    ending = _table(Table(["", "This run"], content.facts(receipt)))
    ending = f"<details><summary>About this run</summary>\n\n{ending}\n\n</details>\n"
    kept, room = [], _MOST_BYTES - len(ending.encode())
    for block in filter(None, _blocks(receipt, trend)):
        if (room := room - len(block.encode()) - 2) < 0:
            kept.append("The rest does not fit here. See the HTML report.")
            break
        kept.append(block)
    return "\n\n".join([*kept, ending])


def _blocks(receipt: Receipt, trend: Sequence[Point]) -> Iterator[str]:
    verdict = f"{receipt.verdict.upper()}: {wording.headline(receipt)}"
    yield f"## {_SIGNS[receipt.verdict]} {_text(verdict)}"
    yield _bullets(content.reasons(receipt))
    yield from _evaluation(receipt) if receipt.kind == "eval" else _comparison(receipt)
    if lines := caveats(receipt):
        yield f"### Caveats\n\n{_bullets(lines)}"
    if trend:
        yield "### Trend\n\n" + _table(content.runs(trend[-_RUNS:]))
    for title, total, cases in content.examples(receipt, _CASES):
        shown = f"{len(cases)} of {total:,}" if len(cases) < total else total
        yield f"### {title} ({shown})"
        yield from map(_case, cases)


def _comparison(receipt: Receipt) -> Iterator[str]:
    yield _table(content.models(receipt))
    lines = [*wording.certainty(receipt), wording.saving(receipt), wording.spend(receipt)]
    yield _bullets(filter(None, [*lines, content.coverage(receipt)]))
    header = ["Template", "Traffic", "Cases", "Broke", "Baseline", "Candidate", "Change, in points"]
    rows = [
        [
            template.name,
            rate(template.share),
            f"{template.cases:,}",
            f"{template.broke:,}" + (" (fails the gate)" if template.regressed else ""),
            rate(template.baseline_pass_rate),
            rate(template.candidate_pass_rate),
            wording.interval_text(template.interval),
        ]
        for template in content.templates(receipt)
    ]
    yield "### Templates\n\n" + _table(Table(header, rows))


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
    after = answer_text(case.candidate)
    if case.baseline and case.baseline.answered:
        pair = differences(answer_text(case.baseline), after, _ANSWER)
        answers = dict(zip("-+", pair, strict=True))
    else:
        answers = {"+": excerpt(after, _ANSWER)}
    lines = [f"  {one_line(case.prompt, 200)}"]
    for sign, pieces in answers.items():
        answer = "".join(piece.text for piece in pieces)
        lines += [f"{sign} {line}" for line in answer.splitlines() or ["[no answer]"]]
    body = _defused("\n".join(line.rstrip() for line in lines))
    fence = "``" + _ticks(body)
    title = f"Case {one_line(case.id, _CELL)}{' (must pass)' if case.must_pass else ''}"
    why = _text(wording.how_it_broke(case))
    return f"**{_text(title)}** — {why}\n\n{fence}diff\n{body}\n{fence}"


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
