"""Catalogs: suites that a person wrote. Their format and reader are slow to import."""

from swapgate_evaluator.catalog.task import Task

__all__ = ["Task"]
