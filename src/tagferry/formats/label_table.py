"""Tables with a column of labels: how they are split, and which columns hold words and tags.

Word lists, tagged text, tag maps and tag sets share this, and may all be typed without tabs.
"""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from tagferry.errors import InputError
from tagferry.formats.columns import ColumnSelector, invert_filter
from tagferry.formats.delimited import detect_separator
from tagferry.formats.english import compute_english_share
from tagferry.formats.headers import get_header_language, normalize_header
from tagferry.formats.input_file import InputFile
from tagferry.formats.labels import Labels
from tagferry.formats.options import ReadOptions
from tagferry.formats.table import Table, read_table, read_table_file

TAG_HEADER = (
    r"([ux]? ?pos( ?tags?)?|ps|tags?|labels?|parts? of speech|(word |lexical )?class(es)?|wortart"
    r"|(lexical )?categor(y|ie|ia)( gram\w*)?|gram(matical)? (info|category).*|clase( de palabra)?"
    r"|classe( gram\w*)?|nature|kelas kata|часть речи)( ?\d)?"
)
GLOSS_HEADER = (
    r"(.* )?(gloss(es)?|glose|glosa|meanings?|definitions?|translations?|traduction|traduccion"
    r"|traducao|significado|definicion|sens|arti|перевод|значение|ge)( .*)?"
)
# In order of preference, as a table may have both forms and lemmas.
_WORD_HEADERS = (
    r"(word ?)?(word|form|token)s?|mots?|forme|forma|palabras?|palavras?|wort|kata|слово",
    r"head ?words?|lexeme form|vernacular",
    r"citation form|lemmas?|lexemes?|entry|lx|lema|lemme",
)
_ROLES = ("word", "tag", "gloss")
_SAMPLE_SIZE = 500
_TYPED_SEPARATOR = re.compile(r" +(?:[-–—=]{1,2}>?|→|:) +|(?<=\S): +")
# The best column by content must score this many times as much as the next.
_MIN_SCORE_RATIO = 1.5
_MIN_ENGLISH_SHARE = 0.1


def read_label_table(file: InputFile, labels: Labels) -> Table:
    """Read a table of at least two columns, which may be separated by spaces or dashes."""
    table = read_table_file(file, partial(_parse_lines, labels=labels))
    if sum(map(any, table.columns)) < 2:
        line = next((n for i, n in enumerate(table.lines) if any(table.get_row(i))), None)
        problem = "there is only one column, but each line needs at least two."
        raise InputError.at_line(file.name, line, f"{problem} Put a tab between them.")
    return table


def _parse_lines(lines: list[str], name: str, labels: Labels) -> Table:
    separator = detect_separator(lines)
    sample = [line for line in lines[:_SAMPLE_SIZE] if line.strip() and not line.startswith("# ")]
    if separator == "\t":
        return read_table(lines, name, separator=separator)
    first_cells = [line.partition(separator)[0] for line in sample] if separator else sample
    if 2 * sum(bool(_TYPED_SEPARATOR.search(cell)) for cell in first_cells) > len(sample):
        rows = [_TYPED_SEPARATOR.sub("\t", line) for line in lines]
    elif separator and not _ends_with_labels(first_cells, labels):
        return read_table(lines, name, separator=separator)
    elif _has_spaced_columns(sample):
        rows = [line if _is_comment(line, labels) else "\t".join(line.split()) for line in lines]
    else:
        rows = [_insert_tab_before_label(line, labels) for line in lines]
    return replace(read_table(rows, name, separator="\t"), format="typed list")


def _ends_with_labels(cells: list[str], labels: Labels) -> bool:
    """Return whether a label precedes the separator on most lines, as in "run NOUN,VERB"."""
    parts = [cell.split() for cell in cells]
    return 2 * sum(len(words) > 1 and labels.is_known(words[-1]) for words in parts) > len(parts)


def _has_spaced_columns(sample: list[str]) -> bool:
    """Return whether spaces split nearly all lines into the same three or more cells."""
    widths = Counter(len(line.split()) for line in sample)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return width > 2 and count > 2 and count >= 0.95 * len(sample)


def _is_comment(line: str, labels: Labels) -> bool:
    return line.startswith("# ") and not labels.is_known(line[2:].strip())


def _insert_tab_before_label(line: str, labels: Labels) -> str:
    """Split off the label: the last word with any that belong to it, else one in the middle."""
    words = line.split()
    if len(words) < 2 or _is_comment(line, labels):
        return line
    start = len(words) - 1
    while start > 1 and _is_label_start(words[start - 1], words[start:], labels):
        start -= 1
    if not labels.is_known(" ".join(words[start:])):
        for index, word in enumerate(words[1:-1], 1):
            # As in "agua n. water", "agua (n) water" and "n NOUN a common noun".
            if (word.isupper() or word.endswith((".", ")"))) and labels.is_known(word):
                return "\t".join([" ".join(words[:index]), word, " ".join(words[index + 1 :])])
    return f"{' '.join(words[:start])}\t{' '.join(words[start:])}"


def _is_label_start(word: str, rest: list[str], labels: Labels) -> bool:
    """Return whether a word begins the label, as in "NOUN, VERB", "n. f." and "proper noun"."""
    is_linked = word.endswith((",", "/", ".")) or word.lower() == "proper"
    is_listed = len(word) > 1 and word in labels.tagset.indexes
    is_candidate = is_linked or is_listed or not labels.is_known(" ".join(rest))
    return is_candidate and labels.is_known(" ".join([word, *rest]))


def create_word_selector(file: InputFile, options: ReadOptions, labels: Labels) -> ColumnSelector:
    """Read a table of words and their labels, and separate its header."""
    table = read_label_table(file, labels)
    scores = [_score_labels(table, index, labels) for index in range(len(table.columns))]
    tag_column = max(reversed(range(len(scores))), key=scores.__getitem__)

    def is_data(row: list[str]) -> bool:
        return not scores[tag_column] or labels.is_known(row[tag_column])

    def is_header(row: list[str]) -> bool:
        if labels.is_known(row[tag_column]) and not is_tag_header(row[tag_column]):
            return False
        is_first = row == next(filter(_has_two_cells, map(table.get_row, range(len(table)))), None)
        if is_first and _is_only_unknown_label(table, tag_column, row, labels):
            return True
        header_count = sum(map(_is_known_header, row))
        return header_count > 1 or (
            header_count == 1 and (is_first or any(map(is_tag_header, row)))
        )

    requested = options.get_columns(file.path)
    return ColumnSelector(
        table, requested, _ROLES, path=file.path, is_header=is_header, is_data=is_data
    )


def _is_only_unknown_label(table: Table, column: int, row: list[str], labels: Labels) -> bool:
    """Return whether a capitalized row is a header in some language, as all others have a tag."""
    others = [cell for cell in table.columns[column][:_SAMPLE_SIZE] if cell and cell != row[column]]
    return (
        bool(others)
        and all(cell[0].isupper() for cell in row if cell)
        and not row[column].isupper()
        and not get_close_matches(row[column].upper(), labels.tagset.labels, cutoff=0.7)
        and table.columns[column].count(row[column]) == 1
        and all(labels.is_known(cell) and not cell.istitle() for cell in others)
    )


def _has_two_cells(row: list[str]) -> bool:
    return sum(map(bool, row)) > 1


def is_tag_header(cell: str) -> bool:
    """Return whether a cell is a usual header for parts of speech."""
    return bool(re.fullmatch(TAG_HEADER, normalize_header(cell)))


def _is_known_header(cell: str) -> bool:
    pattern = "|".join([TAG_HEADER, GLOSS_HEADER, *_WORD_HEADERS, "english"])
    return bool(re.fullmatch(pattern, normalize_header(cell)))


def _score_labels(table: Table, column: int, labels: Labels) -> int:
    return sum(map(labels.score_label, table.get_sample(column)))


def filter_label_columns(table: Table, labels: Labels, candidates: list[int]) -> list[int]:
    """Keep the columns with clearly the most labels, unless only a few cells look like labels."""
    scores = {index: _score_labels(table, index, labels) for index in candidates}
    best = max(scores.values(), default=0)
    return [
        index
        for index, score in scores.items()
        if _MIN_SCORE_RATIO * score > best and 4 * score >= len(table.get_sample(index))
    ]


def select_tag_column(selector: ColumnSelector, labels: Labels) -> int:
    """Assign the role of the tag. Of two columns that are otherwise equal, it is the second."""
    table = selector.table
    columns = [i for i in selector.get_unassigned() if not _is_numeric(table.get_sample(i))]
    return selector.require(
        "tag",
        selector.match_headers(TAG_HEADER),
        partial(filter_label_columns, table, labels),
        invert_filter(selector.match_headers("|".join([GLOSS_HEADER, *_WORD_HEADERS]))),
        lambda candidates: columns[1:] if len(columns) == 2 else [],
        allow_empty=True,
    )


def _is_numeric(cells: list[str]) -> bool:
    return 2 * sum(cell[-1].isdigit() and cell[0].isdigit() for cell in cells) > len(cells)


def select_word_column(selector: ColumnSelector, language: str | None) -> int:
    """Assign the role of the word, after that of the tag."""
    table, tag_column = selector.table, selector.assigned.get("tag", 0)
    is_english_target = get_header_language(language or "") == "en"

    def filter_before_tag(candidates: list[int]) -> list[int]:
        return [] if table.headers else [index for index in candidates if index < tag_column]

    return selector.require(
        "word",
        *map(selector.match_headers, _WORD_HEADERS),
        selector.filter_text,
        selector.match_language(language),
        invert_filter(selector.match_headers(f"{GLOSS_HEADER}|{TAG_HEADER}")),
        invert_filter(selector.match_language("en")),
        invert_filter(lambda found: [] if is_english_target else filter_english(table, found)),
        filter_before_tag,
        partial(_filter_form_before_lemma, table),
        conflicting_headers=GLOSS_HEADER,
    )


def filter_english(table: Table, candidates: list[int]) -> list[int]:
    """Keep the columns that are in English, if another candidate clearly is not."""
    shares = {index: compute_english_share(table.get_sample(index)) for index in candidates}
    threshold = max(_MIN_ENGLISH_SHARE, 4 * min(shares.values(), default=0))
    return [index for index, share in shares.items() if share >= threshold]


def _filter_form_before_lemma(table: Table, candidates: list[int]) -> list[int]:
    """Keep the first of two columns if they are spellings of the same words."""
    if len(candidates) != 2:
        return []
    first, second = (table.columns[index][:_SAMPLE_SIZE] for index in candidates)
    pairs = [(a.casefold(), b.casefold()) for a, b in zip(first, second, strict=True) if a and b]
    related_count = sum(b.startswith(a[: min(len(a), len(b)) // 2 + 1]) for a, b in pairs)
    return candidates[:1] if 3 * related_count > 2 * len(pairs) else []


def get_label_cells(selector: ColumnSelector, column: int, labels: Labels) -> list[str]:
    """Return a column of labels, joined with any further ones, as in "run,NOUN,VERB"."""
    table = selector.table
    cells = table.columns[column]
    for index in range(column + 1, len(table.columns)):
        header, further = selector.headers[index], set(table.columns[index]) - {""}
        is_eligible = index in selector.get_unassigned() and (not header or is_tag_header(header))
        if not is_eligible or table.columns[index].count("") <= cells.count(""):
            break
        # A gloss such as "name" or "number" is a known label too, but not one that this file uses.
        is_used = not further.isdisjoint(cells) or any(map(labels.is_declared, further))
        if not (is_used and all(map(labels.is_known, further))):
            break
        pairs = zip(cells, table.columns[index], strict=True)
        cells = [f"{cell},{more}" if more else cell for cell, more in pairs]
        selector.candidates.remove(index)
    return cells
