"""The spellings that feature extraction reads, computed without Python work where possible.

Most characters normalize the same in every context, so a kernel looks them up in a table. A word
with any other character takes the general path of `features.encode_spellings`.
"""

from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import combining, normalize

import numpy as np
import regex

from tagferry.core.arrays import IntArray
from tagferry.kernels import objects
from tagferry.kernels.compile import object_kernel
from tagferry.kernels.objects import Address
from tagferry.models.features import classify_character, encode_spellings
from tagferry.tokenization.normalization import Normalizer, lower_case, strip_diacritics

_TABLE_SIZE = 1 << 16
_MAX_STRIPPED_LENGTH = 3
"""A Hangul syllable decomposes into three characters."""
_FLAGS, _CLASS, _FOLDED, _STRIPPED_LENGTH, _STRIPPED = range(5)
"""The columns of the table."""
_IS_CONTEXT_FREE, _HAS_MARK, _STARTS_WITH_MARK = 1, 2, 4
_EDGE_JOINERS = ord("'"), ord("-")
_BATCH_SIZE = 256
"""How many words are encoded at a time, so that their spellings stay in the processor's cache."""
_MAX_WORD_LENGTH = 64
_SECTION_SIZE = _BATCH_SIZE * (_MAX_WORD_LENGTH + 1)
_never_composes = regex.compile(r"\p{NFC_Quick_Check=Yes}").fullmatch


class Spellings(NamedTuple):
    """The result of `features.encode_spellings` for some words of a list."""

    text: IntArray
    stripped_start: int
    shape_start: int
    indexes: IntArray
    """The index of each word in the list."""


class SpellingEncoder:
    """Encodes words by a table that it fills as characters occur. It is not thread-safe."""

    def __init__(self, normalizer: Normalizer) -> None:
        self._normalizer = normalizer
        self._known_characters: set[str] = set()
        self._table = np.zeros((_TABLE_SIZE, _STRIPPED + _MAX_STRIPPED_LENGTH), np.uint16)
        self._text = np.empty((2 + _MAX_STRIPPED_LENGTH) * _SECTION_SIZE, np.uint32)
        self._indexes = np.empty(_BATCH_SIZE, np.int64)

    def encode_words(self, words: list[str]) -> Iterator[Spellings]:
        """Yield the spellings of each word once. Each item is valid only until the next."""
        other_indexes: list[int] = []
        start = 0
        while start < len(words):
            size = min(_BATCH_SIZE, len(words) - start)
            count = _encode_words(id(words), start, size, self._table, self._text, self._indexes)
            if count < size:
                rejected = self._indexes[count:size].tolist()
                if self._add_characters("".join([words[index] for index in rejected])):
                    continue
                other_indexes += rejected
            yield Spellings(self._text, 2 * _SECTION_SIZE, _SECTION_SIZE, self._indexes[:count])
            start += size
        if other_indexes:
            others = [words[index] for index in other_indexes]
            yield Spellings(*encode_spellings(others, self._normalizer), np.array(other_indexes))

    def _add_characters(self, text: str) -> bool:
        """Add the characters of `text` to the table, and return whether any was new."""
        characters = set(text) - self._known_characters
        for character in characters:
            if ord(character) < _TABLE_SIZE and (row := self._compute_row(character)):
                self._table[ord(character), : len(row)] = row
        self._known_characters |= characters
        return bool(characters)

    def _compute_row(self, character: str) -> list[int] | None:
        normalized = self._normalizer.normalize_text(character)
        folded = lower_case(normalized)
        stripped = strip_diacritics(folded)
        if (
            len(folded) != 1
            or len(normalized) != 1
            or len(stripped) > _MAX_STRIPPED_LENGTH
            or normalized in "\0Σ"  # The lower case of sigma depends on its position.
            or not _never_composes(normalized)
            or ord(max(folded + stripped)) >= _TABLE_SIZE
        ):
            return None
        marks = list(map(combining, normalize("NFD", normalized)))
        flags = _IS_CONTEXT_FREE | _HAS_MARK * any(marks) | _STARTS_WITH_MARK * bool(marks[0])
        codes = map(ord, classify_character(normalized) + folded)
        return [flags, *codes, len(stripped), *map(ord, stripped)]


@object_kernel
def _encode_words(
    words: Address, first: int, size: int, table: IntArray, text: IntArray, indexes: IntArray
) -> int:
    """Encode `size` words from index `first`, and return how many the table covers.

    `indexes` gets the indexes of those words, followed by those of the others. The sections of
    `text` are the folded spellings, the character classes and the stripped spellings.
    """
    count, rejected, start, stripped_start = 0, size, 0, 2 * _SECTION_SIZE
    for index in range(first, first + size):
        word = objects.get_list_item(words, index)
        length = objects.get_string_length(word)
        is_covered = length <= _MAX_WORD_LENGTH
        end, stripped_end, previous_flags = start, stripped_start, 0
        if is_covered:
            address = text.ctypes.data + np.uintp(start * text.itemsize)
            objects.copy_code_points(word, address, length, np.intc(0))
        while is_covered and end < start + length:
            # Row 0 is that of NUL, which is never covered.
            code = text[end] if text[end] < _TABLE_SIZE else 0
            flags = table[code, _FLAGS]
            may_reorder = previous_flags & _HAS_MARK and flags & _STARTS_WITH_MARK
            is_covered = flags != 0 and not may_reorder
            text[end], text[_SECTION_SIZE + end] = table[code, _FOLDED], table[code, _CLASS]
            for offset in range(_MAX_STRIPPED_LENGTH):
                text[stripped_end + offset] = table[code, _STRIPPED + offset]
            stripped_end += table[code, _STRIPPED_LENGTH]
            end, previous_flags = end + 1, flags
        if is_covered and stripped_end - stripped_start > 1:
            for edge in text[stripped_start], text[stripped_end - 1]:
                is_covered &= edge != _EDGE_JOINERS[0] and edge != _EDGE_JOINERS[1]
        if is_covered:
            text[end] = text[_SECTION_SIZE + end] = text[stripped_end] = 0
            start, stripped_start = end + 1, stripped_end + 1
            indexes[count] = index
            count += 1
        else:
            rejected -= 1
            indexes[rejected] = index
    return count
