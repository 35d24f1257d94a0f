"""DataFrames, Arrow tables and Hugging Face datasets, as numbered records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

lazy import narwhals as nw

from tagferry.errors import InputError, require_extra

_DATAFRAME_LIBRARIES = ("pandas", "polars", "pyarrow")
_BATCH_SIZE = 10_000


def _get_library(data: object) -> str | None:
    libraries = (base.__module__.partition(".")[0] for base in type(data).__mro__)
    return next((name for name in libraries if name in (*_DATAFRAME_LIBRARIES, "datasets")), None)


def is_table(data: object) -> bool:
    """Return whether an object has named columns. No optional library is imported."""
    attributes = ("columns", "column_names")
    return bool(_get_library(data)) and any(hasattr(type(data), name) for name in attributes)


def convert_to_list(items: Iterable[Any]) -> list[Any]:
    """Return the items of an iterable. In a column, a null is an empty string."""
    if not _get_library(items):
        return list(items)
    values = items.to_pylist() if hasattr(items, "to_pylist") else items
    return [value if isinstance(value, Iterable) else "" for value in values]


def iterate_records(table: Any, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Yield each row as a mapping by column name, with its number from 1."""
    if isinstance(table, Mapping):
        splits = ", ".join(map(repr, table))
        raise InputError(f"{name}: this dataset has the splits {splits}. Give one of them.")
    records: Iterable[Mapping[str, Any]]
    if _get_library(table) == "datasets":
        batches = table.with_format("arrow").iter(_BATCH_SIZE)
        records = (record for batch in batches for record in batch.to_pylist())
    else:
        with require_extra("dataframes"):
            frame = nw.from_native(table)
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        keys = [str(key) for key in frame.columns]  # pandas allows integers.
        records = (dict(zip(keys, row, strict=True)) for row in frame.iter_rows())
    return enumerate(records, 1)
