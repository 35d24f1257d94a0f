"""Sentence alignment inside long segments, by the lengths of sentences (Gale and Church 1993).

It works on tokens and changes only the sentence offsets, so all layers of a corpus stay valid.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import regex

from tagferry.alignment.posteriors import MAX_SENTENCE_LENGTH
from tagferry.alignment.vocabulary import drop_unused_types
from tagferry.core.arrays import BoolArray, FloatArray, IntArray, lengths_to_offsets
from tagferry.core.corpus import CONTINUED, SURFACE_LAYER, Corpus
from tagferry.kernels.compile import kernel

MAX_UNSPLIT_LENGTH = 80
"""A segment with more words on either side is split into sentences."""
BEAD_SHAPES = np.array([(1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 0), (0, 1)])
"""The numbers of source and target sentences that one step of an alignment can pair."""
BEAD_COSTS = -np.log([0.86, 0.05, 0.05, 0.01, 0.01, 0.01, 0.001, 0.001])
ROOT_LENGTH_VARIANCE = 0.5
_BAND_WIDTH = 100
"""How many target sentences an alignment may deviate from the diagonal."""
_FALLBACK_LENGTH = 100
_MAX_FALLBACK_RATIO = 5
# Some scripts end a sentence with punctuation that Unicode does not class as terminal.
_IS_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…\u037e།༎፡]+").fullmatch
_IS_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}]+").fullmatch
_IS_NEUTRAL_QUOTE = regex.compile(r"[\"']+").fullmatch


class SplitSegments(NamedTuple):
    """The sentence pairs of some segments."""

    source: Corpus
    target: Corpus
    segment_ids: IntArray
    """The index of each pair's segment."""


def split_long_segments(source: Corpus, target: Corpus) -> SplitSegments:
    """Split each long pair of segments into sentence pairs. No segment may be empty.

    A pair exceeds `MAX_SENTENCE_LENGTH` afterward only if one side is many times as long as the
    other.
    """
    pair_counts = np.ones(len(source), np.int64)
    long_segments = np.flatnonzero(np.maximum(source.lengths, target.lengths) > MAX_UNSPLIT_LENGTH)
    if not len(long_segments):
        return SplitSegments(source, target, np.arange(len(source)))
    sides = [_SentenceIndex.from_corpus(side.select(long_segments)) for side in (source, target)]
    new_offsets = []
    for index, segment in enumerate(long_segments.tolist()):
        boundaries = _align_segment(*(side.get_boundaries(index) for side in sides))
        boundaries += source.offsets[segment], target.offsets[segment]
        boundaries = _subdivide_long_pairs(boundaries, target)
        pair_counts[segment] = len(boundaries) - 1
        new_offsets.append(boundaries[1:-1])
    source, target = (
        replace(side, offsets=np.sort(np.append(side.offsets, offsets)))
        for side, offsets in zip((source, target), np.concatenate(new_offsets).T, strict=True)
    )
    return SplitSegments(source, target, np.repeat(np.arange(len(pair_counts)), pair_counts))


class _SentenceIndex(NamedTuple):
    """The sentence boundaries inside the segments of one side."""

    token_offsets: IntArray
    character_offsets: IntArray
    first_sentences: IntArray
    """The index of each segment's first sentence, followed by the sentence count."""

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> _SentenceIndex:
        corpus = drop_unused_types(corpus)
        types, ids = corpus.types, corpus.ids
        is_terminal, is_closer, is_quote = (
            np.array([bool(match(word)) for word in types])[ids]
            for match in (_IS_TERMINAL, _IS_CLOSER, _IS_NEUTRAL_QUOTE)
        )
        is_closer |= is_quote & _has_even_count(is_quote, corpus)
        is_start = np.zeros(len(ids) + 1, bool)
        body = np.flatnonzero(~is_closer)
        is_start[body[1:]] = is_terminal[body[:-1]] & ~is_terminal[body[1:]]
        is_start[corpus.offsets] = True
        offsets = np.flatnonzero(is_start)
        characters = lengths_to_offsets(np.array([len(word) + 1 for word in types])[ids])
        return cls(offsets, characters[offsets], np.searchsorted(offsets, corpus.offsets))

    def get_boundaries(self, segment: int) -> tuple[IntArray, IntArray]:
        """Return a segment's boundaries in tokens and in characters, both from 0."""
        sentences = slice(self.first_sentences[segment], self.first_sentences[segment + 1] + 1)
        tokens, characters = self.token_offsets[sentences], self.character_offsets[sentences]
        return tokens - tokens[0], characters - characters[0]


def _has_even_count(flags: BoolArray, corpus: Corpus) -> BoolArray:
    """Return whether an even number of a segment's tokens are flagged, up to and with each one."""
    counts = lengths_to_offsets(flags)
    return np.equal((counts[1:] - counts[corpus.offsets[corpus.sentence_ids]]) % 2, 0)


def _align_segment(
    source: tuple[IntArray, IntArray], target: tuple[IntArray, IntArray]
) -> IntArray:
    """Return the (source, target) token offsets at which the pairs start, and then their end."""
    (source_tokens, source_characters), (target_tokens, target_characters) = source, target
    scaled_target = target_characters * (source_characters[-1] / target_characters[-1])
    path = align_sentences(source_characters.astype(np.float64), scaled_target)
    # A sentence with no counterpart joins a neighboring pair.
    is_kept = np.append(True, (np.diff(path, axis=0) > 0).all(axis=1))
    path = np.vstack([path[is_kept & (path < path[-1]).all(axis=1)], path[-1]])
    return np.column_stack([source_tokens[path[:, 0]], target_tokens[path[:, 1]]])


def _subdivide_long_pairs(boundaries: IntArray, target: Corpus) -> IntArray:
    """Cut any pair that is too long to align into equal parts, as in text with no punctuation."""
    lengths = np.diff(boundaries, axis=0)
    longer, shorter = lengths.max(axis=1), lengths.min(axis=1)
    is_cut = (longer > MAX_SENTENCE_LENGTH) & (longer <= _MAX_FALLBACK_RATIO * shorter)
    parts = [boundaries]
    for pair in np.flatnonzero(is_cut).tolist():
        count = longer[pair] // _FALLBACK_LENGTH + 1
        cuts = boundaries[pair] + np.arange(1, count)[:, None] * lengths[pair] // count
        if surface := target.layers.get(SURFACE_LAYER):  # Never cut inside a multiword token.
            for cut in cuts:
                while surface.types[surface.ids[cut[1]]] == CONTINUED:
                    cut[1] -= 1
        parts.append(cuts)
    return np.sort(np.concatenate(parts), axis=0)


def align_sentences(source_offsets: FloatArray, target_offsets: FloatArray) -> IntArray:
    """Return the cheapest sequence of beads, as (source, target) sentence indexes from (0, 0).

    The offsets are the boundaries of each side's sentences, in characters of the source language.
    """
    diagonal = np.searchsorted(target_offsets, source_offsets)
    band_starts = np.maximum(np.append(0, diagonal[:-1]) - _BAND_WIDTH, 0)
    band_ends = np.minimum(diagonal + _BAND_WIDTH, len(target_offsets))
    band_ends[-1] = len(target_offsets)
    row_offsets = lengths_to_offsets(band_ends - band_starts)
    cell_offsets = row_offsets[:-1] - band_starts
    costs, beads = np.full(row_offsets[-1], np.inf), np.zeros(row_offsets[-1], np.int8)
    _find_best_beads(
        source_offsets, target_offsets, band_starts, band_ends, cell_offsets, costs, beads
    )
    path = [np.array([len(source_offsets), len(target_offsets)]) - 1]
    while path[-1].any():
        path.append(path[-1] - BEAD_SHAPES[beads[cell_offsets[path[-1][0]] + path[-1][1]]])
    return np.array(path[::-1])


@kernel
def _find_best_beads(
    source_offsets: FloatArray,
    target_offsets: FloatArray,
    band_starts: IntArray,
    band_ends: IntArray,
    cell_offsets: IntArray,
    costs: FloatArray,
    beads: IntArray,
) -> None:
    # cost[i, j] = min over beads (m, n) of cost[i-m, j-n] - log p(bead) - log p(lengths)
    costs[0] = 0
    for i in range(len(source_offsets)):
        for j in range(band_starts[i], band_ends[i]):
            for bead in range(len(BEAD_SHAPES)):
                row, column = i - BEAD_SHAPES[bead, 0], j - BEAD_SHAPES[bead, 1]
                if row < 0 or not band_starts[row] <= column < band_ends[row]:
                    continue
                error = np.sqrt(source_offsets[i] - source_offsets[row])
                error -= np.sqrt(target_offsets[j] - target_offsets[column])
                # Student's t distribution with 5 degrees of freedom.
                length_cost = 3 * np.log1p(error * error / (5 * ROOT_LENGTH_VARIANCE))
                cost = costs[cell_offsets[row] + column] + BEAD_COSTS[bead] + length_cost
                if cost < costs[cell_offsets[i] + j]:
                    costs[cell_offsets[i] + j], beads[cell_offsets[i] + j] = cost, bead
