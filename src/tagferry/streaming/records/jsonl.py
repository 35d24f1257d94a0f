"""JSON Lines. New fields are spliced into each line, so all that it held stays byte for byte."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from tagferry.errors import InputError
from tagferry.kernels.strings import Column, StringTable, join_rows, select_strings
from tagferry.streaming.forms import quote_json
from tagferry.streaming.plan import Source
from tagferry.streaming.records.base import (
    DEFAULT_FIELD,
    RecordBlock,
    TaggedRecords,
    describe_missing_field,
)
from tagferry.tokenization.chunks import detect_line_ending

_MISSING = object()
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode


@dataclass(kw_only=True)
class JsonLinesBlock(RecordBlock):
    """Lines that each hold an object."""

    lines: list[str]

    def read_values(self, field: str) -> list[Any]:
        """Return one field of each record. Dots lead into nested objects."""
        if "." not in field:
            return [record.get(field) for record in self._records]
        return [_get_nested(record, field, None) for record in self._records]

    def list_fields(self) -> Collection[str]:
        """Return the keys of all objects."""
        return dict.fromkeys(chain.from_iterable(self._records))

    def format_objects(self) -> list[str]:
        """Return the lines."""
        return self.lines

    def describe_missing_field(self) -> str | None:
        """Return an error message if no object has the text field, even as null."""
        if all(_get_nested(record, self.field, _MISSING) is _MISSING for record in self._records):
            return describe_missing_field(self.name, self.field, self.list_fields())
        return None

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        try:
            return list(map(_decode_object, self.lines))
        except ValueError, RecursionError:
            return list(map(self._parse_line, self.lines, self.numbers, strict=True))

    def _parse_line(self, line: str, number: int) -> dict[str, Any]:
        """Parse with `json`, which also reads the NaN and the lone surrogates that it writes."""
        try:
            if isinstance(record := json.loads(line), dict):
                return record
            problem = "this is not a JSON object"
        except (ValueError, RecursionError) as error:
            problem = f"this is not valid JSON ({getattr(error, 'msg', error)})"
        remedy = "Each line must hold one whole object: repair the line or delete it."
        raise InputError.at_line(self.name, number, f"{problem}. {remedy}")


def read_jsonl_blocks(source: Source, field: str | None) -> Iterator[JsonLinesBlock]:
    """Stream the lines that are not blank."""
    first_line, is_first = 1, True
    for text in source.read_blocks():
        lines = list(map(str.strip, text.split(detect_line_ending(text))))
        numbers = [number for number, line in enumerate(lines, first_line) if line]
        first_line += len(lines) - 1
        if numbers:
            yield JsonLinesBlock(
                name=source.file.name,
                field=field or DEFAULT_FIELD,
                numbers=numbers,
                length=len(text),
                is_first=is_first,
                lines=list(filter(None, lines)),
            )
            is_first = False


def append_json_fields(objects: list[str], records: TaggedRecords) -> bytes:
    """Return a line for each JSON object, with the new fields at its end."""
    data, starts, ends = StringTable.from_texts(objects)
    is_null = np.array(records.is_null, bool)
    has_fields = ~is_null
    has_fields[is_null] = [bool(objects[index][1:-1].strip()) for index in np.flatnonzero(is_null)]
    parts: list[Column] = [StringTable(data, starts, ends - 1).to_column()]
    parts.append(select_strings(["", ","], has_fields))
    closings = "", ""
    for name, items in zip(records.get_field_names(), records.format_json_items(), strict=True):
        key = quote_json(name)
        parts += select_strings([f"{closings[0]}{key}:[", f"{closings[1]}{key}:"], is_null), items
        closings = "],", "null,"
    parts.append(select_strings(["]}\n", "null}\n"], is_null))
    return join_rows(len(objects), *parts).data.tobytes()


def _get_nested(record: Mapping[str, Any], field: str, default: Any) -> Any:
    if field in record:
        return record[field]
    key, _, rest = field.partition(".")
    return (
        _get_nested(inner, rest, default) if isinstance(inner := record.get(key), dict) else default
    )
