"""Catalogs: suites that a person wrote. Only `catalog.reader` is slow to import."""

from swapgate_evaluator.catalog.task import Task

__all__ = ["Task"]
