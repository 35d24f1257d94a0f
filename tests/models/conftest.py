import numpy as np
import pytest


@pytest.fixture(scope="session", params=[2, 12, 17, 64, 128])
def tag_count(request):
    return request.param


@pytest.fixture(scope="session")
def score_all_paths():
    """A function that returns the score of every path, in an array with one axis per token."""

    def score_all_paths(scores, transitions):
        paths = scores[0].astype(float)
        for row in scores[1:]:
            paths = paths[..., np.newaxis] + transitions + row
        return paths

    return score_all_paths


@pytest.fixture(scope="session")
def sum_all_paths(score_all_paths):
    """A function that returns log Z, the marginals and the transition counts by brute force."""

    def sum_all_paths(scores, transitions):
        weights = np.exp(score_all_paths(scores, transitions))
        probabilities, axes = weights / weights.sum(), list(range(len(scores)))
        marginals = np.array([np.einsum(probabilities, axes, [t]) for t in axes])
        pairs = sum((np.einsum(probabilities, axes, [t - 1, t]) for t in axes[1:]), 0 * transitions)
        return np.log(weights.sum()), marginals, pairs

    return sum_all_paths
