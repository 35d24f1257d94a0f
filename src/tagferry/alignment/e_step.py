"""The aligner's kernels: indexing pairs of stems, and the expectation step.

A sentence pair is a grid of cells, one per (target token, source token). Each distinct pair of
stems has one slot in the table of counts. A cell stores its slot relative to its target stem's.
"""

from typing import NamedTuple

import numpy as np

from tagferry.alignment.posteriors import (
    HMM_SCRATCH_ROW_COUNT,
    MAX_SENTENCE_LENGTH,
    NORMALIZERS,
    NULLS,
    SIDE_ROW_COUNT,
    ZERO_JUMP,
    compute_hmm_posteriors,
    compute_model1_agreement,
)
from tagferry.alignment.stems import MAX_STEM_COUNT
from tagferry.core.arrays import FloatArray, IntArray
from tagferry.kernels.compile import inner, kernel
from tagferry.kernels.simd import BLOCK_SIZE, fill_block, store

_MIN_LINK_PROBABILITY = 0.1
MAX_LINKS_PER_TOKEN = 5
"""A bound on the mean: each token's posteriors sum to 1 at most, and a link takes 0.2 of them."""
_MIN_JUMP_AGREEMENT = 0.4
_MIN_HMM_AGREEMENT = 2e-3


class SideParameters(NamedTuple):
    """One side of the bitext as stems, with its parameters."""

    ids: IntArray
    offsets: IntArray
    normalizers: FloatArray
    """The reciprocal of each stem's expected link count."""
    null_weights: FloatArray
    """The weight with which NULL generates each stem."""
    jumps: FloatArray
    """The weight of each jump along this side between consecutive tokens of the other side."""


class CellIndex(NamedTuple):
    """The slots of the cells of all sentence pairs."""

    pair_offsets: IntArray
    """The index of each pair's first cell."""
    slots: IntArray
    slot_offsets: IntArray
    """Each target stem's first slot."""


class ExpectedCounts(NamedTuple):
    """Expected counts in fixed point, so that their sum does not depend on the thread count."""

    stem_pairs: IntArray
    """A view of the table of counts. Column 1 is written, in the cache line of the count read."""
    stems: IntArray
    """The link count of each stem: row 0 for the source, and row 1 for the target."""
    jumps: IntArray


class _Pair(NamedTuple):
    """One sentence pair inside the kernels."""

    sources: IntArray
    targets: IntArray
    slots: IntArray
    slot_offsets: IntArray
    source_rows: FloatArray
    target_rows: FloatArray


@kernel
def assign_slots(
    source_ids: IntArray,
    source_offsets: IntArray,
    target_offsets: IntArray,
    sentence_ids: IntArray,
    tokens_by_stem: IntArray,
    stem_offsets: IntArray,
    pair_offsets: IntArray,
    slots: IntArray,
    slot_counts: IntArray,
    identical_stems: IntArray,
    start_stem: int,
    end_stem: int,
) -> None:
    """For each target stem of a range, give a slot to each source stem that co-occurs with it.

    Each source stem in `identical_stems` is replaced by its slot, or by -1 if it has none.
    """
    last_seen_with = np.full(MAX_STEM_COUNT, -1, np.int32)
    source_slots = np.empty(MAX_STEM_COUNT, np.uint16)
    for stem in range(start_stem, end_stem):
        slot_count = 0
        for token in tokens_by_stem[stem_offsets[stem] : stem_offsets[stem + 1]]:
            pair = sentence_ids[token]
            sources = source_ids[source_offsets[pair] : source_offsets[pair + 1]]
            cell = np.uint64(pair_offsets[pair] + (token - target_offsets[pair]) * len(sources))
            for i in range(np.uint64(len(sources))):
                source = np.uint64(sources[i])
                if last_seen_with[source] != stem:
                    last_seen_with[source], source_slots[source] = stem, slot_count
                    slot_count += 1
                slots[cell + i] = source_slots[source]
        slot_counts[stem] = slot_count
        identical = identical_stems[stem]
        has_slot = identical >= 0 and last_seen_with[identical] == stem
        identical_stems[stem] = source_slots[identical] if has_slot else -1


@inner
def _count_jumps(linked_positions: IntArray, length: int, jump_counts: IntArray) -> None:
    """Count the jumps between consecutive confident links. A position of -1 is no link."""
    previous = -1
    for t in range(length):
        if linked_positions[t] >= 0:
            jump_counts[ZERO_JUMP + linked_positions[t] - previous] += 1
            previous = linked_positions[t]


@inner
def _load_parameters(side: SideParameters, stems: IntArray, rows: FloatArray) -> None:
    for i in range(np.uint64(len(stems))):
        rows[NORMALIZERS, i] = side.normalizers[np.uint64(stems[i])]
        rows[NULLS, i] = side.null_weights[np.uint64(stems[i])]


@inner
def _run_model1(
    pair: _Pair,
    counts: FloatArray,
    grid: FloatArray,
    scale: np.float32,
    expected: ExpectedCounts,
    column_sums: IntArray,
) -> None:
    """Count each link by the product of its two posteriors (Liang et al. 2006)."""
    # Unsigned indexes avoid Numba's check for negative ones in the hottest loops of a build.
    width, height = np.uint64(len(pair.sources)), np.uint64(len(pair.targets))
    for j in range(height):
        first_slot = np.uint64(pair.slot_offsets[pair.targets[j]])
        for i in range(width):
            grid[j, i] = counts[first_slot + pair.slots[j * width + i], 0]
        store(grid, (j, width), fill_block(0.0))
    compute_model1_agreement(
        grid, len(pair.targets), len(pair.sources), pair.source_rows, pair.target_rows
    )
    for i in range(width):
        column_sums[i] = 0
    for j in range(height):
        first_slot, row_sum = np.uint64(pair.slot_offsets[pair.targets[j]]), np.int32(0)
        for i in range(width):
            count = np.int32(grid[j, i] * scale)
            expected.stem_pairs[first_slot + pair.slots[j * width + i], 1] += count
            column_sums[i] += count
            row_sum += count
        expected.stems[1, pair.targets[j]] += row_sum
    for i in range(width):
        expected.stems[0, pair.sources[i]] += column_sums[i]


@inner
def _fill_emissions(pair: _Pair, counts: FloatArray, grids: FloatArray) -> None:
    """Fill `grids[0]` with p(target stem | source stem), and `grids[1]` with the converse."""
    width, height = np.uint64(len(pair.sources)), np.uint64(len(pair.targets))
    for i in range(width):
        store(grids, (1, i, height), fill_block(0.0))
    for j in range(height):
        first_slot = np.uint64(pair.slot_offsets[pair.targets[j]])
        normalizer = pair.target_rows[NORMALIZERS, j]
        for i in range(width):
            count = counts[first_slot + pair.slots[j * width + i], 0]
            grids[0, j, i] = count * pair.source_rows[NORMALIZERS, i]
            grids[1, i, j] = count * normalizer
        store(grids, (0, j, width), fill_block(0.0))


@inner
def _accumulate_hmm_counts(
    pair: _Pair,
    grids: FloatArray,
    scale: np.float32,
    expected: ExpectedCounts,
    linked_positions: IntArray,
) -> None:
    """Count the links as `_run_model1` does, and the jumps between the confident ones."""
    width, height = np.uint64(len(pair.sources)), np.uint64(len(pair.targets))
    for i in range(width):
        linked_positions[0, i] = -1
    for j in range(height):
        first_slot, row_sum = np.uint64(pair.slot_offsets[pair.targets[j]]), np.int32(0)
        linked_positions[1, j] = -1
        for i in range(width):
            agreement = grids[0, j, i] * grids[1, i, j]
            if agreement >= np.float32(_MIN_HMM_AGREEMENT):
                count = np.int32(agreement * scale)
                expected.stem_pairs[first_slot + pair.slots[j * width + i], 1] += count
                expected.stems[0, np.uint64(pair.sources[i])] += count
                row_sum += count
                if agreement > _MIN_JUMP_AGREEMENT:
                    linked_positions[0, i], linked_positions[1, j] = j, i
        expected.stems[1, pair.targets[j]] += row_sum
    _count_jumps(linked_positions[0], len(pair.sources), expected.jumps[1])
    _count_jumps(linked_positions[1], len(pair.targets), expected.jumps[0])


@kernel
def run_e_step(
    source: SideParameters,
    target: SideParameters,
    cells: CellIndex,
    counts: FloatArray,
    start_pair: int,
    end_pair: int,
    use_hmm: bool,
    scale: float,
    expected: ExpectedCounts,
    link_tokens: IntArray,
    link_probabilities: FloatArray,
) -> int:
    """Align a range of pairs in both directions, and add their agreed links to `expected`.

    Column 0 of `counts` holds the count of each slot from the previous iteration. If `link_tokens`
    has any columns, write the HMM's links there and to `link_probabilities` instead, and return
    their count.
    """
    size = MAX_SENTENCE_LENGTH + BLOCK_SIZE
    grids = np.empty((3, size, size), np.float32)
    forward, backward, alpha = grids[0], grids[1], grids[2]
    scratch = np.empty((HMM_SCRATCH_ROW_COUNT, size), np.float32)
    rows = np.ones((2, SIDE_ROW_COUNT, size), np.float32)
    source_nulls, target_nulls = rows[0, NULLS], rows[1, NULLS]
    linked_positions = np.empty((2, size), np.int32)
    column_sums = np.empty(size, np.int32)
    link_count = 0
    for index in range(start_pair, end_pair):
        source_start, target_start = source.offsets[index], target.offsets[index]
        pair = _Pair(
            source.ids[source_start : source.offsets[index + 1]],
            target.ids[target_start : target.offsets[index + 1]],
            cells.slots[cells.pair_offsets[index] :],
            cells.slot_offsets,
            rows[0],
            rows[1],
        )
        _load_parameters(source, pair.sources, pair.source_rows)
        _load_parameters(target, pair.targets, pair.target_rows)
        if not use_hmm:
            _run_model1(pair, counts, forward, np.float32(scale), expected, column_sums)
            continue
        width, height = len(pair.sources), len(pair.targets)
        _fill_emissions(pair, counts, grids)
        compute_hmm_posteriors(forward, height, width, target_nulls, source.jumps, alpha, scratch)
        compute_hmm_posteriors(backward, width, height, source_nulls, target.jumps, alpha, scratch)
        if not link_tokens.shape[1]:
            _accumulate_hmm_counts(pair, grids, np.float32(scale), expected, linked_positions)
            continue
        for j in range(np.uint64(height)):
            for i in range(np.uint64(width)):
                if forward[j, i] + backward[i, j] > 2 * _MIN_LINK_PROBABILITY:
                    link_tokens[0, link_count] = source_start + np.int64(i)
                    link_tokens[1, link_count] = target_start + np.int64(j)
                    link_probabilities[0, link_count] = forward[j, i]
                    link_probabilities[1, link_count] = backward[i, j]
                    link_count += 1
    return link_count
