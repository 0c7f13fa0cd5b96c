"""Which cases of a receipt need a person, and showing them with no clue to model or verdict."""

from __future__ import annotations

import random
import re
from typing import NamedTuple

from swapgate_evaluator.gate.reviews import review_order
from swapgate_evaluator.receipt.model import CaseResult, Receipt, Result, Role

_ROLES: tuple[Role, Role] = ("baseline", "candidate")
_BY_A_PERSON = ("ruled pass by ", "ruled fail by ")  # how format 1 marks a ruling
_SIZES = ("mini", "nano", "lite", "flash", "turbo", "pro")  # which follow many models' names


class Pair(NamedTuple):
    case: CaseResult
    roles: list[Role]  # from left to right

    def results(self) -> list[Result | None]:
        """None where there is no answer to read."""
        return [r if _is_readable(r := getattr(self.case, role)) else None for role in self.roles]


def blind_pairs(receipt: Receipt, seed: str) -> list[Pair]:
    """First the gate's own random order, whose start it can take as a sample.

    Then come the other cases that are undecided or that the models disagree on. Their order, and
    every case's sides, follow from the secret `seed`.
    """
    shuffler = random.Random(seed)
    pairs = {case.id: Pair(case, shuffler.sample(_ROLES, 2)) for case in receipt.cases}
    sampled = [pairs.pop(case.id) for case in review_order(receipt.cases) if case.queue]
    others = [pair for pair in pairs.values() if _is_doubtful(pair)]
    shuffler.shuffle(others)
    return [pair for pair in (*sampled, *others) if _awaits_ruling(pair, bool(receipt.review))]


def _is_readable(result: Result | None) -> bool:
    return result is not None and (result.output is not None or bool(result.tool_calls))


def _is_doubtful(pair: Pair) -> bool:
    before, after = pair.case.baseline, pair.case.candidate
    disagree = before is not None and {before.verdict, after.verdict} == {"pass", "fail"}
    return any(disagree or not result.decided for result in filter(None, pair.results()))


def _awaits_ruling(pair: Pair, reviewed: bool) -> bool:
    def is_ruled(result: Result) -> bool:
        first_reason = result.reasons[0] if reviewed and result.reasons else ""
        return bool(result.overruled) or first_reason.startswith(_BY_A_PERSON)

    return not all(map(is_ruled, filter(None, pair.results())))


def model_names(receipt: Receipt) -> re.Pattern[str]:
    """Matches the models' names however they are spaced: `gpt-4o-mini` as "GPT-4o mini" too.

    A name of one word with no digit may be an ordinary word, so it is not matched.
    """
    sides = filter(None, (receipt.baseline, receipt.candidate))
    given = {name.partition("@")[0] for side in sides for name in (side.model, *side.served)}
    given |= {tail for name in given for tail in (name.partition(":")[2], name.rpartition("/")[2])}
    names = [words for name in given if (words := re.findall(r"[^\W_]+", name))]
    rest = sorted({*_SIZES, *(word for words in names for word in words[1:])}, key=len)[::-1]
    more = f"(?:[-_ .:/]?(?:{'|'.join(rest)}))"
    firsts = {words[0] for words in names if words[1:] or not words[0].isalpha()}
    choices = (f"{first}{more}{'+' if first.isalpha() else '*'}" for first in sorted(firsts))
    return re.compile(rf"(?<!\w)(?:{'|'.join(choices) or '(?!)'})(?!\w)", re.IGNORECASE)


def masked(text: str, names: re.Pattern[str], request: str) -> str:
    """A name that the request itself uses is its subject, and gives nothing away."""
    subjects = {name.casefold() for name in names.findall(request)}
    return names.sub(lambda name: name[0] if name[0].casefold() in subjects else "[model]", text)
