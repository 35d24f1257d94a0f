import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagferry.kernels.simd import make_width
from tagferry.models.inference import (
    FORBIDDEN,
    exponentiate_transitions,
    run_forward_backward,
    run_viterbi,
)


@numba.njit
def run_kernels(
    scores, potentials, transitions, factors, marginals, pair_sums, scratch, path, width
):
    exponentiate_transitions(transitions[0], factors, width)
    run_viterbi(scores, len(scores), transitions, scratch, path, 0, width)
    return run_forward_backward(
        potentials, len(scores), factors, marginals, scratch[0], pair_sums, width
    )


def run_inference(scores, transitions):
    """Return log Z, the marginals, the expected transition counts and the best path."""
    both = np.stack([transitions, transitions.T])
    factors, marginals, pair_sums = np.empty_like(both), np.empty_like(scores), 0 * transitions
    path, width = np.empty(len(scores), np.uint8), make_width(len(transitions))
    log_partition = run_kernels(
        scores.copy(),
        np.exp(scores),
        both,
        factors,
        marginals,
        pair_sums,
        scores.copy(),
        path,
        width,
    )
    return log_partition, marginals, pair_sums * factors[0], path


def create_sentence(seed, length, tag_count, forbidden_share):
    """Return random scores and transitions. Each token keeps at least one tag."""
    random = np.random.default_rng(seed)
    scores = random.normal(0, 2, (length, tag_count)).astype(np.float32)
    draws = random.random(scores.shape)
    scores[draws < forbidden_share * draws.max(axis=1, keepdims=True)] = FORBIDDEN
    return scores, random.normal(0, 2, (tag_count, tag_count)).astype(np.float32)


@pytest.mark.parametrize("forbidden_share", [0, 0.7, 1])
def test_inference_equals_brute_force(tag_count, forbidden_share, sum_all_paths, score_all_paths):
    for seed, length in enumerate([1, 2, 2, 3, 3] + [4] * (tag_count <= 17)):
        scores, transitions = create_sentence(seed, length, tag_count, forbidden_share)
        *sums, path = run_inference(scores, transitions)
        for actual, expected in zip(sums, sum_all_paths(scores, transitions), strict=True):
            assert_allclose(actual, expected, atol=2e-5)
        assert not sums[1][scores == FORBIDDEN].any()
        paths = score_all_paths(scores, transitions)
        assert tuple(path) == np.unravel_index(paths.argmax(), paths.shape)


def test_sentence_of_100_000_tokens_keeps_precision():
    scores, transitions = create_sentence(0, 100_000, 17, 0.5)
    potentials, factors = np.exp(scores.astype(float)), np.exp(transitions.astype(float))
    log_scale, alpha, best = 0, potentials[0], scores[0].astype(float)
    for t in range(1, len(scores)):
        log_scale += np.log(scale := alpha.sum())
        alpha = alpha @ factors * potentials[t] / scale
        best = (best[:, None] + transitions).max(axis=0) + scores[t]

    log_partition, marginals, _, path = run_inference(scores, transitions)
    assert log_partition == pytest.approx(log_scale + np.log(alpha.sum()), rel=1e-6)
    assert_allclose(marginals.sum(axis=1), 1, atol=1e-5)
    assert_allclose(marginals[-1], alpha / alpha.sum(), atol=1e-5)
    assert_allclose(marginals[:5], run_inference(scores[:200], transitions)[1][:5], atol=1e-5)
    steps = scores[np.arange(len(path)), path], transitions[path[:-1], path[1:]]
    assert np.concatenate(steps).sum(dtype=float) == pytest.approx(best.max(), abs=1e-2)
