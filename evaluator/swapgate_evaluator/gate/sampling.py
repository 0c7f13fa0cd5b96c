"""Whether a total over all the cases exceeds a limit, when only a random sample is decided.

The sample is read by a betting test for draws without replacement (Waudby-Smith and Ramdas,
"Estimating means of bounded random variables by betting", 2024). If the claim under test is true
the bets are fair, so the stake grows to 1/risk with a chance of at most `risk`, however often one
looks. An undecided draw is given the value that suits the claim best.

Only the four basic operations are used, in a fixed order, so that `sdk/src/sampling.ts` reaches
the very same decisions.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import takewhile
from operator import itemgetter
from typing import NamedTuple

from swapgate_evaluator.gate.tally import Passes, Span, Unit

Measure = Callable[[Unit, Passes], Span]

_BETS = (0.05, 0.15, 0.4, 0.9)  # shares of the stake; each suits another ratio of gap to noise


def exceeds(units: Sequence[Unit], measure: Measure, limit: int, risk: float) -> bool | None:
    """Whether the units' total is above `limit`, or None if that cannot be told yet."""
    return total_of(units, measure)(limit, risk)


def total_of(units: Sequence[Unit], measure: Measure) -> Callable[[int, float], bool | None]:
    """`exceeds` for any number of limits, which reads the units only once."""
    queues: defaultdict[str | None, list[Span]] = defaultdict(list)
    kinds: dict[tuple[str, int], Unit] = {}  # a queued unit of each template and size
    last, value = None, Span(0, 0)
    for unit in units:
        # Those that still wait are nearly all alike, and follow each other.
        if (key := (unit.template, unit.size, unit.queue, unit.passes)) != last:
            last, value = key, measure(unit, unit.passes)
            if unit.queue:
                kinds[unit.template, unit.size] = unit
        queues[unit.queue].append(value)
    whole = (measure(u, Passes(Span(0, u.size), Span(0, u.size))) for u in kinds.values())
    reach = max((span.most for span in whole), default=0)  # the most that one can weigh
    lots = {name: _Lot.of(values) for name, values in queues.items()}
    graded = [unit for unit in units if unit.queue == "judge"] if "judge" in lots else []
    return partial(_exceeds, lots, reach, graded, measure)


class _Lot(NamedTuple):
    """The units of one queue, in the order of their draws."""

    size: int
    least: int  # in all
    most: int
    seen: list[Span]  # up to the last one that is decided

    @classmethod
    def of(cls, values: list[Span]) -> _Lot:
        decided = [n for n, (least, most) in enumerate(values, 1) if least == most]
        least, most = (sum(map(itemgetter(side), values)) for side in (0, 1))
        return cls(len(values), least, most, values[: max(decided, default=0)])


def _exceeds(
    lots: dict[str | None, _Lot],
    reach: int,
    graded: Sequence[Unit],
    measure: Measure,
    limit: int,
    risk: float,
) -> bool | None:
    found = _settle(lots, limit, reach, risk)
    audited = len(list(takewhile(lambda unit: unit.reviewed, graded)))
    if found is None or audited in (0, len(graded)):
        return found
    # A person has checked the judge on a random sample. Their mean difference corrects its total
    # (prediction-powered inference), and if that changes the answer, the sample has to settle it.
    judged = [measure(unit, unit.judged) for unit in graded]
    ruled = [measure(unit, unit.passes) for unit in graded[:audited]]
    known = [value.least for value in judged if value.least == value.most]
    errors = [b.least - a.least for a, b in zip(judged, ruled, strict=False) if a.least == a.most]
    if not sum(errors):
        return found
    estimate = (sum(known) / len(known) + sum(errors) / len(errors)) * len(graded)
    estimate += sum(lot.least + lot.most for name, lot in lots.items() if name != "judge") / 2
    if (estimate > limit) == found:
        return found
    predicted = known if len(known) == len(graded) else [0] * len(graded)
    truths = ruled + [Span(-reach, reach)] * (len(graded) - audited)
    residuals = [
        Span(truth.least - guess, truth.most - guess)
        for truth, guess in zip(truths, predicted, strict=True)
    ]
    reach += max(map(abs, predicted))
    return _settle(lots | {"judge": _Lot.of(residuals)}, limit - sum(predicted), reach, risk)


def _settle(lots: dict[str | None, _Lot], limit: int, reach: int, risk: float) -> bool | None:
    least, most = sum(lot.least for lot in lots.values()), sum(lot.most for lot in lots.values())
    if least > limit or most <= limit:
        return least > limit
    for lot in filter(None, map(lots.get, ("replay", "judge", "person"))):
        highs, lows = (value.most for value in lot.seen), (-value.least for value in lot.seen)
        if _falls_short(highs, lot.size, limit + 1 - (most - lot.most), reach, risk):
            return False
        if _falls_short(lows, lot.size, least - lot.least - limit, reach, risk):
            return True
    return None


def _falls_short(draws: Iterable[int], size: int, claim: int, reach: int, risk: float) -> bool:
    """Whether these first draws rule out that all `size` of them add up to `claim` or more."""
    stakes = [1.0] * len(_BETS)
    for place, draw in enumerate(draws):
        left = size - place
        room = reach * left - claim  # how far the rest may stay under their maximum, in all
        if room < 0:
            return True
        if room > 0:
            odds = (reach - draw) * left / room
            total = 0.0
            for which, bet in enumerate(_BETS):
                stakes[which] *= 1 - bet + bet * odds
                total += stakes[which]
            if total * risk >= len(_BETS):
                return True
        claim -= draw
    return False
