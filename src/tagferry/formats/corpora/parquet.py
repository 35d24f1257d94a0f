"""Parquet files and Arrow tables."""

from itertools import chain
from typing import Any

from tagferry.errors import InputError, require_extra
from tagferry.formats.corpora.nested_records import (
    NumberedRecords,
    convert_to_bitext,
    convert_to_text,
)
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Bitext, Text

with require_extra("dataframes"):
    import pyarrow as pa
    import pyarrow.parquet as pq


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read one column."""
    return convert_to_text(
        _read_records(file, options.field), file.name, "Parquet", options, file.path
    )


def read_pairs(file: InputFile, options: ReadOptions) -> Bitext:
    """Read two columns, or two fields of a `translation` column."""
    return convert_to_bitext(
        _read_records(file, options.field), file.name, "Parquet", options, file.path
    )


def _read_records(file: InputFile, field: str | None) -> NumberedRecords:
    try:
        with pq.ParquetFile(file.path) as parquet:
            columns = [
                column.name
                for column in parquet.schema_arrow
                if column.name == field or _has_strings(column.type)
            ]
            batches = parquet.iter_batches(columns=columns)
            yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
    except (pa.ArrowException, OSError) as error:
        problem = f"this Parquet file cannot be read ({error})."
        raise InputError.at_line(file.name, None, f"{problem} Copy or export it again.") from None


def _has_strings(data_type: Any) -> bool:
    """Return whether a column can hold text, so that audio and images are never loaded."""
    if pa.types.is_struct(data_type):
        is_media = any(pa.types.is_binary(field.type) for field in data_type)
        return not is_media
    if pa.types.is_dictionary(data_type):
        return _has_strings(data_type.value_type)
    return data_type in (pa.string(), pa.large_string(), pa.string_view())
