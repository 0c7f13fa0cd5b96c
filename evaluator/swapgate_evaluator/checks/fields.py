"""Text answers with named parts: XML tags, a table, or lines such as `Team: storage`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, PositiveFloat

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.json_values import JsonValues
from swapgate_evaluator.checks.reading.records import Form, read_records
from swapgate_evaluator.checks.reading.values import is_explanation
from swapgate_evaluator.checks.reading.words import fold

_PARTS: dict[Form, str] = {
    "tags": "the tags",
    "table": "a Markdown table with the columns",
    "csv": "CSV with the columns",
    "lines": "lines that start with",
}


class Fields(Check):
    check: Literal["fields"] = "fields"
    form: Form = Field("tags", description="How the parts are written.")
    names: list[str] = Field([], description="Its tags, columns or lines; else the recorded ones.")
    same: list[str] = Field([], description="Those whose values must be the recorded ones.")
    within: dict[str, PositiveFloat] = Field({}, description="As for `json_values`.")

    def decides(self, case: Case) -> bool:
        return bool(self.same and read_records(recorded_text(case), self.form))

    def tells_apart(self, first: Answer, second: Answer, case: Case) -> bool:
        free = [fold(n) for n in self.names if n not in self.same and not is_explanation(n)]
        ours, theirs = (
            [[record.get(name) for name in free] for record in read_records(a.output, self.form)]
            for a in (first, second)
        )
        return ours != theirs or super().tells_apart(first, second, case)

    def unmatched(self, cases: Sequence[Case]) -> list[str]:
        records = (r for case in cases for r in read_records(recorded_text(case), self.form))
        known = set[str]().union(*records)
        return [name for name in dict.fromkeys(self.names + self.same) if fold(name) not in known]

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        given = read_records(answer.output, self.form)
        expected = read_records(recorded_text(case), self.form)
        names = self.names or [name for record in expected[:1] for name in record]
        missing = [n for n in names if any(fold(n) not in record for record in given or [{}])]
        if missing:
            return Fault(f"lacks {_PARTS[self.form]} {quoted(missing)}", broken=True)
        if not (self.same and expected):
            return None
        if len(given) != len(expected):
            return Fault(f"has {len(given)} rows, not {len(expected)}", broken=False)
        # A single record is compared by itself, so that the reason can name its field.
        row = "[]." if expected[1:] else ""
        values = JsonValues(
            fields=[row + fold(name) for name in self.same],
            within={row + fold(name): gap for name, gap in self.within.items()},
        )
        reason = values.difference(*((expected, given) if row else (expected[0], given[0])))
        return Fault(reason, broken=False) if reason else None

    def claim(self) -> str:
        same = f", and the recorded values of {quoted(self.same)}" if self.same else ""
        return f"Has {_PARTS[self.form]} {quoted(self.names) or 'of the recording'}{same}."
