"""Exact decoding with a trained model: the best tags, or their marginal probabilities."""

import threading
from functools import partial
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import TagSet
from tagferry.kernels.compile import inner, light_kernel
from tagferry.kernels.simd import Width, exp, load_row, make_width, maximum, reduce_max, store
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.inference import (
    FORBIDDEN,
    exponentiate_transitions,
    run_forward_backward,
    run_viterbi,
)
from tagferry.models.score_cache import (
    FORBIDDEN_STEPS,
    INITIAL,
    MEDIAL,
    NEXT,
    PREVIOUS,
    SECOND_NEXT,
    SECOND_PREVIOUS,
    ScoreCache,
)
from tagferry.models.weights import SequenceModel

_CACHE_CAPACITY = 1 << 18
"""How many word types have their rows cached, at up to 12 bytes per tag."""
_SMALL_BATCH_SIZE = 4096
_PENALTY_PER_STEP = FORBIDDEN / 4096
"""Scales a score near `FORBIDDEN_STEPS` to below `FORBIDDEN`."""


class ScoredTokens(NamedTuple):
    """Tokens as the kernels take them. `ids` index the next two arrays, and 0 is the boundary."""

    ids: IntArray
    rows: IntArray
    precedes_initial: BoolArray
    token_scores: FloatArray
    """Either no rows, or a row per token that is added to its scores."""


class SharedTypesCorpus(Corpus):
    """A corpus whose `types` is an append-only list that others share, as a tokenizer's scans do.

    A decoder looks up only the types that were appended since it last saw the list.
    """


class Decoder:
    """Finds the best tags or their marginals. It is thread-safe, and its memory is bounded."""

    def __init__(
        self, model: SequenceModel, constraints: DecodingConstraints, tagset: TagSet
    ) -> None:
        self._tag_count, self._scale = model.tag_count, float(model.scale)
        self._width = make_width(model.tag_count)
        self._transitions = np.stack([model.transitions, model.transitions.T])
        self._no_token_scores = np.empty((0, model.tag_count), np.float32)
        self._create_cache = partial(ScoreCache, model, constraints, tagset)
        self._cache: ScoreCache | None = None  # Loading a model runs no kernel.
        self._lock = threading.RLock()
        # The ids in `_shared_cache` of the first `_shared_count` words of `_shared_types`.
        self._shared_types: list[str] = []
        self._shared_cache: ScoreCache | None = None
        self._shared_ids = np.empty(0, np.int32)
        self._shared_count = 0

    def score_sentences(self, sentences: list[list[str]], offsets: IntArray) -> ScoredTokens:
        """Look up the tokens of some sentences, and compute the rows of new word types."""
        cache, ids = self._add_sentences(sentences, offsets)
        return ScoredTokens(ids, cache.rows, cache.precedes_initial, self._no_token_scores)

    def score_corpus(self, corpus: Corpus, token_scores: FloatArray | None = None) -> ScoredTokens:
        """As `score_sentences`, for a corpus. `token_scores` is tokens × tags, and is added."""
        if token_scores is None:
            token_scores = self._no_token_scores
        elif token_scores.shape != (len(corpus.ids), self._tag_count):
            raise ValueError(f"token_scores has shape {token_scores.shape}, not tokens × tags")
        token_scores = np.ascontiguousarray(token_scores, np.float32)
        if isinstance(corpus, SharedTypesCorpus):
            scored = self.score_shared_types(corpus.types, corpus.ids)
            return scored._replace(token_scores=token_scores)
        cache, ids = self._add_words(list(corpus.types))
        return ScoredTokens(ids.take(corpus.ids), cache.rows, cache.precedes_initial, token_scores)

    def score_shared_types(self, types: list[str], ids: IntArray) -> ScoredTokens:
        """As `score_corpus`, where `types` is an append-only list that many calls share."""
        with self._lock:
            cache = self._shared_cache
            if types is not self._shared_types or cache is None or len(types) > self._shared_count:
                cache = self._update_shared_ids(types)
            ids = self._shared_ids.take(ids)
        return ScoredTokens(ids, cache.rows, cache.precedes_initial, self._no_token_scores)

    def find_best_tags(self, scored: ScoredTokens, offsets: IntArray) -> IntArray:
        """Return the index of each token's tag on the best path through its sentence."""
        tags = np.empty(len(scored.ids), np.uint8)
        scratch = self._allocate_scratch(len(tags), offsets)
        _find_best_tags(
            *scored, offsets, self._scale, self._transitions, scratch, tags, self._width
        )
        return tags

    def compute_marginals(self, scored: ScoredTokens, offsets: IntArray) -> FloatArray:
        """Return the probability of each tag for each token."""
        marginals = np.empty((len(scored.ids), self._tag_count), np.float32)
        scratch = self._allocate_scratch(len(marginals), offsets)
        factors = np.empty_like(self._transitions)
        _compute_marginals(
            *scored,
            offsets,
            self._scale,
            self._transitions[0],
            factors,
            scratch,
            marginals,
            self._width,
        )
        return marginals

    def _allocate_scratch(self, token_count: int, offsets: IntArray) -> FloatArray:
        """Return two arrays that each have a row for every token of any one sentence."""
        length = token_count if token_count < _SMALL_BATCH_SIZE else np.diff(offsets).max()
        return np.empty((2, length + 1, self._tag_count), np.float32)

    def _add_words(self, words: list[str]) -> tuple[ScoreCache, IntArray]:
        return self._add_sentences([words], np.array((0, len(words)), np.int64))

    def _add_sentences(
        self, sentences: list[list[str]], offsets: IntArray
    ) -> tuple[ScoreCache, IntArray]:
        with self._lock:
            # An error or an interrupt must not leave a cache whose words have ids but no rows.
            cache, self._cache = self._cache, None
            capacity = _CACHE_CAPACITY
            while cache is None or (ids := cache.add_sentences(sentences, offsets)) is None:
                cache, capacity = self._create_cache(capacity), 4 * capacity
            if len(cache.rows) <= _CACHE_CAPACITY:  # A larger one serves only this call.
                self._cache = cache
        return cache, ids

    def _update_shared_ids(self, types: list[str]) -> ScoreCache:
        previous, self._shared_cache = self._shared_cache, None
        start = self._shared_count if types is self._shared_types else 0
        cache, ids = self._add_words(types[start:])
        if start and cache is not previous:
            start, (cache, ids) = 0, self._add_words(types[:])
        end = start + len(ids)
        if end > len(self._shared_ids):
            self._shared_ids = np.resize(self._shared_ids, 2 * end)
        self._shared_ids[start:end] = ids
        # The ids stay valid with their cache, so an oversized one is kept as long as `types` is.
        self._shared_types, self._shared_count, self._shared_cache = types, end, cache
        self._cache = cache
        return cache


@inner
def _fill_scores(
    ids: IntArray,
    rows: IntArray,
    precedes_initial: BoolArray,
    token_scores: FloatArray,
    scale: float,
    start: int,
    end: int,
    out: FloatArray,
    width: Width,
) -> None:
    second_previous = previous = 0
    for t in range(start, end):
        word = ids[t]
        scores = load_row(rows, (word, INITIAL if precedes_initial[previous] else MEDIAL), width)
        scores += load_row(rows, (previous, PREVIOUS), width)
        scores += load_row(rows, (ids[t + 1] if t + 1 < end else 0, NEXT), width)
        if rows.shape[1] > SECOND_PREVIOUS:
            scores += load_row(rows, (second_previous, SECOND_PREVIOUS), width)
            scores += load_row(rows, (ids[t + 2] if t + 2 < end else 0, SECOND_NEXT), width)
        scores = scores * scale + maximum(FORBIDDEN_STEPS / 2 - scores, 0.0) * _PENALTY_PER_STEP
        if len(token_scores):
            # Where they contradict a type constraint, no tag is left, and they decide alone.
            added = load_row(token_scores, t, width)
            scores = scores + added if reduce_max(scores + added) > FORBIDDEN / 2 else added
        store(out, t - start, scores)
        second_previous, previous = previous, word


@light_kernel
def _find_best_tags(
    ids: IntArray,
    rows: IntArray,
    precedes_initial: BoolArray,
    token_scores: FloatArray,
    offsets: IntArray,
    scale: float,
    transitions: FloatArray,
    scratch: FloatArray,
    tags: IntArray,
    width: Width,
) -> None:
    scores, incoming = scratch[0], scratch[1]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        _fill_scores(ids, rows, precedes_initial, token_scores, scale, start, end, scores, width)
        run_viterbi(scores, end - start, transitions, incoming, tags, start, width)


@light_kernel
def _compute_marginals(
    ids: IntArray,
    rows: IntArray,
    precedes_initial: BoolArray,
    token_scores: FloatArray,
    offsets: IntArray,
    scale: float,
    transitions: FloatArray,
    factors: FloatArray,
    scratch: FloatArray,
    out: FloatArray,
    width: Width,
) -> None:
    exponentiate_transitions(transitions, factors, width)
    potentials, scratch_row, no_pair_sums = scratch[0], scratch[1, 0], scratch[1, :0]
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        _fill_scores(
            ids, rows, precedes_initial, token_scores, scale, start, end, potentials, width
        )
        for t in range(end - start):
            scores = load_row(potentials, t, width)
            store(potentials, t, exp(scores - reduce_max(scores)))
        run_forward_backward(
            potentials, end - start, factors, out[start:end], scratch_row, no_pair_sums, width
        )
