"""Text in one column of a table, or in one field of records."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from tagferry.errors import InputError
from tagferry.formats.columns import ColumnSelector
from tagferry.formats.delimited import detect_separator
from tagferry.formats.headers import is_metadata_header, normalize_header
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.records import NumberedLocations, Text
from tagferry.formats.table import Table, read_table, read_table_file

_TEXT_HEADERS = ("primary text", "text", "sentence", "sentences", "content", "body")


class _FieldSelector(ColumnSelector):
    def suggest_column(self, role: str, candidates: list[int]) -> int:
        """Suggest the column with the most text."""
        return max(candidates, key=lambda index: sum(map(len, self.table.get_sample(index))))

    def format_option(self, example: Mapping[str, int]) -> str:
        """Return `field` too, which is shorter where all files have the same fields."""
        field = self.headers[example["text"] - 1] if self.headers else ""
        return f'`field="{field or example["text"]}"` or {super().format_option(example)}'


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read one column of delimited text or of a spreadsheet."""
    table = read_table_file(file, partial(_parse_lines, field=options.field))
    return build_text(table, options, file.path)


def _parse_lines(lines: list[str], name: str, field: str | None) -> Table:
    """Split lines into cells, unless their separators are only the punctuation of prose."""
    separator = detect_separator(lines)
    if separator and (separator == "\t" or _has_text_header(lines, separator, field)):
        return read_table(lines, name, separator=separator)
    with suppress(InputError):  # The quotation marks of prose are not those of CSV.
        table = read_table(lines, name, separator=separator or ",")
        if len(table.columns) == 1 or (separator and not _is_punctuation(separator, lines)):
            return table
    return Table(name, "lines", range(1, len(lines) + 1), [list(map(str.strip, lines))])


def _is_punctuation(separator: str, lines: list[str]) -> bool:
    """Return whether a space follows most separators in unquoted lines, as it does in prose."""
    text = "\n".join(line for line in lines if '"' not in line)
    return 2 * text.count(f"{separator} ") > text.count(separator)


def _has_text_header(lines: list[str], separator: str, field: str | None) -> bool:
    headers = {*_TEXT_HEADERS, normalize_header(field or "text")}
    first = next(line for line in lines if separator in line)
    return not headers.isdisjoint(map(normalize_header, first.split(separator)))


def _is_header(row: list[str]) -> bool:
    return any(
        normalize_header(cell) in (*_TEXT_HEADERS, "id")
        or (len(row) > 1 and " " not in cell and is_metadata_header(cell))
        for cell in row
    )


def build_text(table: Table, options: ReadOptions, path: StrPath | None) -> Text:
    """Select the column that `field` names, else the only one that is text."""
    requested = options.get_columns(path)
    # A single column without a header is the text, whatever field the other inputs have.
    is_bare_column = not table.headers and len(table.columns) == 1
    if options.field and not (is_bare_column and table.get_row(0) != [options.field]):
        requested = {"text": options.field} | requested
    selector = _FieldSelector(table, requested, ["text"], path=path, is_header=_is_header)
    if not selector.candidates:
        return Text(table.name, [])
    column = selector.require(
        "text",
        *map(selector.match_headers, _TEXT_HEADERS),
        selector.filter_text,
        selector.match_language(options.language),
    )
    return Text(
        table.name,
        selector.table.columns[column],
        locations=NumberedLocations("line", selector.table.lines),
        layout=selector.describe_layout(),
    )
