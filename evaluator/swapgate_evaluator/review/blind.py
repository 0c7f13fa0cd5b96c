"""Which cases of a receipt need a person, and showing them with no clue to model or verdict."""

from __future__ import annotations

import random
import re
from typing import NamedTuple

from swapgate_evaluator.receipt.model import CaseResult, Receipt, Result, Role
from swapgate_evaluator.review.shown import View, shown_answer

_ROLES: tuple[Role, Role] = ("baseline", "candidate")
_BY_A_PERSON = ("ruled pass by ", "ruled fail by ")


class Pair(NamedTuple):
    case: CaseResult
    roles: list[Role]  # from left to right

    def results(self) -> list[Result | None]:
        """None where there is no answer to read."""
        results = (getattr(self.case, role) for role in self.roles)
        return [r if r and (r.output is not None or r.tool_calls) else None for r in results]


def blind_pairs(receipt: Receipt, seed: str) -> list[Pair]:
    """In an order, and on sides, that only the secret `seed` explains."""
    shuffler = random.Random(seed)
    pairs = [Pair(case, shuffler.sample(_ROLES, 2)) for case in receipt.cases]
    pairs = [pair for pair in pairs if _needs_a_person(pair, reviewed=bool(receipt.review))]
    shuffler.shuffle(pairs)
    return pairs


def _needs_a_person(pair: Pair, reviewed: bool) -> bool:
    readable = list(filter(None, pair.results()))
    if reviewed and all(r.reasons and r.reasons[0].startswith(_BY_A_PERSON) for r in readable):
        return False
    before, after = pair.case.baseline, pair.case.candidate
    disagree = before is not None and {before.verdict, after.verdict} == {"pass", "fail"}
    return any(disagree or not result.decided for result in readable)


def model_names(receipt: Receipt) -> re.Pattern[str]:
    """Matches the two models' names. One of letters alone may be an ordinary word, so it stays."""
    sides = filter(None, (receipt.baseline, receipt.candidate))
    given = {name.partition("@")[0] for side in sides for name in (side.model, *side.served)}
    given |= {tail for name in given for tail in (name.partition(":")[2], name.rpartition("/")[2])}
    names = [name for name in given if len(name) > 3 and not name.isalpha()]
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)


def blind_answer(result: Result, names: re.Pattern[str]) -> View:
    shown = shown_answer(result.output, result.tool_calls)
    text, *calls = (names.sub("[model]", part) for part in (shown["text"], *shown["calls"]))
    return {"text": text, "calls": calls}
