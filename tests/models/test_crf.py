import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagferry.kernels.simd import make_width
from tagferry.models.crf import compute_sentence_gradient


@numba.njit
def run_gradient_kernel(potentials, lattice, factors, marginals, pair_sums, scratch_row, width):
    return compute_sentence_gradient(
        potentials, lattice, factors, marginals, pair_sums, scratch_row, width
    )


def compute_gradient(scores, transitions, lattice):
    factors = np.exp([transitions, transitions.T], dtype=np.float32)
    marginals, pair_sums = np.empty((2, *lattice.shape), np.float32), np.empty_like(factors)
    potentials, width = np.exp(scores, dtype=np.float32), make_width(len(transitions))
    value = run_gradient_kernel(
        potentials, lattice, factors, marginals, pair_sums, np.empty_like(lattice[0]), width
    )
    return value, marginals[0], pair_sums[0]


def create_problem(length, tag_count, kind):
    random = np.random.default_rng(length)
    draws = random.random((length, tag_count))
    hard = draws >= 0.7 * draws.max(axis=1, keepdims=True)
    lattice = {"hard": hard, "soft": draws**4, "open": draws >= 0}[kind].astype(np.float32)
    return random.normal(size=draws.shape), random.normal(size=(tag_count, tag_count)), lattice


@pytest.mark.parametrize("length", [1, 3])
@pytest.mark.parametrize("kind", ["hard", "soft", "open"])
def test_gradient_equals_difference_of_expected_counts(length, tag_count, kind, sum_all_paths):
    scores, transitions, lattice = create_problem(length, tag_count, kind)
    constrained = sum_all_paths(scores + np.log(lattice + 1e-38), transitions)
    unconstrained = sum_all_paths(scores, transitions)
    results = compute_gradient(scores, transitions, lattice)
    for actual, inside, overall in zip(results, constrained, unconstrained, strict=True):
        assert_allclose(actual, inside - overall, atol=2e-5)


@pytest.mark.parametrize("kind", ["hard", "soft"])
def test_gradient_equals_finite_differences(kind, score_all_paths):
    scores, transitions, lattice = create_problem(3, 12, kind)

    def compute_objective():
        weights = np.exp(score_all_paths(scores, transitions))
        allowed = np.exp(score_all_paths(np.log(lattice + 1e-38), 0 * transitions))
        return np.log((weights * allowed).sum() / weights.sum())

    _, *gradients = compute_gradient(scores, transitions, lattice)
    before = compute_objective()
    for parameters, gradient in zip((scores, transitions), gradients, strict=True):
        for index in np.ndindex(parameters.shape):
            parameters[index] += 1e-6
            assert gradient[index] == pytest.approx((compute_objective() - before) / 1e-6, abs=2e-5)
            parameters[index] -= 1e-6
