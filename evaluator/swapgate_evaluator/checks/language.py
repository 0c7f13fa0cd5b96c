"""Answering in the language that production used, where the script does not tell."""

from __future__ import annotations

import re
from collections import Counter
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, recorded_text
from swapgate_evaluator.checks.reading.words import words

_SAMPLE = 1000
_MARKERS = {
    "English": "the and with your you this that are have from please which would",
    "French": "les est une vous votre avec pour dans nous sont cette sera au aux du et",
    "Spanish": "el los las usted pero muy puede están gracias hay también cuando su sus es",
    "Portuguese": "não você uma com seu sua são em ao pelo pela obrigado também",
    "Italian": "gli della che di è sono per questo grazie anche nel delle più",
    "German": "der und ist nicht sie ihre ihr ein eine mit für wird wir ich auf",
    "Dutch": "het een van niet uw wij voor zijn wordt ik naar ook",
}
"""Frequent words of each language that are rare in the others."""

_LANGUAGE_OF = {word: language for language, text in _MARKERS.items() for word in text.split()}
_KANA, _HAN = re.compile("[\u3041-\u3096]"), re.compile("[\u4e00-\u9fff]")
_HAN_ALONE = 12  # Japanese hardly goes on for this many characters without a kana


def _signs(text: str) -> Counter[str]:
    """How many different signs of each language the text shows."""
    sample = text[:_SAMPLE]
    signs = Counter(_LANGUAGE_OF[word] for word in _LANGUAGE_OF.keys() & words(sample))
    if kana := set(_KANA.findall(sample)):
        signs["Japanese"] = len(kana)
    elif len(han := set(_HAN.findall(sample))) >= _HAN_ALONE:
        signs["Chinese"] = len(han)
    return signs


def _language(signs: Counter[str]) -> str | None:
    """The language with two signs or more, and twice as many as all the others."""
    clear = (name for name, n in signs.items() if n >= 2 * max(signs.total() - n, 1))
    return next(clear, None)


class SameLanguage(Check):
    check: Literal["same_language"] = "same_language"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.output == recorded_text(case):
            return None
        given = _signs(answer.output)
        used = _language(given)
        wanted = used and _language(_signs(recorded_text(case)))
        if wanted and not given[wanted]:
            return Fault(f"is written in {used}, not {wanted}", broken=True)
        return None

    def claim(self) -> str:
        return "Is written in the recorded answer's language."
