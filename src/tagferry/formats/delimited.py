"""Delimited text: detect its separator, and split it into columns with or without quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched, islice, repeat, zip_longest

from tagferry.errors import InputError
from tagferry.formats.files import MAX_LINE_LENGTH

SEPARATORS = ("\t", ";", ",", "|")

_SAMPLE_SIZE = 500
_BATCH_SIZE = 10_000
# A table may have this many cells for each cell of its file, and at least `_MIN_CELL_LIMIT`.
_MAX_PADDING_FACTOR = 8
_MIN_CELL_LIMIT = 1_000_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
# A match with both a tab and a line break, or with only a tab, would span two separate cells.
_QUOTED_TSV_CELL = re.compile(
    r'(?<![^\t\n]) *"(?!\t")(?:(?:[^"\t]|"")*+"|(?:[^"\n]|"")*+") *(?![^\t\n])'
)


def detect_separator(lines: Iterable[str], candidates: Sequence[str] = SEPARATORS) -> str | None:
    """Return the separator that splits the most lines into equally many cells, if any does."""
    sample = list(islice(filter(_is_content, lines), _SAMPLE_SIZE))
    if sample and (hint := _EXCEL_HINT.fullmatch(sample[0])):
        return hint[1]
    text = "\n".join(sample)
    agreements = {other: _compute_agreement(text, other) for other in candidates if other != "\t"}
    best = max(agreements, key=agreements.__getitem__)
    # Text is full of commas, but a tab is deliberate, unless it is inside the cells of a CSV file.
    if "\t" in candidates and 2 * sum("\t" in line.strip(" ") for line in sample) >= len(sample):
        tab_agreement = _compute_agreement(_remove_quoted_cells(text, best), "\t")
        if agreements[best] < 1 or tab_agreement == 1:
            return "\t"
    return best if agreements[best] >= 1 / 3 else None


def _is_content(line: str) -> bool:
    return bool(line.strip()) and not (line.startswith("# ") and "\t" not in line)


def _remove_quoted_cells(text: str, separator: str) -> str:
    boundary = rf"[^{re.escape(separator)}\n]"
    return re.sub(rf'(?<!{boundary}) *"(?:[^"]|"")*+" *(?!{boundary})', "", text)


def _compute_agreement(text: str, separator: str) -> float:
    """Return the share of rows that have the most frequent nonzero count of a separator."""
    rows = (text if separator == "\t" else _remove_quoted_cells(text, separator)).split("\n")
    counts = Counter(row.count(separator) for row in rows if separator in row)
    return max(counts.values(), default=0) / len(rows)


def split_columns(
    lines: list[str], name: str, separator: str
) -> tuple[Sequence[int], list[list[str]]]:
    """Return the line number of each row, and the stripped cells by column."""
    start = 2 if lines and _EXCEL_HINT.fullmatch(lines[0]) else 1
    lines = lines[1:] if start > 1 else lines
    numbers: Sequence[int] = range(start, start + len(lines))
    columns: Iterable[Iterable[str]]
    if _is_quoted(lines, separator):
        numbers, rows = _parse_quoted_rows(lines, name, separator, start)
        columns = transpose_rows(rows)
    elif len(counts := set(map(str.count, filter(None, lines), repeat(separator)))) == 1:
        columns = _split_uniform_rows(lines, separator, counts.pop() + 1)
    else:
        columns = transpose_rows([line.split(separator) for line in lines])
    return numbers, [list(map(str.strip, column)) for column in columns]


def _split_uniform_rows(lines: list[str], separator: str, width: int) -> list[list[str]]:
    """Return the columns of lines that are empty or have `width` cells."""
    columns: list[list[str]] = [[] for _ in range(width)]
    empty_row = separator * (width - 1)
    # One split of many lines is several times as fast as one split per line.
    for batch in batched(lines, _BATCH_SIZE, strict=False):
        text = "\n".join([line or empty_row for line in batch] if "" in batch else batch)
        cells = text.replace(separator, "\n").split("\n")
        for index, column in enumerate(columns):
            column += cells[index::width]
    return columns


def transpose_rows(rows: Sequence[Sequence[str]]) -> Iterable[Iterable[str]]:
    """Return the columns of rows of any lengths, in memory proportional to the cell count.

    Short rows are padded. In a row that is far longer than the others, the excess cells are joined.
    """
    cell_limit = max(_MAX_PADDING_FACTOR * sum(map(len, rows)), _MIN_CELL_LIMIT)
    max_width = max(cell_limit // max(len(rows), 1), _MAX_PADDING_FACTOR)
    if max(map(len, rows), default=0) > max_width:
        width = max(_MAX_PADDING_FACTOR, *(len(row) for row in rows if len(row) <= max_width))
        rows = [row if len(row) <= width else [*row[:width], " ".join(row[width:])] for row in rows]
    return zip_longest(*rows, fillvalue="")


def _is_quoted(lines: list[str], separator: str) -> bool:
    with_quotes = [line for line in lines if '"' in line]
    if not with_quotes or len(separator) > 1:
        return False
    if separator != "\t":
        return True
    # Spreadsheets quote tab-separated cells and corpora do not. In a corpus, some quotation
    # mark is at a position where a spreadsheet never writes one.
    text, end = "\n".join(with_quotes), 0
    while (quote := text.find('"', end)) >= 0:
        start = end + len(text[end:quote].rstrip(" "))
        if not (cell := _QUOTED_TSV_CELL.match(text, start)):
            return False
        end = cell.end()
    return True


def _parse_quoted_rows(
    lines: list[str], name: str, separator: str, first_line: int
) -> tuple[list[int], list[list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    starts, rows = [first_line], []
    try:
        for row in reader:
            next_start = first_line + reader.line_num
            is_multiline = next_start - starts[-1] > 1
            rows.append([cell.replace("\n", " ") for cell in row] if is_multiline else row)
            starts.append(next_start)
    except csv.Error:
        raise InputError.at_line(
            name,
            starts[-1],
            "a cell starts with a quotation mark but does not end with one. Put the whole "
            'cell in quotation marks, and double those inside it: "He said ""no""."',
        ) from None
    return starts[:-1], rows
