"""Exact inference on one sentence of a linear-chain model: forward-backward and Viterbi.

Arrays have one row per token and may be longer than the sentence. `transitions[a, b]` belongs to
tag a followed by tag b. Sentence boundaries need no states, because features see them.
"""

import math

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray
from tagferry.kernels.compile import inner
from tagferry.kernels.simd import (
    Width,
    exp,
    fill_row,
    find_first_at_least,
    load_row,
    maximum,
    reduce_max,
    reduce_sum,
    store,
)

FORBIDDEN = -1e30
"""The score of a tag that a token may not have."""


@inner
def find_max_length(offsets: IntArray) -> int:
    """Return the length of the longest sentence."""
    max_length = 0
    for sentence in range(len(offsets) - 1):
        max_length = max(max_length, offsets[sentence + 1] - offsets[sentence])
    return max_length


@inner
def exponentiate_transitions(transitions: FloatArray, factors: FloatArray, width: Width) -> None:
    """Fill `factors[0]` with exp(transitions), and `factors[1]` with its transpose."""
    for before in range(len(width)):
        store(factors, (0, before), exp(load_row(transitions, before, width)))
        for after in range(len(width)):
            factors[1, after, before] = factors[0, before, after]


@inner
def run_forward_backward(
    potentials: FloatArray,
    length: int,
    factors: FloatArray,
    marginals: FloatArray,
    scratch_row: FloatArray,
    pair_sums: FloatArray,
    width: Width,
) -> float:
    """Fill `marginals` with each tag's probability, and return the log partition function.

    If `pair_sums` has rows, `pair_sums[a, b] * factors[0, a, b]` grows by the expected count of
    the transition from a to b.
    """
    # α[t, b] = potentials[t, b] · Σ_a α[t-1, a] · factors[a, b], scaled to sum to 1
    log_partition, product = 0.0, 1.0
    for t in range(length):
        incoming = fill_row(1.0, width)
        if t:
            incoming = load_row(factors, (0, 0), width) * marginals[t - 1, 0]
            for before in range(1, len(width)):
                incoming += load_row(factors, (0, before), width) * marginals[t - 1, before]
        alpha = incoming * load_row(potentials, t, width)
        scale = reduce_sum(alpha)
        store(marginals, t, alpha * (np.float32(1) / scale))
        product *= scale
        if not 1e-200 < product < 1e200:
            log_partition, product = log_partition + math.log(product), 1.0
    # β[t-1, a] = Σ_b factors[a, b] · potentials[t, b] · β[t, b], scaled so that Σ α·β = 1
    beta = fill_row(1.0, width)
    for t in range(length - 1, 0, -1):
        message = load_row(potentials, t, width) * beta
        store(scratch_row, 0, message)
        beta = load_row(factors, (1, 0), width) * scratch_row[0]
        for after in range(1, len(width)):
            beta += load_row(factors, (1, after), width) * scratch_row[after]
        alpha = load_row(marginals, t - 1, width)
        scale = np.float32(1) / reduce_sum(alpha * beta)
        if len(pair_sums):
            message *= scale
            for before in range(len(width)):
                added = message * marginals[t - 1, before]
                store(pair_sums, before, load_row(pair_sums, before, width) + added)
        beta *= scale
        store(marginals, t - 1, alpha * beta)
    return log_partition + math.log(product)


@inner
def run_viterbi(
    scores: FloatArray,
    length: int,
    transitions: FloatArray,
    incoming: FloatArray,
    path: IntArray,
    start: int,
    width: Width,
) -> None:
    """Write the best path to `path[start:]`. `transitions[1]` is the transpose of `[0]`.

    `scores` is overwritten, and `incoming` is scratch space of the same shape. No back pointers are
    stored, because recomputing the one that is needed is cheaper.
    """
    # δ[t, b] = scores[t, b] + incoming[t, b],  incoming[t, b] = max_a δ[t-1, a] + transitions[a, b]
    for t in range(1, length):
        # Two independent chains of maxima, which the processor overlaps.
        even = odd = load_row(transitions, (0, 0), width) + scores[t - 1, 0]
        for a in range(len(width) % 2, len(width), 2):
            odd = maximum(odd, load_row(transitions, (0, a), width) + scores[t - 1, a])
            even = maximum(even, load_row(transitions, (0, a + 1), width) + scores[t - 1, a + 1])
        best = maximum(even, odd)
        store(incoming, t, best)
        best += load_row(scores, t, width)
        if t % 64 == 0:  # Keeps float32 precise in a sentence of any length.
            best -= reduce_max(best)
        store(scores, t, best)
    if length:
        last = load_row(scores, length - 1, width)
        path[start + length - 1] = tag = find_first_at_least(last, reduce_max(last))
        for t in range(length - 1, 0, -1):
            candidates = load_row(scores, t - 1, width) + load_row(transitions, (1, tag), width)
            path[start + t - 1] = tag = find_first_at_least(candidates, incoming[t, tag])
