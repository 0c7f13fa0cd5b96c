"""Drafting a pending suite from stored traffic."""

from swapgate_evaluator.draft.build import build_suite
from swapgate_evaluator.draft.self_test import measure
from swapgate_evaluator.draft.survey import Survey, survey_traffic

__all__ = ["Survey", "build_suite", "measure", "survey_traffic"]
