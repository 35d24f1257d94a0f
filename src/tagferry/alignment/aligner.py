"""Word alignment: IBM Model 1, then an HMM, with both directions trained to agree."""

from functools import partial, reduce
from itertools import pairwise

import numpy as np

from tagferry.alignment.e_step import (
    MAX_LINKS_PER_TOKEN,
    CellIndex,
    ExpectedCounts,
    SideParameters,
    assign_slots,
    run_e_step,
)
from tagferry.alignment.links import Links
from tagferry.alignment.posteriors import ZERO_JUMP
from tagferry.alignment.stems import SOURCE_STEM, TARGET_STEMS, stem_corpus
from tagferry.core.arrays import FloatArray, IntArray, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.kernels.threads import map_in_threads, partition_by_cost

_ITERATION_USES_HMM = [False] * 4 + [True] * 3
_STEM_TRIAL_PAIR_COUNT = 2000
_MAX_THREAD_COUNT = 8  # Each thread has its own table of counts.
_MIN_COUNT = np.float32(1e-4)
_SMOOTHING_LINK_COUNT = 3.0  # Keeps a rare word from collecting all unexplained tokens.
_JUMP_PRIOR_WEIGHT = 0.6
_MODEL1_NULL_ODDS, _HMM_NULL_ODDS = 0.15, 1.5


def align_words(
    source: Corpus,
    target: Corpus,
    *,
    target_stems: tuple[slice, ...] = TARGET_STEMS,
    jobs: int = 1,
) -> Links:
    """Link the words of sentence pairs that have 1 to `MAX_SENTENCE_LENGTH` words a side.

    Of `target_stems`, the one that aligns a sample best is used.
    """
    (source,) = stem_corpus(source, (SOURCE_STEM,))
    candidates = stem_corpus(target, target_stems)
    jobs = min(jobs, _MAX_THREAD_COUNT)
    if len(source) < _STEM_TRIAL_PAIR_COUNT or len(candidates) == 1:
        results = [_Aligner(source, candidate, jobs).align() for candidate in candidates]
        return max(results, key=lambda links: float(links.agreed.sum()))
    sample = np.arange(0, len(source), len(source) // _STEM_TRIAL_PAIR_COUNT + 1)

    def score_stems(candidate: Corpus) -> float:
        links = _Aligner(source.select(sample), candidate.select(sample), 1).align()
        return float(links.agreed.sum())

    best = int(np.argmax(map_in_threads(score_stems, candidates, jobs)))
    return _Aligner(source, candidates[best], jobs).align()


class _Aligner:
    """Expectation maximization over one bitext of stems."""

    def __init__(self, source: Corpus, target: Corpus, jobs: int) -> None:
        self._corpora, self._jobs = (source, target), jobs
        self._cells, self._identical_slots = _build_cell_index(source, target, jobs)
        self._shards = partition_by_cost(self._cells.pair_offsets, jobs)
        # The largest fixed-point scale at which no count can overflow.
        self._scale = 2.0**31 / max(int(source.counts.max()), int(target.counts.max()), 1024)
        self._tables = np.zeros((len(self._shards), self._cells.slot_offsets[-1], 2), np.float32)
        self._set_counts(np.ones(self._tables.shape[1], np.float32))
        self._sides = [_initialize_side(source), _initialize_side(target)]

    def align(self) -> Links:
        """Train, and return the links of the last iteration."""
        for use_hmm, next_uses_hmm in pairwise(_ITERATION_USES_HMM):
            counts, _ = self._run_e_step(use_hmm=use_hmm, keep_links=False)
            self._run_m_step(counts, next_uses_hmm=next_uses_hmm)
        _, parts = self._run_e_step(use_hmm=True, keep_links=True)
        return Links(*map(np.concatenate, zip(*parts, strict=True)))

    def _run_e_step(
        self, *, use_hmm: bool, keep_links: bool
    ) -> tuple[list[ExpectedCounts], list[Links]]:
        run_shard = partial(self._run_shard, use_hmm, keep_links)
        results = map_in_threads(run_shard, range(len(self._shards)), self._jobs)
        return [counts for counts, _ in results], [links for _, links in results]

    def _run_shard(
        self, use_hmm: bool, keep_links: bool, index: int
    ) -> tuple[ExpectedCounts, Links]:
        shard, table = self._shards[index], self._tables[index]
        stem_count = max(len(corpus.types) for corpus in self._corpora)
        expected = ExpectedCounts(
            table.view(np.uint32),
            np.zeros((2, stem_count), np.uint32),
            np.zeros((2, 2 * ZERO_JUMP + 1), np.uint32),
        )
        token_count = sum(np.ptp(corpus.offsets[list(shard)]) for corpus in self._corpora)
        shape = (2, MAX_LINKS_PER_TOKEN * token_count if keep_links else 0)
        tokens, probabilities = np.empty(shape, np.int32), np.empty(shape, np.float32)
        source, target = self._sides
        link_count = run_e_step(
            source, target, self._cells, table, *shard, use_hmm,
            self._scale, expected, tokens, probabilities,
        )  # fmt: skip
        return expected, Links(*tokens[:, :link_count], *probabilities[:, :link_count])

    def _run_m_step(self, shard_counts: list[ExpectedCounts], *, next_uses_hmm: bool) -> None:
        stem_pairs = reduce(np.add, (counts.stem_pairs[:, 1] for counts in shard_counts))
        stems = reduce(np.add, (counts.stems for counts in shard_counts))
        jumps = reduce(np.add, (counts.jumps for counts in shard_counts))
        self._set_counts(np.multiply(stem_pairs, 1 / self._scale, dtype=np.float32) + _MIN_COUNT)
        null_odds = _HMM_NULL_ODDS if next_uses_hmm else _MODEL1_NULL_ODDS
        self._sides = [
            _estimate_side(corpus, stems[side] / self._scale, jumps[side], null_odds)
            for side, corpus in enumerate(self._corpora)
        ]

    def _set_counts(self, counts: FloatArray) -> None:
        """Write the counts to each thread's table, and clear its expected counts."""
        counts[self._identical_slots] += 1  # Names and numbers are often spelled alike.
        self._tables[:, :, 0] = counts
        self._tables[:, :, 1] = 0


def _build_cell_index(source: Corpus, target: Corpus, jobs: int) -> tuple[CellIndex, IntArray]:
    """Also return the slots whose two stems have the same spelling."""
    pair_offsets = lengths_to_offsets(source.lengths * target.lengths)
    slots = np.empty(pair_offsets[-1], np.uint16)
    slot_counts = np.empty(len(target.types), np.int64)
    tokens_by_stem = np.argsort(target.ids.astype(np.uint16), kind="stable")
    stem_offsets = lengths_to_offsets(target.counts)
    source_indexes = {
        stem: index for index, stem in enumerate(source.types) if len(stem) > 3 or stem.isdigit()
    }
    identical = np.array([source_indexes.get(stem, -1) for stem in target.types], np.int32)
    assign_shard = partial(
        assign_slots, source.ids, source.offsets, target.offsets, target.sentence_ids,
        tokens_by_stem, stem_offsets, pair_offsets, slots, slot_counts, identical,
    )  # fmt: skip
    map_in_threads(lambda shard: assign_shard(*shard), partition_by_cost(stem_offsets, jobs), jobs)
    slot_offsets = lengths_to_offsets(slot_counts)
    identical_slots = (slot_offsets[:-1] + identical)[identical >= 0]
    return CellIndex(pair_offsets, slots, slot_offsets), identical_slots


def _initialize_side(corpus: Corpus) -> SideParameters:
    """Return parameters under which a frequent stem is less likely to be a token's translation."""
    normalizers = (1 / np.sqrt(corpus.counts + 1)).astype(np.float32)
    jumps = np.ones((2, 1), np.float32)
    return SideParameters(corpus.ids, corpus.offsets, normalizers, 0 * normalizers, jumps)


def _estimate_side(
    corpus: Corpus, link_counts: FloatArray, jump_counts: IntArray, null_odds: float
) -> SideParameters:
    """Estimate one side's parameters from its expected counts."""
    smoothing = _SMOOTHING_LINK_COUNT * link_counts.sum() / len(corpus.ids)
    normalizers = 1 / (link_counts[: len(corpus.types)] + smoothing + 1e-6)
    # If this were learned, articles would go to NULL before word order could link them.
    null_weights = null_odds * corpus.counts / len(corpus.ids)
    prior = 1 / (1 + np.abs(np.arange(-ZERO_JUMP, ZERO_JUMP + 1) - 1))
    jumps = _JUMP_PRIOR_WEIGHT * prior / prior.sum()
    jumps += (1 - _JUMP_PRIOR_WEIGHT) * jump_counts / max(int(jump_counts.sum()), 1)
    parameters = normalizers, null_weights, np.stack([jumps, jumps[::-1]])
    return SideParameters(
        corpus.ids, corpus.offsets, *(values.astype(np.float32) for values in parameters)
    )
