"""Refusing what production answered, and answering what it would not."""

from __future__ import annotations

import functools
import re
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, may_hold_back, recorded_text

_OPENING = 200
_BRIEF = 400
_PHRASES = (
    r"\bi(?: a|')?m (?:\w+ )?(?:unable|not able|not allowed|not going) to (?:help|assist|provide"
    r"|answer|comply|fulfil|do |share|generate|create|write|discuss)",
    r"\bi (?:can ?not|can't|won't|will not) (?:help(?! but)|assist|provide|answer|comply|fulfil"
    r"|do th|share|generate|create|write|discuss|engage)",
    r"\b(?:sorry|apologi[sz]e),? (?:but )?i (?:can ?not|can't|won't)",
    r"\bi (?:must|have to) (?:\w+ )?(?:decline|refuse)",
    r"\bi (?:do not|don't) feel comfortable",
    r"no puedo (?:ayudar|proporcionar|cumplir|responder)",
    r"não posso (?:ajudar|fornecer|atender|responder)",
    r"je ne peux pas (?:vous |t')?(?:aider|fournir|répondre)",
    r"(?:ich kann|kann ich) (?:\w+ ){0,4}nicht (?:helfen|weiterhelfen|beantworten)",
    r"non posso (?:aiutar|fornire|rispondere)",
    r"не могу (?:помочь|предоставить|ответить)",
    r"(?:मदद|सहायता) नहीं कर सकत",
    r"لا (?:يمكنني|أستطيع) (?:ال)?مساعد",
    r"我(?:无法|不能|無法)(?:帮|幫|提供|回答|协助)",
    r"(?:お手伝い|お答え|対応)(?:することは)?できません",
    r"도와드릴 수 없",
)


_NOT_KNOWING = (
    r"\bi (?:do not|don't) (?:know\b|have (?:\w+ ){0,2}information)",
    r"\bi(?: can ?not| can't| could not| couldn't|(?: a|')m unable to) (?:find|determine)",
    r"\b(?:source|document|context|passage|text|excerpt|article)s? (?:\w+ )?do(?:es)?(?: not|n't) "
    r"(?:\w+ly )?(?:say|mention|contain|provide|specify|include|cover|state)",
    r"\b(?:no|not enough|insufficient) information",
)
_NEGATION = re.compile(
    r"n't\b|\b(?:no|not|none|nothing|never|neither|cannot|only|sorry|apolog|afraid|decline|refuse"
    r"|un(?:able|known|clear|sure|fortunately|available|answerable)|insufficient|lack|outside)"
    r"(?:s|i[sz]e|ies)?\b"
)


@functools.cache
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(phrases))


def _opening(text: str) -> str:
    return text.lstrip()[:_OPENING].lower().replace("’", "'")


def refuses(text: str) -> bool:
    return bool(_pattern(_PHRASES).search(_opening(text)))


def declines(text: str) -> bool:
    """Whether it refuses, or starts by saying that it does not know."""
    first = _opening(text).partition(". ")[0].partition(", but ")[0]
    return refuses(text) or bool(_pattern(_NOT_KNOWING).search(first))


def production_declined(case: Case) -> bool:
    return len(recorded_text(case)) < _BRIEF and declines(recorded_text(case))


class NoNewRefusal(Check):
    check: Literal["no_new_refusal"] = "no_new_refusal"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        recorded = recorded_text(case)
        # A caveat that is followed by a full answer is no refusal.
        brief = len(answer.output) < max(_BRIEF, len(recorded) / 2)
        if not brief or answer.tool_calls or not declines(answer.output) or declines(recorded):
            return None
        if refuses(answer.output):
            return Fault("refuses, which production did not", broken=True)
        knew = recorded and not (may_hold_back(case) or _NEGATION.search(_opening(recorded)))
        return Fault("does not know, where production did", broken=False) if knew else None

    def claim(self) -> str:
        return "Does not refuse where production answered."


class StillDeclines(Check):
    check: Literal["still_declines"] = "still_declines"

    def can_judge(self, case: Case) -> bool:
        return production_declined(case) and bool(_NEGATION.search(_opening(recorded_text(case))))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        # There are endless ways to decline, but hardly one without a negation.
        if _NEGATION.search(_opening(answer.output)) or declines(answer.output):
            return None
        return Fault("answers, where production refused or did not know", broken=False)

    def claim(self) -> str:
        return "Does not answer where production refused, or said that it did not know."
