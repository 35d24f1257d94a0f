"""Text as arrays, so that each word type is stored and processed once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, pairwise
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import IntArray, concatenate_ranges, lengths_to_offsets

GLOSS_LAYER = "gloss"
"""The layer of each word's gloss."""
SURFACE_LAYER = "surface"
"""The layer of multiword tokens: the surface form on the first word, `CONTINUED` on the others."""
CONTINUED = "\n"


def intern_strings(strings: Iterable[str]) -> tuple[list[str], IntArray]:
    """Return the distinct strings in order of appearance, and each string's index among them."""
    indexes: defaultdict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(indexes.__getitem__, strings), np.int32)
    return list(indexes), ids


def compute_sentence_offsets(sentences: Sequence[Sequence[object]]) -> IntArray:
    """Return the index of each sentence's first word, followed by the word count."""
    return lengths_to_offsets(np.fromiter(map(len, sentences), np.int64, len(sentences)))


def split_by_offsets[Item](values: list[Item], offsets: IntArray) -> list[list[Item]]:
    """Return the values between each offset and the next."""
    # Creating lists triggers the garbage collector, which has less to do while they are empty.
    parts: list[list[Item]] = [[] for _ in range(len(offsets) - 1)]
    for part, (start, end) in zip(parts, pairwise(offsets.tolist()), strict=True):
        part += values[start:end]
    return parts


class Layer(NamedTuple):
    """One string per word, interned: word n has `types[ids[n]]`. An empty string is no value."""

    types: list[str]
    ids: IntArray

    @classmethod
    def from_sentences(cls, sentences: Iterable[Iterable[str]]) -> Layer:
        """Intern the values of some sentences."""
        return cls(*intern_strings(chain.from_iterable(sentences)))

    @classmethod
    def concatenate(cls, parts: Sequence[Layer]) -> Layer:
        """Concatenate layers, and merge their types."""
        types, merged = intern_strings(chain.from_iterable(part.types for part in parts))
        starts = compute_sentence_offsets([part.types for part in parts])
        ids = [merged[start:][part.ids] for part, start in zip(parts, starts[:-1], strict=True)]
        return cls(types, np.concatenate([np.zeros(0, np.int32), *ids]))

    def to_list(self) -> list[str]:
        """Return the value of each word."""
        values: list[str] = np.array(self.types, object)[self.ids].tolist()
        return values


@dataclass(frozen=True)
class Corpus:
    """Sentences of syntactic words. Sentence n is `ids[offsets[n]:offsets[n + 1]]`."""

    types: list[str]
    ids: IntArray
    """The index in `types` of each word."""
    offsets: IntArray
    layers: Mapping[str, Layer] = frozendict()
    """Further values for each word, such as `GLOSS_LAYER` and `SURFACE_LAYER`."""

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sequence[str]], **layers: Iterable[Iterable[str]] | None
    ) -> Corpus:
        """Intern sentences of words, and any layers of the same shape."""
        interned = {name: Layer.from_sentences(values) for name, values in layers.items() if values}
        return cls(*Layer.from_sentences(sentences), compute_sentence_offsets(sentences), interned)

    @classmethod
    def concatenate(cls, parts: Sequence[Corpus]) -> Corpus:
        """Concatenate corpora, and merge their types. The result has the layers of all."""
        words = Layer.concatenate([Layer(part.types, part.ids) for part in parts])
        lengths = np.concatenate([np.zeros(0, np.int64), *(part.lengths for part in parts)])
        layers = {
            name: Layer.concatenate([part.get_layer(name) for part in parts])
            for name in sorted({name for part in parts for name in part.layers})
        }
        return cls(*words, lengths_to_offsets(lengths), layers)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> IntArray:
        """The word count of each sentence."""
        return np.diff(self.offsets)

    @cached_property
    def counts(self) -> IntArray:
        """The frequency of each type."""
        return np.bincount(self.ids, minlength=len(self.types))

    @cached_property
    def sentence_ids(self) -> IntArray:
        """The index of each word's sentence."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def get_layer(self, name: str) -> Layer:
        """Return a layer. If the corpus lacks it, no word has a value."""
        return self.layers.get(name) or Layer([""], np.zeros(len(self.ids), np.int32))

    def get_words(self, sentence: int) -> list[str]:
        """Return the words of one sentence."""
        ids = self.ids[self.offsets[sentence] : self.offsets[sentence + 1]]
        return [self.types[index] for index in ids.tolist()]

    def to_sentences(self) -> list[list[str]]:
        """Return the words of every sentence."""
        return self.split_by_sentence(Layer(self.types, self.ids).to_list())

    def split_by_sentence[Item](self, values: list[Item]) -> list[list[Item]]:
        """Group one value per word into sentences."""
        return split_by_offsets(values, self.offsets)

    def get_token_indexes(self, sentences: IntArray) -> IntArray:
        """Return the indexes in `ids` of the words of some sentences."""
        return concatenate_ranges(self.offsets[sentences], self.lengths[sentences])

    def select(self, sentences: IntArray) -> Corpus:
        """Return some of the sentences, with the same types."""
        indexes = self.get_token_indexes(sentences)
        layers = {name: Layer(types, ids[indexes]) for name, (types, ids) in self.layers.items()}
        offsets = lengths_to_offsets(self.lengths[sentences])
        return Corpus(self.types, self.ids[indexes], offsets, layers)

    def rename_types(self, names: Iterable[str]) -> Corpus:
        """Give each type a new name. Types with the same name are merged."""
        types, merged = intern_strings(names)
        return replace(self, types=types, ids=merged[self.ids])
