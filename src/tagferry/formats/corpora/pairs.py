"""Both sides of a bitext in one table, whether from a file or from records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from string import digits

from tagferry.errors import InputError
from tagferry.formats.columns import ColumnSelector, invert_filter
from tagferry.formats.delimited import SEPARATORS, detect_separator
from tagferry.formats.english import compute_english_share, is_common_english_word
from tagferry.formats.headers import (
    SOURCE_LANGUAGES,
    get_header_language,
    get_specific_words,
    normalize_header,
    parse_language_code,
)
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.records import Bitext, NumberedLocations, Text
from tagferry.formats.table import Table, read_table, read_table_file

_BARS = "|||"
_SIDES = ("source", "target")
_SOURCE_HEADER = r"(.* )?(source|src)( .*)?"
_TARGET_HEADER = r"(.* )?(target|tgt|trg)( .*)?"
_SIDE_WORDS = frozenset({"source", "src", "target", "tgt", "trg", "primary", "vernacular"})
_EXCESS_CELLS = "more columns than the other rows"


class _SideSelector(ColumnSelector):
    def create_error(self, problem: str, roles: Sequence[str]) -> InputError:
        """Create an error whose example names both sides."""
        return super().create_error(problem, _SIDES)

    def suggest_column(self, role: str, candidates: list[int]) -> int:
        """Suggest the column that is most like English as the source."""
        if role != "source":
            return candidates[0]
        return max(candidates, key=lambda i: compute_english_share(self.table.get_sample(i)))

    def format_option(self, example: Mapping[str, int]) -> str:
        """Return `source_side` too, which is shorter where there is one file of pairs."""
        sides = f"{example['source']},{example['target']}"
        return f'`source_side="{sides}"` or {super().format_option(example)}'


def read_pairs(file: InputFile, options: ReadOptions) -> Bitext:
    """Read the pairs of delimited text or of a spreadsheet."""
    format = (options.pairs_format or "").strip().lower()
    table = read_table_file(file, partial(_parse_lines, format=format))
    return build_bitext(table, options, file.path)


def _parse_lines(lines: list[str], name: str, format: str) -> Table:
    sample = [line for line in lines[:500] if line.strip()]
    if format == "bars" or (not format and 2 * sum(_BARS in line for line in sample) > len(sample)):
        return read_table(lines, name, separator=_BARS)
    candidates = SEPARATORS[1:] if format == "csv" else SEPARATORS
    if separator := "\t" if format == "tsv" else detect_separator(lines, candidates):
        return read_table(lines, name, separator=separator)
    problem = "most lines have no tab, comma or ||| between two sides."
    raise InputError.at_line(name, None, f"{problem} For one file per side, use `bitext`.")


def build_bitext(
    table: Table, options: ReadOptions, path: StrPath | None, source_language: str | None = None
) -> Bitext:
    """Select the two sides of a table. `source_language` is the source that the file declares."""
    requested = _parse_source_side(options.source_side) | options.get_columns(path)
    is_header = partial(_is_header, is_word_list=_is_word_list(table))
    selector = _SideSelector(table, requested, _SIDES, path=path, is_header=is_header)
    excess_row_count = _drop_rows_with_excess_cells(selector) if table.separator else 0
    if len(selector.candidates) < 2:
        problem = "there is text in fewer than two columns or languages."
        remedy = "Give both sides, or use `bitext` for one file per side."
        raise InputError.at_line(table.name, None, f"{problem} {remedy}")
    columns = _select_sides(selector, options.language, source_language)
    locations = NumberedLocations("line", selector.table.lines)
    source, target = (
        Text(
            f"{table.name} ({selector.headers[index] or f'column {index + 1}'})",
            selector.table.columns[index],
            locations=locations,
            language=get_header_language(selector.headers[index]),
            layout=selector.describe_layout(),
        )
        for index in columns
    )
    return Bitext(source, target, +Counter({_EXCESS_CELLS: excess_row_count}))


def _parse_source_side(source_side: str | None) -> dict[str, str]:
    columns = [column.strip() for column in str(source_side or "").split(",") if column.strip()]
    if len(columns) > len(_SIDES):
        raise InputError(f"`source_side` is {source_side!r}, but it takes one or two columns.")
    return dict(zip(_SIDES, columns, strict=False))


def _is_word_list(table: Table) -> bool:
    """Return whether the cells are mostly single short words, as language codes are."""
    cells = [cell for column in table.columns for cell in column[1:50] if cell]
    return 2 * sum(len(cell) < 20 and cell.isalpha() for cell in cells) > len(cells)


def _is_header(row: list[str], is_word_list: bool) -> bool:
    cells = [cell for cell in row if cell]
    if any(cell.endswith((".", "?", "!")) and len(cell) > 3 for cell in cells):
        return False
    if any(_names_side(cell) for cell in cells if len(cell) > 3):
        return True
    languages = [parse_language_code(cell) for cell in cells]
    is_english_word = is_common_english_word(cells[0]) and bool(get_specific_words(cells[0]))
    if len(cells) == 2 and is_english_word and (is_word_list or not languages[0]):
        return False  # As in "in, en" and "my, mi", which are English and its translation.
    if any(cell in ("src", "tgt", "trg", "en", "eng") for cell in map(str.lower, cells)):
        return True
    is_plausible = not is_word_list or not set(languages).isdisjoint(SOURCE_LANGUAGES)
    return is_plausible and all(languages) and len(set(cells)) == len(cells)


def _names_side(cell: str) -> bool:
    """Return whether a cell names a side, as "source text" does and "en casa" does not."""
    words = get_specific_words(cell)
    if not words:
        return "translation" in normalize_header(cell)
    return (len(words) == 1 and words[0] in _SIDE_WORDS) or (
        get_header_language(cell) in SOURCE_LANGUAGES
    )


def _drop_rows_with_excess_cells(selector: ColumnSelector) -> int:
    """Drop and count the rows with a stray separator. In CSV they show that quoting is missing."""
    table = selector.table
    if not table.columns or len(table.columns) == 2:
        return 0
    widths = [_count_cells(row) for row in zip(*table.columns, strict=True)]
    most_common = Counter(width for width in widths if width > 1).most_common(1)
    if not most_common:
        return 0
    expected = _count_cells(table.headers) or most_common[0][0]
    kept = [index for index, width in enumerate(widths) if width <= expected]
    if len(kept) == len(table):
        return 0
    if table.separator in (",", ";"):
        line = next(line for line, n in zip(table.lines, widths, strict=True) if n > expected)
        problem = f"this row has more than the {expected} cells of the others."
        remedy = f"Put quotation marks around any text with {table.separator!r} in it."
        raise InputError.at_line(table.name, line, f"{problem} {remedy}")
    selector.table = table.select_rows(kept)
    selector.candidates = [index for index in selector.candidates if index < expected]
    return len(table) - len(kept)


def _count_cells(row: Sequence[str]) -> int:
    """Return the number of cells up to the last filled one."""
    count = len(row)
    while count and not row[count - 1]:
        count -= 1
    return count


def _select_sides(
    selector: ColumnSelector, target_language: str | None, source_language: str | None
) -> tuple[int, int]:
    if (
        len(selector.candidates) > 2
        and len(texts := selector.filter_text(selector.candidates)) >= 2
    ):
        selector.candidates = sorted({*texts, *selector.assigned.values()})
    match_target = selector.match_headers(_TARGET_HEADER)
    # Beside two other texts, "Source" may be the provenance of a row.
    is_source_a_side = len(selector.candidates) == 2 or bool(match_target(selector.candidates))
    has_headers = any(selector.headers[index].strip(digits) for index in selector.candidates)
    selector.find(
        "target",
        selector.match_headers("primary text|vernacular"),
        selector.match_language(target_language),
    )
    source = selector.require(
        "source",
        selector.match_headers("translated text"),
        selector.match_language("en"),
        selector.match_language(source_language),
        selector.match_headers(_SOURCE_HEADER) if is_source_a_side else lambda _: [],
        selector.match_language(*SOURCE_LANGUAGES),
        invert_filter(match_target),
        lambda candidates: [] if has_headers else candidates[:1],
    )
    target = selector.require(
        "target", match_target, invert_filter(selector.match_headers("source"))
    )
    return source, target
