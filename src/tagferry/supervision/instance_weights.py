"""Instance weighting: how much each sentence counts in training."""

import numpy as np

from tagferry.core.arrays import FloatArray
from tagferry.core.corpus import Corpus

_WINDOW_SIZE = 64
_MIN_WEIGHT = 0.15


def compute_lexical_diversity(source: Corpus) -> FloatArray:
    """Return, from 0.15 to 1, the lexical diversity of the window around each sentence.

    A Bible repeats a small vocabulary and news does not. So modern text, which is what users tag,
    gets several times the weight of a Bible without being labeled as such. Names are excluded, or
    genealogies would score highest.
    """
    is_common = np.array([word.isalpha() and not word[0].isupper() for word in source.types], bool)
    rarity = is_common / np.sqrt(np.maximum(source.counts, 1))
    window = np.ones(_WINDOW_SIZE)
    rarity_sums, word_counts = (
        np.convolve(np.add.reduceat(values[source.ids], source.offsets[:-1]), window)
        for values in (rarity, is_common.astype(np.int32))
    )
    diversity = ((rarity_sums + 1e-9) / (word_counts + 1e-9))[_WINDOW_SIZE // 2 :][: len(source)]
    weights: FloatArray = np.clip((diversity / np.percentile(diversity, 95)) ** 1.5, _MIN_WEIGHT, 1)
    return weights


def compute_alignment_weights(quality: FloatArray) -> FloatArray:
    """Return 1 for each pair, unless its alignment quality is well below the median."""
    weights: FloatArray = np.clip((quality + 0.01) / (0.75 * np.median(quality) + 0.01), 0, 1) ** 2
    return weights
