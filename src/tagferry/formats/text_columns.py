"""Texts in any iterable or DataFrame column, and their tagged words as an Arrow column."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Protocol

import numpy as np
lazy import polars as pl
lazy import pyarrow as pa

from tagferry.core.arrays import FloatArray, IntArray
from tagferry.core.corpus import Corpus
from tagferry.errors import InputError, require_extra
from tagferry.formats.dataframes import is_table

_COLUMN_TYPES = {
    ("pandas", "Series"), ("polars", "Series"), ("pyarrow", "Array"), ("pyarrow", "ChunkedArray"),
}  # fmt: skip
_BATCH_LENGTH = 200_000
"""How many characters are tagged at a time."""
_SLICE_SIZE = 10_000


class Column(Protocol):
    """A pandas or Polars Series, or an Arrow array."""

    def __array__(self) -> Any: ...


class TaggedTexts(list[Any]):
    """The result of `Tagger.tag_texts`: a list that Arrow, and so `datasets`, can convert."""

    def __init__(self, texts: Iterable[Any] = (), *, has_confidence: bool = False) -> None:
        super().__init__(texts)
        self._has_confidence = has_confidence

    def __arrow_array__(self, type: Any = None) -> Any:
        # Arrow would infer a list from each tuple, and fail on its mixed types.
        word_type = pa.struct(_get_word_fields(self._has_confidence))
        return pa.array(list(self), type or pa.list_(pa.list_(word_type)))


def is_column(texts: object) -> bool:
    """Return whether an object is a `Column`. No optional library is imported."""
    return _get_column_library(texts) is not None


def batch_texts(texts: Any) -> Iterator[tuple[list[str], list[bool]]]:
    """Yield batches of texts, and whether each is missing. A missing text is an empty string.

    The last batch may be empty.
    """
    batch: list[str] = []
    is_missing: list[bool] = []
    length = count = 0
    for value in _iterate_values(texts):
        is_text = isinstance(value, str)
        if not is_text and not _is_null(value):
            raise InputError(
                f"`texts` must hold strings, but item {count + len(batch)} is {value!r:.60}. "
                "For sentences that are already split into words, use `predict`."
            )
        batch.append(value if is_text else "")
        is_missing.append(not is_text)
        length += len(batch[-1]) + 1
        if length >= _BATCH_LENGTH:
            yield batch, is_missing
            batch, is_missing, length, count = [], [], 0, count + len(batch)
    yield batch, is_missing


def create_string_array(strings: Sequence[str | None], ids: IntArray) -> Any:
    """Return the Arrow array of `strings[id]` for each id."""
    return pa.array(strings, pa.string()).take(ids)


def create_list_array(values: Any, offsets: IntArray, is_null: Sequence[bool] | None = None) -> Any:
    """Return the Arrow array with a list of `values` for each range of `offsets`."""
    mask = pa.array(is_null, pa.bool_()) if is_null and any(is_null) else None
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values, mask=mask)


def create_word_column(
    words: Corpus,
    starts: IntArray,
    ends: IntArray,
    labels: Sequence[str],
    tags: IntArray,
    confidences: FloatArray | None,
    text_offsets: IntArray,
    is_missing: Sequence[bool],
) -> Any:
    """Return the Arrow array with a list of sentences for each text, each a list of structs."""
    with require_extra("dataframes"):
        fields = _get_word_fields(confidences is not None)
    columns = [
        create_string_array(words.types, words.ids),
        starts,
        ends,
        create_string_array(labels, tags),
        confidences,
    ]
    structs = pa.StructArray.from_arrays(columns[: len(fields)], fields=fields)
    return create_list_array(create_list_array(structs, words.offsets), text_offsets, is_missing)


def convert_from_arrow(chunks: list[Any], *, like: Any) -> Any:
    """Return Arrow arrays as one column of the kind of `like`, with its name and index."""
    column = pa.chunked_array(chunks)
    match _get_column_library(like):
        case "pandas":
            # pandas cannot read a Parquet file that it wrote from a nested `ArrowDtype`.
            return column.to_pandas().set_axis(like.index).rename(like.name)
        case "polars":
            return pl.Series(like.name, column)
        case _:
            return column if isinstance(like, pa.ChunkedArray) else pa.concat_arrays(chunks)


def _get_word_fields(has_confidence: bool) -> list[Any]:
    fields = {"text": pa.string(), "start": pa.int32(), "end": pa.int32(), "tag": pa.string()}
    fields |= {"confidence": pa.float32()} if has_confidence else {}
    return [pa.field(name, kind) for name, kind in fields.items()]


def _get_column_library(texts: object) -> str | None:
    kinds = ((base.__module__.partition(".")[0], base.__name__) for base in type(texts).__mro__)
    return next((kind[0] for kind in kinds if kind in _COLUMN_TYPES), None)


def _iterate_values(texts: Any) -> Iterable[Any]:
    if library := _get_column_library(texts):
        rows = texts.iloc if library == "pandas" else texts
        slices = (rows[start : start + _SLICE_SIZE] for start in range(0, len(texts), _SLICE_SIZE))
        method = "to_pylist" if library == "pyarrow" else "to_list"
        return chain.from_iterable(getattr(part, method)() for part in slices)
    if isinstance(texts, str):
        raise InputError("`texts` must be several strings, as in [text]. For one, use `tag`.")
    if isinstance(texts, Mapping) or is_table(texts):
        raise InputError('`texts` must be one column of a table, as in table["text"].')
    if isinstance(texts, bytes | os.PathLike) or not isinstance(texts, Iterable):
        raise InputError(
            f"`texts` must be an iterable of strings, not {type(texts).__name__}. "
            "For files, use `tag_files`."
        )
    return texts


def _is_null(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or is_nan or type(value).__name__ == "NAType"
