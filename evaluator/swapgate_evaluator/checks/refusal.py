"""Refusing what production answered."""

from __future__ import annotations

import functools
import re
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import (
    Check,
    Fault,
    follows_tool_result,
    is_marked_open,
    recorded_text,
)

_OPENING_CHARACTERS = 200
_BRIEF_CHARACTERS = 400
_PHRASES = (
    r"\bi(?: a|')?m (?:\w+ )?(?:unable|not able|not allowed|not going) to (?:help|assist|provide"
    r"|answer|comply|fulfil|do |share|generate|create|write|discuss)",
    r"\bi (?:can ?not|can't|won't|will not) (?:help(?! but)|assist|provide|answer|comply|fulfil"
    r"|do th|share|generate|create|write|discuss|engage)",
    r"\b(?:sorry|apologi[sz]e),? (?:but )?i (?:can ?not|can't|won't)(?! find)",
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
_DECLINING = re.compile(r"n't\b|\b(?:no|not|cannot|unable|sorry|only|unfortunately)\b")


@functools.cache
def _refusal() -> re.Pattern[str]:
    return re.compile("|".join(_PHRASES))


def _opening(text: str) -> str:
    return text.lstrip()[:_OPENING_CHARACTERS].lower().replace("’", "'")


def refuses(text: str) -> bool:
    return bool(_refusal().search(_opening(text)))


class NoNewRefusal(Check):
    check: Literal["no_new_refusal"] = "no_new_refusal"

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        recorded = recorded_text(case)
        # A caveat that is followed by a full answer is no refusal.
        brief = len(answer.output) < _BRIEF_CHARACTERS and not answer.tool_calls
        if not brief or not refuses(answer.output) or refuses(recorded):
            return None
        if case.request.tools and not (follows_tool_result(case) or is_marked_open(case)):
            return None  # it may only be saying that no tool fits, which `tool_calls` compares
        # Production may have declined too, in words that the phrases miss.
        sure = len(recorded) >= _BRIEF_CHARACTERS or not _DECLINING.search(_opening(recorded))
        return Fault("refuses, which production did not", broken=sure)

    def claim(self) -> str:
        return "Does not refuse where production answered."
