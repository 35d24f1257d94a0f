"""The link posteriors of one sentence pair, under IBM Model 1 and under the HMM.

Every row of a `grid` is padded with zeros to whole SIMD blocks.
"""

import numpy as np

from tagferry.core.arrays import FloatArray
from tagferry.kernels.compile import inner
from tagferry.kernels.simd import BLOCK_SIZE, fill_block, load_block, maximum, reduce_sum, store

MAX_SENTENCE_LENGTH = 256
ZERO_JUMP = MAX_SENTENCE_LENGTH + BLOCK_SIZE
"""The index of a jump of 0 in a table of jumps."""
NORMALIZERS, NULLS, _FACTORS, SIDE_ROW_COUNT = range(4)
"""The rows of the array that holds a value for each token of one side."""
HMM_SCRATCH_ROW_COUNT = 5


@inner
def compute_model1_agreement(
    grid: FloatArray, height: int, width: int, source: FloatArray, target: FloatArray
) -> None:
    """Replace each cell's count by the product of its two posteriors under Model 1.

    `grid` is target tokens × source tokens. Each side has the rows `NORMALIZERS` and `NULLS`.
    """
    # forward[j, i] = grid[j, i] · source normalizer[i] / (Σ_i of that + width · target null[j]),
    # and conversely. So their product is grid[j, i]² · factor[i] · factor[j], with no transposing.
    for block in range(0, width, BLOCK_SIZE):
        store(source, (_FACTORS, block), load_block(source, (NULLS, block)) * np.float32(height))
    for j in range(height):
        sums, normalizer = fill_block(0.0), target[NORMALIZERS, j]
        for block in range(0, width, BLOCK_SIZE):
            counts = load_block(grid, (j, block))
            sums += counts * load_block(source, (NORMALIZERS, block))
            column_sums = load_block(source, (_FACTORS, block)) + counts * normalizer
            store(source, (_FACTORS, block), column_sums)
        target[_FACTORS, j] = normalizer / (reduce_sum(sums) + target[NULLS, j] * np.float32(width))
    for block in range(0, width, BLOCK_SIZE):
        column_sums = maximum(load_block(source, (_FACTORS, block)), np.float32(1e-30))
        store(source, (_FACTORS, block), load_block(source, (NORMALIZERS, block)) / column_sums)
    for j in range(height):
        for block in range(0, width, BLOCK_SIZE):
            counts, factors = load_block(grid, (j, block)), load_block(source, (_FACTORS, block))
            store(grid, (j, block), (counts * factors) * (counts * target[_FACTORS, j]))


@inner
def _convolve(weights: FloatArray, count: int, jumps: FloatArray, out: FloatArray) -> None:
    """Compute out[k] = Σ_i weights[i] · jumps[k - i]."""
    for block in range(0, count, BLOCK_SIZE):
        a = b = c = d = fill_block(0.0)  # Four accumulators hide the latency of addition.
        for i in range(0, count, 4):
            jump, four = ZERO_JUMP + block - i, weights[i:]
            a += load_block(jumps, jump) * four[0]
            b += load_block(jumps, jump - 1) * four[1]
            c += load_block(jumps, jump - 2) * four[2]
            d += load_block(jumps, jump - 3) * four[3]
        store(out, block, (a + b) + (c + d))


@inner
def compute_hmm_posteriors(
    grid: FloatArray,
    step_count: int,
    state_count: int,
    nulls: FloatArray,
    jumps: FloatArray,
    alpha: FloatArray,
    scratch: FloatArray,
) -> None:
    """Compute the posteriors of the HMM of Vogel et al. (1996) by forward-backward.

    Row t of `grid` holds the emission probabilities of token t, and `nulls[t]` its weight of being
    linked to NULL, which leaves the position unchanged. Both are replaced by posteriors.
    `jumps[1]` is `jumps[0]` reversed.
    """
    forward_jumps, backward_jumps = jumps[0], jumps[1]
    normalizers, positions, scales = scratch[0], scratch[1], scratch[2]
    before_jump, after_jump = scratch[3], scratch[4]
    padded_count = (state_count + BLOCK_SIZE - 1) // BLOCK_SIZE * BLOCK_SIZE
    jump_sum = np.float64(0)
    for k in range(state_count):
        jump_sum += forward_jumps[ZERO_JUMP + k]
    for i in range(padded_count):
        normalizers[i] = 1 / jump_sum if i < state_count else 0
        positions[i] = forward_jumps[ZERO_JUMP + i + 1] if i < state_count else 0
        before_jump[i] = 0
        if i < state_count - 1:
            last = ZERO_JUMP + state_count - i - 1
            jump_sum += forward_jumps[ZERO_JUMP - i - 1] - forward_jumps[last]
    # α[t, k] = grid[t, k] · Σ_i positions[t-1, i] · p(k | i)
    # positions[t] = α[t] + positions[t-1] · nulls[t]
    for block in range(0, state_count, BLOCK_SIZE):
        store(after_jump, block, load_block(positions, block))
    for t in range(step_count):
        sums = fill_block(0.0)
        for block in range(0, state_count, BLOCK_SIZE):
            linked = load_block(after_jump, block) * load_block(grid, (t, block))
            store(alpha, (t, block), linked)
            total = linked + load_block(positions, block) * nulls[t]
            store(positions, block, total)
            sums += total
        scales[t] = np.float32(1) / reduce_sum(sums)
        for block in range(0, state_count, BLOCK_SIZE):
            total = load_block(positions, block) * scales[t]
            store(positions, block, total)
            store(before_jump, block, total * load_block(normalizers, block))
        _convolve(before_jump, state_count, forward_jumps, after_jump)
    # β[t-1, i] = Σ_k p(k | i) · grid[t, k] · β[t, k] + nulls[t] · β[t, i]
    beta = positions
    for block in range(0, state_count, BLOCK_SIZE):
        store(beta, block, fill_block(1.0))
    for t in range(step_count - 1, -1, -1):
        sums = fill_block(0.0)
        for block in range(0, state_count, BLOCK_SIZE):
            scaled = load_block(beta, block) * scales[t]
            store(before_jump, block, load_block(grid, (t, block)) * scaled)
            store(beta, block, scaled * nulls[t])
            linked = load_block(alpha, (t, block)) * scaled
            store(grid, (t, block), linked)
            sums += linked
        nulls[t] = max(1 - reduce_sum(sums), 0)
        _convolve(before_jump, state_count, backward_jumps, after_jump)
        for block in range(0, state_count, BLOCK_SIZE):
            jumped = load_block(after_jump, block) * load_block(normalizers, block)
            store(beta, block, load_block(beta, block) + jumped)
