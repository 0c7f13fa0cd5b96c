"""Answering in the script and the language that production used."""

from __future__ import annotations

import functools
import re
import unicodedata
from itertools import groupby
from typing import Literal

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, quoted, recorded_text
from swapgate_evaluator.checks.reading.code import without_code
from swapgate_evaluator.checks.reading.words import request_text

_NOT_LATIN = re.compile(r"[^\x00-\u036f\u1d00-\u2bff]+")  # nor phonetics, punctuation or symbols
_QUOTED = re.compile(r"[(（\"“«「][^\n)）\"”»」]{1,200}[)）\"”»」]")
_SAME_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "HALFWIDTH": "CJK"}
_NO_SCRIPT = ("LATIN", "FULLWIDTH", "MATHEMATICAL")
_WORD_LETTERS = 3  # fewer may be a symbol, such as π or μΩ

_KANA = re.compile("[\u3041-\u30ff]")
_HAN = re.compile("[\u4e00-\u9fff]")
_CHINESE_CODECS = {"simplified": "gb2312", "traditional": "big5"}

_SAMPLE_CHARACTERS = 2000
_SENTENCE_BYTES = 30


@functools.lru_cache(maxsize=2**14)
def _script(character: str) -> str | None:
    """The first word of a letter's Unicode name, unless the letter is Latin."""
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo"):
        return None
    script = unicodedata.name(character, "CJK").split()[0]
    return None if script in _NO_SCRIPT else _SAME_SCRIPT.get(script, script)


def _scripts(text: str) -> set[str]:
    return set() if text.isascii() else set(filter(None, map(_script, set(text))))


def _chinese_form(text: str) -> str | None:
    """Simplified or traditional, if the encoding of one clearly lacks fewer of its characters."""
    if text.isascii() or _KANA.search(text):
        return None
    han = "".join(set(_HAN.findall(text)))
    (fewest, form), (most, _) = sorted(
        (han.encode(codec, "replace").count(b"?"), form) for form, codec in _CHINESE_CODECS.items()
    )
    return form if most >= _WORD_LETTERS * (fewest + 1) else None


class SameScript(Check):
    """Latin is always allowed, as names and code are Latin in any language."""

    check: Literal["same_script"] = "same_script"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        form = _chinese_form(answer.output)
        if form and (wanted := _chinese_form(recorded_text(case))) not in (form, None):
            return Fault(f"is in {form} Chinese, not {wanted}", broken=True)
        new = _scripts(answer.output)
        if not (new := new and new - _scripts(recorded_text(case) + request_text(case.request))):
            return None
        # A name in its own script, as in "Tokyo (東京)", is a quotation, not a mistake.
        for run in _NOT_LATIN.findall(_QUOTED.sub(" ", without_code(answer.output))):
            for script, letters in groupby(filter(_script, run), _script):
                word = "".join(letters)
                if script in new and (script in ("CJK", "HANGUL") or len(word) >= _WORD_LETTERS):
                    reason = "in a script that neither the request nor production uses"
                    return Fault(f"has {quoted([word])}, {reason}", broken=True)
        return None

    def claim(self) -> str:
        return "Has no word in a script that neither the request nor the recorded answer uses."


@functools.lru_cache(maxsize=64)
def languages_of(text: str, expected: str | None = None) -> dict[str, str]:
    """The code and name of each language in the prose, the main one first. Empty if unsure.

    `expected` gets the benefit of the doubt, so that close languages are not told apart by chance.
    """
    import pycld2

    parts = without_code(text)[:_SAMPLE_CHARACTERS].split()
    sample = " ".join(filter(str.isprintable, parts))  # CLD2 refuses control characters
    hint = {"hintLanguage": expected} if expected else {}
    try:
        reliable, size, found = pycld2.detect(sample, isPlainText=True, **hint)
    except pycld2.error:
        return {}
    if not reliable or size < _SENTENCE_BYTES:
        return {}
    # CLD2 confuses languages that are written in Han characters, but Japanese also has kana.
    han = ("zh-Hant",) if _KANA.search(sample) else ("zh-Hant", "ja")
    known = (("Chinese", "zh") if code in han else (name, code) for name, code, *_ in found)
    return {code: name.title() for name, code in known if code != "un"}


class SameLanguage(Check):
    check: Literal["same_language"] = "same_language"

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        recorded = recorded_text(case)
        if answer.output == recorded or not (wanted := languages_of(recorded)):
            return None
        used = languages_of(answer.output, expected=next(iter(wanted)))
        if not used or used.keys() & wanted.keys():
            return None
        # The identifier must also be sure that the recording is not in the answer's language.
        if languages_of(recorded, expected=next(iter(used))).keys() != wanted.keys():
            return None
        names = (next(iter(found.values())) for found in (used, wanted))
        return Fault("is written in {}, not {}".format(*names), broken=True)

    def claim(self) -> str:
        return "Is written in the recorded answer's language."
