"""Spreadsheets (.xlsx, .xls and .ods), read as rows of strings."""

from collections.abc import Sequence
from io import BytesIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tagferry.errors import InputError
from tagferry.formats.files import get_display_name, open_binary
from tagferry.formats.options import StrPath

MAX_CELL_COUNT = 20_000_000


def read_worksheets(path: StrPath) -> dict[str, list[list[str]]]:
    """Return the rows of each visible worksheet that has any, by name, starting at cell A1."""
    name = get_display_name(path)
    with open_binary(path) as file:
        content = BytesIO(file.read())
    try:
        with CalamineWorkbook.from_filelike(content) as workbook:
            worksheets = {
                sheet.name: _read_cells(
                    workbook.get_sheet_by_name(sheet.name, load_merged_cells=False), name
                )
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
                and sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        problem = f"this spreadsheet cannot be read ({error})."
        remedy = "Copy the table to a new .xlsx or .ods file, without a password."
        raise InputError.at_line(name, None, f"{problem} {remedy}") from None
    return {
        title: [list(map(_format_cell, row)) for row in rows]
        for title, rows in worksheets.items()
        if rows
    }


def _read_cells(sheet: CalamineSheet, name: str) -> Sequence[Sequence[object]]:
    row_count, column_count = (index + 1 for index in sheet.end or (0, 0))
    if row_count * column_count > MAX_CELL_COUNT:
        problem = (
            f"worksheet {sheet.name!r} extends to row {row_count:,} and column {column_count:,}, "
            f"which is more than the limit of {MAX_CELL_COUNT:,} cells."
        )
        raise InputError.at_line(name, None, f"{problem} Delete stray cells, or save it as CSV.")
    return sheet.to_python(skip_empty_area=False)


def _format_cell(value: object) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", " ").replace("\n", " ").strip()
    # Spreadsheets store the integer 2 as 2.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
