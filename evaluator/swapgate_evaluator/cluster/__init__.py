"""Grouping traffic by prompt, offline."""

from swapgate_evaluator.cluster.clusterer import Cluster, Clusterer, learn
from swapgate_evaluator.cluster.prompts import COLUMNS

__all__ = ["COLUMNS", "Cluster", "Clusterer", "learn"]
