"""Writing a sheet as CSV."""

import csv
import io

from tagferry.formats.files import StrPath, atomic_write, get_suffix
from tagferry.formats.sheet.rows import ANSWER, CHECKSUMS, KEY, REVISION, WORD, Row, Sheet
from tagferry.formats.sheet.word_cells import encode_key, escape_formula, escape_word


def write_sheet(sheet: Sheet, path: StrPath) -> None:
    """Write a sheet atomically. The byte-order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    separator = "\t" if get_suffix(path) == ".tsv" else sheet.separator
    header_rows, body_rows = format_table(sheet)
    csv.writer(text, delimiter=separator).writerows(header_rows)
    # LibreOffice splits at commas, semicolons and tabs alike, unless they are quoted.
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(body_rows)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode("utf-8-sig", "replace"))


def format_table(sheet: Sheet) -> tuple[list[list[str]], list[list[str]]]:
    """Return the escaped cells of the title rows and the header, and those of the other rows."""
    names = [WORD, ANSWER, KEY, REVISION]
    if any(row.checksums for row in sheet.rows):
        names.append(CHECKSUMS)
    columns = [sheet.ensure_column(name) for name in names]
    body_rows = []
    for row in sheet.rows:
        cells = row.cells | dict(zip(columns, _format_fields(row), strict=False))
        body_rows.append([escape_formula(cells.get(n, "")) for n in range(len(sheet.header))])
    return [list(map(escape_formula, cells)) for cells in (*sheet.title, sheet.header)], body_rows


def _format_fields(row: Row) -> list[str]:
    revision = row.revision.format_cell() if row.revision else ""
    key = row.word and encode_key(row.word)
    return [escape_word(row.word), row.answer, key, revision, row.checksums]
