"""Whether a total over all the cases exceeds a limit, when only a random sample is decided.

The sample is read by a betting test for draws without replacement (Waudby-Smith and Ramdas,
"Estimating means of bounded random variables by betting", 2024). If the claim under test is true
the bets are fair, so the stake grows to 1/risk with a chance of at most `risk`, however often one
looks. An undecided draw is given the value that suits the claim best.

Only the four basic operations are used, in a fixed order, so that `sdk/src/sampling.ts` reaches
the very same decisions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import takewhile

from swapgate_evaluator.gate.tally import Passes, Span, Unit

Measure = Callable[[Unit, Passes], Span]

_BETS = (0.05, 0.15, 0.4, 0.9)  # shares of the stake; each suits another ratio of gap to noise


def exceeds(units: Sequence[Unit], measure: Measure, limit: int, risk: float) -> bool | None:
    """Whether the units' total is above `limit`, or None if that cannot be told yet."""
    values = [(unit, measure(unit, unit.passes)) for unit in units]
    reach = _reach(units, measure)
    found = _settle([(unit.queue, value) for unit, value in values], limit, reach, risk)
    graded = [unit for unit in units if unit.queue == "judge"]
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
    others = [(unit.queue, value) for unit, value in values if unit.queue != "judge"]
    estimate = (sum(known) / len(known) + sum(errors) / len(errors)) * len(graded)
    estimate += sum(value.least + value.most for _, value in others) / 2
    if (estimate > limit) == found:
        return found
    predicted = known if len(known) == len(graded) else [0] * len(graded)
    truths = ruled + [Span(-reach, reach)] * (len(graded) - audited)
    residuals = [
        ("judge", Span(truth.least - guess, truth.most - guess))
        for truth, guess in zip(truths, predicted, strict=True)
    ]
    reach += max(map(abs, predicted))
    return _settle([*others, *residuals], limit - sum(predicted), reach, risk)


def _reach(units: Sequence[Unit], measure: Measure) -> int:
    """The most that one queued unit can weigh, whatever its answers."""
    kinds = {(unit.template, unit.size): unit for unit in units if unit.queue}.values()
    whole = (measure(unit, Passes(Span(0, unit.size), Span(0, unit.size))) for unit in kinds)
    return max((span.most for span in whole), default=0)


def _settle(
    values: Sequence[tuple[str | None, Span]], limit: int, reach: int, risk: float
) -> bool | None:
    least, most = sum(v.least for _, v in values), sum(v.most for _, v in values)
    if least > limit or most <= limit:
        return least > limit
    for name in ("replay", "judge", "person"):
        queue = [value for within, value in values if within == name]
        highs, lows = [value.most for value in queue], [-value.least for value in queue]
        seen = max((n for n, value in enumerate(queue, 1) if value.least == value.most), default=0)
        if _falls_short(highs, seen, limit + 1 - (most - sum(highs)), reach, risk):
            return False
        if _falls_short(lows, seen, least + sum(lows) - limit, reach, risk):
            return True
    return None


def _falls_short(draws: Sequence[int], seen: int, claim: int, reach: int, risk: float) -> bool:
    """Whether the first `seen` draws rule out that all of them add up to `claim` or more."""
    stakes = [1.0] * len(_BETS)
    for place, draw in enumerate(draws[:seen]):
        left = len(draws) - place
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
