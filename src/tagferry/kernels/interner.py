"""Interning by 64-bit hashes, which is faster than a `dict` and keeps no strings alive."""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import HashArray, IntArray
from tagferry.kernels import objects
from tagferry.kernels.compile import inner, object_kernel
from tagferry.kernels.hash_table import EMPTY_HASH, mix
from tagferry.kernels.objects import Address
from tagferry.kernels.simd import prefetch

_FULL, _NOT_STRINGS = -1, -2
_BATCH_SIZE = 64
"""How many strings are hashed before they are looked up, so that their cache misses overlap."""


class Spans(NamedTuple):
    """Substrings of a text: `text[starts[n]:ends[n]]`."""

    starts: IntArray
    ends: IntArray


class StringInterner:
    """Gives each distinct string the next id, from 0, until `capacity` ids are in use.

    Its two methods hash differently, so one instance serves only one of them.
    """

    def __init__(self, capacity: int) -> None:
        self.count = 0
        self._keys = np.empty(capacity + _BATCH_SIZE, np.uint64)  # The end holds the current batch.
        self._slots = np.zeros(1 << (capacity + capacity // 4).bit_length(), np.int32)

    def intern_sentences(
        self, sentences: list[list[str]], offsets: IntArray
    ) -> tuple[list[str], IntArray] | None:
        """Return the new words and the id of each word, or None if the capacity is reached.

        `offsets` is from `measure_lists`. A word that is not a string raises `TypeError`.
        """
        new_words: list[str] = []
        ids = np.empty(offsets.item(-1), np.int32)
        count = _intern_sentences(
            id(sentences), offsets, self._keys, self._slots, self.count, ids, id(new_words)
        )
        if count == _NOT_STRINGS:
            raise TypeError("a word is not a string")
        if count == _FULL:
            return None
        self.count = count
        return new_words, ids

    def intern_spans(
        self, text: str, points: IntArray, spans: Spans
    ) -> tuple[list[str], IntArray] | None:
        """As `intern_sentences`, for substrings of `text`, whose code points are `points`."""
        new_strings: list[str] = []
        ids = np.empty(len(spans.starts), np.int32)
        count = _intern_spans(
            id(text), points, *spans, self._keys, self._slots, self.count, ids, id(new_strings)
        )
        if count == _FULL:
            return None
        self.count = count
        return new_strings, ids


def intern_spans(text: str, points: IntArray, spans: Spans) -> tuple[list[str], IntArray]:
    """Return the distinct substrings in order of appearance, and each span's index among them."""
    interned = StringInterner(len(spans.starts)).intern_spans(text, points, spans)
    assert interned is not None
    return interned


def measure_lists(lists: list[list[str]]) -> IntArray | None:
    """Return the offsets of some concatenated lists, or None if an item is not a `list`."""
    offsets = np.empty(len(lists) + 1, np.int64)
    return offsets if _measure_lists(id(lists), offsets) else None


@inner
def _intern_batch(
    keys: HashArray, slots: IntArray, count: int, ids: IntArray, start: int, size: int
) -> bool:
    """Fill `ids[start:]` for the `size` keys of the batch. Return whether they all fit."""
    u = np.uint64  # Unsigned indexes avoid the check for negative ones.
    capacity, mask = len(keys) - _BATCH_SIZE, u(len(slots) - 1)
    for index in range(size):
        prefetch(keys, slots[keys[u(capacity + index)] >> u(32) & mask] - 1)
    for index in range(size):
        key = keys[u(capacity + index)]
        slot = key >> u(32) & mask
        while slots[slot] and keys[u(slots[slot] - 1)] != key:  # A slot holds an id plus 1.
            slot = slot + u(1) & mask
        if not slots[slot]:
            if count == capacity:
                return False
            keys[count], slots[slot] = key, count + 1
            count += 1
        ids[u(start + index)] = slots[slot] - 1
    return True


@object_kernel
def _measure_lists(lists: Address, offsets: IntArray) -> bool:
    offsets[0] = 0
    for index in range(len(offsets) - 1):
        item = objects.get_list_item(lists, index)
        length = objects.get_list_length(item) if item else -1
        if length < 0:
            objects.clear_error()
            return False
        offsets[index + 1] = offsets[index] + length
    return True


@object_kernel
def _intern_sentences(
    sentences: Address,
    offsets: IntArray,
    keys: HashArray,
    slots: IntArray,
    count: int,
    ids: IntArray,
    new_words: Address,
) -> int:
    batch = len(keys) - _BATCH_SIZE
    for index in range(len(offsets) - 1):
        sentence, start = objects.get_list_item(sentences, index), offsets[index]
        length = offsets[index + 1] - start
        for first in range(0, length, _BATCH_SIZE):
            size = min(_BATCH_SIZE, length - first)
            for position in range(size):
                word = objects.get_list_item(sentence, first + position) if sentence else 0
                word_length = objects.get_string_length(word) if word else -1
                hashed = objects.compute_hash(word) if word_length >= 0 else -1
                if hashed == -1:
                    objects.clear_error()
                    return _NOT_STRINGS
                # Python hashes the stored bytes, which "中" shares with "-N".
                keys[np.uint64(batch + position)] = hashed + word_length
            if not _intern_batch(keys, slots, count, ids, start + first, size):
                return _FULL
            for position in range(first, first + size):
                if ids[np.uint64(start + position)] == count:
                    count += 1
                    word = objects.get_list_item(sentence, position)
                    if objects.append_list_item(new_words, word):
                        raise MemoryError
    return count


@object_kernel
def _intern_spans(
    text: Address,
    points: IntArray,
    starts: IntArray,
    ends: IntArray,
    keys: HashArray,
    slots: IntArray,
    count: int,
    ids: IntArray,
    new_strings: Address,
) -> int:
    u, batch = np.uint64, len(keys) - _BATCH_SIZE
    for first in range(0, len(ids), _BATCH_SIZE):
        size = min(_BATCH_SIZE, len(ids) - first)
        for span in range(first, first + size):
            start, last = starts[u(span)], ends[u(span)] - 1
            key = mix(EMPTY_HASH, u(last - start))
            # One step hashes six code points of 21 bits. Indexes past the end repeat the last.
            for index in range(start, last + 1, 6):
                for part in range(2):
                    packed = u(0)
                    for offset in range(3):
                        point = points[u(min(index + 3 * part + offset, last))]
                        packed = packed << u(21) | u(point)
                    key = mix(key, packed)
            keys[u(batch + span - first)] = key
        if not _intern_batch(keys, slots, count, ids, first, size):
            return _FULL
        for span in range(first, first + size):
            if ids[u(span)] == count:
                count += 1
                string = objects.create_substring(text, starts[span], ends[span])
                if not string or objects.append_list_item(new_strings, string):
                    raise MemoryError
                objects.release_reference(string)
    return count
