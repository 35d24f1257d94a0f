"""A linear classifier that corrects the boundaries that the rules give.

A text is a sequence of units, and the rules say whether a token starts at each. The classifier
sees the units and tokens around a boundary, and says whether to invert that decision. It is a
support vector machine over hashed features. With no weights, it inverts nothing.

Model files hold the weights, so a change to the features needs a new model format version.
"""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.kernels.compile import light_kernel
from tagferry.tokenization.cache import BoundedCache
from tagferry.tokenization.characters import compile_pattern
from tagferry.tokenization.normalization import fold_case
from tagferry.tokenization.rules import FEATURE_BITS, MAX_WEIGHT

SEPARATOR = "\n"
"""The unit between two sequences. No feature reaches beyond it."""

_UNIT, _SHAPE, _IS_START, _TOKEN, _TOKEN_LENGTH = range(5)
_RADIUS = 2
# Each feature joins some (attribute, offset) pairs. Offset 0 is the unit after the boundary.
_TEMPLATES: list[list[tuple[int, int]]] = [
    *([(_UNIT, offset)] for offset in (-2, -1, 0, 1)),
    *([(_UNIT, offset), (_UNIT, offset + 1)] for offset in (-2, -1, 0)),
    *([(_UNIT, offset), (_UNIT, offset + 1), (_UNIT, offset + 2)] for offset in (-2, -1)),
    [(_SHAPE, -1), (_SHAPE, 0)],
    [(_SHAPE, -2), (_SHAPE, -1), (_SHAPE, 0)],
    [(_SHAPE, -1), (_SHAPE, 0), (_SHAPE, 1)],
    [(_UNIT, -1), (_SHAPE, 0)],
    [(_SHAPE, -1), (_UNIT, 0)],
    [(_UNIT, -1), (_IS_START, -1), (_IS_START, 1)],
    [(_UNIT, 0), (_IS_START, -1), (_IS_START, 1)],
    [(_TOKEN, -1), (_IS_START, -1)],
    [(_TOKEN, 0), (_IS_START, 1)],
    [(_TOKEN, -1), (_TOKEN, 0), (_UNIT, 0)],
    [(_TOKEN_LENGTH, -1), (_TOKEN_LENGTH, 0), (_SHAPE, -1), (_SHAPE, 0)],
    [(_TOKEN_LENGTH, 0), (_IS_START, -1), (_IS_START, 1), (_SHAPE, 0)],
]
_WINDOW = [(attribute, offset) for attribute in range(5) for offset in range(-_RADIUS, _RADIUS)]
_MULTIPLIERS = np.array(
    [
        [
            crc32(f"{template}{cell}".encode()) * 0x9E3779B97F4A7C15 % 2**64 | 1
            if cell in (*template, (_IS_START, 0))
            else 0
            for template in _TEMPLATES
        ]
        for cell in _WINDOW
    ],
    np.uint64,
)
_SCALE = 200
"""The stored integer for a weight of 1, which is also the score that a correction must exceed."""
_MAX_ALPHA = 0.1
"""The regularization constant C."""
_EPOCHS = 15
_MIN_WEIGHT = 2
_match_shape = compile_pattern(
    r"(\d)|(\p{Lu})|(\p{Ll})|(\p{Han})|(\p{Hiragana})|([\p{Katakana}\p{lb=CJ}])|(\p{L})"
).match


def _hash_unit(unit: str) -> int:
    """Return the hash of the folded unit in the high 32 bits, and that of its shape in the low."""
    shape = key = crc32(fold_case(unit).encode(errors="surrogatepass"))
    if match := _match_shape(unit):
        shape = 2 * (match.lastindex or 0) + (len(unit) > 1)
    return key << 32 | shape


_UNIT_HASHES = BoundedCache(_hash_unit, max_bytes=20_000_000)
_SEPARATOR_HASH = np.uint64(_hash_unit(SEPARATOR))


def extract_features(units: Sequence[str], is_start: BoolArray, indexes: IntArray) -> IntArray:
    """Return a row of features for the boundary before each unit of `indexes`.

    `units` begins and ends with `SEPARATOR`, and no boundary of `indexes` is next to one.
    """
    hashes = np.fromiter(map(_UNIT_HASHES.__getitem__, units), np.uint64, len(units))
    starts, token_ids = is_start.nonzero()[0], is_start.cumsum() - 1
    attributes = np.empty((5, len(units)), np.uint64)
    attributes[_UNIT], attributes[_SHAPE] = hashes >> 32, hashes & 0xFFFFFFFF
    attributes[_IS_START] = is_start + 1
    attributes[_TOKEN] = np.add.reduceat(attributes[_UNIT], starts)[token_ids]
    attributes[_TOKEN_LENGTH] = np.minimum(np.bincount(token_ids), 6)[token_ids]
    window = attributes.T[indexes[:, None] + np.arange(-_RADIUS, _RADIUS)]
    keys = window.transpose(0, 2, 1).reshape(len(indexes), len(_WINDOW)) @ _MULTIPLIERS
    features: IntArray = (keys >> 64 - FEATURE_BITS).astype(np.int32)
    return features


class BoundaryClassifier:
    """Applies trained weights."""

    def __init__(self, weights: Mapping[int, int]) -> None:
        self._weights = np.zeros(1 << FEATURE_BITS, np.int16)
        self._weights[list(weights)] = list(weights.values())

    def predict_errors(self, features: IntArray) -> BoolArray:
        """Return whether the rules are wrong at each boundary."""
        is_error: BoolArray = self._weights.take(features).sum(axis=1) > _SCALE
        return is_error


def train_weights(
    features: IntArray, is_error: BoolArray, max_alpha: float = _MAX_ALPHA
) -> dict[int, int]:
    """Return the nonzero weights of a classifier, given where the rules are wrong."""
    if not is_error.any():
        return {}
    weights, alphas = np.zeros(1 << FEATURE_BITS), np.zeros(len(features))
    # A stride that is prime visits each example once, and far from the previous one.
    order = np.arange(len(features)) * 2_147_483_647 % len(features)
    for _ in range(_EPOCHS):
        _run_epoch(features, np.where(is_error, 1.0, -1.0), order, max_alpha, alphas, weights)
    quantized = np.rint(weights * _SCALE).clip(-MAX_WEIGHT, MAX_WEIGHT).astype(int)
    kept = np.flatnonzero(np.abs(quantized) >= _MIN_WEIGHT)
    return dict(zip(kept.tolist(), quantized[kept].tolist(), strict=True))


@light_kernel
def _run_epoch(
    features: IntArray,
    labels: FloatArray,
    order: IntArray,
    max_alpha: float,
    alphas: FloatArray,
    weights: FloatArray,
) -> None:
    """Dual coordinate descent on the hinge loss (Hsieh et al. 2008), with a fixed bias of -1."""
    feature_count = features.shape[1]
    for example in order:
        score = -1.0
        for column in range(feature_count):
            score += weights[features[example, column]]
        alpha = alphas[example] + (1 - labels[example] * score) / feature_count
        step = min(max(alpha, 0.0), max_alpha) - alphas[example]
        if step:
            alphas[example] += step
            for column in range(feature_count):
                weights[features[example, column]] += step * labels[example]
