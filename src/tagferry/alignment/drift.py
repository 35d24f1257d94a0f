"""Locating the spans of a bitext whose sides may have drifted apart.

Long segments translate as long ones (Gale and Church 1993), so lengths suggest which source segment
a run of target segments belongs to. These are only candidates: the word aligner verifies them.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tagferry.core.arrays import BoolArray, FloatArray, IntArray, sum_each_row
from tagferry.kernels.compile import kernel

MAX_SHIFT = 20
_UNEXPLAINED_STATE = 2 * MAX_SHIFT + 1
"""State `MAX_SHIFT + n` is a shift of n segments. In this last state, no shift fits."""
_SHIFT_SWITCH_COST = 7.0
"""The log odds, in nats, that each boundary of a span costs."""
_NO_SHIFT_BONUS = 0.05
"""Added to each unshifted pair's log odds, so that uninformative lengths propose nothing."""
_MIN_VARIANCE = 0.08
"""Keeps a difference of a few characters from counting as evidence."""
_MIN_PAIRS_PER_SHIFT = 6
_MIN_CORRELATED_PAIRS = 40
_BLOCK_SIZE = 2048
_MAX_QUALITY_RATIO, _MAX_UNEXPLAINED_QUALITY_RATIO = 0.42, 0.65
"""Fractions of the upper quartile of a bitext's quality. Mismatched pairs reach about 0.27."""
_QUALITY_SWITCH_COST = 0.6


class Drift(NamedTuple):
    """What the lengths suggest for each target segment."""

    shifts: IntArray
    """Target segment n may translate source segment `n + shifts[n]`."""
    is_unexplained: BoolArray
    """Whether the segment is in a span whose lengths match under no shift."""


def estimate_drift(source_lengths: IntArray, target_lengths: IntArray) -> Drift:
    """Pair segments by their lengths in characters, where 0 stands for a missing segment."""
    drift = Drift(np.zeros(len(target_lengths), np.int64), np.zeros(len(target_lengths), bool))
    is_paired = (source_lengths > 0) & (target_lengths > 0)
    if not is_paired.any():
        return drift
    # The difference of the square roots has about the same variance in long and in short pairs.
    present = np.flatnonzero(target_lengths)
    length_ratio = source_lengths[is_paired].sum() / target_lengths[is_paired].sum()
    expected = np.sqrt(target_lengths[present] * length_ratio, dtype=np.float32)
    roots = np.pad(np.sqrt(source_lengths, dtype=np.float32), MAX_SHIFT)

    states = _decode_shift_states(roots, present, expected)
    is_unexplained = states == _UNEXPLAINED_STATE
    shifts = np.where(is_unexplained, 0, states - MAX_SHIFT)
    for start, end in find_runs(shifts):
        previous = shifts[start - 1] if start else 0
        # In lists of names, a short span often matches a distant one by chance.
        if end - start < _MIN_PAIRS_PER_SHIFT * abs(shifts[start] - previous):
            shifts[start:end] = previous
    observed = roots[present + shifts + MAX_SHIFT]
    if is_unexplained.mean() < 0.5:
        is_unexplained |= _compute_correlation(observed, expected) < 0.25
    elif _compute_correlation(observed[is_unexplained], expected[is_unexplained]) > 0.6:
        is_unexplained[:] = False  # The bitext is sorted by length: every neighbor fits as well.
    drift.shifts[present], drift.is_unexplained[present] = shifts, is_unexplained
    return drift


def _decode_shift_states(roots: FloatArray, present: IntArray, expected: FloatArray) -> IntArray:
    """Return the state of each of the `present` target segments."""
    windows = sliding_window_view(roots, _UNEXPLAINED_STATE)
    blocks = [slice(start, start + _BLOCK_SIZE) for start in range(0, len(present), _BLOCK_SIZE)]
    states: IntArray = np.full(len(present), MAX_SHIFT)
    for _ in range(2):  # The first pass overestimates the variance if many pairs are mismatched.
        explained = np.flatnonzero(states != _UNEXPLAINED_STATE)
        observed = roots[present[explained] + states[explained]]
        errors = np.square(observed - expected[explained])[observed > 0]
        if len(errors):
            variance = max(float(np.median(errors)), _MIN_VARIANCE)
            scores = (
                _score_shifts(windows[present[block]], expected[block], variance)
                for block in blocks
            )
            states = find_best_states(scores, MAX_SHIFT, _SHIFT_SWITCH_COST)
        if (states == MAX_SHIFT).mean() > 0.8:
            break
    return states


def _score_shifts(windows: FloatArray, expected: FloatArray, variance: float) -> FloatArray:
    """Return the log odds of each state against pairing with a random segment of the window."""
    is_present = windows > 0
    # Student's t distribution, because some translations are free.
    density = np.square(5 * variance / (5 * variance + np.square(windows - expected[:, None])))
    density *= is_present
    chance = sum_each_row(density) / np.maximum(is_present.sum(axis=1, dtype=np.float32), 1)
    scores = np.zeros((len(windows), _UNEXPLAINED_STATE + 1), np.float32)
    scores[:, :-1] = is_present * np.log(0.05 + density * (0.95 / (chance[:, None] + 1e-20)))
    scores[:, MAX_SHIFT] += _NO_SHIFT_BONUS
    return scores


def _compute_correlation(observed: FloatArray, expected: FloatArray) -> float:
    """Return Pearson's r, or NaN if there are too few lengths or they hardly vary."""
    sides = np.stack([observed, expected])[:, observed > 0]
    if sides.shape[1] < _MIN_CORRELATED_PAIRS or (np.log(sides).std(axis=1) < 0.1).any():
        return np.nan
    return float(np.corrcoef(sides)[0, 1])


def find_low_quality_runs(quality: FloatArray, is_unexplained: BoolArray) -> BoolArray:
    """Flag the runs of pairs that align far worse than the rest of their bitext."""
    reference = np.quantile(quality if is_unexplained.all() else quality[~is_unexplained], 0.75)
    thresholds = np.where(is_unexplained, _MAX_UNEXPLAINED_QUALITY_RATIO, _MAX_QUALITY_RATIO)
    scores = np.zeros((len(quality), 2), np.float32)
    scores[:, 1] = thresholds - quality / max(float(reference), 1e-6)
    return np.equal(find_best_states([scores], 0, _QUALITY_SWITCH_COST), 1)


def find_runs(values: IntArray | BoolArray) -> list[tuple[int, int]]:
    """Return the start and end of each run of one nonzero value."""
    edges = np.flatnonzero(np.diff(values, prepend=0, append=0)).tolist()
    return [(start, end) for start, end in pairwise(edges) if values[start]]


def find_best_states(
    score_blocks: Iterable[FloatArray], initial_state: int, switch_cost: float
) -> IntArray:
    """Return the Viterbi path through blocks of rows of scores, with a cost per change of state."""
    parts, path_scores = [], None
    for scores in score_blocks:
        if path_scores is None:
            path_scores = np.full(scores.shape[1], -switch_cost, np.float32)
            path_scores[initial_state] = 0
        parts.append((np.empty(len(scores), np.int64), np.empty(scores.shape, bool)))
        _run_viterbi_forward(scores, np.float32(switch_cost), path_scores, *parts[-1])
    states, stays = map(np.concatenate, zip(*parts, strict=True))
    _trace_back(states, stays)
    return states


@kernel
def _run_viterbi_forward(
    scores: FloatArray,
    switch_cost: np.float32,
    path_scores: FloatArray,
    best_states: IntArray,
    stays: BoolArray,
) -> None:
    # δ[t, s] = scores[t, s] + max(δ[t-1, s], max δ[t-1] - switch_cost), relative to max δ[t]
    for t in range(len(scores)):
        best_score = np.float32(-1e30)
        for state in range(len(path_scores)):
            stays[t, state] = path_scores[state] >= -switch_cost
            path_scores[state] = max(path_scores[state], -switch_cost) + scores[t, state]
            if path_scores[state] > best_score:
                best_states[t], best_score = state, path_scores[state]
        for state in range(len(path_scores)):
            path_scores[state] -= best_score


@kernel
def _trace_back(states: IntArray, stays: BoolArray) -> None:
    """Replace each row's best state by its state on the best path."""
    for t in range(len(states) - 1, 0, -1):
        if stays[t, states[t]]:
            states[t - 1] = states[t]
