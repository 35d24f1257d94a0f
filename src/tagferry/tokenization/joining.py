"""Words that contain spaces, such as Vietnamese `điện thoại`: a classifier joins their tokens."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import compute_sentence_offsets
from tagferry.tokenization.classifier import (
    SEPARATOR,
    BoundaryClassifier,
    extract_features,
    train_weights,
)

_MIN_SHARE = 0.002
"""With a smaller share of such words in the sample, tokens are never joined."""
_MAX_ALPHA = 2.0
"""Regularization is weak, so that a word that the sample has once is joined in the bitext."""


def predict_joins(
    classifier: BoundaryClassifier, tokens: list[str], offsets: IntArray, candidates: IntArray
) -> BoolArray:
    """Return whether each token of `candidates` continues the previous one in its sentence."""
    return classifier.predict_errors(_extract_features(tokens, offsets, candidates))


def train_joining_weights(sentences: Sequence[Sequence[str]]) -> dict[int, int]:
    """Return the weights that join tokens, given sentences of words."""
    words = list(chain.from_iterable(sentences))
    if sum(" " in word for word in words) <= _MIN_SHARE * len(words):
        return {}
    parts = [word.split(" ") for word in words]
    word_offsets = compute_sentence_offsets(parts)
    offsets = word_offsets[compute_sentence_offsets(sentences)]
    candidates = np.setdiff1d(np.arange(offsets[-1]), offsets)
    features = _extract_features(list(chain.from_iterable(parts)), offsets, candidates)
    return train_weights(features, ~np.isin(candidates, word_offsets), _MAX_ALPHA)


def _extract_features(tokens: list[str], offsets: IntArray, candidates: IntArray) -> IntArray:
    units = np.insert(np.array(tokens, object), offsets, SEPARATOR).tolist()
    indexes = candidates + np.searchsorted(offsets, candidates, side="right")
    return extract_features(units, np.ones(len(units), bool), indexes)
