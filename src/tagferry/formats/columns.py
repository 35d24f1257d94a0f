"""The rule by which every reader of tables gives a column its role.

A role goes to the column that the `columns` option names, else to the only column that its header
or its content leaves. Otherwise reading stops with the first rows and the option to set.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tagferry.errors import InputError
from tagferry.formats.headers import get_header_language, is_metadata_header, normalize_header
from tagferry.formats.options import StrPath, format_columns_option
from tagferry.formats.table import Table

type ColumnFilter = Callable[[list[int]], list[int]]
"""Returns those of the candidate columns that the evidence supports, or none if it has no say."""
type RowPredicate = Callable[[list[str]], bool]

_MAX_HEADER_ROW = 20
_MIN_FILL_RATIO = 0.02
_PREVIEW_ROW_COUNT, _PREVIEW_COLUMN_COUNT, _PREVIEW_CELL_LENGTH = 4, 12, 24
# Numbers, verse references, phonetic transcriptions, URLs and Tatoeba's attribution.
_METADATA_CELL = re.compile(
    r"[\W_]*+\d[\d\W_]*|(\d )?\w+ \d+:\d+(-\d+)?|/[^/]+/|\[[^\[\]]+\]"
    r"|https?://\S+|CC[- ]BY\b.*|CC0\b.*"
)
_IDENTIFIER = re.compile(r"(?=\D*\d)[!-~]+")


class ColumnSelector:
    """Separates a table's header from its rows, and assigns roles to its columns."""

    def __init__(
        self,
        table: Table,
        requested: Mapping[str, str],
        roles: Sequence[str],
        *,
        path: StrPath | None = None,
        is_header: RowPredicate = lambda row: False,
        is_data: RowPredicate = lambda row: True,
    ) -> None:
        """Find the header: a row that `requested` names or `is_header` accepts, before any data."""
        requested = {role: requested[role] for role in roles if role in requested}
        self.table = _separate_header(table, requested.values(), is_header, is_data)
        self.headers = self.table.headers or [""] * len(table.columns)
        if self.table.headers and not any(map(any, self.table.columns)):
            raise InputError.at_line(table.name, None, "there is a header, but no row with text.")
        self.candidates = [
            index
            for index, column in enumerate(self.table.columns)
            if self.headers[index] or any(column)
        ]
        """The columns that may get a role: at first, all that have a header or any content."""
        self.assigned: dict[str, int] = {}
        self._path, self._roles = path, roles
        for role, column in requested.items():
            found = self._find_columns(column)
            if len(found) != 1 or found[0] in self.assigned.values():
                problem = f"{column!r} does not name a column of its own for the {role}."
                raise self.create_error(problem, [role])
            self.assigned[role] = found[0]

    def _find_columns(self, column: str) -> list[int]:
        """Return the columns with this number, else this header, else this language."""
        if column.isdecimal():
            return [int(column) - 1] if 1 <= int(column) <= len(self.headers) else []
        for convert in str, normalize_header, get_header_language:
            key = convert(column.strip())
            if key and (found := [i for i, h in enumerate(self.headers) if convert(h) == key]):
                return found
        prefix = normalize_header(column).split()[:1]
        return [i for i, h in enumerate(self.headers) if normalize_header(h).split()[:1] == prefix]

    def get_unassigned(self) -> list[int]:
        """Return the candidates that have no role."""
        return [index for index in self.candidates if index not in self.assigned.values()]

    def find(self, role: str, *filters: ColumnFilter) -> int | None:
        """Assign a role if the filters, applied in order, leave exactly one column."""
        candidates = self.get_unassigned()
        for apply_filter in filters:
            if role in self.assigned:
                break
            selected = apply_filter(candidates)
            if len(selected) == 1:
                self.assigned[role] = selected[0]
            candidates = selected or candidates
        return self.assigned.get(role)

    def require(
        self,
        role: str,
        *filters: ColumnFilter,
        conflicting_headers: str | None = None,
        allow_empty: bool = False,
    ) -> int:
        """Assign a role as `find` does, or to the last unassigned column, or raise an error.

        Only the `columns` option can select a column whose header matches `conflicting_headers`.
        """
        is_requested = role in self.assigned
        column = self.find(role, *filters, lambda candidates: candidates)
        has_conflict = (
            column is not None
            and not is_requested
            and conflicting_headers is not None
            and self.match_headers(conflicting_headers)([column])
        )
        if column is None or has_conflict:
            problem = f"cannot tell which column is the {role}."
            raise self.create_error(
                problem, [r for r in self._roles if r in (*self.assigned, role)]
            )
        if not allow_empty and not any(self.table.columns[column]):
            problem = f"the {role} is expected in {self.describe_column(column)}, which is empty."
            raise self.create_error(problem, [role])
        return column

    def match_headers(self, pattern: str) -> ColumnFilter:
        """Return a filter for the columns whose normalized header matches a regular expression."""
        return lambda candidates: [
            i for i in candidates if re.fullmatch(pattern, normalize_header(self.headers[i]))
        ]

    def match_language(self, *languages: str | None) -> ColumnFilter:
        """Return a filter for the columns whose header names one of these languages."""
        codes = {get_header_language(language) for language in languages if language} - {None}
        return lambda candidates: [
            index for index in candidates if get_header_language(self.headers[index]) in codes
        ]

    def filter_text(self, candidates: list[int]) -> list[int]:
        """Keep the columns that are not identifiers, notes, categories or nearly empty."""
        samples = {index: self.table.get_sample(index) for index in candidates}
        min_cell_count = _MIN_FILL_RATIO * max(map(len, samples.values()), default=0)
        return [
            index
            for index, cells in samples.items()
            if len(cells) >= min_cell_count
            and not is_metadata_header(self.headers[index])
            and not _is_metadata(cells)
        ]

    def describe_column(self, index: int) -> str:
        """Return a column's header, or else its number."""
        return repr(self.headers[index]) if self.headers[index] else f"column {index + 1}"

    def describe_layout(self) -> str:
        """Return the format and the column of each role."""
        roles = (role for role in self._roles if role in self.assigned)
        parts = (f"{role} from {self.describe_column(self.assigned[role])}" for role in roles)
        return ", ".join([self.table.format, *parts])

    def create_error(self, problem: str, roles: Sequence[str]) -> InputError:
        """Create an error that shows the first rows, and how to name the columns of some roles."""
        example = dict(self.assigned)
        for role in roles:
            unused = [index for index in self.candidates if index not in example.values()]
            candidates = self.filter_text(unused) or unused or [0]
            example.setdefault(role, self.suggest_column(role, candidates))
        example = {role: example[role] + 1 for role in roles}
        remedy = f"Name the columns by number or header, as in {self.format_option(example)}."
        message = f"{problem} The first rows are:\n{self._format_preview()}\n{remedy}"
        return InputError.at_line(self.table.name, None, message)

    def suggest_column(self, role: str, candidates: list[int]) -> int:
        """Return the column that the example in an error message gives a role."""
        return candidates[0]

    def format_option(self, example: Mapping[str, int]) -> str:
        """Return the option that assigns these column numbers, as messages write it."""
        return format_columns_option(self._path, example)

    def _format_preview(self) -> str:
        shown = self.candidates[:_PREVIEW_COLUMN_COUNT]
        rows = (self.table.get_row(index) for index in range(len(self.table)))
        preview = [[f"{index + 1} ({self.headers[index]})".removesuffix(" ()") for index in shown]]
        while len(preview) < _PREVIEW_ROW_COUNT and (row := next(filter(any, rows), None)):
            preview.append([repr(_truncate(row[index])) for index in shown])
        widths = [max(map(len, cells)) for cells in zip(*preview, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths, strict=True)) for row in preview)
        return "\n".join(f"  {line}".rstrip() for line in lines)


def invert_filter(apply_filter: ColumnFilter) -> ColumnFilter:
    """Return a filter that keeps the columns that another one does not."""
    return lambda candidates: sorted(set(candidates) - set(apply_filter(candidates)))


def _truncate(cell: str) -> str:
    return cell if len(cell) <= _PREVIEW_CELL_LENGTH else f"{cell[:_PREVIEW_CELL_LENGTH]}…"


def _separate_header(
    table: Table, names: Iterable[str], is_header: RowPredicate, is_data: RowPredicate
) -> Table:
    """Return the table with its `headers` if it has any, and without the title above the rows."""
    if table.headers:
        return table
    requested = {normalize_header(name) for name in names if not name.isdecimal()} - {""}
    rows = [table.get_row(index) for index in range(min(len(table), _MAX_HEADER_ROW))]
    cell_counts = [sum(map(bool, row)) for row in rows]
    min_cell_count = min(max(cell_counts, default=0), 2)
    candidates = [index for index, count in enumerate(cell_counts) if count >= min_cell_count]
    header = next((i for i in candidates if requested & set(map(normalize_header, rows[i]))), None)
    for index in candidates if header is None else ():
        if is_header(rows[index]):
            header = index
            break
        # A row that an empty row follows may be a title of several cells.
        if is_data(rows[index]) and cell_counts[index + 1 : index + 2] != [0]:
            break
    if header is not None:
        return replace(table.drop_first_rows(header + 1), headers=rows[header])
    first = candidates[0] if candidates else 0
    return table.drop_first_rows(first if first and not cell_counts[first - 1] else 0)


def _is_metadata(cells: list[str]) -> bool:
    """Return whether cells are numbers, identifiers or a few categories that repeat."""
    distinct_count = len(set(cells))
    if len(cells) > 2 and (distinct_count == 1 or 20 * distinct_count <= len(cells)):
        return True
    if 2 * sum(bool(_METADATA_CELL.fullmatch(cell)) for cell in cells) > len(cells):
        return True
    return 10 * sum(bool(_IDENTIFIER.fullmatch(cell)) for cell in cells) >= 9 * len(cells)
