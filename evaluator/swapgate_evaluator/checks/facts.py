"""The figures and names that free text takes from the request."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise
from typing import Literal

from pydantic import Field

from swapgate_evaluator.case import Answer, Case
from swapgate_evaluator.checks.base import Check, Fault, may_hold_back, quoted, recorded_text
from swapgate_evaluator.checks.reading.words import (
    FIGURE,
    NUMBERING,
    figures,
    request_text,
    sentences,
    stated_figures,
)

_FEW_FACTS = 4
"""An answer that repeats more figures than this is choosing among many, as another may not."""

_BRIEF = 600  # characters; in longer text, the same word stands beside many names
_ID = re.compile(r"\d{5,}|<.*")
_TOKEN = re.compile(rf"({FIGURE.pattern})|([^\W\d_]+|[$€£¥₹%])")
_YES_OR_NO = re.compile(r"\W*(yes|no) ?(?:[^\w -]|- |$)")
_CLAUSE_END = re.compile(r"[.!?:]\s|\n")


class KeyFacts(Check):
    check: Literal["key_facts"] = "key_facts"
    keep: Literal["all", "most", "any"] = Field(
        "most", description="How many must be stated. None may give way to another."
    )

    def can_judge(self, case: Case) -> bool:
        return bool(recorded_text(case))

    def fault(self, answer: Answer, case: Case) -> Fault | None:
        if answer.output == recorded_text(case):
            return None
        texts = answer.output, recorded_text(case), request_text(case.request)
        left_out = {"all": _any_left_out, "most": _most_left_out}.get(self.keep)
        if may_hold_back(case) and recorded_text(case).rstrip().endswith("?"):
            left_out = None  # a question about what a tool still needs may skip the rest
        reason = _reversed(*texts[:2]) or _replaced(*texts) or (left_out and left_out(*texts))
        return Fault(reason, broken=False) if reason else None

    def claim(self) -> str:
        how = "Changes none" if self.keep == "any" else f"Keeps {self.keep}"
        return f"{how} of the figures and names that the recorded answer took from the request."


def facts_in(text: str) -> set[str]:
    """The figures, and the names that stand inside a sentence."""
    return set(_settings(text))


def _reversed(text: str, recorded: str) -> str | None:
    given, expected = _YES_OR_NO.match(text.lower()), _YES_OR_NO.match(recorded.lower())
    if given and expected and given[1] != expected[1]:
        return f"says {given[1]}, not {expected[1]}"
    return None


def _any_left_out(text: str, recorded: str, asked: str) -> str | None:
    given, said = set(_tokens(asked)), _said(text)
    shared = given.intersection(_tokens(NUMBERING.sub("", recorded)))
    facts = (f for f in shared if f[0].isdigit() or (_is_name(f) and f.lower() not in given))
    missing = sorted(fact for fact in facts if fact.lower() not in said)
    return f"does not state {quoted(missing)}" if missing else None


def _most_left_out(text: str, recorded: str, asked: str) -> str | None:
    stated, given = set(figures(text)), set(figures(asked))
    repeated = [figure for figure in dict.fromkeys(stated_figures(recorded)) if figure in given]
    if not repeated:
        return _answer_left_out(text, recorded, asked)
    facts = [figure for figure in repeated if len(figure) > 1]
    missing = [fact for fact in facts if fact not in stated]
    if not missing or len(facts) > _FEW_FACTS:
        return None
    # Leaving some out is a matter of style; stating a look-alike in the place of one is not.
    invented = set(map(len, stated.difference(given, figures(recorded))))
    # An id only says what is being spoken of, which an answer with the other figures shows too.
    needless = all(map(_ID.fullmatch, missing)) and not stated.isdisjoint(repeated)
    if invented.intersection(map(len, missing)) or (2 * len(missing) > len(facts) and not needless):
        return f"does not state {quoted(missing)}"
    return None


def _answer_left_out(text: str, recorded: str, asked: str) -> str | None:
    """A reply of one sentence to a question: its point is the names that it found elsewhere."""
    if len(sentences(recorded)) != 1 or not asked.rstrip().endswith("?"):
        return None
    found = facts_in(asked).intersection(_tokens(recorded)) - set(_tokens(sentences(asked)[-1]))
    names = sorted(name for name in found if _is_name(name) and f"{name}," not in recorded)
    missing = names and _said(text).isdisjoint(map(str.lower, names))
    return f"does not name {quoted(names)}" if missing else None


def _replaced(text: str, recorded: str, asked: str) -> str | None:
    """A fact from the request that has given way to another, as the words beside them show."""
    if len(recorded) > _BRIEF or not (ours := _settings(recorded)):
        return None
    said = _said(text)
    gone = {fact for fact in ours if fact.lower() not in said}
    if not (gone := gone and gone.intersection(_tokens(asked))):
        return None
    known = _said(recorded)
    for new, setting in _settings(text).items():
        for old in sorted(gone) if new.lower() not in known else ():
            if old[0].isalpha() == new[0].isalpha() and ours[old] & setting:
                return f"says {quoted([new])} in place of {quoted([old])}"
    return None


def _tokens(text: str) -> list[str]:
    return [word or figures(figure)[0] for figure, word in _TOKEN.findall(text)]


def _said(text: str) -> set[str]:
    return set(map(str.lower, _tokens(text)))


def _is_name(token: str) -> bool:
    return len(token) > 1 and token.istitle()


def _settings(text: str) -> dict[str, set[str]]:
    """The word before each figure and name, and the word after each figure: mostly its unit."""
    found = defaultdict(set)
    for clause in _CLAUSE_END.split(NUMBERING.sub("", text)):
        for place, (first, second) in enumerate(pairwise(_tokens(clause))):
            if first[0].isdigit():
                found[first].add(f"… {second.lower()}")
            # Several capitals in a row may be no more than the style of a heading.
            if second[0].isdigit() or (_is_name(second) and not (place and first[0].isupper())):
                found[second].add(f"{first.lower()} …")
    return found
