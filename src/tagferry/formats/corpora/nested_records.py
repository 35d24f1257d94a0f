"""Records with nested fields, as JSON Lines, Parquet and Hugging Face datasets have them."""

from collections.abc import Iterable, Mapping
from typing import Any

from tagferry.formats.corpora.pairs import build_bitext
from tagferry.formats.corpora.table_text import build_text
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.records import Bitext, Text
from tagferry.formats.table import Table

type NumberedRecords = Iterable[tuple[int, Mapping[str, Any]]]


def convert_to_text(
    records: NumberedRecords, name: str, format: str, options: ReadOptions, path: StrPath | None
) -> Text:
    """Select the text of records. A nested field is named with dots, as `translation.wo`."""
    flattened = ((line, _flatten(_join_words(record, options.field))) for line, record in records)
    return build_text(Table.from_records(flattened, name, format), options, path)


def convert_to_bitext(
    records: NumberedRecords, name: str, format: str, options: ReadOptions, path: StrPath | None
) -> Bitext:
    """Select the sides of records: of their `field` or `translation` object if they have one."""
    sides = ((line, _get_translations(record, options.field)) for line, record in records)
    return build_bitext(Table.from_records(sides, name, format), options, path)


def _join_words(record: Mapping[str, Any], field: str | None) -> Mapping[str, Any]:
    """Return the record with `field` as a string, if it is a list of words."""
    words = record.get(field or "")
    if field and isinstance(words, list) and all(isinstance(word, str) for word in words):
        return {**record, field: " ".join(words)}
    return record


def _flatten(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Return the strings of a record by their dotted names."""
    fields = {}
    for key, value in record.items():
        if isinstance(value, str):
            fields[f"{prefix}{key}"] = value
        elif isinstance(value, dict):
            fields |= _flatten(value, f"{prefix}{key}.")
    return fields


def _get_translations(record: Mapping[str, Any], field: str | None) -> dict[str, str]:
    for key in field, "translation":
        if key and isinstance(inner := record.get(key), dict):
            languages, texts = inner.get("language"), inner.get("translation")
            if isinstance(languages, list) and isinstance(texts, list):
                inner = dict(zip(languages, texts, strict=False))  # TranslationVariableLanguages
            return _flatten(inner)
    return _flatten(record)
