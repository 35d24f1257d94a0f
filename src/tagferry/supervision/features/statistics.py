"""The counts by word type that all feature extractors share, and their estimators."""

from collections.abc import Sequence

import numpy as np

from tagferry.core.arrays import FloatArray, HashArray, normalize_rows, sum_each_row
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import Attribute
from tagferry.supervision.training_corpus import TrainingCorpus

SUFFIXES = Attribute.SUFFIX1, Attribute.SUFFIX2, Attribute.SUFFIX3, Attribute.SUFFIX4
PREFIXES = Attribute.PREFIX1, Attribute.PREFIX2, Attribute.PREFIX3
type NamedFeatures = dict[str, FloatArray]


def smooth_rows(counts: FloatArray, pseudo_count: float) -> FloatArray:
    """Return rows as proportions, which sum to less than 1 where the counts are small."""
    smoothed: FloatArray = counts / (sum_each_row(counts) + np.float32(pseudo_count))[:, None]
    return smoothed


def compute_log_lift(counts: FloatArray, base_rates: FloatArray) -> FloatArray:
    """Return how much more probable than its base rate each tag is, on a log scale."""
    lift: FloatArray = np.log(normalize_rows(counts) / base_rates + np.float32(0.05)) / 2
    return lift


def sum_other_rows(keys: HashArray, rows: FloatArray) -> FloatArray:
    """For each row, sum the other rows that have its key. The key 0 matches nothing."""
    values, groups = np.unique(keys, return_inverse=True)
    sums = scatter_add_rows(rows, groups, len(values))[groups]
    sums -= rows
    sums[keys == 0] = 0
    return np.maximum(sums, 0, out=sums)


def estimate_by_affix(
    attributes: HashArray, affixes: Sequence[Attribute], votes: FloatArray, backoff: FloatArray
) -> FloatArray:
    """Return the tags of the other words with the same affixes. Each backs off to a shorter one."""
    for affix in affixes:
        others = sum_other_rows(attributes[:, affix], votes)
        backoff = (others + 2 * backoff) / (sum_each_row(others)[:, None] + 2)
    return backoff


class TypeStatistics:
    """Weighted counts for each word type of a training corpus."""

    def __init__(self, corpus: TrainingCorpus) -> None:
        self.corpus, self.vocabulary = corpus, corpus.vocabulary
        self.text, self.size = corpus.vocabulary.folded, len(corpus.vocabulary)
        links, word_types = corpus.pairs.links, corpus.vocabulary.cased_types.word_types
        self.linked_types = self.text.ids[corpus.linked_tokens]
        weights = (corpus.sentence_weights * corpus.is_translated)[self.text.sentence_ids]
        self.translated_counts = np.bincount(self.text.ids, weights, self.size).astype(np.float32)
        self.projected_counts = scatter_add_rows(
            corpus.cased_type_projections, word_types, self.size
        )
        self.projected = smooth_rows(self.projected_counts, 0.3)
        self.forward, self.backward = (
            self.compute_rates(
                corpus.project_tags(direction * corpus.link_weights, self.linked_types, self.size)
            )
            for direction in (links.forward, links.backward)
        )
        self.entries = np.minimum(corpus.entries @ corpus.tagset.upos_matrix, 1)
        lower, upper = self.vocabulary.case_counts
        self.is_common = (lower >= upper)[:, None]
        self.capital_share = upper / (lower + upper + 0.2)
        self.estimate = self.projected * (self.entries + 0.15) + 0.1 * (
            normalize_rows(self.entries) + self.forward
        )
        """Rough tag scores, which related words and neighbors learn from."""
        self.votes = smooth_rows(self.estimate, 0.01) * self.is_common

    def compute_rates(self, counts: FloatArray) -> FloatArray:
        """Divide each word type's counts by the number of its translated tokens."""
        return np.minimum(counts / (self.translated_counts[:, None] + np.float32(0.3)), 2)

    def average_tokens(self, values: np.ndarray) -> FloatArray:
        """Return the smoothed mean, for each word type, of one value per token."""
        return np.bincount(self.text.ids, values, self.size) / (self.text.counts + 0.5)


def scale_frequencies(counts: np.ndarray) -> FloatArray:
    """Return relative frequencies on a log scale, from 0 to about 2."""
    scaled: FloatArray = np.log1p(counts / max(counts.sum(), 1e-9) * 1e4) / 3
    return scaled
