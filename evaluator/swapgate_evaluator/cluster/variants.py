"""Topics for a system prompt that comes in a few wordings, such as one for each language."""

from __future__ import annotations

import calendar
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

_WORD = re.compile(r"(?<![\w-])[^\W\d_]+(?:-[^\W\d_]+)*(?![\w-])")
_DATES = frozenset(
    name.lower()
    for names in (calendar.day_name, calendar.day_abbr, calendar.month_name, calendar.month_abbr)
    for name in names
) | {"am", "pm"}
_DIFFERING = 2
_LONGEST = 30
_READ = 200
_CALLS = 4
"""The fewest sampled calls for each wording, on average."""

_DOMINANT = 0.9
"""Beside a wording with this share the others are strays, and the messages say more."""


@dataclass(frozen=True)
class Variants:
    names: list[str]  # largest first, and last one for wordings that the sample missed
    wordings: dict[frozenset[str], int]  # by the words that not all of them have

    def assign(self, systems: Sequence[str]) -> list[int]:
        other = len(self.names) - 1
        # The look-behind comes last so that the search can skip ahead to the word.
        patterns = {w: re.compile(rf"{w}(?![\w-])(?<![\w-]{w})") for w in chain(*self.wordings)}
        found = {}
        for text in set(systems):
            lowered = text.lower()
            present = frozenset(w for w, pattern in patterns.items() if pattern.search(lowered))
            found[text] = self.wordings.get(present, other)
        return [found[text] for text in systems]


def find_variants(systems: Sequence[str], most: int) -> Variants | None:
    """A topic for each wording, if there are at most `most` and a word or two sets each apart."""
    calls = Counter[frozenset[str]]()
    for text, count in Counter(systems[:_READ]).items():
        calls[_wording(text)] += count
        if len(calls) > most:
            return None
    total = calls.total()
    if total < _CALLS * len(calls) or max(calls.values(), default=0) >= _DOMINANT * total:
        return None
    ranked = [wording for wording, _ in calls.most_common()]
    common = frozenset.intersection(*ranked)
    telling = [sorted(wording - common) for wording in ranked]
    if any(len(words) > _DIFFERING for words in telling):
        return None
    names = [", ".join(word[:_LONGEST] for word in words) or "plain" for words in telling]
    # With no topic to spare, unseen wordings join the smallest.
    return Variants([*names, "other"][:most], {w - common: n for n, w in enumerate(ranked)})


def _wording(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower())) - _DATES
