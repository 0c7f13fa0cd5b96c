"""Traffic over time, laid out as charts. Coordinates are percentages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from math import floor, log10
from typing import NamedTuple

from swapgate_evaluator.gate.words import counted, dollars, duration
from swapgate_evaluator.ui.traffic import Overview, Usage

COLOURS = 5  # the busiest groups have one each, and the rest share the next


class Column(NamedTuple):
    x: float
    start: datetime
    end: datetime
    label: str
    parts: list[tuple[int, float, float]]  # colour, top and height


class Chart(NamedTuple):
    ticks: list[tuple[float, str]]
    width: float  # of a column
    columns: list[Column]
    lines: bool = False  # the parts' tops are joined, not drawn as bars


def charts(overview: Overview, groups: list[Usage]) -> dict[str, Chart]:
    colours = {group.key: place for place, group in enumerate(groups[:COLOURS])}

    def stacked(field: str, write: Callable[[float], str]) -> Chart:
        amounts: dict[int, list[float]] = defaultdict(lambda: [0] * (COLOURS + 1))
        for usage in overview.stacked:
            bucket, key = usage.key
            amounts[bucket][colours.get(key, COLOURS)] += getattr(usage, field) or 0
        return _chart(overview, amounts, write, lines=False)

    timed = {u.key: [u.p50, u.p95] for u in overview.over_time if u.p50 and u.p95}
    return {
        "calls": stacked("calls", _count),
        "spend": stacked("spend", dollars),
        "errors": stacked("errors", _count),
        "latency": _chart(overview, timed, duration, lines=True),
    }


def period(step: timedelta) -> str:
    seconds = int(step.total_seconds())
    units = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
    return next(counted(seconds // size, n) for n, size in units.items() if not seconds % size)


def _chart(
    overview: Overview, amounts: dict[int, list[float]], write: Callable[[float], str], lines: bool
) -> Chart:
    top = _round_up(max((max(v) if lines else sum(v) for v in amounts.values()), default=0))
    width = 100 / (max(usage.key for usage in overview.over_time) + 1)
    columns = []
    for bucket, values in sorted(amounts.items()):
        parts, reached = [], 0.0
        for colour, value in enumerate(values):
            reached = value if lines else reached + value
            if value:
                parts.append(
                    (colour, round(100 - reached / top * 100, 2), round(value / top * 100, 2))
                )
        start = overview.first + bucket * overview.step
        label = ", ".join(map(write, values)) if lines else write(sum(values))
        columns.append(Column(bucket * width, start, start + overview.step, label, parts))
    ticks = [(100 - share * 100, write(top * share)) for share in (0, 0.5, 1)]
    return Chart(ticks, width, columns, lines)


def _round_up(value: float) -> float:
    unit = 10.0 ** floor(log10(value)) if value > 0 else 1
    return next(unit * factor for factor in (1, 2, 3, 4, 6, 8, 10) if unit * factor >= value)


def _count(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else ""
