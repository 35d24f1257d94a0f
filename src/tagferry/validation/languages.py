"""Language identification: a text is in the language of the tagger that knows its words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import regex

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import Corpus
from tagferry.tagger import Tagger
from tagferry.validation.segments import sample_evenly

CERTAIN_SCORE = 0.6
"""A packaged model scores 0.65 to 0.95 on its own language, and about 0.5 on a close relative."""
MIN_SCORE = 0.3
"""On any other language it scores under 0.2."""
MIN_TYPE_COUNT = 20
"""How many distinct long words it takes to rule a language out."""
_SAMPLE_SIZE = 120
_MAX_SAMPLED_CHARACTERS = 300
_MIN_MINORITY_FRACTION = 0.08
_ENGLISH_MARKERS = frozenset(
    ["the", "and", "with", "that", "this", "which", "they", "you", "thou", "from"]
)
_MIN_MARKER_FRACTION = 0.04
_IS_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*").fullmatch
_IS_IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]").match


def is_long_word(word: str, min_length: int = 4) -> bool:
    """Return whether a word is too long to occur in an unrelated language by chance."""
    return len(word) >= (2 if _IS_IDEOGRAPHIC(word) else min_length)


def sample_segments(segments: Sequence[str]) -> list[str]:
    """Return the beginnings of enough segments to identify their language."""
    sample = sample_evenly(list(filter(None, segments)), _SAMPLE_SIZE)
    return [segment[:_MAX_SAMPLED_CHARACTERS] for segment in sample]


class Coverage(NamedTuple):
    """How much of a sample of text a tagger's vocabulary covers."""

    tagger: Tagger
    fraction: float
    """The fraction of the words that the tagger knows."""
    long_fraction: float
    """The same for long words."""
    marker_fraction: float
    """The fraction that are function words of all English text, however technical or old."""
    type_count: int
    """The number of distinct long words."""
    foreign_segments: list[str]
    """The segments of which the tagger knows hardly any long word."""

    @property
    def is_english(self) -> bool:
        """Whether the tagger is an English one."""
        return self.tagger.tokenizer.rules.english

    @property
    def score(self) -> float:
        """From 0 to 1, how well the text matches the tagger's language."""
        score = self.long_fraction if self.type_count else self.fraction
        if self.is_english and self.marker_fraction >= _MIN_MARKER_FRACTION:
            return max(score, CERTAIN_SCORE)
        return score


def measure_coverage(sample: Sequence[str], tagger: Tagger) -> Coverage:
    """Look up the words of some segments in a tagger's vocabulary."""
    words = tagger.tokenizer.tokenize_segments(sample)
    is_word, is_long, is_known = _classify_types(words, tagger)
    word_count, long_count = (int(words.counts[flags].sum()) or 1 for flags in (is_word, is_long))
    is_marker = np.array([word.lower() in _ENGLISH_MARKERS for word in words.types], bool)
    long_counts = _count_by_segment(words, is_long)
    is_foreign = 3 * _count_by_segment(words, is_long & is_known) < long_counts
    return Coverage(
        tagger,
        words.counts[is_word & is_known].sum() / word_count,
        words.counts[is_long & is_known].sum() / long_count,
        words.counts[is_marker].sum() / word_count,
        int(np.count_nonzero(words.counts[is_long])),
        [sample[index] for index in np.flatnonzero(is_foreign & (long_counts > 1)).tolist()],
    )


def identify_language(sample: Sequence[str], taggers: Iterable[Tagger]) -> Coverage:
    """Return the best tagger's coverage. No more `taggers` are consumed after a certain match."""
    coverages = []
    for tagger in taggers:
        coverages.append(measure_coverage(sample, tagger))
        if coverages[-1].score >= CERTAIN_SCORE:
            break
    return max(coverages, key=lambda coverage: coverage.score)


def find_minority_languages(
    sample: Sequence[str], majority: Coverage, taggers: Iterable[Tagger]
) -> list[Tagger]:
    """Return the taggers of any further languages that whole segments of the sample are in."""
    minorities: list[Tagger] = []
    coverage = majority
    while len(coverage.foreign_segments) >= _MIN_MINORITY_FRACTION * len(sample):
        coverage = identify_language(coverage.foreign_segments, taggers)
        is_new = coverage.tagger not in [majority.tagger, *minorities]
        if not is_new or coverage.score < MIN_SCORE or coverage.type_count < MIN_TYPE_COUNT:
            break
        minorities.append(coverage.tagger)
    return minorities


def classify_segments(segments: Sequence[str], taggers: Sequence[Tagger]) -> IntArray:
    """Return, for each segment, the index of the first tagger that knows the most of its words."""
    fractions = []
    for tagger in taggers:
        words = tagger.tokenizer.tokenize_segments(segments)
        is_word, is_long, is_known = _classify_types(words, tagger)
        weights = is_word + is_long.astype(np.int64)
        totals = np.maximum(_count_by_segment(words, weights), 1)
        fractions.append(_count_by_segment(words, weights * is_known) / totals)
    indexes: IntArray = np.argmax(fractions, axis=0)
    return indexes


def _classify_types(words: Corpus, tagger: Tagger) -> tuple[BoolArray, BoolArray, BoolArray]:
    """Return whether each type counts as a word, counts as a long word, and is known."""
    is_word = np.array([bool(_IS_WORD(word)) for word in words.types], bool)
    is_common = is_word & np.array([not word[:1].isupper() for word in words.types], bool)
    # Names belong to no language. They count only in text that is mostly capitalized.
    if 2 * words.counts[is_common].sum() > words.counts[is_word].sum():
        is_word = is_common
    is_long = is_word & np.array(list(map(is_long_word, words.types)), bool)
    return is_word, is_long, tagger.knows(words.types)


def _count_by_segment(words: Corpus, type_weights: BoolArray | IntArray) -> IntArray:
    return np.bincount(words.sentence_ids, type_weights[words.ids], len(words)).astype(np.int64)
