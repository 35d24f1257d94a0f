"""The generated columns of a sheet, and how to tell their cells from the user's notes.

The `checksums` cell of a row has one checksum for each hint column. A cell that does not match its
checksum was edited. Where there is no checksum, as in a version 1 sheet, the cell's form decides.
"""

import re
import zlib
from collections.abc import Mapping
from itertools import batched

from tagferry.formats.sheet.answers import is_answer
from tagferry.formats.sheet.rows import Row, Sheet
from tagferry.formats.sheet.word_cells import has_encoding_damage

EXAMPLE_COUNT = 3
CURRENT_TAGS, DICTIONARY, COUNT = "current tags", "dictionary", "count"
HINT_COLUMNS = (
    CURRENT_TAGS, "translations", DICTIONARY, COUNT,
    *(f"{kind} {n + 1}" for n in range(EXAMPLE_COUNT) for kind in ("example", "translation")),
)  # fmt: skip
_NO_CHECKSUM = "---"
_CHECKSUMS = re.compile(rf"c:((?:[0-9a-f]{{3}}|{_NO_CHECKSUM}){{{len(HINT_COLUMNS)}}})")
_TAG_SHARES = re.compile(r".+ \d+%")
_BRACKETED_WORD = re.compile(r".*\[.+\].*")


def update_hints(sheet: Sheet, row: Row, hints: Mapping[str, str]) -> None:
    """Write `hints` into a row, except into cells that the user may have edited."""
    checksums = _parse_checksums(row)
    for name in HINT_COLUMNS:
        column, hint = sheet.ensure_column(name), hints.get(name, "")
        cell = row.cells.get(column, "")
        if (
            cell in ("", hint)
            or checksums.get(name) == _compute_checksum(cell)
            or (name == CURRENT_TAGS and _TAG_SHARES.fullmatch(cell))
            or (hint and has_encoding_damage(cell))
        ):
            row.cells[column], checksums[name] = hint, _compute_checksum(hint)
    row.checksums = "c:" + "".join(checksums.get(name, _NO_CHECKSUM) for name in HINT_COLUMNS)


def get_notes(sheet: Sheet, row: Row) -> dict[str, str]:
    """Return the cells of a row that the user wrote, by column name."""
    checksums = _parse_checksums(row)
    cells = {sheet.get_column_name(column): cell for column, cell in row.cells.items() if cell}
    return {
        name: cell
        for name, cell in cells.items()
        if not _is_generated(sheet, name.lower(), cell, checksums.get(name.lower()))
    }


def _is_generated(sheet: Sheet, column_name: str, cell: str, checksum: str | None) -> bool:
    if column_name not in HINT_COLUMNS:
        return False
    if column_name == CURRENT_TAGS:
        return bool(_TAG_SHARES.fullmatch(cell))
    if has_encoding_damage(cell):
        return True
    if checksum is not None:
        return checksum == _compute_checksum(cell)
    if column_name == DICTIONARY:
        return is_answer(cell, sheet.tagset)
    if column_name == COUNT:
        return cell.isdigit()
    if column_name.startswith("example"):
        return bool(_BRACKETED_WORD.fullmatch(cell))
    return not (len(cell) > 1 and cell.isupper() and is_answer(cell, sheet.tagset))


def _parse_checksums(row: Row) -> dict[str, str]:
    if not (match := _CHECKSUMS.fullmatch(row.checksums)):
        return {}
    checksums = map("".join, batched(match[1], len(_NO_CHECKSUM), strict=True))
    pairs = zip(HINT_COLUMNS, checksums, strict=True)
    return {name: checksum for name, checksum in pairs if checksum != _NO_CHECKSUM}


def _compute_checksum(cell: str) -> str:
    """Return 12 bits of a CRC, ignoring the whitespace and letter case that spreadsheets change."""
    content = "".join(cell.split()).casefold().encode(errors="replace")
    return f"{zlib.crc32(content) & 0xFFF:03x}"
