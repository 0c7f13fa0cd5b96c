"""Answering in the script that production used."""

from __future__ import annotations

import unicodedata
from collections import Counter
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text

_SAMPLE = 2000
_DOMINANT, _PRESENT = 0.8, 0.2  # far apart, since code and names are Latin in any language
_ALIKE = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "FULLWIDTH": "LATIN"}


def _scripts(text: str) -> Counter[str]:
    scripts = Counter[str]()
    for letter, count in Counter(text[:_SAMPLE]).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "UNNAMED").split()[0]
            scripts[_ALIKE.get(script, script)] += count
    return scripts


class SameScript(Check):
    check: Literal["same_script"] = "same_script"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.output.isascii() and recorded_text(case).isascii():
            return None
        recorded, given = _scripts(recorded_text(case)), _scripts(answer.output)
        if not recorded or not given:
            return None
        script, count = recorded.most_common(1)[0]
        if count < _DOMINANT * recorded.total() or given[script] >= _PRESENT * given.total():
            return None
        used = given.most_common(1)[0][0]
        return Fault(f"is written in {used.title()} script, not {script.title()}", broken=True)

    def claim(self) -> str:
        return "Is written in the recorded answer's script."
