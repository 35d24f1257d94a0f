"""What a model knows about word types apart from their spelling, in tables keyed by hash.

A word is found by its folded spelling or, failing that, by its spelling without diacritics.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, HashArray, IntArray
from tagferry.kernels.hash_table import EMPTY_HASH, StaticHashTable, hash_strings
from tagferry.tokenization.normalization import (
    DEFAULT_NORMALIZER,
    Normalizer,
    join_words,
    strip_diacritics,
    to_code_points,
)

STRIPPED_SEED = np.uint64(0x84222325CBF29CE4)
"""The hash seed of a spelling without diacritics, so that it never equals a folded one."""
VOCABULARY_COLUMN_COUNT = 3
_BITS_PER_COLUMN = 32


def hash_words(
    words: Sequence[str], normalizer: Normalizer = DEFAULT_NORMALIZER
) -> tuple[HashArray, HashArray]:
    """Return the hashes of the words' folded spellings, and of those without diacritics."""
    folded = normalizer.fold_case(join_words(words))
    return (
        hash_strings(to_code_points(folded), len(words), EMPTY_HASH),
        hash_strings(to_code_points(strip_diacritics(folded)), len(words), STRIPPED_SEED),
    )


def create_word_table(
    words: Sequence[str], values: IntArray, *, union: bool = False
) -> StaticHashTable:
    """Create a table with a row of `values` for each word, under both of its hashes."""
    keys = np.concatenate(hash_words(words))
    return StaticHashTable.from_keys(keys, np.vstack([values, values]), union=union)


def count_dictionary_columns(tag_count: int) -> int:
    """Return how many 32-bit columns hold one dictionary entry."""
    return -(-tag_count // _BITS_PER_COLUMN)


class TagDictionary(NamedTuple):
    """The allowed tags of word types. Each row of the table is a little-endian tag mask."""

    table: StaticHashTable
    tag_count: int

    @classmethod
    def from_entries(cls, words: Sequence[str], entries: BoolArray) -> TagDictionary:
        """Create a dictionary from a tag row per word. Words that fold alike share their tags."""
        tag_count = entries.shape[1]
        bits = np.zeros((len(words), count_dictionary_columns(tag_count) * _BITS_PER_COLUMN), bool)
        bits[:, :tag_count] = entries
        masks = np.packbits(bits, axis=1, bitorder="little").view("<i4")
        return cls(create_word_table(words, masks, union=True), tag_count)

    @classmethod
    def create_empty(cls, tag_count: int) -> TagDictionary:
        """Create a dictionary with no entries."""
        return cls(StaticHashTable.create_empty(count_dictionary_columns(tag_count)), tag_count)

    def look_up(
        self, words: Sequence[str], normalizer: Normalizer = DEFAULT_NORMALIZER
    ) -> BoolArray:
        """Return each word's tag row, which is all False if the word has no entry."""
        folded, stripped = map(self.table.find_indexes, hash_words(words, normalizer))
        indexes = np.where(folded < 0, stripped, folded)
        entries = np.zeros((len(words), self.tag_count), bool)
        entries[indexes >= 0] = self._unpack(self.table.values[indexes[indexes >= 0]])
        return entries

    def get_inventory(self) -> BoolArray:
        """Return the tag row of all the tags that occur in any entry."""
        inventory: BoolArray = self._unpack(np.bitwise_or.reduce(self.table.values)[None])[0]
        return inventory

    def _unpack(self, masks: IntArray) -> BoolArray:
        octets = masks.astype("<i4").view(np.uint8)
        return np.unpackbits(octets, axis=1, count=self.tag_count, bitorder="little").view(bool)


class Lexicon(NamedTuple):
    """The tables that feature extraction reads, and the normalizer of their keys."""

    vocabulary: StaticHashTable
    """For each type of the build's text: its cluster, coarse cluster and case profile, from 1."""
    dictionary: TagDictionary
    normalizer: Normalizer = DEFAULT_NORMALIZER

    @classmethod
    def create_empty(cls, tag_count: int = 1) -> Lexicon:
        """Create a lexicon that knows no word."""
        vocabulary = StaticHashTable.create_empty(VOCABULARY_COLUMN_COUNT)
        return cls(vocabulary, TagDictionary.create_empty(tag_count))

    def contains(self, words: Sequence[str]) -> BoolArray:
        """Return whether each word is in the vocabulary, in any letter case."""
        return self.vocabulary.find_indexes(hash_words(words, self.normalizer)[0]) >= 0
