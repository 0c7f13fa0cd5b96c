"""A watch's signals in the terminal."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from swapgate.cli.output import say
from swapgate_core.escape import one_line
from swapgate_evaluator.gate.model import Signal, Watch
from swapgate_evaluator.gate.words import counted, dollars, duration, moment, rate

_UNITS: dict[str, Callable[[float], str]] = {
    "latency": duration,
    "cost": lambda amount: f"{dollars(1000 * amount)}/1k",
}
_WIDTH = 400
_LISTED = 10


def say_signals(watch: Watch) -> None:
    say(f"\n{counted(watch.calls, 'call')} since {moment(watch.since)}")
    compared = [signal for signal in watch.signals if signal.p_value is not None]
    groups = [(title, list(signals)) for title, signals in groupby(compared, _title)]
    groups.sort(key=lambda group: all(s.verdict in ("pass", "info") for s in group[1]))
    row = "  {:9}  {:>11}  {:>11}  {:>8}  {}".format
    for title, signals in groups[:_LISTED]:
        say(f"\n{one_line(title, _WIDTH)}", bold=True)
        say(row("", "before", "now", "calls", ""), dim=True)
        for signal in signals:
            show = _UNITS.get(signal.name, rate)
            then, now = ("" if n is None else show(n) for n in (signal.then, signal.now))
            verdict = "too few calls" if signal.verdict == "info" else signal.verdict
            say(row(signal.name, then, now, f"{signal.now_count:,}", verdict))
    if rest := groups[_LISTED:]:
        say(f"\n… and {len(rest):,} more; see --json.")
    say()
    for signal in watch.signals:
        if signal.p_value is None and signal.verdict == "info":
            say(one_line(signal.text, _WIDTH))


def _title(signal: Signal) -> str:
    return signal.text.rpartition(": ")[0]  # the template's name and the model
