"""A dictionary kept as a table: words with their labels, their glosses or both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from tagferry.formats.columns import ColumnSelector
from tagferry.formats.dictionaries import cldf
from tagferry.formats.dictionaries.entries import Entry, build_dictionary
from tagferry.formats.dictionaries.headwords import parse_headwords
from tagferry.formats.headers import SOURCE_LANGUAGES
from tagferry.formats.input_file import InputFile
from tagferry.formats.label_table import (
    GLOSS_HEADER,
    TAG_HEADER,
    create_word_selector,
    filter_english,
    filter_label_columns,
    get_label_cells,
    select_tag_column,
    select_word_column,
)
from tagferry.formats.labels import Labels
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary
from tagferry.formats.tag_map import create_labels

_GLOSS_SEPARATOR = re.compile(r"\s*;\s*")


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read delimited text, a typed list, a spreadsheet or a CLDF table."""
    labels = create_labels(file.name, options)
    selector = create_word_selector(file, options, labels)
    selector.table = cldf.select_language(selector.table, options.language)
    tag_column = (
        None if _has_only_glosses(selector, labels) else select_tag_column(selector, labels)
    )
    word_column = select_word_column(selector, options.language)
    table = selector.table
    cells = (
        [""] * len(table) if tag_column is None else get_label_cells(selector, tag_column, labels)
    )
    gloss_column = _find_gloss_column(selector, word_column)

    words = table.columns[word_column]
    forms = parse_headwords(words)
    entries = _generate_entries(table.lines, words, cells, forms)
    variants = cldf.get_variants(table, cells) if tag_column is not None else ()
    glosses = (
        {} if gloss_column is None else _collect_glosses(words, table.columns[gloss_column], forms)
    )
    return build_dictionary(
        () if tag_column is None else chain(entries, variants),
        labels,
        layout=selector.describe_layout(),
        glosses=glosses,
    )


def _has_only_glosses(selector: ColumnSelector, labels: Labels) -> bool:
    """Return whether some column holds glosses, and none holds labels."""
    table, columns = selector.table, selector.get_unassigned()
    if "tag" in selector.assigned or selector.match_headers(TAG_HEADER)(columns):
        return False
    if filter_label_columns(table, labels, columns):
        return False
    if "gloss" in selector.assigned or selector.match_headers(f"{GLOSS_HEADER}|english")(columns):
        return True
    # Labels may be English words too, but they repeat.
    samples = [table.get_sample(index) for index in columns]
    is_varied = all(2 * len(set(cells)) > len(cells) for cells in samples)
    return len(columns) == 2 and is_varied and bool(filter_english(table, columns))


def _find_gloss_column(selector: ColumnSelector, word_column: int) -> int | None:
    def filter_by_content(candidates: list[int]) -> list[int]:
        if selector.table.headers or not candidates:
            return []
        english = filter_english(selector.table, [word_column, *candidates])
        return [index for index in english if index != word_column]

    return selector.find(
        "gloss",
        selector.match_headers(GLOSS_HEADER),
        selector.match_language("en"),
        selector.match_headers("(.* )?(gloss|glose|glosa|ge)( .*)?"),
        lambda found: selector.match_language(*SOURCE_LANGUAGES)(selector.filter_text(found)),
        filter_by_content,
    )


def _generate_entries(
    lines: Sequence[int], words: list[str], cells: list[str], forms: Mapping[str, list[str]]
) -> Iterator[Entry]:
    entries = zip(lines, words, cells, strict=True)
    if not forms and "" not in cells:
        return entries
    return (
        (line, form, label)
        for line, word, label in entries
        if label or not word.startswith("#")
        for form in forms.get(word) or (word,)
    )


def _collect_glosses(
    words: list[str], cells: list[str], forms: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    glosses: dict[str, list[str]] = {}
    for word, cell in zip(words, cells, strict=True):
        for form in (forms.get(word) or (word,)) if word and cell else ():
            known = glosses.setdefault(form, [])
            known += [
                gloss for gloss in _GLOSS_SEPARATOR.split(cell) if gloss and gloss not in known
            ]
    return glosses
