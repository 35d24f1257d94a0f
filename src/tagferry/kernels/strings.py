"""Many UTF-8 strings in one array, and their concatenation by rows with no Python work per row."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import compute_sentence_offsets
from tagferry.kernels.compile import light_kernel

_STRIDE = 32
"""Strings are copied in steps of this many bytes, so both buffers need as much padding."""
_MAX_DIGIT_COUNT = 19
_TENS, _UNITS = (digits + ord("0") for digits in np.divmod(np.arange(100, dtype=np.uint8), 10))


class StringTable(NamedTuple):
    """String n is `data[starts[n]:ends[n]]`."""

    data: IntArray
    starts: IntArray
    ends: IntArray

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> StringTable:
        """Encode some texts. A lone surrogate becomes its backslash escape."""
        listed = list(texts)
        joined = "".join(listed)
        try:
            data = np.frombuffer(joined.encode(), np.uint8)
        except UnicodeEncodeError:
            return cls.from_texts(
                text.encode(errors="backslashreplace").decode() for text in listed
            )
        offsets = convert_to_byte_offsets(compute_sentence_offsets(listed), data, len(joined))
        return cls(data, offsets[:-1], offsets[1:])

    def select(self, ids: IntArray | BoolArray) -> StringColumn:
        """Return the column that has string `ids[n]` in row n."""
        return StringColumn(self, ids)

    def to_column(self) -> StringColumn:
        """Return the column that has string n in row n."""
        return self.select(np.arange(len(self.starts)))

    def group(self, offsets: IntArray, *, trim: int = 0) -> StringColumn:
        """Return the column that joins the adjacent strings of each range of `offsets`.

        The last `trim` bytes of each nonempty result, such as a separator, are removed.
        """
        bounds = np.append(self.starts, len(self.data))[offsets]
        starts = bounds[:-1]
        return StringTable(self.data, starts, np.maximum(starts, bounds[1:] - trim)).to_column()


class StringColumn(NamedTuple):
    """One string of a table for each row."""

    table: StringTable
    ids: IntArray | BoolArray

    def compact(self) -> StringColumn:
        """Return the same column with a table of only the strings that it uses."""
        (data, starts, ends), ids = self
        is_used = np.zeros(len(starts), bool)
        is_used[ids] = True
        used = np.flatnonzero(is_used)
        new_ids = np.empty(len(starts), np.min_scalar_type(len(used)))
        new_ids[used] = np.arange(len(used))
        table = join_rows(len(used), StringTable(data, starts[used], ends[used]).to_column())
        return table.select(new_ids.take(ids))


type Column = str | StringColumn | IntArray
"""The same text in each row, a string for each row, or a non-negative integer for each row."""


def select_strings(texts: Iterable[str], ids: IntArray | BoolArray) -> StringColumn:
    """Return the column that has `texts[ids[n]]` in row n."""
    return StringTable.from_texts(texts).select(ids)


def scatter_strings(table: StringTable, rows: IntArray, row_count: int) -> StringColumn:
    """Return the column that has string n in row `rows[n]`, and is empty elsewhere."""
    ids = np.zeros(row_count, np.int32)
    ids[rows] = np.arange(1, len(rows) + 1)
    return StringTable(table.data, np.append(0, table.starts), np.append(0, table.ends)).select(ids)


def convert_to_byte_offsets(offsets: IntArray, data: IntArray, length: int) -> IntArray:
    """Convert code point offsets in a text of some `length` to offsets in its UTF-8 `data`."""
    if len(data) == length:
        return offsets
    continuations = np.flatnonzero(data & 0xC0 == 0x80)
    if len(continuations) > length // 8:
        return np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))[offsets]
    preceding_lengths = continuations - np.arange(len(continuations))
    return offsets + np.searchsorted(preceding_lengths, offsets, side="right")


def join_rows(row_count: int, *columns: Column) -> StringTable:
    """Return one string for each row: the concatenation of its cells."""
    cells = np.empty((len(columns), row_count), np.int64)
    is_number = np.array([isinstance(column, np.ndarray) for column in columns])
    tables: list[StringTable] = []
    max_size = 0
    for column_cells, column in zip(cells, columns, strict=True):
        if isinstance(column, np.ndarray):
            column_cells[:] = column
            max_size += _MAX_DIGIT_COUNT * row_count
        else:
            table, ids = (
                (StringTable.from_texts([column]), 0) if isinstance(column, str) else column
            )
            np.add(ids, np.int64(sum(len(earlier.starts) for earlier in tables)), out=column_cells)
            tables.append(table)
            max_size += _compute_max_size(table, ids, row_count)
    pool = np.concatenate([*(table.data for table in tables), np.zeros(_STRIDE, np.uint8)])
    shifts = np.cumsum([0, *(len(table.data) for table in tables[:-1])])
    starts = np.concatenate([t.starts + shift for t, shift in zip(tables, shifts, strict=True)])
    lengths = np.concatenate([table.ends - table.starts for table in tables], dtype=np.int64)
    out = np.empty(max_size + _STRIDE, np.uint8)
    offsets = np.zeros(row_count + 1, np.int64)
    _join_rows(cells, is_number, pool, starts, lengths, out, offsets)
    return StringTable(out[: offsets[-1]], offsets[:-1], offsets[1:])


def _compute_max_size(table: StringTable, ids: Any, row_count: int) -> int:
    lengths = table.ends - table.starts
    max_length = int(lengths.max(initial=0))
    if max_length <= _STRIDE or isinstance(ids, int):
        return max_length * row_count
    return int(lengths.take(ids).sum())


@intrinsic  # type: ignore[untyped-decorator]
def _copy_stride(_: Any, target: Any, source: Any) -> Any:
    """`memcpy` between two addresses. At a fixed size it is one or two instructions."""

    def emit(context: Any, builder: Any, _: Any, addresses: Any) -> None:
        pointers = [builder.inttoptr(address, cgutils.voidptr_t) for address in addresses]
        cgutils.raw_memcpy(builder, *pointers, context.get_constant(types.intp, _STRIDE), 1)

    return types.void(types.uintp, types.uintp), emit


@light_kernel
def _join_rows(
    cells: IntArray,
    is_number: BoolArray,
    pool: IntArray,
    starts: IntArray,
    lengths: IntArray,
    out: IntArray,
    offsets: IntArray,
) -> None:
    u = np.uint64  # Unsigned indexes avoid the check for negative ones.
    source, target, position = u(pool.ctypes.data), u(out.ctypes.data), u(0)
    for row in range(cells.shape[1]):
        for column in range(len(cells)):
            cell = u(cells[column, row])
            if is_number[column]:
                length, limit = u(1), u(10)
                while cell >= limit:
                    length, limit = length + u(1), limit * u(10)
                digit = position + length
                while cell >= u(10):
                    digit -= u(2)
                    cell, pair = cell // u(100), cell % u(100)
                    out[digit], out[digit + u(1)] = _TENS[pair], _UNITS[pair]
                if digit > position:
                    out[position] = _UNITS[cell]
            else:
                start, length, copied = u(starts[cell]), u(lengths[cell]), u(0)
                while True:
                    _copy_stride(target + position + copied, source + start + copied)
                    copied += u(_STRIDE)
                    if copied >= length:
                        break
            position += length
        offsets[row + 1] = position
