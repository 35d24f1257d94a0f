"""Parquet. New columns are appended to Arrow batches, so the others keep their types and values."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, Self

import numpy as np

from tagferry.errors import InputError, require_extra
from tagferry.formats.text_columns import create_list_array, create_string_array
from tagferry.kernels.strings import StringColumn
from tagferry.streaming.plan import Source
from tagferry.streaming.records.base import (
    DEFAULT_FIELD,
    RecordBlock,
    TaggedRecords,
    describe_missing_field,
    format_json_objects,
)

with require_extra("dataframes"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_BLOCK_SIZE = 1 << 20
_MAX_BLOCK_ROWS = 8192
_ROW_GROUP_SIZE = 32 << 20


@dataclass(kw_only=True)
class ParquetBlock(RecordBlock):
    """Rows as an Arrow table."""

    table: Any

    def read_values(self, field: str) -> list[Any]:
        """Return one column. Dots lead into structs."""
        table = self.table
        while field not in table.column_names:
            if not any(map(pa.types.is_struct, table.schema.types)):
                raise InputError(describe_missing_field(self.name, field, table.column_names))
            table = table.flatten()
        values: list[Any] = table[table.column_names.index(field)].to_pylist()
        return values

    def list_fields(self) -> Collection[str]:
        """Return the column names."""
        names: list[str] = self.table.column_names
        return names

    def format_objects(self) -> list[str]:
        """Return each row as a JSON object."""
        return format_json_objects(self.table.to_pylist())

    def append_fields(self, records: TaggedRecords) -> tuple[bytes, Any]:
        """Return the table with a list column for each new field."""
        tagged, table = records.tagged, self.table
        edges = np.column_stack(tagged.spans).ravel()
        values = [
            _convert_strings(tagged.encode_forms("parquet")),
            create_list_array(edges, np.arange(0, len(edges) + 1, 2)),
            create_string_array(tagged.tagset.labels, tagged.tags),
        ]
        if not tagged.tagset.is_upos:
            values.append(create_string_array(tagged.tagset.upos, tagged.tags))
        values += [] if tagged.confidences is None else [tagged.confidences]
        columns = [create_list_array(v, records.word_offsets, records.is_null) for v in values]
        starts = records.sentence_starts.astype(np.int32)
        columns.append(create_list_array(starts, records.sentence_offsets, records.is_null))
        for name, column in zip(records.get_field_names(), columns, strict=True):
            table = table.append_column(name, column)
        return b"", table


def read_parquet_blocks(source: Source, field: str | None) -> Iterator[ParquetBlock]:
    """Stream the rows. A file without any gives one empty block, which has its schema."""
    name, first_row = source.file.name, 1
    try:
        with pq.ParquetFile(source.file.path, buffer_size=_BLOCK_SIZE, pre_buffer=False) as file:
            for table in _read_tables(file):
                yield ParquetBlock(
                    name=name,
                    field=field or DEFAULT_FIELD,
                    numbers=range(first_row, first_row + len(table)),
                    length=table.nbytes,
                    is_first=first_row == 1,
                    table=table,
                )
                first_row += len(table)
    except (pa.ArrowException, OSError) as error:
        problem = f"this Parquet file cannot be read ({error})."
        raise InputError.at_line(name, None, f"{problem} Copy or export it again.") from None


def _convert_strings(column: StringColumn) -> Any:
    (data, starts, _), ids = column
    offsets = np.append(starts, len(data)).astype(np.int32)
    return pa.StringArray.from_buffers(len(starts), *map(pa.py_buffer, (offsets, data))).take(ids)


def _read_tables(file: Any) -> Iterator[Any]:
    metadata = file.metadata
    if not metadata.num_rows:
        yield file.schema_arrow.empty_table()
        return
    size = sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    row_count = min(_BLOCK_SIZE * metadata.num_rows // max(size, 1) + 1, _MAX_BLOCK_ROWS)
    for batch in file.iter_batches(row_count, use_threads=False):
        yield pa.Table.from_batches([batch])


class ParquetWriter:
    """Collects tables into row groups. The file is complete when the context exits."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._writer: Any = None
        self._tables: list[Any] = []
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._writer:
            with self._writer:
                if error_type is None:
                    self._write_row_group()

    def write(self, table: Any, input_name: str) -> None:
        """Add a table, which must have the schema of the first."""
        self._writer = self._writer or pq.ParquetWriter(self._file, table.schema)
        if not table.schema.equals(self._writer.schema):
            problem = "its schema differs from that of the first input, but `output` is one table."
            raise InputError.at_line(input_name, None, f"{problem} Tag it separately.")
        self._tables.append(table)
        self._size += table.nbytes
        if self._size >= _ROW_GROUP_SIZE:
            self._write_row_group()

    def _write_row_group(self) -> None:
        if self._tables:
            self._writer.write_table(pa.concat_tables(self._tables))
        self._tables, self._size = [], 0
