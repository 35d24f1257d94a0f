"""A sheet in memory, with all that its user has added to it."""

from dataclasses import dataclass, field

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.sheet.answers import format_answer, parse_answer
from tagferry.formats.sheet.revisions import Revision

WORD, ANSWER, KEY, REVISION, CHECKSUMS = "word", "answer", "word key", "revision", "checksums"
_MAX_QUOTED_LENGTH = 60


@dataclass
class Row:
    """One word type and its annotation."""

    word: str
    """Empty in a row that holds only a note."""
    answer: str = ""
    """Labels, as they were typed."""
    cells: dict[int, str] = field(default_factory=dict)
    """The hints and notes, by column index."""
    line: int | None = None
    """The row number that a spreadsheet shows, if the row was read from a file."""
    revision: Revision | None = None
    """None if the word has been neither answered nor skipped."""
    checksums: str = ""
    """The checksums of the generated hints. See `hints`."""


@dataclass
class Sheet:
    """The rows and the layout of a sheet."""

    name: str = "the sheet"
    header: list[str] = field(default_factory=lambda: [WORD, ANSWER])
    rows: list[Row] = field(default_factory=list)
    title: list[list[str]] = field(default_factory=list)
    """The rows above the header."""
    separator: str = ","
    tagset: TagSet = UPOS

    def ensure_column(self, name: str) -> int:
        """Return the index of a column, which is appended if it is missing."""
        names = [self.get_column_name(index).lower() for index in range(len(self.header))]
        if name.lower() in names:
            return names.index(name.lower())
        self.header.append(name)
        return len(names)

    def get_column_name(self, index: int) -> str:
        """Return a column's header, or its number if the header is empty."""
        return self.header[index] or f"column {index + 1}"

    def parse_mask(self, row: Row) -> int:
        """Return the tag mask of a row's answer, or 0 if it has none."""
        mask, unknown = parse_answer(row.answer, self.tagset)
        if unknown:
            problem = self.tagset.describe_unknown_label(unknown[0][:_MAX_QUOTED_LENGTH])
            raise self.create_error(row, f"in the answer for {row.word!r}, {problem}")
        return mask

    def parse_labels(self, row: Row) -> tuple[str, ...]:
        """Return the labels of a row's answer, in the order of the tag set."""
        return self.tagset.to_labels(self.parse_mask(row))

    def to_masks(self) -> dict[str, int]:
        """Return the tag mask of each answered word."""
        first_answers: dict[str, tuple[int, Row]] = {}
        for row in self.rows:
            if not (mask := self.parse_mask(row)):
                continue
            if not row.word:
                problem = f"the answer {row.answer!r} has no word. Add the word, or delete it."
                raise self.create_error(row, problem)
            first_mask, first_row = first_answers.setdefault(row.word, (mask, row))
            if mask != first_mask:
                union = format_answer(self.tagset.to_labels(mask | first_mask), self.tagset)
                raise self.create_error(
                    row,
                    f"{row.word!r} is {row.answer!r} here, but {first_row.answer!r} in row "
                    f"{first_row.line}. Keep one row. If the word can be either, answer {union}.",
                )
        return {word: mask for word, (mask, _) in first_answers.items()}

    def index_rows(self) -> dict[str, Row]:
        """Return each word's row. Of duplicates, that is the first one with an answer."""
        rows: dict[str, Row] = {}
        for row in self.rows:
            first_row = rows.setdefault(row.word, row)
            if first_row is not row and self.parse_mask(row) and not self.parse_mask(first_row):
                rows[row.word] = row
        rows.pop("", None)
        return rows

    def set_answer(self, word: str, answer: str, revision: Revision | None) -> None:
        """Give every row of `word` an answer. A row is appended if there is none."""
        if not (rows := [row for row in self.rows if row.word == word]):
            rows = [Row(word)]
            self.rows += rows
        for row in rows:
            row.answer, row.revision = answer, revision

    def create_error(self, row: Row, message: str) -> InputError:
        """Return an error that starts with the file name and the row number."""
        return InputError.at_line(self.name, row.line, message)
