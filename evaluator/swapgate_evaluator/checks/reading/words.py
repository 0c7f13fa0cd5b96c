"""Words, in scripts with spaces and without."""

from __future__ import annotations

import functools
import re
import unicodedata

from swapgate_core.chat import text_of
from swapgate_core.redaction import PSEUDONYM
from swapgate_evaluator.case import Request

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# \w leaves out combining marks, which would split most words of Indic, Arabic and Hebrew text.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_ASCII_WORD = re.compile(r"[a-z0-9]+")
FIGURE = re.compile(r"<[A-Z_]+_[0-9a-f]{12,}>|\d+(?:[.,:/-]\d+)*")
NUMBERING = re.compile(r"^[ \t#*]*\d{1,3}[.)]\s|(?<!\[)\[\d{1,2}\]", re.MULTILINE)
_GROUPED = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    """The folded words. Where a script has no spaces, each pair of neighbours stands for one."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    found = []
    for run, word in _any_word().findall(fold(text)):
        found += [word] if word else [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
    return found


@functools.cache
def _any_word() -> re.Pattern[str]:
    return re.compile(f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[{_MARKS}])+)")


def word_count(text: str) -> int:
    """How many words of language there are. Numbers, codes and symbols count for none."""
    if text.isascii():
        return sum(token.strip(".,:;!?*").isalpha() for token in text.split())
    return sum(not any(map(str.isdigit, word)) for word in words(text))


def figures(text: str) -> list[str]:
    """The numbers, dates, times and pseudonyms, so spelled that 1,200.50 and 1200.5 agree."""
    found = []
    for figure in FIGURE.findall(text):
        plain = figure.replace(",", "") if _GROUPED.fullmatch(figure) else figure
        found.append(plain.rstrip("0").rstrip(".") if plain.count(".") == 1 else plain)
    return found


def pseudonyms_as_names(code: str) -> str:
    """Each pseudonym as an identifier of the same length, so that redacted code parses."""
    return PSEUDONYM.sub(r"_\1_\2_", code)


def last_message(request: Request) -> str:
    return "".join(map(text_of, request.messages[-1:]))


def request_text(request: Request) -> str:
    return "\n".join(map(text_of, request.messages))
