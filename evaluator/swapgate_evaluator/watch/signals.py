"""The comparisons that a watch makes for one template and model."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from swapgate_core.config import Config
from swapgate_evaluator.case import Case
from swapgate_evaluator.gate.model import Signal
from swapgate_evaluator.gate.words import dollars, duration, rate
from swapgate_evaluator.watch import significance
from swapgate_evaluator.watch.answers import Examiner, is_refusal, label_mixes, tool_mix
from swapgate_evaluator.watch.significance import Change, Count
from swapgate_evaluator.watch.traffic import Calls, Watched

_NOTICEABLE_MS = 100
"""A smaller rise, such as a proxy adds, can multiply a fast model's latency and harm no one."""


class Comparison:
    def __init__(self, config: Config, watched: Watched) -> None:
        self._config, self.watched = config, watched
        self.examiner = Examiner(watched.cases)

    def changes(self) -> list[Change]:
        """Those that need no judge, as far as both periods have the figures."""
        found = [
            self._of_answers("broken", "are broken", self.examiner.faults),
            self._of_answers("refusals", "are refusals", is_refusal),
            self._of_calls("errors", "of calls failed", lambda c: Count(c.errors, c.count)),
            self._feedback(),
            *self._mixes(),
            self._latency(),
            self._cost(),
        ]
        return [change for change in found if change]

    def share(self, name: str, what: str, then: Count, now: Count) -> Change | None:
        if not (then.total and now.total):
            return None
        text = f"{rate(now.share)} {what}, against {rate(then.share)} before."
        limit = then.share + self._config.gate.max_regression
        p_value = significance.share_rose(then, now)
        signal = self._signal(name, text, p_value, then.total, now.total, then.share, now.share)
        return Change(signal, now.share > limit, significance.share_exceeds(limit, now))

    def _of_calls(self, name: str, what: str, count: Callable[[Calls], Count]) -> Change | None:
        return self.share(name, what, count(self.watched.then), count(self.watched.now))

    def _of_answers(self, name: str, what: str, is_bad: Callable[[Case], Any]) -> Change | None:
        def count(calls: Calls) -> Count:
            return Count(sum(bool(is_bad(call)) for call in calls.answered), len(calls.answered))

        return self._of_calls(name, f"of answers {what}", count)

    def _feedback(self) -> Change | None:
        then = self.watched.then
        if then.rated > then.disliked:
            what = "of rated answers were disliked"
            return self._of_calls("feedback", what, lambda c: Count(c.disliked, c.rated))
        if then.rated:  # only complaints are recorded
            what = "of calls were disliked"
            return self._of_calls("feedback", what, lambda c: Count(c.disliked, c.count))
        return None

    def _mixes(self) -> Iterator[Change]:
        then, now = self.watched.then, self.watched.now
        # A suite's own cases are drawn by topic and without repeats, so their mix is not traffic's.
        if not (then.count and then.answered and now.answered):
            return
        tools = tool_mix(then.answered), tool_mix(now.answered)
        if any(tools[0] + tools[1]):
            yield self._mix("tools", "tools that are called", [tools])
        if labels := list(label_mixes(then.answered, now.answered)):
            yield self._mix("mix", "labels", labels)

    def _mix(self, name: str, what: str, fields: Sequence[tuple[Counter[str], ...]]) -> Change:
        """Of the field that moved most clearly, with a p-value that allows for having chosen it."""
        limit = self._config.watch.max_mix_shift
        tested = [(*significance.mix_moved(*field), field) for field in fields]
        moved, p_value, (then, now) = min(tested, key=lambda t: (t[0] <= limit, t[1], -t[0]))
        text = f"the mix of {what} moved by {rate(moved)}."
        signal = self._signal(name, text, min(p_value * len(fields), 1), then.total(), now.total())
        return Change(signal, moved > limit)

    def _latency(self) -> Change | None:
        then, now = (
            [event.latency_ms for event in calls.events if event.latency_ms is not None]
            for calls in (self.watched.then, self.watched.now)
        )
        if not (then and now):
            return None
        before, after = statistics.median(then), statistics.median(now)
        text = f"the median latency is {duration(after)}, against {duration(before)} before."
        p_value = significance.values_rose(then, now)
        signal = self._signal("latency", text, p_value, len(then), len(now), before, after)
        limit = max(before * self._config.watch.max_latency_ratio, before + _NOTICEABLE_MS)
        return Change(signal, after > limit)

    def _cost(self) -> Change | None:
        then, now = self.watched.then, self.watched.now
        if not (then.costs_usd and now.costs_usd) or then.cost_usd is None or now.cost_usd is None:
            return None
        before, after = then.cost_usd, now.cost_usd
        text = f"1,000 calls cost {dollars(1000 * after)}, against {dollars(1000 * before)} before."
        p_value = significance.values_rose(then.costs_usd, now.costs_usd)
        signal = self._signal("cost", text, p_value, then.count, now.count, before, after)
        # A model that was free to run gives no ratio to hold its successor to.
        return Change(signal, after > before * self._config.watch.max_cost_ratio > 0)

    def _signal(
        self,
        name: str,
        text: str,
        p_value: float,
        then_count: int,
        now_count: int,
        then: float | None = None,
        now: float | None = None,
    ) -> Signal:
        return Signal(
            template=self.watched.template,
            name=name,
            verdict="info",
            text=f"{self.watched.title}: {text}",
            then=then,
            now=now,
            then_count=then_count,
            now_count=now_count,
            p_value=p_value,
        )
