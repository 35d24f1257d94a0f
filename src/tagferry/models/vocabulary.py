"""What a corpus shows about its word types without any tags: frequency, case and clusters."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import Corpus, intern_strings
from tagferry.kernels.hash_table import StaticHashTable
from tagferry.models.clusters import cluster_words
from tagferry.models.features import WordFeatures, extract_features
from tagferry.models.lexicon import Lexicon, create_word_table
from tagferry.tokenization.normalization import APOSTROPHES, fold_case, map_words

CASE_COUNT = 3
LOWER_CASE, MEDIAL_CAPITAL, INITIAL_CAPITAL = range(CASE_COUNT)
_CLUSTER_COUNTS = [256, 64]
_CASE_PROFILE_BINS = [0.02, 0.3, 0.7, 0.98]


class CasedTypes(NamedTuple):
    """Word types in one kind of letter case: `bill`, `Bill`, or sentence-initial `Bill`."""

    word_types: IntArray
    cases: IntArray
    counts: IntArray
    ids: IntArray
    """The cased type of each token."""

    @property
    def size(self) -> int:
        """The number of cased types."""
        return len(self.word_types)

    @property
    def is_initial(self) -> BoolArray:
        """Whether each cased type's capital is forced by its position, and so is uninformative."""
        return np.equal(self.cases, INITIAL_CAPITAL)


@dataclass(frozen=True)
class Vocabulary:
    """The word types of a corpus, where spellings that differ only in case are one type."""

    text: Corpus
    folded: Corpus
    """The same corpus in folded spelling. Its types are the word types."""
    folded_ids: IntArray
    """The word type of each spelling in `text.types`."""
    clusters: IntArray
    """Each word type's cluster and coarse cluster."""

    @classmethod
    def from_corpus(cls, text: Corpus) -> Vocabulary:
        """Fold the case of a corpus, and cluster its word types."""
        word_types, folded_ids = intern_strings(map_words(fold_case, text.types))
        folded = Corpus(word_types, folded_ids[text.ids], text.offsets)
        return cls(text, folded, folded_ids, cluster_words(folded, _CLUSTER_COUNTS))

    def __len__(self) -> int:
        return len(self.folded.types)

    @cached_property
    def indexes(self) -> dict[str, int]:
        """The index of each word type."""
        return {word: index for index, word in enumerate(self.folded.types)}

    @cached_property
    def features(self) -> WordFeatures:
        """The affixes, kind and other features of each word type that need no lexicon."""
        return extract_features(self.folded.types, Lexicon.create_empty())

    @cached_property
    def is_initial(self) -> BoolArray:
        """Whether each token starts a sentence or a quotation."""
        is_initial = np.roll(self.features.precedes_initial[self.folded.ids], 1)
        is_initial[self.text.offsets[:-1]] = True
        return is_initial

    @cached_property
    def is_capitalized(self) -> BoolArray:
        """Whether each spelling in `text.types` starts with a capital."""
        return np.array([word.lstrip(APOSTROPHES)[:1].istitle() for word in self.text.types], bool)

    @cached_property
    def cased_types(self) -> CasedTypes:
        """The cased types that occur in the corpus."""
        cases = self.is_capitalized[self.text.ids] * (self.is_initial + np.int32(MEDIAL_CAPITAL))
        keys = self.folded.ids * CASE_COUNT + cases
        counts = np.bincount(keys)
        used = np.flatnonzero(counts)
        ids = (np.cumsum(counts > 0, dtype=np.int32) - 1)[keys]
        return CasedTypes(used // CASE_COUNT, used % CASE_COUNT, counts[used], ids)

    @cached_property
    def case_counts(self) -> tuple[IntArray, IntArray]:
        """How often each word type is in lower case, and how often it has a medial capital."""
        counts = np.zeros((CASE_COUNT, len(self)), np.int64)
        counts[self.cased_types.cases, self.cased_types.word_types] = self.cased_types.counts
        return counts[LOWER_CASE], counts[MEDIAL_CAPITAL]

    @cached_property
    def table(self) -> StaticHashTable:
        """The vocabulary as a `Lexicon` stores it."""
        lower, upper = self.case_counts
        profiles = 1 + np.digitize(upper / np.maximum(lower + upper, 1), _CASE_PROFILE_BINS)
        values = np.column_stack([self.clusters, profiles * (lower + upper > 0)])
        counts = self.folded.counts
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        words = [self.folded.types[index] for index in order.tolist()]
        return create_word_table(words, values[order])
