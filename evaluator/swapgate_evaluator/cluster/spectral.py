"""A spectral cut of the nearest-neighbour graph of unit vectors."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from swapgate_evaluator.cluster.prompts import BATCH
from swapgate_evaluator.cluster.tokens import Array

_NEIGHBOURS = 20
_RESTARTS = 4


def cut(vectors: sparse.csr_array, count: int, rng: np.random.Generator) -> Array:
    """For each row, one of at most `count` labels."""
    size = vectors.shape[0]
    graph = _graph(vectors, int(np.clip(size // count - 1, 1, _NEIGHBOURS)))
    # Subspace iteration. Starting from the vectors themselves keeps similar islands of the graph
    # together when there are more islands than labels.
    places = vectors @ (vectors.T @ rng.standard_normal((size, count), np.float32))
    for _ in range(6):
        for _ in range(6):
            places += graph @ places
        places = np.linalg.qr(places)[0]
    points = unit(places)
    return max((_k_means(points, count, rng) for _ in range(_RESTARTS)), key=lambda r: r[0])[1]


def unit(rows: Array) -> Array:
    scaled: Array = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return scaled


def totals(labels: Array, rows: Array | sparse.csr_array, count: int) -> Array:
    """The sum of the rows that have each label."""
    summed: Array = (rows.T @ np.eye(count, dtype=np.float32)[labels]).T
    return summed


def _graph(vectors: sparse.csr_array, neighbours: int) -> sparse.csr_array:
    size, columns, weights = vectors.shape[0], [], []
    for start in range(0, size, BATCH):
        alike = (vectors @ vectors[start : start + BATCH].T.toarray(order="C")).T.copy()
        np.fill_diagonal(alike[:, start:], 0)
        nearest = np.argpartition(-alike, neighbours - 1)[:, :neighbours].copy()
        columns.append(nearest)
        weights.append(np.take_along_axis(alike, nearest, 1))
    bounds = np.arange(size + 1) * neighbours
    edges = (np.concatenate(weights).ravel(), np.concatenate(columns).ravel(), bounds)
    graph = sparse.csr_array(edges, (size, size))
    graph = graph + graph.T
    # Generic texts are near to all others and would join topics. Dividing out each end's degree
    # leaves the graph's shape without its density, as in a diffusion map.
    graph = _by_degree(graph, -1, 0)
    # The added tenth stops a few outliers from becoming a cluster of their own.
    return _by_degree(graph, -0.5, 0.1)


def _by_degree(graph: sparse.csr_array, power: float, added: float) -> sparse.csr_array:
    degrees = graph.sum(axis=1)
    scale = sparse.diags_array((degrees + added * degrees.mean() + 1e-6) ** power)
    return scale @ graph @ scale


def _k_means(points: Array, count: int, rng: np.random.Generator) -> tuple[float, Array]:
    """How well the clusters fit, and the labels. Seeded as in greedy k-means++."""
    seeds, distance = [], np.full(len(points), 2.0)
    for _ in range(count):
        odds = distance.clip(1e-6) ** 2
        trials = rng.choice(len(points), 5, p=odds / odds.sum())
        after = np.minimum(distance, 1 - points[trials] @ points.T)
        best = after.sum(axis=1).argmin()
        seeds.append(trials[best])
        distance = after[best]
    centres = points[seeds]
    for _ in range(12):
        closeness = points @ centres.T
        labels = closeness.argmax(axis=1)
        centres = unit(totals(labels, points, count))
    return float(closeness.max(axis=1).sum()), labels
