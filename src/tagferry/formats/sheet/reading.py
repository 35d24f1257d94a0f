"""Reading a sheet as a spreadsheet saved it, or as a person typed it."""

from collections.abc import Iterable
from pathlib import Path

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError, OutputError
from tagferry.formats.delimited import SEPARATORS
from tagferry.formats.files import StrPath, get_display_name, get_suffix, read_prefix, split_lines
from tagferry.formats.sheet import word_cells
from tagferry.formats.sheet.answers import is_answer
from tagferry.formats.sheet.hints import HINT_COLUMNS, get_notes
from tagferry.formats.sheet.revisions import Revision
from tagferry.formats.sheet.rows import ANSWER, CHECKSUMS, KEY, REVISION, WORD, Row, Sheet
from tagferry.formats.table import read_table
lazy from tagferry.formats.spreadsheet import read_worksheets

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
SAVE_AS_UTF8 = 'Save the sheet as "CSV UTF-8"'
_HEAD_SIZE = 1 << 14
_MAX_TITLE_ROWS = 50


def read_sheet(path: StrPath, tagset: TagSet = UPOS) -> Sheet:
    """Read a sheet whose answers are labels of `tagset`, from delimited text or a workbook."""
    name = get_display_name(path)
    read = _read_workbook if get_suffix(path) in WORKBOOK_SUFFIXES else _read_delimited
    if not (sheet := read(path, Sheet(name, tagset=tagset))):
        problem = "no row names the columns 'word' and 'answer'."
        raise InputError.at_line(name, None, f"{problem} Put those names in its first row.")
    _validate_answer_column(sheet, has_answers=bool(sheet.to_masks()))
    _infer_revisions(sheet, path)
    return sheet


def validate_not_sheets(outputs: Iterable[StrPath | None]) -> None:
    """Raise `OutputError` if an output of another kind would replace a sheet."""
    for path in outputs:
        if path is not None and Path(path).is_file() and _is_sheet(path):
            raise OutputError(
                f"{path}: this is a sheet, which may hold answers. Choose another name for the "
                "output."
            )


def _is_sheet(path: StrPath) -> bool:
    try:
        head = read_prefix(path, _HEAD_SIZE)
    except InputError:
        return False
    return get_suffix(path) in WORKBOOK_SUFFIXES or bool(_find_header(split_lines(head)))


def _read_workbook(path: StrPath, sheet: Sheet) -> Sheet | None:
    worksheets = {
        title: (rows, start)
        for title, rows in read_worksheets(path).items()
        for start, cells in enumerate(rows[:_MAX_TITLE_ROWS])
        if _is_header(cells)
    }
    if len(worksheets) > 1:
        problem = f"the worksheets {' and '.join(map(repr, worksheets))} both have answers."
        raise InputError.at_line(sheet.name, None, f"{problem} Save each as a file of its own.")
    for rows, start in worksheets.values():
        sheet.title, sheet.header = rows[:start], rows[start]
        _parse_rows(sheet, rows[start + 1 :], start + 1, set("".join(map("".join, rows))))
    return sheet if worksheets else None


def _read_delimited(path: StrPath, sheet: Sheet) -> Sheet | None:
    # Bytes that are not UTF-8 do no harm in a row that has its key.
    text = read_prefix(path, -1)
    lines = split_lines(text)
    if not (header_location := _find_header(lines)):
        return None
    header_line, sheet.separator = header_location
    table = read_table(lines, sheet.name, separator=sheet.separator)
    rows, start = list(map(table.get_row, range(len(table)))), table.lines.index(header_line)
    sheet.title, sheet.header = rows[:start], rows[start]
    header_width = lines[header_line - 1].count(sheet.separator) + 1
    body_rows = [_join_split_answer(sheet, cells, header_width) for cells in rows[start + 1 :]]
    _parse_rows(sheet, body_rows, header_line, set(text))
    return sheet


def _is_header(cells: Iterable[str]) -> bool:
    return {WORD, ANSWER} <= {cell.strip().strip('"').lower() for cell in cells}


def _find_header(lines: list[str]) -> tuple[int, str] | None:
    """Return the header's line number and its separator."""
    for number, line in enumerate(lines[:_MAX_TITLE_ROWS], 1):
        for separator in SEPARATORS:
            if _is_header(line.split(separator)):
                return number, separator
    return None


def _join_split_answer(sheet: Sheet, cells: list[str], header_width: int) -> list[str]:
    """Undo the split of `noun, verb`, where it was typed without quotes in a text editor.

    The later labels then lie in columns with no name, or push the row past `header_width`.
    """
    answer = sheet.ensure_column(ANSWER)
    while answer + 1 < len(cells) and is_answer(cells[answer + 1], sheet.tagset):
        if any(sheet.header[answer + 1 :]) and not any(cells[header_width:]):
            break
        joined = ", ".join(filter(None, cells[answer : answer + 2]))
        cells = [*cells[:answer], joined, *cells[answer + 2 :], ""]
    return cells


def _parse_rows(
    sheet: Sheet, body_rows: list[list[str]], header_line: int, file_characters: set[str]
) -> None:
    names = [name.lower() for name in sheet.header]
    for name in WORD, ANSWER:
        if names.count(name) > 1:
            problem = f"two columns are named {name!r}. Rename one."
            raise InputError.at_line(sheet.name, header_line, problem)
    for line, cells in enumerate(body_rows, header_line + 1):
        if any(cells):
            sheet.rows.append(_parse_row(sheet, names, cells, line, file_characters))
    used_columns = {column for row in sheet.rows for column in row.cells}
    while not sheet.header[-1] and len(sheet.header) - 1 not in used_columns:
        sheet.header.pop()


def _parse_row(
    sheet: Sheet, names: list[str], cells: list[str], line: int, file_characters: set[str]
) -> Row:
    values = {n: cell.removeprefix(word_cells.TEXT_PREFIX) for n, cell in enumerate(cells)}
    word, answer, key, revision, checksums = (
        values.pop(names.index(name)) if name in names else ""
        for name in (WORD, ANSWER, KEY, REVISION, CHECKSUMS)
    )
    values = {column: cell for column, cell in values.items() if cell}
    row = Row(word, answer, values, line, Revision.parse_cell(revision), checksums)
    key_word = word_cells.decode_key(key)
    if key_word and (
        word == key_word or word_cells.is_corrupted_form(word, key_word, file_characters)
    ):
        row.word = key_word
    elif word_cells.has_encoding_damage(word) or (word.endswith("?") and word != "?"):
        problem = f"{word!r} has lost letters. Type the word again. {SAVE_AS_UTF8}."
        raise sheet.create_error(row, problem)
    elif key_word:  # The user typed another word, to which the revision does not apply.
        row.revision = None
    return row


def _validate_answer_column(sheet: Sheet, *, has_answers: bool) -> None:
    """Raise `InputError` for labels that were typed beside an empty `answer` cell.

    A column that the user added may hold labels for another purpose, if some row has an answer.
    """
    for row in sheet.rows:
        if row.answer or not row.word:
            continue
        for name, note in get_notes(sheet, row).items():
            if (name.lower() in HINT_COLUMNS or not has_answers) and is_answer(note, sheet.tagset):
                raise sheet.create_error(
                    row,
                    f"{row.word!r} has {note!r} in the column {name!r}, and nothing in the column "
                    "'answer'. Move the tags there, or type ? there to leave the word unanswered.",
                )


def _infer_revisions(sheet: Sheet, path: StrPath) -> None:
    """Give a new revision to each row whose answer was edited in the file."""
    modification_time = Path(path).stat().st_mtime_ns // 1_000_000 if Path(path).exists() else 0
    for row in sheet.rows:
        labels, previous = frozenset(sheet.parse_labels(row)), row.revision or Revision()
        if labels != previous.labels:
            row.revision = previous.infer_edit(labels, modification_time)
        elif row.answer:
            row.revision = previous
