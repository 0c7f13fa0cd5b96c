"""Topics among short texts, from TF-IDF over character shingles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

from swapgate_evaluator.cluster import spectral
from swapgate_evaluator.cluster.model import Topics
from swapgate_evaluator.cluster.tokens import Array, code_points, letters_of, mix

_THREADS = ThreadpoolController()
_BUCKET_BITS = 18
_FEATURES = 6_000
_WIDE = 0x3400
"""From here on a character is a syllable or a word, so shingles are two characters shorter."""


def assign_topics(topics: Topics, texts: Sequence[str]) -> list[int]:
    weights = np.zeros((len(topics.buckets) + 1, topics.weights.shape[1]), np.float32)
    weights[:-1] = topics.weights
    scores = _renumbered(_shingles(texts), topics.buckets) @ weights
    found: list[int] = scores.argmax(axis=1).tolist()
    return found


def find_topics(texts: Sequence[str], count: int, seed: int) -> Topics | None:
    """At most `count` topics of these distinct texts, or None if they do not come apart."""
    # These matrices are small, so BLAS threads would only spin while they wait for a core.
    with _THREADS.limit(limits=1, user_api="blas"):
        return _find(texts, count, seed)


def _find(texts: Sequence[str], count: int, seed: int) -> Topics | None:
    shingles = _shingles(texts)
    shingles.eliminate_zeros()
    shingles.sum_duplicates()
    shingles.data[:] = 1
    frequency = np.bincount(shingles.indices)
    # With few texts, a shingle of a single one may be all that a topic has.
    telling = np.flatnonzero((frequency > (len(texts) > 10 * count)) & (frequency < len(texts)))
    buckets = np.sort(telling[np.argsort(-frequency[telling], kind="stable")[:_FEATURES]])
    if not len(buckets):
        return None
    held = _renumbered(shingles, buckets)[:, :-1]
    rarity = np.log(len(texts) / frequency[buckets]).astype(np.float32)
    # Damped weights find better neighbours: the rarest shingles are mostly names and typing slips.
    labels = spectral.cut(_scaled(held, rarity**0.7), count, np.random.default_rng(abs(seed)))
    vectors = _scaled(held, rarity)
    for _ in range(3):
        centres = spectral.unit(spectral.totals(labels, vectors, count))
        labels = (vectors @ centres.T).argmax(axis=1)
    used = [label for label, _ in Counter(labels.tolist()).most_common()]
    if len(used) < 2:
        return None
    weights = (centres[used] * rarity).T.astype(np.float16, order="C")
    return Topics(buckets.astype(np.uint32), weights)


def _shingles(texts: Sequence[str]) -> sparse.csr_array:
    """Each text's hashed runs of three and of four letters, counting a gap as a letter."""
    lowered = [text.lower() for text in texts]
    codes = code_points(" " + "  ".join(lowered) + " ")
    offsets = np.cumsum([0, *(len(text) + 2 for text in lowered)])
    letters = letters_of(codes)
    kept = letters | np.roll(letters, 1)
    kept[offsets[:-1]] = True
    places = np.flatnonzero(kept)
    bounds = np.searchsorted(places, offsets)
    codes = np.append((codes * letters)[places], np.zeros(3, np.uint32))
    runs = [codes[:-3]]
    for step in (1, 2, 3):
        runs.append(runs[-1] * np.uint32(0x01000193) + codes[step : len(places) + step])
    wide = runs[0] >= _WIDE
    pairs = np.empty((len(wide), 2), np.uint32)
    for n in (0, 1):
        run = np.where(wide, runs[n], runs[n + 2]) if wide.any() else runs[n + 2]
        pairs[:, n] = mix(run) >> (32 - _BUCKET_BITS)
    # No run may reach into the next text.
    present = np.ones(pairs.shape, np.float32)
    for back, reaching in ((1, [0, 1]), (2, [0, 1]), (3, [1])):
        last = np.maximum(bounds[1:] - back, bounds[:-1])
        present[last[(back == 1) | ~wide[last], None], reaching] = 0
    content = (present.ravel(), pairs.ravel().view(np.int32), (2 * bounds).astype(np.int32))
    return sparse.csr_array(content, (len(texts), 1 << _BUCKET_BITS))


def _renumbered(shingles: sparse.csr_array, buckets: Array) -> sparse.csr_array:
    """A column for each of these buckets, and a last one for all the others."""
    column = np.full(1 << _BUCKET_BITS, len(buckets), np.int16)
    column[buckets] = np.arange(len(buckets))
    content = (shingles.data, column.take(shingles.indices), shingles.indptr)
    return sparse.csr_array(content, (shingles.shape[0], len(buckets) + 1))


def _scaled(held: sparse.csr_array, weights: Array) -> sparse.csr_array:
    weighted = held @ sparse.diags_array(weights)
    return sparse.diags_array(((weighted * weighted).sum(axis=1) + 1e-9) ** -0.5) @ weighted
