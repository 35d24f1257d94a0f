"""Learned token boundaries inside chunks: at punctuation, at digits and in unspaced scripts.

Two letters of a spaced script are never separated here; `multiword` does that.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import compute_sentence_offsets
from tagferry.tokenization.characters import LETTER, UNSPACED, compile_pattern, match_plain_chunk
from tagferry.tokenization.classifier import (
    SEPARATOR,
    BoundaryClassifier,
    extract_features,
    train_weights,
)
from tagferry.tokenization.splitter import ChunkSplitter

type Tokens = Sequence[str]

_BATCH_LENGTH = 20_000
"""How many boundaries have their features in memory at a time."""
_find_units = compile_pattern(
    rf"""{UNSPACED}[\p{{M}}\p{{Cf}}]* | [{LETTER}--{UNSPACED}]+ | \d+ | \n
    | (?![ ]) \X (?<![ \n]) | [^ ]"""
).findall


class _Units(NamedTuple):
    """Some chunks as one sequence of units, with a separator before and after each."""

    units: list[str]
    offsets: IntArray
    is_start: BoolArray
    boundaries: IntArray
    """The units that follow another unit of their chunk."""

    @classmethod
    def from_chunks(cls, chunks: Sequence[Tokens]) -> _Units:
        tokens = _flatten(chunks)
        units = _find_units(" ".join(tokens))
        offsets = compute_sentence_offsets(units)[:-1]
        is_inner = np.fromiter(map(SEPARATOR.__ne__, units), bool, len(units))
        boundaries = (is_inner[1:] & is_inner[:-1]).nonzero()[0] + 1
        return cls(units, offsets, _mark_starts(tokens)[offsets], boundaries)


def has_learnable_boundaries(chunk: str) -> bool:
    """Return whether a chunk is more than a word with ordinary punctuation around it."""
    if chunk.isascii() and chunk.isalpha():
        return False
    plain = match_plain_chunk(chunk)
    return not plain or (plain[3] == "." and len(plain[2]) == 1)


def correct_boundaries(classifier: BoundaryClassifier, chunks: Sequence[Tokens]) -> list[Tokens]:
    """Return the tokens of each chunk, given those of the rules."""
    corrected: list[Tokens] = []
    first = length = 0
    for index, tokens in enumerate(chunks, 1):
        length += len(tokens)
        if length >= _BATCH_LENGTH or index == len(chunks):
            corrected += _correct_batch(classifier, chunks[first:index])
            first, length = index, 0
    return corrected


def train_boundary_weights(splitter: ChunkSplitter, chunks: Sequence[Tokens]) -> dict[int, int]:
    """Return the weights that correct `splitter`, given the true tokens of some chunks."""
    chunks = [tokens for tokens in chunks if has_learnable_boundaries("".join(tokens))]
    predicted = [splitter.split_chunk("".join(tokens)) for tokens in chunks]
    units, offsets, is_start, boundaries = _Units.from_chunks(predicted)
    is_error = _mark_starts(_flatten(chunks))[offsets] != is_start
    return train_weights(extract_features(units, is_start, boundaries), is_error[boundaries])


def _correct_batch(classifier: BoundaryClassifier, chunks: Sequence[Tokens]) -> Sequence[Tokens]:
    units, _, is_start, boundaries = _Units.from_chunks(chunks)
    errors = boundaries[classifier.predict_errors(extract_features(units, is_start, boundaries))]
    if not len(errors):
        return chunks
    is_start[errors] ^= True
    for index in is_start.nonzero()[0].tolist():
        units[index] = f" {units[index]}"
    return [chunk.split() for chunk in "".join(units).split(SEPARATOR)[1:-1]]


def _flatten(chunks: Sequence[Tokens]) -> list[str]:
    return [SEPARATOR, *chain.from_iterable((*tokens, SEPARATOR) for tokens in chunks)]


def _mark_starts(tokens: list[str]) -> BoolArray:
    """Return whether a token starts at each character of the concatenated tokens."""
    offsets = compute_sentence_offsets(tokens)
    is_start = np.zeros(offsets[-1] + 1, bool)
    is_start[offsets] = True
    return is_start
