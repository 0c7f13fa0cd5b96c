"""Holding live traffic against the traffic that a suite was recorded from."""

from swapgate_evaluator.watch.run import watch

__all__ = ["watch"]
