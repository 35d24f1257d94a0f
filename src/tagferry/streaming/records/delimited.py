"""CSV and TSV. New cells are appended to each row's text, so the others stay byte for byte.

A new cell is a JSON array. As it starts with `[`, a spreadsheet never takes it for a formula.
"""

import codecs
import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from tagferry.errors import InputError
from tagferry.formats.delimited import SEPARATORS
from tagferry.formats.files import MAX_LINE_LENGTH, open_binary
from tagferry.kernels.strings import Column, StringTable, join_rows
from tagferry.streaming.plan import Source
from tagferry.streaming.records.base import (
    DEFAULT_FIELD,
    RecordBlock,
    TaggedRecords,
    describe_missing_field,
    format_json_objects,
)

_MAX_PREAMBLE_LINES = 10
_LINE = re.compile(r"([^\r\n]*)(\r\n|\n|\r|\Z)")
_QUOTED_TEXT = r'"[^"]*+(?:""[^"]*+)*+'
# Spreadsheets quote tab-separated cells and corpora do not. In a corpus, some quotation mark is at
# a position where a spreadsheet never writes one.
_QUOTED_TSV = re.compile(
    rf'(?:(?:{_QUOTED_TEXT}"|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+(?P<open>{_QUOTED_TEXT})?'
)


class Header(NamedTuple):
    """The start of a table, and how its cells are written."""

    text: str
    """The header row and any lines above it, without the last line ending."""
    names: list[str]
    separator: str
    line_ending: str
    skips_spaces: bool
    """Whether a space follows each separator."""


@dataclass(kw_only=True)
class DelimitedBlock(RecordBlock):
    """Rows as text, without their line endings."""

    header: Header
    is_quoted: bool
    rows: list[str]

    def read_values(self, field: str) -> list[Any]:
        """Return one column. The cells that a short row lacks are empty."""
        if (index := _find_column(self.header.names, field)) is None:
            raise InputError(
                describe_missing_field(self.name, field, self.header.names, "id_field")
            )
        return [cells[index] if index < len(cells) else "" for cells in self._cells]

    def list_fields(self) -> Collection[str]:
        """Return the column names."""
        return self.header.names

    def format_objects(self) -> list[str]:
        """Return each row as a JSON object of strings."""
        names = self.header.names
        if len(set(names)) < len(names):
            problem = "two columns have the same name, so its rows cannot be JSON objects."
            raise InputError.at_line(self.name, None, f"{problem} Rename one of them.")
        return format_json_objects(dict(zip(names, cells, strict=False)) for cells in self._cells)

    def append_fields(self, records: TaggedRecords) -> tuple[bytes, Any]:
        """Return the header and the rows, with a cell for each new field."""
        text, names, separator, line_ending, _ = self.header
        quote = "" if separator == "\t" else '"'  # JSON has no literal tab or line break.
        rows = (
            row + separator * (len(names) - len(cells or [""]))
            for row, cells in zip(self.rows, self._cells, strict=True)
        )
        parts: list[Column] = [StringTable.from_texts(rows).to_column()]
        for items in records.format_json_items(doubles_quotes=bool(quote)):
            parts += f"{separator}{quote}[", items, f"]{quote}"
        new_names = (_format_name(name, quote) for name in records.get_field_names())
        header = separator.join([text, *new_names]) + line_ending
        return header.encode(), join_rows(len(self.rows), *parts, line_ending).data.tobytes()

    @cached_property
    def _cells(self) -> list[list[str]]:
        _, names, separator, _, skips_spaces = self.header
        if self.is_quoted:
            rows = _parse_rows(self.rows, separator, skips_spaces)
        else:
            rows = [row.split(separator) for row in self.rows]
        for cells, number in zip(rows, self.numbers, strict=True):
            if len(cells) > len(names):
                problem = f"this row has {len(cells)} cells, but the header has {len(names)}."
                remedy = f"Put each cell that contains {separator!r} in quotation marks."
                raise InputError.at_line(self.name, number, f"{problem} {remedy}")
        return rows


def read_delimited_blocks(source: Source, field: str | None) -> Iterator[DelimitedBlock]:
    """Stream the rows below the header. There is a block for each read, even without rows."""
    name, field, texts = source.file.name, field or DEFAULT_FIELD, source.read_blocks()
    if not (start := next(texts, "")):
        return
    header, end = _read_header(start, source, field)
    line, is_first, pending = 1 + _count_lines(start[:end]), True, ""
    is_quoted = None if header.separator == "\t" else True  # The first quotation marks decide.
    for text in chain([start[end:]], texts, [None]):
        pending += text or ""
        if is_quoted is None and '"' in pending:
            match = _QUOTED_TSV.fullmatch(pending)
            if match and match["open"] and text is not None and len(pending) <= MAX_LINE_LENGTH:
                continue
            is_quoted = bool(match and not match["open"])
        pattern = _compile_row_pattern(header) if is_quoted else _LINE
        rows, numbers, position = [], [], 0
        while position < len(pending) and (match := pattern.match(pending, position)):
            if len(header.names) == 1 or match[1].strip():  # In one column, it is an empty text.
                rows.append(match[1])
                numbers.append(line)
            line, position = line + _count_lines(match[0]), match.end()
        pending = pending[position:]
        if pending and (text is None or len(pending) > MAX_LINE_LENGTH):
            problem = "a cell starts with a quotation mark but does not end with one."
            remedy = 'Quote the whole cell, and double the marks inside it: "He said ""no""."'
            raise InputError.at_line(name, line, f"{problem} {remedy}")
        yield DelimitedBlock(
            name=name,
            field=field,
            numbers=numbers,
            length=position,
            is_first=is_first,
            header=header,
            is_quoted=bool(is_quoted),
            rows=rows,
        )
        is_first = False


def _read_header(text: str, source: Source, field: str) -> tuple[Header, int]:
    """Return the first row that has a column called `field`, and the offset after it."""
    separators = sorted(SEPARATORS, key=lambda s: s != ("\t" if source.format == "tsv" else ","))
    widest: list[str] = []
    for match, _ in zip(_LINE.finditer(text), range(_MAX_PREAMBLE_LINES), strict=False):
        line = match[1]
        rows = {separator: _parse_rows([line], separator, True)[0] for separator in separators}
        widest = widest if len(widest) > 1 else max(widest, *rows.values(), key=len)
        for separator, names in sorted(rows.items(), key=lambda item: -len(item[1])):
            if _find_column(names, field) is not None:
                start = ("\ufeff" if _has_byte_order_mark(source) else "") + text[: match.end(1)]
                skips_spaces = 0 < line.count(separator) == line.count(f"{separator} ")
                return Header(start, names, separator, match[2] or "\n", skips_spaces), match.end()
    message = describe_missing_field(source.file.name, field, widest)
    raise InputError(f'{message} If the file is plain text, give `input_format="text"` instead.')


def _has_byte_order_mark(source: Source) -> bool:
    """Return whether the input has the mark without which Excel misreads UTF-8."""
    if source.is_pipe:
        return False
    with open_binary(source.file.path) as file:
        return file.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _find_column(names: list[str], field: str) -> int | None:
    if field in names:
        return names.index(field)
    folded = [name.strip().casefold() for name in names]
    return folded.index(field.casefold()) if field.casefold() in folded else None


def _compile_row_pattern(header: Header) -> re.Pattern[str]:
    separator, spaces = re.escape(header.separator), " *+" * header.skips_spaces
    cell = rf'{spaces}(?:{_QUOTED_TEXT}" *+|(?!")[^{separator}\r\n]*+)'
    return re.compile(rf"({cell}(?:{separator}{cell})*+)(?:\r\n|\n|\r|\Z)")


def _parse_rows(rows: list[str], separator: str, skips_spaces: bool) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_LINE_LENGTH))
    return list(csv.reader(rows, delimiter=separator, skipinitialspace=skips_spaces))


def _count_lines(text: str) -> int:
    return text.count("\n") or text.count("\r")


def _format_name(name: str, quote: str) -> str:
    if re.fullmatch(r"\w[\w ]*", name):
        return name
    # A spreadsheet would evaluate a name that starts like a formula.
    name = f"'{name}" if name[0] in "=+-@" else name
    return quote + name.replace('"', f'{quote}"') + quote
