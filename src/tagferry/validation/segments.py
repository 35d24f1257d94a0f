"""Sampling and selecting the segments of a text."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.formats.records import Bitext, Text


def sample_evenly[Item](items: Collection[Item], max_count: int) -> list[Item]:
    """Return at most `max_count` items, at equal intervals."""
    return list(islice(items, 0, None, max(math.ceil(len(items) / max_count), 1)))


@dataclass(frozen=True)
class _SelectedLocations(Sequence[str]):
    """The locations of some segments of a text, each formatted only when it is read."""

    text: Text
    indexes: IntArray

    def __len__(self) -> int:
        return len(self.indexes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, indexes=self.indexes[index])
        original = int(self.indexes[index])
        return self.text.get_location(original) if original >= 0 else "no line"


def select_segments(text: Text, indexes: IntArray) -> Text:
    """Return the segments at `indexes`, with their locations. An index out of range is missing."""
    indexes = np.where((indexes >= 0) & (indexes < len(text.segments)), indexes, -1)
    valid = indexes.tolist()

    def select[Item](items: Sequence[Item], missing: Item) -> list[Item]:
        return list(map([*items, missing].__getitem__, valid))

    return replace(
        text,
        segments=select(text.segments, ""),
        words=text.words and select(text.words, []),
        tag_masks=text.tag_masks and select(text.tag_masks, []),
        layers={name: select(values, []) for name, values in text.layers.items()},
        locations=_SelectedLocations(text, indexes),
    )


def find_untranslated(bitext: Bitext) -> BoolArray:
    """Return whether each pair has the same text on both sides."""
    sides = bitext.source.segments, bitext.target.segments
    return np.fromiter(map(str.__eq__, *sides, strict=True), bool)


def format_names(bitext: Bitext) -> str:
    """Return the names of a bitext's one or two files, for a message."""
    return " and ".join(dict.fromkeys([bitext.source.name, bitext.target.name]))
