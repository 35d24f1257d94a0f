"""Splitting text at white space into chunks, as arrays: only distinct chunks become strings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import IntArray, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.kernels.compile import object_kernel
from tagferry.kernels.interner import Spans, intern_spans
from tagferry.kernels.objects import Address, copy_code_points
from tagferry.tokenization.normalization import to_code_points

_LAST_SPACE = 0x3000
_IS_NON_SPACE = np.array([not chr(code).isspace() for code in range(_LAST_SPACE + 2)], np.uint8)


class TokenizedText(NamedTuple):
    """Sentences of words, and the span of each word in the text that it came from."""

    words: Corpus
    spans: Spans


def find_chunks(text: str) -> tuple[IntArray, Spans]:
    """Return the code points of a text, and the spans of the strings that `str.split` gives."""
    length = str.__len__(text)  # The kernel takes only a string.
    capacity = length // 2 + 1
    points, edges = np.empty(length, np.uint32), np.empty(2 * capacity, np.int64)
    count = _find_edges(id(text), points, _IS_NON_SPACE, edges)
    return points, Spans(edges[:count], edges[capacity : capacity + count])


def join_segments(segments: Sequence[str]) -> tuple[str, IntArray]:
    """Return the segments as one text, and the offset of each, followed by that of the end."""
    lengths = np.fromiter(map(len, segments), np.int64, len(segments))
    return "\n".join(segments), lengths_to_offsets(lengths + 1)


def split_into_chunks(segments: Sequence[str]) -> Corpus:
    """Split each segment at white space."""
    text, offsets = join_segments(segments)
    return _split_at_spaces(text, offsets).words


def split_at_spaces(text: str) -> TokenizedText:
    """Read text that has a sentence on each line, and white space between all its words."""
    return _split_at_spaces(text, find_line_offsets(text, to_code_points(text)))


def detect_line_ending(text: str) -> str:
    """Return a line feed, or a carriage return if the text has no line feed."""
    return "\n" if "\n" in text else "\r"


def find_line_offsets(text: str, points: IntArray) -> IntArray:
    """Return the offset of each line, followed by the length of the text."""
    ends = np.flatnonzero(points[:-1] == ord(detect_line_ending(text)))
    return np.concatenate([[0], ends + 1, [len(text)]])


def _split_at_spaces(text: str, offsets: IntArray) -> TokenizedText:
    points, spans = find_chunks(text)
    chunks = Corpus(*intern_spans(text, points, spans), np.searchsorted(spans.starts, offsets))
    return TokenizedText(chunks, spans)


@object_kernel
def _find_edges(text: Address, points: IntArray, is_non_space: IntArray, edges: IntArray) -> int:
    """Fill `points`, the first half of `edges` with the starts, and the second with the ends."""
    if len(points):
        copy_code_points(text, points.ctypes.data, len(points), np.intc(0))
    u = np.uint64  # Unsigned indexes avoid the check for negative ones.
    half, count, previous = u(len(edges) // 2), u(0), u(0)
    # Branch-free: each index is written to the next edge, which advances when the class changes.
    for index in range(len(points)):
        current = u(is_non_space[min(u(points[index]), u(_LAST_SPACE + 1))])
        edges[(count >> u(1)) + (count & u(1)) * half] = index
        count += current ^ previous
        previous = current
    edges[(count >> u(1)) + (count & u(1)) * half] = len(points)
    return np.int64((count + previous) >> u(1))  # type: ignore[return-value]
