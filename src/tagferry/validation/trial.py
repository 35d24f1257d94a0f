"""Trial alignment: direct evidence of which source segments translate which target segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagferry.alignment.aligner import align_words
from tagferry.alignment.stems import TARGET_STEMS
from tagferry.core.arrays import FloatArray, IntArray, concatenate_ranges, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.formats.records import Bitext
from tagferry.tokenization.tokenizer import Tokenizer

_MAX_TESTED_PAIR_COUNT = 1200
_MIN_SAMPLE_SIZE = 24
_MIN_CONTEXT_PAIR_COUNT = 600
_MAX_TRIAL_LENGTH = 64
_MAX_TRIAL_CHARACTERS = 1000
_MIN_SHORTER_LENGTH, _MIN_LONGER_LENGTH = 3, 12
"""Pairs are testable if either side reaches its mean length. In a word list, all words align."""


@dataclass(frozen=True)
class TokenizedBitext:
    """A bitext with its tokenized target. Source segments are tokenized on demand."""

    bitext: Bitext
    target: Corpus
    source_tokenizer: Tokenizer

    def tokenize_source(self, segments: IntArray, max_characters: int | None = None) -> Corpus:
        """Return the words of some source segments."""
        text, indexes = self.bitext.source, segments.tolist()
        if text.words:
            return Corpus.from_sentences([text.words[index] for index in indexes])
        return self.source_tokenizer.tokenize_segments(
            [text.segments[index][:max_characters] for index in indexes]
        )


class Alternative(NamedTuple):
    """Some target segments, and for each a source segment other than its own."""

    targets: IntArray
    sources: IntArray


class Comparison(NamedTuple):
    """The alignment quality of some target segments with their own and their other sources."""

    given: FloatArray
    alternative: FloatArray

    @property
    def ratio(self) -> float:
        """The mean quality of the alternative over that of the given pairs; NaN if untestable."""
        if not len(self.given):
            return np.nan
        return float(self.alternative.mean() / (self.given.mean() + 1e-6))

    @property
    def z_score(self) -> float:
        """The alternative's mean gain in quality, in standard errors; NaN if untestable."""
        gains = self.alternative - self.given
        if len(gains) < 2:
            return np.nan
        return float(gains.mean() * np.sqrt(len(gains)) / (gains.std(ddof=1) + 1e-6))


def sample_spans(spans: Sequence[IntArray]) -> list[IntArray]:
    """Return an even sample of each span's segments, small enough in all for one trial."""
    max_count = max(_MAX_TESTED_PAIR_COUNT // max(len(spans), 1), _MIN_SAMPLE_SIZE)
    return [_sample_indexes(span, max_count) for span in spans]


def compare_pairings(
    tokenized: TokenizedBitext, alternatives: Sequence[Alternative], context: IntArray
) -> list[Comparison]:
    """Align each alternative beside the given pairs of its targets, in one run of the aligner.

    Both pairings are in the training data, so overfitting favors neither. A sample of the
    `context` segments, which are not in doubt, teaches the aligner the frequent words.
    """
    targets, sources = map(np.concatenate, zip(*alternatives, strict=True))
    context = _sample_indexes(context, max(len(targets), _MIN_CONTEXT_PAIR_COUNT))
    source = tokenized.tokenize_source(
        np.concatenate([targets, sources, context]), _MAX_TRIAL_CHARACTERS
    )
    target = tokenized.target.select(np.concatenate([targets, targets, context]))
    quality = _measure_quality(source, target)[: 2 * len(targets)].reshape(2, -1)
    lengths = np.sort([source.lengths, target.lengths], axis=0)
    margins = lengths.T - (_MIN_SHORTER_LENGTH, _MIN_LONGER_LENGTH)
    comparisons = []
    ends = np.cumsum([len(alternative.targets) for alternative in alternatives])
    for indexes in np.split(np.arange(len(targets)), ends[:-1]):
        usable = indexes[~np.isnan(quality[:, indexes]).any(axis=0)]
        is_testable = margins[usable].sum(axis=0).max() >= 0
        comparisons.append(Comparison(*quality[:, usable if is_testable else usable[:0]]))
    return comparisons


def _measure_quality(source: Corpus, target: Corpus) -> FloatArray:
    """Align the first words of each pair, and return its quality; NaN if a side is empty."""
    quality = np.full(len(source), np.nan)
    usable = np.flatnonzero(np.minimum(source.lengths, target.lengths))
    if len(usable):
        fractions = _MAX_TRIAL_LENGTH / np.maximum(source.lengths, target.lengths)[usable]
        source, target = (_truncate(side, usable, fractions) for side in (source, target))
        links = align_words(source, target, target_stems=TARGET_STEMS[:1])
        quality[usable] = links.compute_quality(source, target)
    return quality


def _truncate(corpus: Corpus, sentences: IntArray, fractions: FloatArray) -> Corpus:
    lengths = np.ceil(corpus.lengths[sentences] * np.minimum(fractions, 1)).astype(np.int64)
    ids = corpus.ids[concatenate_ranges(corpus.offsets[sentences], lengths)]
    return Corpus(corpus.types, ids, lengths_to_offsets(lengths))


def _sample_indexes(indexes: IntArray, max_count: int) -> IntArray:
    return indexes[:: len(indexes) // (max_count + 1) + 1]
