"""A table of strings, from delimited text, a spreadsheet or records with named fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tagferry.errors import InputError
from tagferry.formats.delimited import detect_separator, split_columns, transpose_rows
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import format_columns_option
lazy from tagferry.formats.spreadsheet import read_worksheets

MAX_FIELD_COUNT = 1_000

_SAMPLE_SIZE = 500
_FORMAT_NAMES = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons"}


@dataclass(frozen=True)
class Table:
    """Stripped cells by column. Short rows are padded, and empty rows are kept."""

    name: str
    """The input's name, for messages."""
    format: str
    """What the input was read as, such as "CSV"."""
    lines: Sequence[int]
    """The line on which each row starts."""
    columns: list[list[str]]
    headers: Sequence[str] = ()
    """The name of each column, once a header is separated from the rows."""
    separator: str | None = None

    @classmethod
    def from_records(
        cls, records: Iterable[tuple[int, Mapping[str, str]]], name: str, format: str
    ) -> Table:
        """Create a table from numbered records, with one column for each field."""
        lines: list[int] = []
        columns: dict[str, list[str]] = {}
        for line, record in records:
            for field, value in record.items():
                column = columns.setdefault(field, [])
                if len(column) < len(lines):
                    column += [""] * (len(lines) - len(column))
                column.append(value.replace("\n", " ").strip())
            lines.append(line)
            if len(columns) > MAX_FIELD_COUNT:
                problem = f"the records have more than the limit of {MAX_FIELD_COUNT:,} fields."
                raise InputError.at_line(name, line, f"{problem} Give each record the same fields.")
        for column in columns.values():
            column += [""] * (len(lines) - len(column))
        return cls(name, format, lines, list(columns.values()), list(columns))

    def __len__(self) -> int:
        return len(self.lines)

    def get_row(self, index: int) -> list[str]:
        """Return the cells of one row."""
        return [column[index] for column in self.columns]

    def get_sample(self, column: int) -> list[str]:
        """Return the filled cells among evenly spaced rows of a column, else its first ones."""
        cells = self.columns[column]
        # An odd step avoids sampling only one of two alternating kinds of row.
        sample = list(filter(None, cells[:: len(cells) // _SAMPLE_SIZE | 1]))
        return sample or list(filter(None, cells))[:1]

    def drop_first_rows(self, count: int) -> Table:
        """Return the table without its first rows."""
        if not count:
            return self
        columns = [column[count:] for column in self.columns]
        return replace(self, lines=self.lines[count:], columns=columns)

    def select_rows(self, indexes: Sequence[int]) -> Table:
        """Return some of the rows."""
        columns = [[column[index] for index in indexes] for column in self.columns]
        return replace(self, lines=[self.lines[index] for index in indexes], columns=columns)


def read_table(lines: list[str], name: str, *, separator: str) -> Table:
    """Split the lines of delimited text into cells."""
    format = _FORMAT_NAMES.get(separator, f"table separated by {separator!r}")
    return Table(name, format, *split_columns(lines, name, separator), separator=separator)


def parse_delimited(lines: list[str], name: str) -> Table:
    """Split lines at the separator that is detected. Without one, there is a single column."""
    return read_table(lines, name, separator=detect_separator(lines) or "\t")


def read_table_file(
    file: InputFile, parse: Callable[[list[str], str], Table] = parse_delimited
) -> Table:
    """Read a spreadsheet, or read text and split it with `parse(lines, name)`."""
    if not file.head.is_spreadsheet:
        return parse(file.read_lines(), file.name)
    worksheets = read_worksheets(file.path)
    if not worksheets:
        raise InputError.at_line(file.name, None, "the spreadsheet is empty.")
    title = _select_worksheet(worksheets, file)
    rows = worksheets[title]
    columns = [list(column) for column in transpose_rows(rows)]
    return Table(file.name, f"worksheet {title!r}", range(1, len(rows) + 1), columns)


def _select_worksheet(worksheets: Mapping[str, list[list[str]]], file: InputFile) -> str:
    """Return the worksheet that the options name, else the only one with several columns."""
    titles = list(worksheets)
    if file.worksheet is not None:
        titles = [title for title in titles if title.casefold() == file.worksheet.casefold()]
    elif len(titles) > 1:
        titles = [title for title in titles if len(worksheets[title][0]) > 1]
    if len(titles) != 1:
        listing = ", ".join(map(repr, worksheets))
        example = format_columns_option(file.path, {"sheet": next(iter(worksheets))})
        problem = f"cannot tell which worksheet to read: {listing}."
        raise InputError.at_line(file.name, None, f"{problem} Name it, as in {example}.")
    return titles[0]
