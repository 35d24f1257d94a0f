from itertools import product

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagferry.alignment.posteriors import (
    HMM_SCRATCH_ROW_COUNT,
    NORMALIZERS,
    NULLS,
    SIDE_ROW_COUNT,
    ZERO_JUMP,
    compute_hmm_posteriors,
    compute_model1_agreement,
)
from tagferry.kernels.simd import BLOCK_SIZE

SHAPES = [(1, 1), (1, 5), (4, 1), (4, 3), (3, 16), (3, 17), (2, 35)]


@numba.njit
def run_hmm(grid, state_count, nulls, jumps):
    # NaN exposes any read of scratch memory that was not written first.
    alpha = np.full((len(grid), ZERO_JUMP), np.nan, np.float32)
    scratch = np.full((HMM_SCRATCH_ROW_COUNT, ZERO_JUMP), np.nan, np.float32)
    compute_hmm_posteriors(grid, len(grid), state_count, nulls, jumps, alpha, scratch)


@numba.njit
def run_model1(grid, width, source, target):
    compute_model1_agreement(grid, len(grid), width, source, target)


def pad_rows(grid):
    return np.pad(grid, [(0, 0), (0, BLOCK_SIZE)])


def enumerate_hmm_posteriors(emissions, jumps):
    """Sum over every alignment. The last column is NULL, and the start is a jump from -1."""
    step_count, state_count = len(emissions), emissions.shape[1] - 1
    transitions = np.array(
        [jumps[ZERO_JUMP - i :][:state_count] for i in range(state_count)], float
    )
    transitions /= transitions.sum(axis=1, keepdims=True)
    posteriors = np.zeros(emissions.shape)
    for path in product(range(state_count + 1), repeat=step_count):
        positions = jumps[ZERO_JUMP + 1 :][:state_count].astype(float)
        for t, state in enumerate(path):
            if state < state_count:
                positions = positions @ transitions if t else positions
                positions = positions * (np.arange(state_count) == state)
            positions = positions * emissions[t, state]
        posteriors[range(step_count), path] += positions.sum()
    return posteriors / posteriors[0].sum()


@pytest.mark.parametrize(("step_count", "state_count"), SHAPES)
def test_hmm_posteriors_match_brute_force(step_count, state_count):
    generator = np.random.default_rng(state_count)
    emissions = generator.random((step_count, state_count + 1), np.float32) ** 3
    jumps = generator.random(2 * ZERO_JUMP + 1, np.float32) + np.float32(0.01)
    grid, nulls = pad_rows(emissions[:, :-1]), emissions[:, -1].copy()
    run_hmm(grid, state_count, nulls, np.stack([jumps, jumps[::-1]]))
    actual = np.column_stack([grid[:, :state_count], nulls])
    assert_allclose(actual, enumerate_hmm_posteriors(emissions, jumps), atol=2e-5)


@pytest.mark.parametrize(("height", "width"), SHAPES)
def test_model1_agreement_is_the_product_of_both_posteriors(height, width):
    generator = np.random.default_rng(width)
    counts = generator.random((height, width), np.float32) ** 3
    source, target = generator.random((2, SIDE_ROW_COUNT, ZERO_JUMP), np.float32)

    def compute_posteriors(counts, normalizers, nulls):
        emissions = counts * normalizers[: counts.shape[1]] / counts.shape[1]
        return emissions / (emissions.sum(axis=1) + nulls[: len(counts)])[:, None]

    expected = compute_posteriors(counts, source[NORMALIZERS], target[NULLS])
    expected *= compute_posteriors(counts.T, target[NORMALIZERS], source[NULLS]).T
    grid = pad_rows(counts)
    run_model1(grid, width, source, target)
    assert_allclose(grid[:, :width], expected, rtol=1e-4)
