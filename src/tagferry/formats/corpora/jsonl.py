"""JSON Lines: one object per line."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from tagferry.errors import InputError
from tagferry.formats.corpora.nested_records import convert_to_bitext, convert_to_text
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Bitext, Text


def read_records[Record](
    lines: Iterable[str], name: str, record_type: type[Record]
) -> Iterator[tuple[int, Record]]:
    """Yield each line's number and record, skipping blank lines."""
    decode = msgspec.json.Decoder(record_type).decode
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        try:
            yield number, decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            remedy = "Each line must hold one whole JSON object: repair the line or delete it."
            raise InputError.at_line(name, number, f"{error}. {remedy}") from None


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read one field of each record."""
    records = read_records(file.stream_lines(), file.name, dict[str, Any])
    return convert_to_text(records, file.name, "JSON Lines", options, file.path)


def read_pairs(file: InputFile, options: ReadOptions) -> Bitext:
    """Read Hugging Face's {"translation": {"en": ..., "wo": ...}}, or two top-level fields."""
    records = read_records(file.stream_lines(), file.name, dict[str, Any])
    return convert_to_bitext(records, file.name, "JSON Lines", options, file.path)
