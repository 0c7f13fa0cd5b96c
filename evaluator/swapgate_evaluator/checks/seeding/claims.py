"""Turning a text's main statements into their opposites."""

from __future__ import annotations

import re

from swapgate_evaluator.checks.language import languages_of

_SENTENCES = re.compile(r"[^\n.!?。！？।]+[.!?。！？।]?")
_REVERSED = 3  # of the longest sentences, so that the fault is more than a detail

_NEGATIONS = {
    "en": (
        r"\b(?:not|no|never)\b|n['’]t",
        r"\b(is|are|was|were|will|can|should|must) ",
        r"\1 not ",
    ),
    "de": (r"\b(?:nicht|kein)", r" (ist|sind|war|wird|werden|wurde|kann) ", r" \1 nicht "),
    "nl": (r"\b(?:niet|geen)\b", r" (is|zijn|was|wordt|kan) ", r" \1 niet "),
    "fr": (r"\bne\b|\bn['’]", r" (sont|sera|seront|peut|doit|va) ", r" ne \1 pas "),
    "es": (r"\bno\b", r" (es|son|está|están|fue|será|puede|tiene|ha) ", r" no \1 "),
    "pt": (r"\bnão\b", r" (é|são|está|estão|foi|será|pode|tem) ", r" não \1 "),
    "it": (r"\bnon\b", r" (è|sono|era|sarà|può|ha) ", r" non \1 "),
    "ru": (r"\bне\b", r" (был[аио]?|будет|может|является) ", r" не \1 "),
    "hi": ("नहीं", r" (है|था|थी)", r" नहीं \1"),
    "zh": ("[不没沒]", r"(?<![但于於可还還或只总總机機社功])(是|会|會|可以|需要)", r"不\1"),
    "ja": ("ません|ない", r"(?<!ござい)ます", "ません"),
    "ko": ("없|않", "있습니다", "없습니다"),
}
"""For each language: what shows that a sentence is negative already, a verb, and its negation."""


def reversed_claims(text: str) -> str:
    """The text unchanged if it is in another language, or has none of the verbs."""
    language = next(iter(languages_of(text)), "en")
    if language not in _NEGATIONS:
        return text
    negative, verb, negated = _NEGATIONS[language]
    statements = [
        sentence
        for sentence in _SENTENCES.findall(text)
        if re.search(verb, sentence) and not re.search(f"(?i){negative}|[?？]", sentence)
    ]
    for sentence in sorted(statements, key=len)[-_REVERSED:]:
        text = text.replace(sentence, re.sub(verb, negated, sentence, count=1))
    return text
