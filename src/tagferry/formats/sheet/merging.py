"""Merging edited copies of a sheet."""

from collections.abc import Sequence
from copy import deepcopy

from tagferry.errors import InputError
from tagferry.formats.sheet.hints import get_notes
from tagferry.formats.sheet.revisions import Revision
from tagferry.formats.sheet.rows import Row, Sheet

_MAX_LISTED_CONFLICTS = 10


def merge_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """Return all rows, notes and newest answers of `sheets`, in the layout of the first.

    Raises `InputError` for answers that differ and whose order in time is unknown.
    """
    merged = deepcopy(sheets[0])
    if len(sheets) == 1:
        return merged
    for sheet in sheets[1:]:
        _merge_cells(merged, sheet)
    indexes = [(sheet, sheet.index_rows()) for sheet in sheets]
    newest_rows, conflicts = {}, []
    for word in merged.index_rows():
        edits = _select_newest([(sheet, rows[word]) for sheet, rows in indexes if word in rows])
        newest_rows[word] = edits[0][1]
        if len({sheet.parse_mask(row) for sheet, row in edits}) > 1:
            versions = (f"{row.answer!r} in {sheet.name}:{row.line}" for sheet, row in edits)
            conflicts.append(f"{word!r} is {' but '.join(versions)}")
    if conflicts:
        raise InputError(
            f"the sheets disagree on {len(conflicts)} of their words, and it is unknown which edit "
            f"is newer: {'; '.join(conflicts[:_MAX_LISTED_CONFLICTS])}. Edit the answers so that "
            "they agree."
        )
    for row in merged.rows:
        if newest := newest_rows.get(row.word):
            row.answer, row.revision = newest.answer, newest.revision
    return merged


def find_lost_content(sheet: Sheet, replacement: Sheet) -> list[tuple[str, str]]:
    """Return the answers, then the notes, that `replacement` neither has nor supersedes.

    Each is a word and the text of a cell.
    """
    replacement_rows, lost = replacement.index_rows(), []
    for word, row in sheet.index_rows().items():
        other = replacement_rows.get(word, Row(word))
        is_superseded = _get_revision(other).is_newer_than(_get_revision(row))
        has_edit = _get_revision(row).latest > 0
        if (
            has_edit
            and not is_superseded
            and sheet.parse_mask(row) != replacement.parse_mask(other)
        ):
            lost.append((word, row.answer))
    kept_cells: dict[str, list[str]] = {}
    for row in replacement.rows:
        kept_cells.setdefault(row.word, []).extend(row.cells.values())
    return lost + [
        (row.word, note)
        for row in sheet.rows
        for note in get_notes(sheet, row).values()
        if not any(note in cell for cell in kept_cells.get(row.word, []))
    ]


def _get_revision(row: Row) -> Revision:
    return row.revision or Revision()


def _select_newest(edits: list[tuple[Sheet, Row]]) -> list[tuple[Sheet, Row]]:
    """Return the edits that no other is known to follow, the most recent first."""
    revisions = [_get_revision(row) for _, row in edits]
    newest = [
        (sheet, row)
        for sheet, row in edits
        if not any(revision.is_newer_than(_get_revision(row)) for revision in revisions)
    ]
    return sorted(newest, key=lambda edit: (-_get_revision(edit[1]).latest, not edit[1].revision))


def _merge_cells(merged: Sheet, sheet: Sheet) -> None:
    """Add the words and notes of `sheet` to `merged`. Notes that differ are joined."""
    rows = merged.index_rows()
    wordless_notes = [set(row.cells.values()) for row in merged.rows if not row.word]
    for row in sheet.rows:
        notes = get_notes(sheet, row)
        if row.word not in rows:
            if row.word or set(notes.values()) not in wordless_notes:
                cells = {
                    merged.ensure_column(sheet.get_column_name(column)): cell
                    for column, cell in row.cells.items()
                }
                merged.rows.append(Row(row.word, cells=cells, checksums=row.checksums))
            if row.word:
                rows[row.word] = merged.rows[-1]
            continue
        target = rows[row.word]
        own_notes = {name.lower(): note for name, note in get_notes(merged, target).items()}
        for name, note in notes.items():
            own_note = own_notes.get(name.lower(), "")
            if note not in own_note:
                joined = note if own_note in note else f"{own_note} | {note}"
                target.cells[merged.ensure_column(name)] = joined
