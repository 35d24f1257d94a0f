"""Hard constraints on the tags of word types, which hold at tagging time whatever the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from tagferry.core.arrays import BoolArray
from tagferry.core.tagset import UPOS, TagSet
from tagferry.models.lexicon import Lexicon
from tagferry.tokenization.normalization import map_words

_is_punctuation = regex.compile(r"\p{P}+").fullmatch


def look_up_strict_entries(words: Sequence[str], lexicon: Lexicon, tagset: TagSet) -> BoolArray:
    """Return each word's entry in the paper's method, where punctuation has the entry {PUNCT}."""
    entries = lexicon.dictionary.look_up(words, lexicon.normalizer)
    is_punctuation = np.fromiter(map(bool, map(_is_punctuation, words)), bool, len(words))
    entries[is_punctuation] = tagset.upos_matrix[:, UPOS.indexes["PUNCT"]]
    return entries


@dataclass(frozen=True)
class DecodingConstraints:
    """The tags to which word types are limited."""

    word_masks: Mapping[str, tuple[int, int]] = frozendict()
    """For some normalized spellings: the tag mask in medial position, and in initial position."""
    enforce_dictionary: bool = False
    """Whether all other words are limited to their dictionary entries."""

    def __bool__(self) -> bool:
        return bool(self.word_masks) or self.enforce_dictionary

    def compute_allowed_tags(
        self, words: Sequence[str], lexicon: Lexicon, tagset: TagSet
    ) -> BoolArray:
        """Return words × (medial, initial) × tags."""
        allowed = np.ones((len(words), 2, len(tagset)), bool)
        if self.enforce_dictionary:
            entries = look_up_strict_entries(words, lexicon, tagset)
            has_entry = entries.any(axis=1)
            allowed[has_entry] = entries[has_entry, None]
        if self.word_masks:
            found = {
                (index, position): mask
                for index, word in enumerate(map_words(lexicon.normalizer.normalize_text, words))
                for position, mask in enumerate(self.word_masks.get(word, ()))
                if mask != tagset.full_mask
            }
            indexes, positions = np.array(list(found), np.intp).reshape(-1, 2).T
            allowed[indexes, positions] = tagset.unpack_masks(found.values())
        return allowed
