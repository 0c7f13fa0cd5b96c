"""The suite file, and its approval."""

from swapgate_evaluator.suite.approval import approve, open_suite
from swapgate_evaluator.suite.files import read_suite
from swapgate_evaluator.suite.layout import coverage_statement
from swapgate_evaluator.suite.model import SuiteFile
from swapgate_evaluator.suite.yaml_reader import Places, read_as, read_yaml

__all__ = [
    "Places",
    "SuiteFile",
    "approve",
    "coverage_statement",
    "open_suite",
    "read_as",
    "read_suite",
    "read_yaml",
]
