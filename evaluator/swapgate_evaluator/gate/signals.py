"""From the signals of a watch to its verdict."""

from __future__ import annotations

from swapgate_evaluator.gate.model import Decision, Watch


def decide_watch(watch: Watch) -> Decision:
    if alarms := [signal.text for signal in watch.signals if signal.verdict == "fail"]:
        return Decision("fail", alarms)
    if doubts := [signal.text for signal in watch.signals if signal.verdict == "inconclusive"]:
        return Decision("inconclusive", doubts)
    if not any(signal.verdict == "pass" for signal in watch.signals):
        return Decision("inconclusive", ["There was no traffic to watch."])
    return Decision("pass", ["Every signal is within its limit."])
