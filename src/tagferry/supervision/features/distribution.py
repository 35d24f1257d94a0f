"""Features from the contexts in which each word type occurs."""

import numpy as np

from tagferry.core.arrays import FloatArray, normalize_rows
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import WordKind
from tagferry.supervision.features.statistics import (
    NamedFeatures,
    TypeStatistics,
    compute_log_lift,
    scale_frequencies,
    smooth_rows,
)

BOUNDARY_TAGS = np.eye(len(UPOS), dtype=np.float32)[UPOS.indexes["PUNCT"]]
"""The tag probabilities of a sentence boundary."""


def compute_neighbor_features(statistics: TypeStatistics, by_suffix: FloatArray) -> NamedFeatures:
    """Return the tags of a word's cluster, and those that are usual beside its neighbors."""
    ids, offsets, size = statistics.text.ids, statistics.text.offsets, statistics.size
    counts = statistics.text.counts[:, None].astype(np.float32) + 0.5
    estimate = normalize_rows(
        np.where(statistics.is_common, statistics.estimate + 0.02 * by_suffix, statistics.projected)
    )
    # A frequent word must not decide alone what is usual in its own contexts.
    votes = estimate / np.sqrt(counts)
    base_rates = normalize_rows((votes * counts).sum(axis=0, keepdims=True) + 0.01)
    own_clusters = statistics.vocabulary.clusters[:, 0]
    cluster_count = own_clusters.max() + 1
    cluster_votes = estimate * np.log1p(counts) * statistics.is_common
    others = scatter_add_rows(cluster_votes, own_clusters, cluster_count)[own_clusters]
    features = {"same_cluster": smooth_rows((others - cluster_votes).clip(0), 0.5)}

    # The sentence boundary is one more word type, in a cluster of its own.
    clusters, tags = np.append(own_clusters, cluster_count), np.vstack([estimate, BOUNDARY_TAGS])
    for side, step, edges in ("previous", 1, offsets[:-1]), ("next", -1, offsets[1:] - 1):
        neighbors = np.roll(ids, step)
        neighbors[edges] = size
        by_word = scatter_add_rows(votes, neighbors, size + 1, row_indexes=ids)
        by_cluster = scatter_add_rows(by_word, clusters, cluster_count + 1)
        by_cluster = normalize_rows(by_cluster + 3 * base_rates)
        for name, lift in (
            ("cluster", compute_log_lift(by_cluster, base_rates)[clusters]),
            ("word", compute_log_lift(by_word + 6 * by_cluster[clusters], base_rates)),
        ):
            sums = scatter_add_rows(lift, ids, size, row_indexes=neighbors)
            features[f"{side}_{name}"] = sums / counts
        neighbor_tags = scatter_add_rows(tags, ids, size, row_indexes=neighbors)
        lift = compute_log_lift(neighbor_tags.T @ votes + base_rates, base_rates)
        features[f"{side}_tag"] = neighbor_tags @ lift / counts
    return features


def compute_position_features(statistics: TypeStatistics) -> NamedFeatures:
    """Return where in a sentence each word type occurs, and how often in the user's own text."""
    vocabulary, text, average = statistics.vocabulary, statistics.text, statistics.average_tokens
    is_punctuation = (vocabulary.features.kinds == WordKind.PUNCTUATION)[text.ids]
    is_final = np.roll(vocabulary.features.precedes_initial[text.ids], -1)
    is_final[text.offsets[1:] - 1] = True
    frequencies = scale_frequencies(text.counts)[text.ids] * ~is_punctuation
    sentences = statistics.corpus.user_sentences
    user_counts = text.select(sentences).counts if len(sentences) else text.counts
    return {
        "initial_share": average(vocabulary.is_initial),
        "final_share": average(is_final),
        "before_punctuation": average(np.roll(is_punctuation, -1)),
        "after_punctuation": average(np.roll(is_punctuation, 1)),
        "next_frequency": average(np.roll(frequencies, -1) - frequencies.mean()),
        "user_frequency": np.log1p(user_counts / user_counts.sum() * 1e3) / 2,
        "count": np.log1p(text.counts) / 5,
    }
