"""Features from the words that are spelled alike, which cover out-of-vocabulary words."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, sum_each_row
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import Attribute
from tagferry.supervision.features.statistics import (
    PREFIXES,
    SUFFIXES,
    NamedFeatures,
    TypeStatistics,
    estimate_by_affix,
    smooth_rows,
    sum_other_rows,
)
from tagferry.tokenization.normalization import (
    join_words,
    map_words,
    strip_diacritics,
    to_code_points,
)

_NGRAM_LENGTH = 4
_MAX_ENDING_LENGTH = 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_CONSONANT_CLASSES = frozendict(
    {
        letter: index
        for index, letters in enumerate(["kgcq", "td", "pbfv", "szjx", "rl", "m", "n"], 1)
        for letter in letters
    }
)
_NAME_KEY_COUNT = 8**3


def compute_spelling_features(statistics: TypeStatistics) -> NamedFeatures:
    """Return the tags of the words that share an affix, a stem or character n-grams."""
    attributes, votes = statistics.vocabulary.features.attributes, statistics.votes
    stripped = sum_other_rows(attributes[:, Attribute.STRIPPED_WORD], statistics.projected_counts)
    words, zeros = map_words(strip_diacritics, statistics.text.types), np.zeros_like(votes[:1])
    return {
        "same_suffix": estimate_by_affix(attributes, SUFFIXES, votes, zeros),
        "same_prefix": estimate_by_affix(attributes, PREFIXES, votes, zeros),
        "same_without_diacritics": smooth_rows(stripped, 0.5),
        "stem": _look_up_stems(words, smooth_rows(statistics.estimate, 0.05)),
        "same_ngrams": average_ngram_votes(words, votes),
    }


def _look_up_stems(words: Sequence[str], estimates: FloatArray) -> FloatArray:
    """Return the row of the longest other word that each word extends by a short ending."""
    known = np.flatnonzero(sum_each_row(estimates) > 0.3)[::-1].tolist()
    indexes, stems = {words[index]: index for index in known}, np.full(len(words), -1)
    lengths = np.fromiter(map(len, words), np.int32)
    for size in range(1, _MAX_ENDING_LENGTH + 1):
        pending = np.flatnonzero((stems < 0) & (lengths - size >= max(size, 2)))
        stems[pending] = [indexes.get(words[index][:-size], -1) for index in pending.tolist()]
    rows: FloatArray = estimates[stems] * (stems >= 0)[:, None]
    return rows


def average_ngram_votes(words: Sequence[str], votes: FloatArray) -> FloatArray:
    """Average, over each word's n-grams, the votes of the other words with that n-gram."""
    text = to_code_points("\0" + join_words(words))
    count = max(len(text) - _NGRAM_LENGTH + 1, 0)
    keys = np.zeros(count, np.uint64)
    for start in range(_NGRAM_LENGTH):
        keys = (keys + text[start : start + count]) * _MULTIPLIER
    word_ids = np.cumsum(text == 0) - 1
    is_inside = word_ids[:count] == word_ids[_NGRAM_LENGTH - 2 :][:count]
    word_ids = word_ids[:count][is_inside]
    ngrams, ngram_ids = np.unique(keys[is_inside], return_inverse=True)
    sums = scatter_add_rows(votes, ngram_ids, len(ngrams), row_indexes=word_ids)
    weights = 1 / ((sum_each_row(sums)[ngram_ids] - sum_each_row(votes)[word_ids]).clip(0) + 2)
    totals = scatter_add_rows(sums, word_ids, len(words), row_indexes=ngram_ids, weights=weights)
    totals -= votes * np.bincount(word_ids, weights, len(words)).astype(np.float32)[:, None]
    totals /= np.bincount(word_ids, minlength=len(words)).astype(np.float32)[:, None] + 0.5
    return totals.clip(0)


def compute_name_match_rates(statistics: TypeStatistics) -> FloatArray:
    """Return how often each word type transliterates a name in its sentence's translation."""
    corpus, text = statistics.corpus, statistics.text
    source = corpus.pairs.source
    names = np.flatnonzero(corpus.pairs.source_tags[:, UPOS.indexes["PROPN"]] > 0.5)
    keys = compute_name_keys(source.types)[source.ids[names]]
    sentences = corpus.pair_sentences[source.sentence_ids[names]]
    is_present = np.zeros((len(text), _NAME_KEY_COUNT), bool)
    is_present[sentences, keys] = keys > 0
    matches = is_present[text.sentence_ids, compute_name_keys(text.types)[text.ids]]
    return statistics.average_tokens(matches)


def compute_name_keys(words: Sequence[str]) -> IntArray:
    """Return the classes of each word's first three consonants as one number, in any script.

    A word with fewer than two consonants gets 0.
    """
    text = to_code_points(join_words(words))
    classes = np.bincount(text, minlength=1)
    present = np.flatnonzero(classes)
    classes[present] = list(map(_classify_consonant, present.tolist()))
    consonants = np.flatnonzero(classes[text])
    word_ids = np.cumsum(text == 0)[consonants]
    counts = np.bincount(word_ids, minlength=len(words))
    ranks = np.arange(len(consonants)) - (np.cumsum(counts) - counts)[word_ids]
    digits = np.array([1, 8, 64, 0])[np.minimum(ranks, 3)] * classes[text[consonants]]
    keys: IntArray = np.bincount(word_ids, digits, len(words)).astype(np.int64) * (counts > 1)
    return keys


@cache
def _classify_consonant(code_point: int) -> int:
    """Read the sound from the Unicode name, as in `DEVANAGARI LETTER KA` or `CYRILLIC ... EM`."""
    name = unicodedata.name(chr(code_point), "").lower().partition(" with ")[0].split()
    if "letter" not in name and "syllable" not in name:
        return 0
    letters = name[-1] if len(name[-1]) == 2 else name[-1][0]
    return next(filter(None, map(_CONSONANT_CLASSES.get, letters)), 0)
