"""String hashes, and a read-only table from hashes to rows of integers.

Model files store these hashes, so a change to `mix` needs a new model format version.
"""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import HashArray, IntArray, lengths_to_offsets
from tagferry.kernels.compile import inlined, inner, kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PROBE_COUNT = 4
"""How many keys are compared at a time. 95% of buckets have no more."""
EMPTY_HASH = np.uint64(0xCBF29CE484222325)


class StaticHashTable(NamedTuple):
    """Sorted, distinct keys with a row of values each."""

    keys: HashArray
    values: IntArray
    bucket_offsets: IntArray
    """Where the keys of each bucket start. A key's high bits select its bucket."""

    @classmethod
    def from_sorted(cls, keys: HashArray, values: IntArray) -> StaticHashTable:
        """Index keys that are already sorted and distinct."""
        bucket_count = len(keys) // 2 + 1
        buckets = ((keys >> np.uint64(32)) * np.uint64(bucket_count)) >> np.uint64(32)
        offsets = lengths_to_offsets(np.bincount(buckets.astype(np.int64), minlength=bucket_count))
        return cls(keys, np.ascontiguousarray(values, np.int32), offsets.astype(np.int32))

    @classmethod
    def from_keys(
        cls, keys: HashArray, values: IntArray, *, union: bool = False
    ) -> StaticHashTable:
        """Index any keys. Of equal keys the first wins, or with `union` their values are ORed."""
        order = np.argsort(keys)
        keys = keys[order]
        firsts = np.flatnonzero(keys != np.concatenate([~keys[:1], keys[:-1]]))
        if union:
            return cls.from_sorted(keys[firsts], np.bitwise_or.reduceat(values[order], firsts))
        return cls.from_sorted(keys[firsts], values[np.minimum.reduceat(order, firsts)])

    @classmethod
    def create_empty(cls, column_count: int) -> StaticHashTable:
        """Create a table with no keys."""
        return cls.from_sorted(np.zeros(0, np.uint64), np.zeros((0, column_count), np.int32))

    def merge(self, other: StaticHashTable) -> StaticHashTable:
        """Return both tables as one. Where they share a key, this table's values win."""
        keys = np.hstack([self.keys, other.keys])
        return self.from_keys(keys, np.vstack([self.values, other.values]))

    def find_indexes(self, keys: HashArray) -> IntArray:
        """Return each key's index in the table, or -1."""
        return _find_keys(self.keys, self.bucket_offsets, np.ascontiguousarray(keys))


@inner
def mix(key: np.uint64, value: int | np.uint64) -> np.uint64:
    """Extend a hash by one value."""
    key = (key ^ np.uint64(value)) * _MULTIPLIER
    return key ^ (key >> np.uint64(29))


@inner
def hash_string(text: IntArray, start: int, key: np.uint64) -> tuple[np.uint64, int]:
    """Return the hash of the string at `start`, and the index of the NUL that ends it."""
    while text[start]:
        key = mix(key, text[start])
        start += 1
    return key, start


@kernel
def hash_strings(text: IntArray, count: int, seed: np.uint64) -> HashArray:
    """Return the hashes of `count` consecutive NUL-terminated strings."""
    keys = np.empty(count, np.uint64)
    end = -1
    for index in range(count):
        keys[index], end = hash_string(text, end + 1, seed)
    return keys


@inlined
def find_bucket(bucket_offsets: IntArray, key: np.uint64) -> np.uint64:
    """Return the index of a key's bucket."""
    return ((key >> np.uint64(32)) * np.uint64(len(bucket_offsets) - 1)) >> np.uint64(32)


@inner
def find_key(keys: HashArray, bucket_offsets: IntArray, key: np.uint64) -> int:
    """Return a key's index in a table, or -1."""
    u = np.uint64
    index = u(bucket_offsets[find_bucket(bucket_offsets, key)])
    # The keys are sorted, so the count of smaller ones is the distance to the match. Counting
    # has no unpredictable branch, so the cache misses of consecutive calls overlap.
    while index + u(_PROBE_COUNT) < u(len(keys)):
        smaller_count = u(0)
        for probe in range(_PROBE_COUNT):
            smaller_count += u(keys[index + u(probe)] < key)
        index += smaller_count
        if smaller_count < u(_PROBE_COUNT):
            return (np.int64(index) + 1) * (keys[index] == key) - 1  # type: ignore[no-any-return]
    for last in range(np.int64(index), len(keys)):
        if keys[last] == key:
            return last
    return -1


@kernel
def _find_keys(keys: HashArray, bucket_offsets: IntArray, queries: HashArray) -> IntArray:
    indexes = np.empty(len(queries), np.int32)
    for n in range(len(queries)):
        indexes[n] = find_key(keys, bucket_offsets, queries[n])
    return indexes
