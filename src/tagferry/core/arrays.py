"""Array type aliases, and the few array operations that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.integer[Any]]
type FloatArray = NDArray[np.floating[Any]]
type BoolArray = NDArray[np.bool_]
type HashArray = NDArray[np.uint64]


def lengths_to_offsets(lengths: IntArray | BoolArray) -> NDArray[np.int64]:
    """Return the start of each of some consecutive spans, followed by the end of the last."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Concatenate `range(start, start + length)` for each start and length."""
    offsets = lengths_to_offsets(lengths)
    indexes = np.repeat(starts - offsets[:-1], lengths)
    indexes += np.arange(offsets[-1])
    return indexes


def sum_each_row(rows: FloatArray) -> FloatArray:
    """Return `rows.sum(axis=1)`, which is several times slower on short rows."""
    sums: FloatArray = np.einsum("ij->i", rows)
    return sums


def normalize_rows(rows: FloatArray) -> FloatArray:
    """Scale each row to sum to 1. A row of zeros is unchanged."""
    scaled: FloatArray = rows / np.maximum(sum_each_row(rows), 1e-20)[:, None]
    return scaled


def softmax(scores: FloatArray) -> FloatArray:
    """Convert each row of scores to probabilities."""
    return normalize_rows(np.exp(scores - scores.max(axis=1, keepdims=True)))
