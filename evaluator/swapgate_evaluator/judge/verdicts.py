"""Reading a judge model's reply. What is in doubt is unreadable."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

# Markdown or JSON around the verdict, and its label. Quotation marks alone are not among them.
_LEAD = r"""[\s*_#`\[{]*(?i:"?(?:final\ )?(?:verdict|score|grade|result)["*]*\ ?[:=][\s*_`"]*)?"""
_BREAK = r"""[*_`"\]]*\ ?(?:$|\.$|[:;(}—–]|[,-](?!\w|\ \d))"""
_FILLER = re.compile(r"\s*(?:```\w*\s*|[{}]\s*)?")


class Reading(NamedTuple):
    mark: Fraction
    line: str


@dataclass(frozen=True)
class Scale:
    wanted: str  # as the judge is told
    pattern: re.Pattern[str]  # matches at the start of a line, with the verdict as group 1

    def read(self, reply: str, graded: str) -> Reading | None:
        """The verdict, if the reply opens or closes with one and gives no other.

        A line that repeats the `graded` text is the answer speaking, unless all that the judge
        wrote is the bare verdict.
        """
        lines = [line.strip() for line in reply.splitlines() if not _FILLER.fullmatch(line)]
        readings = {
            place: Reading(mark, line)
            for place, line in enumerate(lines)
            if (found := self.pattern.match(line))
            and (line not in graded or lines == [found[1]])
            and (mark := _mark(found[1])) <= 1
        }
        if len({reading.mark for reading in readings.values()}) != 1:
            return None
        return readings.get(0) or readings.get(len(lines) - 1)


def _mark(verdict: str) -> Fraction:
    return Fraction({"pass": "1", "fail": "0"}.get(verdict.lower(), verdict))


PASS_OR_FAIL = Scale(
    "PASS if the answer meets the rubric or FAIL if it does not",
    re.compile(
        rf"""{_LEAD}(
            (?i:pass|fail)(?={_BREAK}|\.\ )  # in any case, when it stands apart
            | (?:PASS|FAIL)(?=[*_`]*\ (?![/|]|or\b))  # in capitals, when a reason runs on
        )(?:(?<=[Ll])|(?!.*\bFAIL\b))  # a pass that also says FAIL is no verdict
        """,
        re.VERBOSE,
    ),
)

ZERO_TO_ONE = Scale(
    "a score from 0.0 (meets none of the rubric) to 1.0 (meets all of it)",
    re.compile(
        rf"""{_LEAD}(
            [01](?={_BREAK})  # so not the `1.` of a list, `1/10` or `0,5`
            | [01]?\.\d{{1,15}}(?={_BREAK}|\.\ |[*_`]*\ (?![-/\d]|out\ of|to\b))
        )""",
        re.VERBOSE,
    ),
)
