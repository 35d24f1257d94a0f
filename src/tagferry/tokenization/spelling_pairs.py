"""Minimal pairs across two vocabularies: words that differ in one substring of up to 2 characters.

Each word is indexed under all its frames, a frame being the word without one such substring. The
pairs are a join on the hashes of the frames.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, HashArray, IntArray, concatenate_ranges
from tagferry.tokenization.normalization import to_code_points
from tagferry.tokenization.spelling_rules import BOUNDARY, SpellingRule

MAX_WORD_LENGTH = 30
MAX_EDIT_LENGTH = 2
_MIN_FRAME_LENGTH = 3
"""Shorter frames match by chance."""
_MAX_FRAME_MATCHES = 8
_WEIGHTS = np.random.PCG64(0).random_raw((3, MAX_WORD_LENGTH + 2)) | np.uint64(1)


class Frames(NamedTuple):
    """Substrings `text[start:end]` of words, sorted by the hash of the rest of the word."""

    text: str
    """The words, each with `BOUNDARY` on both sides."""
    points: HashArray
    """The code points of `text`."""
    hashes: HashArray
    word_indexes: IntArray
    starts: IntArray
    ends: IntArray

    @classmethod
    def from_words(cls, words: Sequence[str]) -> Frames:
        """Index words of at most `MAX_WORD_LENGTH` characters."""
        text = BOUNDARY.join(["", *words, ""])
        points = to_code_points(text).astype(np.uint64)
        is_boundary = points == ord(BOUNDARY)
        boundaries = np.flatnonzero(is_boundary)
        # One row for each position from a word's first character to its final boundary.
        starts = np.arange(1, len(text))
        word_indexes = np.cumsum(is_boundary[:-1]) - 1
        first, last = boundaries[word_indexes] + 1, boundaries[word_indexes + 1]
        prefix_sums = np.cumulative_sum(
            points[1:] * _WEIGHTS[0, starts - first], include_initial=True
        )
        suffix_sums = np.cumulative_sum(
            points[1:] * _WEIGHTS[1, last - starts], include_initial=True
        )
        prefixes = prefix_sums[:-1] - prefix_sums[first - 1]
        suffixes = suffix_sums[last - 1] - suffix_sums[:-1]
        lengths = np.arange(MAX_EDIT_LENGTH + 1)[:, None]
        max_lengths = np.minimum(last - starts, last - first - _MIN_FRAME_LENGTH)
        lengths, rows = np.nonzero(lengths <= max_lengths)
        hashes = prefixes[rows] + suffixes[rows + lengths]
        order = np.argsort(hashes)
        rows = rows[order]
        return cls(
            text, points, hashes[order], word_indexes[rows], rows + 1, rows + 1 + lengths[order]
        )

    def select(self, rows: IntArray | BoolArray) -> Frames:
        """Return some of the frames."""
        columns = self.word_indexes[rows], self.starts[rows], self.ends[rows]
        return Frames(self.text, self.points, self.hashes[rows], *columns)

    def is_medial(self) -> BoolArray:
        """Return whether each substring has a character of its word on both sides."""
        is_letter = np.not_equal(self.points, ord(BOUNDARY))
        return is_letter[self.starts - 1] & is_letter[self.ends]

    def get_edge_points(self) -> tuple[HashArray, HashArray]:
        """Return the first and the last code point of each substring, or 0 if it is empty."""
        is_filled = self.starts < self.ends
        return self.points[self.starts] * is_filled, self.points[self.ends - 1] * is_filled


class MinimalPairs(NamedTuple):
    """Pair n replaces the substring in row n of `old` with the one in row n of `new`."""

    old: Frames
    new: Frames

    @classmethod
    def from_frames(cls, old: Frames, new: Frames) -> MinimalPairs:
        """Join two indexes, and keep the shortest edit of each pair of words."""
        firsts = np.searchsorted(new.hashes, old.hashes)
        counts = np.searchsorted(new.hashes, old.hashes, side="right") - firsts
        counts[counts > _MAX_FRAME_MATCHES] = 0
        old = old.select(np.repeat(np.arange(len(counts)), counts))
        new = new.select(concatenate_ranges(firsts, counts))
        is_minimal = np.not_equal(old.get_edge_points(), new.get_edge_points()).all(axis=0)
        return cls(old, new).select(is_minimal)

    def select(self, rows: BoolArray) -> MinimalPairs:
        """Return some of the pairs."""
        return MinimalPairs(self.old.select(rows), self.new.select(rows))

    def hash_rules(self) -> HashArray:
        """Return the hashes of each pair's rules in three rows: no, left and right context."""
        old, new = self
        columns = [*old.get_edge_points(), *new.get_edge_points()]
        columns += [(side.ends - side.starts).astype(np.uint64) for side in self]
        edits = _WEIGHTS[2, : len(columns)] @ np.array(columns)
        left, right = old.points[old.starts - 1], old.points[old.ends]
        return np.array([edits, edits + left * _WEIGHTS[2, -1], edits + right * _WEIGHTS[2, -2]])

    def get_rule(self, context: int, index: int) -> SpellingRule:
        """Return the rule whose hash is `hash_rules()[context, index]`."""
        old, new = (side.text[side.starts[index] : side.ends[index]] for side in self)
        left, right = self.old.text[self.old.starts[index] - 1], self.old.text[self.old.ends[index]]
        return SpellingRule(old, new, left if context == 1 else "", right if context == 2 else "")
