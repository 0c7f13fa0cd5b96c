"""Grouping traffic by prompt, offline."""

from swapgate_evaluator.cluster.clusterer import COLUMNS, Cluster, Clusterer, learn

__all__ = ["COLUMNS", "Cluster", "Clusterer", "learn"]
