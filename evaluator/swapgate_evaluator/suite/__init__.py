"""The suite file, and its approval."""

from swapgate_evaluator.suite.approval import approve, open_suite
from swapgate_evaluator.suite.files import read_suite, write_suite

__all__ = ["approve", "open_suite", "read_suite", "write_suite"]
