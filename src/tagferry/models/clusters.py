"""Word clusters by the exchange algorithm (Kneser and Ney 1993).

It maximizes the likelihood of a class bigram model, which up to a constant is
    Σ f(N(c, d)) - 2 Σ f(N(c)),  with f(n) = n log n,
by taking each word out of its cluster and putting it where that sum gains most.
"""

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.kernels.compile import inner, kernel
from tagferry.kernels.simd import BLOCK_SIZE, load_block, log, store

_MAX_CLUSTERED_TYPES = 30_000


def cluster_words(
    corpus: Corpus, sizes: list[int], *, iterations: int = 3, min_count: int = 2
) -> IntArray:
    """Return each type's cluster, from 1, for each size (a multiple of 16). Rare types get 0."""
    by_frequency = np.argsort(-corpus.counts, kind="stable")
    clustered_count = min(int((corpus.counts >= min_count).sum()), _MAX_CLUSTERED_TYPES)
    # Two more words, which never move: one for all rare words and one for a sentence's boundary.
    rare, boundary = clustered_count, clustered_count + 1
    ranks = np.full(len(corpus.types), rare, np.int32)
    ranks[by_frequency[:clustered_count]] = np.arange(clustered_count)
    text = np.insert(ranks[corpus.ids], corpus.offsets, boundary).astype(np.int64)
    bigrams, counts = np.unique(text[:-1] * (boundary + 1) + text[1:], return_counts=True)
    first, second = np.divmod(bigrams, boundary + 1)
    # Word w's followers are list 2w, and its predecessors list 2w + 1.
    lists = np.concatenate([2 * first, 2 * second + 1])
    order = np.argsort(lists.astype(np.uint16), kind="stable")
    starts = lengths_to_offsets(np.bincount(lists, minlength=2 * boundary + 2))
    neighbors = np.concatenate([second, first])[order]
    weights = np.tile(counts, 2).astype(np.float32)[order]

    assignments = np.zeros((len(corpus.types), len(sizes)), np.int32)
    for column, size in enumerate(sizes):
        # The most frequent words start as singletons, and the others in the cluster of rare words.
        clusters = np.arange(boundary + 1)
        clusters[min(size, clustered_count) :] = size
        clusters[boundary] = size + 1
        side = size + BLOCK_SIZE
        cells = np.bincount(clusters[first] * side + clusters[second], counts, side * side)
        pairs = cells.reshape(side, side).astype(np.float32)
        tables, totals = np.stack([pairs.T, pairs]), pairs.sum(axis=1)
        for _ in range(iterations):
            _run_exchange_iteration(
                clustered_count, size, starts, neighbors, weights, clusters, tables, totals
            )
        assignments[:, column] = np.where(ranks < clustered_count, clusters[ranks] + 1, 0)
    return assignments


@inner
def _compute_gain(before: FloatArray, added: float) -> FloatArray:
    """Return f(before + added) - f(before), in a form that is precise in float32."""
    after = before + added
    gain: FloatArray = log(after) * added + before * log(after / (before + 1e-9))
    return gain


@inner
def _add_bigrams(
    cluster: int,
    sign: float,
    neighbor_clusters: IntArray,
    sizes: IntArray,
    neighbor_counts: FloatArray,
    repeats: float,
    tables: FloatArray,
) -> None:
    """Add a word's bigrams to a cluster's counts, or subtract them."""
    for side in range(2):
        for n in range(sizes[side]):
            other = neighbor_clusters[side, n]
            tables[side, other, cluster] += sign * neighbor_counts[side, other]
            tables[1 - side, cluster, other] += sign * neighbor_counts[side, other]
        tables[side, cluster, cluster] += sign * repeats


@inner
def _n_log_n(count: float) -> float:
    return float(count * np.log(np.float64(count))) if count > 0 else 0.0


@kernel
def _run_exchange_iteration(
    word_count: int,
    size: int,
    starts: IntArray,
    neighbors: IntArray,
    weights: FloatArray,
    clusters: IntArray,
    tables: FloatArray,
    totals: FloatArray,
) -> None:
    """Move each word once. `tables[0, d, c]` counts c before d, and `tables[1, d, c]` c after d."""
    neighbor_counts = np.zeros((2, size + BLOCK_SIZE), np.float32)
    neighbor_clusters = np.empty((2, size + BLOCK_SIZE), np.int32)
    sizes = np.empty(2, np.int32)
    gains = np.empty(size, np.float32)
    for word in range(word_count):
        repeats = count = 0.0
        for side in range(2):
            sizes[side] = 0
            for n in range(starts[2 * word + side], starts[2 * word + side + 1]):
                count += weights[n] / 2
                if neighbors[n] == word:
                    repeats += weights[n] / 2
                    continue
                other = clusters[neighbors[n]]
                neighbor_clusters[side, sizes[side]] = other
                sizes[side] += neighbor_counts[side, other] == 0
                neighbor_counts[side, other] += weights[n]
        _add_bigrams(
            clusters[word], -1.0, neighbor_clusters, sizes, neighbor_counts, repeats, tables
        )
        totals[clusters[word]] -= count

        for block in range(0, size, BLOCK_SIZE):
            gain = _compute_gain(load_block(totals, block), count) * -2.0
            for side in range(2):
                for n in range(sizes[side]):
                    other = neighbor_clusters[side, n]
                    gain += _compute_gain(
                        load_block(tables, (side, other, block)), neighbor_counts[side, other]
                    )
            store(gains, block, gain)
        best = 0
        for cluster in range(size):
            after, before = neighbor_counts[0, cluster], neighbor_counts[1, cluster]
            if repeats or (after and before):  # All three add to one cell, not to one each.
                cell = np.float64(tables[0, cluster, cluster])
                separate = _n_log_n(cell + after) + _n_log_n(cell + before) - _n_log_n(cell)
                gains[cluster] += _n_log_n(cell + after + before + repeats) - separate
            if gains[cluster] > gains[best]:
                best = cluster

        clusters[word] = best
        _add_bigrams(best, 1.0, neighbor_clusters, sizes, neighbor_counts, repeats, tables)
        totals[best] += count
        for side in range(2):
            for n in range(sizes[side]):
                neighbor_counts[side, neighbor_clusters[side, n]] = 0
