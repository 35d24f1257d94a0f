"""The CoNLL-U parser. It works on arrays, so only the distinct cells become strings."""

import re
from functools import cached_property

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.core.corpus import (
    CONTINUED,
    GLOSS_LAYER,
    SURFACE_LAYER,
    Corpus,
    Layer,
    intern_strings,
)
from tagferry.errors import InputError
from tagferry.kernels.interner import Spans, intern_spans

COLUMN_COUNT = 10
FORM, UPOS, XPOS, MISC = 1, 3, 4, 9
_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_EMPTY_NODE = re.compile(r"\d+\.\d+")


class ConlluBlock:
    """Whole sentences of CoNLL-U. Lines are indexed from 0, and empty nodes are ignored."""

    def __init__(self, text: str, name: str, first_line: int = 1) -> None:
        self.text = text
        line_ending = "\n" if "\n" in text else "\r"
        encoded = (text + line_ending).encode("utf-32-le", "surrogatepass")
        self._points = points = np.frombuffer(encoded, np.dtype("<u4"))
        ends = np.flatnonzero(points == ord(line_ending))
        starts = np.append(0, ends[:-1] + 1)
        ends -= (ends > starts) & (points[ends - 1] == ord("\r"))
        self._lines = Spans(starts, ends)
        self._tabs = tabs = np.flatnonzero(points == ord("\t"))
        first_tabs = np.searchsorted(tabs, starts)

        is_comment = points[starts] == ord("#")
        lines = np.flatnonzero(np.diff(first_tabs, append=len(tabs)) == COLUMN_COUNT - 1)
        number_ends = tabs[first_tabs[lines]]
        numbers, ids = intern_spans(text, points, Spans(starts[lines], number_ends))
        is_word = np.array([number.isdigit() for number in numbers], bool)[ids]
        is_word &= tabs[first_tabs[lines] + 1] > number_ends + 1
        self.word_lines: IntArray = lines[is_word]
        self.comment_lines: IntArray = np.flatnonzero(is_comment)
        self._first_tabs = first_tabs[self.word_lines]

        is_blank = starts == ends
        is_other = ~is_blank & ~is_comment
        is_other[self.word_lines] = False
        self._ranges: list[tuple[int, int, str]] = []
        other_lines = np.flatnonzero(is_other)
        for line, content in zip(other_lines.tolist(), self.get_lines(other_lines), strict=True):
            cells = content.split("\t")
            if content.isspace():
                is_blank[line] = True
            elif span := _RANGE.fullmatch(cells[0]):
                if len(cells) > FORM:
                    self._ranges.append((line, int(span[2]) - int(span[1]) + 1, cells[FORM]))
            elif not _EMPTY_NODE.fullmatch(cells[0]):
                raise InputError.at_line(name, first_line + line, _describe_invalid_line(cells))
        is_first = np.diff(np.cumsum(is_blank)[self.word_lines], prepend=-1) > 0
        # Word 1 starts a sentence even if the blank line before it is missing.
        is_first |= np.array([number == "1" for number in numbers], bool)[ids[is_word]]
        self.offsets: IntArray = np.append(np.flatnonzero(is_first), len(is_first))
        """The index of each sentence's first word, followed by the word count."""

    def get_lines(self, lines: IntArray) -> list[str]:
        """Return the text of some lines."""
        starts, ends = self._lines.starts[lines].tolist(), self._lines.ends[lines].tolist()
        return [self.text[start:end] for start, end in zip(starts, ends, strict=True)]

    def get_spans(self, column: int) -> Spans:
        """Return the span of one cell of each word."""
        starts = self._tabs[self._first_tabs + column - 1] + 1
        if column == MISC:
            return Spans(starts, self._lines.ends[self.word_lines])
        return Spans(starts, self._tabs[self._first_tabs + column])

    def read_column(self, column: int) -> Layer:
        """Return one cell of each word."""
        return Layer(*intern_spans(self.text, self._points, self.get_spans(column)))

    def read_optional_column(self, column: int) -> Layer:
        """As `read_column`, with an empty string in place of `_`."""
        types, ids = self.read_column(column)
        return Layer(["" if value.strip() == "_" else value.strip() for value in types], ids)

    def read_misc_value(self, key: str) -> Layer:
        """Return each word's value of one MISC item, or an empty string."""
        if f"{key}=" not in self.text:
            return Layer([""], np.zeros(len(self.word_lines), np.int32))
        values, ids = intern_strings(_get_misc_value(misc, key) for misc in self.misc.types)
        return Layer(values, ids[self.misc.ids])

    def read_labels(self) -> Layer:
        """Return each word's UPOS, else its comma-separated `Allowed` tags, if any."""
        upos, allowed = self.read_optional_column(UPOS), self.read_misc_value("Allowed")
        has_upos = np.array(list(map(bool, upos.types)), bool)[upos.ids]
        ids = np.where(has_upos, upos.ids, allowed.ids + len(upos.types))
        return Layer(upos.types + allowed.types, ids)

    def read_surfaces(self) -> Layer:
        """Return the `SURFACE_LAYER`. A range that leaves its sentence is ignored."""
        types, ids = ["", CONTINUED], np.zeros(len(self.word_lines), np.int32)
        starts = np.searchsorted(self.word_lines, [line for line, _, _ in self._ranges])
        limits = self.offsets.take(np.searchsorted(self.offsets, starts, "right"), mode="clip")
        for (_, word_count, form), start, limit in zip(
            self._ranges, starts.tolist(), limits.tolist(), strict=True
        ):
            if word_count > 1 and start + word_count <= limit:
                ids[start], ids[start + 1 : start + word_count] = len(types), 1
                types.append(form)
        return Layer(types, ids)

    def read_corpus(self) -> Corpus:
        """Return the words, with their glosses and multiword tokens if there are any."""
        layers = {GLOSS_LAYER: self.read_misc_value("Gloss"), SURFACE_LAYER: self.read_surfaces()}
        present = {
            name: layer for name, layer in layers.items() if any(map(str.strip, layer.types))
        }
        return Corpus(*self.read_column(FORM), self.offsets, present)

    @cached_property
    def misc(self) -> Layer:
        """The MISC cell of each word."""
        return self.read_column(MISC)


def _get_misc_value(misc: str, key: str) -> str:
    value = f"|{misc}".partition(f"|{key}=")[2].partition("|")[0].strip()
    return "" if value == "_" else value


def _describe_invalid_line(cells: list[str]) -> str:
    if len(cells) != COLUMN_COUNT:
        return (
            f"a CoNLL-U line has {COLUMN_COUNT} columns, but this one has {len(cells)}. "
            "Put one tab between columns, and _ in the empty ones."
        )
    if not cells[FORM]:
        return "the word (column 2) is empty. Fill it in, or delete the line."
    return f"{cells[0][:40]!r} is not a word number. Column 1 holds a number, as in 3, 3-4 or 3.1."
