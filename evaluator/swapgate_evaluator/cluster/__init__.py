"""Grouping traffic by prompt, offline."""

from swapgate_evaluator.cluster.clusterer import Clusterer, learn
from swapgate_evaluator.cluster.describe import Cluster
from swapgate_evaluator.cluster.prompts import COLUMNS
from swapgate_evaluator.cluster.selection import select

__all__ = ["COLUMNS", "Cluster", "Clusterer", "learn", "select"]
