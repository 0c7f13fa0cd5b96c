"""Drafting a pending suite from stored traffic."""

from swapgate_evaluator.draft.build import build_suite

__all__ = ["build_suite"]
