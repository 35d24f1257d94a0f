"""The review sheet: a table of type annotations, with the columns `word` and `answer`."""

from tagferry.formats.sheet.reading import read_sheet, validate_not_sheets
from tagferry.formats.sheet.rows import Row, Sheet
from tagferry.formats.sheet.writing import write_sheet

__all__ = ["Row", "Sheet", "read_sheet", "validate_not_sheets", "write_sheet"]
