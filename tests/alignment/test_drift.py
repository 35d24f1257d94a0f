from itertools import product

import numpy as np
import pytest

from tagferry.alignment.drift import (
    estimate_drift,
    find_best_states,
    find_low_quality_runs,
    find_runs,
)


@pytest.fixture
def lengths():
    """The lengths of 600 sentences, and of translations that are a third longer."""
    generator = np.random.default_rng(0)
    source = generator.lognormal(4.5, 0.5, 600)
    return source.astype(int), (source * generator.normal(1.3, 0.1, 600)).astype(int)


@pytest.mark.parametrize("seed", range(5))
def test_best_states_match_brute_force(seed):
    scores = np.random.default_rng(seed).normal(size=(6, 3)).astype(np.float32)

    def score_path(path):
        return scores[range(6), path].sum() - 0.7 * np.count_nonzero(np.diff([1, *path]))

    expected = max(product(range(3), repeat=6), key=score_path)
    assert tuple(find_best_states([scores[:2], scores[2:]], 1, 0.7)) == expected


@pytest.mark.parametrize("count", [1, 3, 12])
@pytest.mark.parametrize("start", [0, 100, 450])
def test_dropped_lines_shift_all_later_lines(lengths, start, count):
    source, target = lengths
    target = np.pad(np.delete(target, range(start, start + count)), (0, count))
    shifts, is_unexplained = estimate_drift(source, target)
    expected = count * ((np.arange(600) >= start) & (target > 0))
    assert np.count_nonzero(shifts != expected) <= 2
    assert not is_unexplained.any()


def test_short_match_at_a_large_distance_is_no_shift(lengths):
    source, target = lengths
    target[200:215] = target[218:233]
    assert not estimate_drift(source, target).shifts.any()


def test_unrelated_lengths_are_unexplained(lengths):
    source, target = lengths
    assert estimate_drift(source, target[::-1]).is_unexplained.mean() > 0.9


def test_matching_or_uninformative_lengths_suggest_nothing(lengths):
    source, target = lengths
    order = np.argsort(source)
    similar = np.random.default_rng(1).integers(28, 33, (2, 600))
    for sides in lengths, (source[order], target[order]), similar, (source[:1], target[:1]):
        assert not np.any(estimate_drift(*sides))


@pytest.mark.parametrize("level", [0.2, 0.9])
def test_low_quality_is_relative_to_the_other_pairs(level):
    quality = level * np.random.default_rng(2).uniform(0.7, 1.1, 500)
    quality[[20, 400]] = 0
    quality[100:140] *= 0.25
    assert find_runs(find_low_quality_runs(quality, np.zeros(500, bool))) == [(100, 140)]
