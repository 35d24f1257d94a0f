"""Summing rows by group, which `np.add.at` does fifty times slower."""

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.kernels.compile import kernel
from tagferry.kernels.simd import Width, load_row, make_width, store


def scatter_add_rows(
    rows: FloatArray | BoolArray,
    groups: IntArray,
    group_count: int,
    *,
    row_indexes: IntArray | None = None,
    weights: FloatArray | None = None,
) -> FloatArray:
    """Compute `sums[groups[n]] += weights[n] * rows[row_indexes[n]]`; by default each row once."""
    if row_indexes is None:
        row_indexes = np.arange(len(groups), dtype=np.int32)
    if weights is None:
        weights = np.ones(len(groups), np.float32)
    sums = np.zeros((group_count, rows.shape[1]), np.float32)
    _scatter_add(
        np.ascontiguousarray(rows, np.float32),
        np.ascontiguousarray(row_indexes, np.int32),
        np.ascontiguousarray(weights, np.float32),
        np.ascontiguousarray(groups, np.int32),
        sums,
        make_width(rows.shape[1]),
    )
    return sums


@kernel
def _scatter_add(
    rows: FloatArray,
    row_indexes: IntArray,
    weights: FloatArray,
    groups: IntArray,
    sums: FloatArray,
    width: Width,
) -> None:
    for n in range(len(groups)):
        added = load_row(rows, row_indexes[n], width) * weights[n]
        store(sums, groups[n], load_row(sums, groups[n], width) + added)
