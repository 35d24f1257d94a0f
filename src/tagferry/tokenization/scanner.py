"""The one pass from text to sentences of words, over a cached record for each distinct chunk.

A record is a run of integers: the chunk's flags, its word count, and four integers for each word.
Those are its type id (inverted if a sentence starts there), its surface id, the distance of its
start from the previous word's end, and its length. The record of a chunk with `MAY_BE_LETTER` is
followed by a second one, in which its edge apostrophe is part of the word.
"""

from collections import defaultdict
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.core.corpus import CONTINUED, SURFACE_LAYER, Corpus, Layer
from tagferry.kernels.compile import inlined, light_kernel
from tagferry.kernels.interner import Spans, StringInterner
from tagferry.tokenization.chunks import TokenizedText
from tagferry.tokenization.quotes import MAY_BE_LETTER, pair_quotes
from tagferry.tokenization.segmentation import compute_line_flags, mark_sentence_starts

CONTINUED_ID = 1
HEADER_SIZE, ENTRY_SIZE = 2, 4
_SPACE = ord(" ")
_MAX_BYTES = 100_000_000
_BYTES_PER_TYPE = 150
_BYTES_PER_CHARACTER = 4


class Scan(NamedTuple):
    """Sentences of words, whose ids index the growing list of types of one `ChunkTable`."""

    types: list[str]
    ids: IntArray
    surface_ids: IntArray
    """The value of each word in `SURFACE_LAYER`, as an index in `types`."""
    starts: IntArray
    ends: IntArray
    offsets: IntArray

    def to_tokenized_text(self) -> TokenizedText:
        """Return the words as a corpus with only its own types, in order of appearance."""
        layers = {}
        if self.surface_ids.any():
            layers[SURFACE_LAYER] = self._compact(self.surface_ids)
        words = Corpus(*self._compact(self.ids), self.offsets, layers)
        return TokenizedText(words, Spans(self.starts, self.ends))

    def _compact(self, ids: IntArray) -> Layer:
        indexes = np.arange(len(ids), dtype=np.int32)
        mapping = np.empty(len(self.types), np.int32)
        mapping[ids] = len(ids)
        np.minimum.at(mapping, ids, indexes)
        used = ids[mapping[ids] == indexes]
        mapping[used] = indexes[: len(used)]
        return Layer(list(map(self.types.__getitem__, used.tolist())), mapping[ids])


class ChunkTable:
    """The records of up to `capacity` distinct chunks. It is not thread-safe."""

    def __init__(self, capacity: int) -> None:
        self.interner = StringInterner(capacity)
        self.types = ["", CONTINUED]
        self.type_ids: defaultdict[str, int] = defaultdict(count(len(self.types)).__next__)
        """Gives a new word the next id. `update_types` then appends it to `types`."""
        self.is_full = False
        self._pool = np.empty(1 << 12, np.int32)
        self._record_offsets = np.zeros(capacity + 1, np.int64)
        self._size = self._indexed_count = self._character_count = 0

    def update_types(self) -> None:
        """Append the new words of `type_ids` to `types`, and check the memory limit."""
        new_count = len(self.type_ids) + CONTINUED_ID + 1 - len(self.types)
        self.types += list(islice(reversed(self.type_ids), new_count))[::-1]
        type_bytes = (
            _BYTES_PER_TYPE * len(self.types) + _BYTES_PER_CHARACTER * self._character_count
        )
        self.is_full = self._pool.nbytes + type_bytes > _MAX_BYTES

    def add_records(self, chunks: list[str], records: list[int]) -> None:
        """Store the concatenated records of the chunks that were interned last."""
        start, end = self._size, self._size + len(records)
        if end > len(self._pool):
            self._pool = np.resize(self._pool, 2 * end)
        self._pool[start:end] = records
        self._size = end
        self._character_count += len("".join(chunks))
        self.update_types()

    def scan(
        self,
        points: IntArray,
        spans: Spans,
        chunk_ids: IntArray,
        text_offsets: IntArray,
        *,
        find_sentences: bool,
    ) -> tuple[Scan, IntArray]:
        """Return the words of some texts, and the index of each text's first sentence.

        Without `find_sentences`, each text is one sentence, even if it is empty.
        """
        (starts, ends), pool, known_count = spans, self._pool, self.interner.count
        plan, firsts = np.empty((3, len(starts)), np.int64), np.empty(len(text_offsets), np.int64)
        word_count = _plan_scan(
            pool, self._record_offsets, self._indexed_count, known_count,
            points, starts, ends, chunk_ids, text_offsets, find_sentences, plan, firsts,
        )  # fmt: skip
        self._indexed_count = known_count
        words = np.empty((ENTRY_SIZE, word_count), np.int32)
        offsets = np.empty(word_count + len(text_offsets), np.int64)
        limit = _emit_words(pool, starts, plan, find_sentences, firsts, words, offsets)
        return Scan(self.types, words[0], words[1], words[2], words[3], offsets[:limit]), firsts


@inlined
def _skip_record(pool: IntArray, offset: int) -> int:
    return offset + HEADER_SIZE + ENTRY_SIZE * pool[offset + 1]  # type: ignore[no-any-return]


@light_kernel
def _plan_scan(
    pool: IntArray,
    record_offsets: IntArray,
    indexed_count: int,
    known_count: int,
    points: IntArray,
    starts: IntArray,
    ends: IntArray,
    chunk_ids: IntArray,
    text_offsets: IntArray,
    find_sentences: bool,
    plan: IntArray,
    firsts: IntArray,
) -> int:
    """Extend `record_offsets` to the new records, fill `plan`, and return the word count.

    The rows of `plan` give each chunk's record, its flags, and whether it starts a sentence.
    `firsts` gets the index of each text's first chunk.
    """
    for chunk_id in range(indexed_count, known_count):
        offset = record_offsets[chunk_id]
        if pool[offset] & MAY_BE_LETTER:
            offset = _skip_record(pool, offset)
        record_offsets[chunk_id + 1] = _skip_record(pool, offset)
    records, flags, is_start = plan[0], plan[1], plan[2]
    firsts[0] = 0
    chunk = firsts[0]  # A literal would compile the functions below twice.
    for text in range(len(text_offsets) - 1):
        first = chunk
        end = offset = text_offsets[text]
        while chunk < len(starts) and starts[chunk] < text_offsets[text + 1]:
            records[chunk], is_start[chunk] = record_offsets[chunk_ids[chunk]], chunk == first
            flags[chunk] = pool[records[chunk]]
            if starts[chunk] != end + 1 or points[end] != _SPACE:
                flags[chunk] |= compute_line_flags(points, end, starts[chunk])
            end = ends[chunk]
            chunk += 1
        firsts[text + 1] = chunk
        if find_sentences and first < chunk:
            mark_sentence_starts(starts, ends, flags, first, chunk, offset, is_start)
    pair_quotes(flags, is_start)
    word_count = 0
    for chunk in range(len(records)):
        if flags[chunk] & MAY_BE_LETTER:
            records[chunk] = _skip_record(pool, records[chunk])
        word_count += pool[records[chunk] + 1]
    return word_count


@light_kernel
def _emit_words(
    pool: IntArray,
    starts: IntArray,
    plan: IntArray,
    find_sentences: bool,
    firsts: IntArray,
    words: IntArray,
    offsets: IntArray,
) -> int:
    """Fill `words` and `offsets`, and return the length of `offsets` that is used.

    `firsts` changes from each text's first chunk to its first sentence.
    """
    u = np.uint64  # Unsigned indexes avoid the check for negative ones.
    word = sentence = 0
    for text in range(len(firsts) - 1):
        first, firsts[text] = firsts[text], sentence
        if not find_sentences:
            offsets[sentence] = word
            sentence += 1
        for chunk in range(first, firsts[text + 1]):
            offsets[u(sentence)] = word
            sentence += plan[2, u(chunk)] & find_sentences
            entry, end = u(plan[0, u(chunk)] + HEADER_SIZE), starts[u(chunk)]
            for _ in range(pool[entry - u(1)]):
                type_id, start = pool[entry], end + pool[entry + u(2)]
                end = start + pool[entry + u(3)]
                if type_id < 0:
                    type_id, offsets[sentence] = ~type_id, word
                    sentence += find_sentences
                words[0, u(word)], words[1, u(word)] = type_id, pool[entry + u(1)]
                words[2, u(word)], words[3, u(word)] = start, end
                word += 1
                entry += u(ENTRY_SIZE)
    firsts[-1], offsets[sentence] = sentence, word
    return sentence + 1
