"""The ExampleTable of a CLDF dataset: a CSV file with one glossed sentence in each row.

A cell with a value for each word has tabs between the values. Tagferry adds such a column,
`Guessed_Part_Of_Speech`. A guess in it starts with `*`, and a label without one counts as assigned.
"""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from tagferry.errors import InputError
from tagferry.formats.files import MAX_LINE_LENGTH, split_lines
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Sentence, TaggedWord, Word, WritableDocument
from tagferry.formats.interlinear.editing import Edit, Editor, open_text
from tagferry.formats.interlinear.roles import (
    assign_roles,
    describe_layout,
    infer_language,
    match_tiers,
    normalize_language,
    split_name,
)
from tagferry.formats.interlinear.words import (
    collapse_spaces,
    create_word,
    describe_unmatched_lines,
    format_guess,
    is_word,
    parse_guess,
    split_words,
    strip_punctuation,
    validate_guess_count,
)
from tagferry.formats.options import ReadOptions

GUESS_COLUMN = "Guessed_Part_Of_Speech"
_ROLES = {
    "primary text": "text",
    "analyzed word": "word",
    "gloss": "gloss",
    "pos": "pos",
    "upos": "pos",
}
_MAX_TITLE_LINES = 5
# Meta_Language_ID refers to a row of the LanguageTable, whose ID is often the Glottocode.
_GLOTTOCODES = {
    "stan1293": "en",
    "stan1288": "es",
    "stan1290": "fr",
    "indo1316": "id",
    "port1283": "pt",
    "russ1263": "ru",
}


class _Row(NamedTuple):
    line: int
    end_line: int
    cells: list[str]


@dataclass
class CldfDocument(WritableDocument):
    """An ExampleTable. Each row after the header is a sentence, which may be empty."""

    editor: Editor
    separator: str
    rows: list[_Row]
    """The header, followed by the row of each sentence."""
    word_flags: list[list[bool]]
    """For each row, whether each value of its list of words is a word."""

    def render(self, tagged: Sequence[Sequence[TaggedWord]]) -> bytes:
        header, *rows = self.rows
        is_new = GUESS_COLUMN not in header.cells
        column = len(header.cells) if is_new else header.cells.index(GUESS_COLUMN)
        values = [GUESS_COLUMN]
        for row, flags, sentence, words in zip(
            rows, self.word_flags, self.sentences, tagged, strict=True
        ):
            old_cells = "".join(row.cells[column : column + 1]).split("\t")
            pairs = zip(sentence.words, words, strict=True)
            labels = (format_guess(old, new, old_cells) for old, new in pairs)
            values.append("\t".join([next(labels) if flag else "" for flag in flags]))
        return self.editor.apply(self._set_column(column, values))

    def _set_column(self, column: int, values: list[str]) -> Iterator[Edit]:
        line_ends = self.editor.find_line_ends()
        for row, value in zip(self.rows, values, strict=True):
            end = line_ends[row.end_line - 1]
            old = self._format_cells(["", *row.cells[column:]])
            if len(row.cells) <= column:
                yield end, end, self._format_cells([""] * (column + 1 - len(row.cells)) + [value])
            elif self.editor.data.endswith(old, 0, end):
                yield end - len(old), end, self._format_cells(["", value, *row.cells[column + 1 :]])
            elif row.cells[column] != value:  # Another program has changed the row's quoting.
                cells = [*row.cells[:column], value, *row.cells[column + 1 :]]
                yield line_ends[row.line - 2], end, self.editor.newline + self._format_cells(cells)

    def _format_cells(self, cells: list[str]) -> bytes:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=self.separator).writerow(cells)
        return buffer.getvalue().removesuffix("\r\n").encode()


def read_interlinear(file: InputFile, options: ReadOptions) -> CldfDocument:
    """Read an ExampleTable. Here, `tiers` names columns."""
    text, editor = open_text(file)
    separator, rows = _parse_rows(split_lines(text), file.name)
    names = [name.strip() for name in rows[0].cells]
    listing = f"Its columns are {', '.join(names)}."
    selected = match_tiers(options.tiers, {name: [name] for name in names}, file.name, listing)
    roles = assign_roles({name: _infer_column_role(name) for name in names}, selected)
    columns = {
        role: [name for name in names if roles[name] == role][
            : None if role == "translation" else 1
        ]
        for role in ("text", "word", "gloss", "pos", "translation")
    }
    meta_column = next((n for n in names if split_name(n) == ("meta", "language", "id")), "")
    sentences, word_flags, languages, unmatched = [], [], {}, []
    for row in rows[1:]:
        cells = dict(zip(names, row.cells, strict=False))
        primary, analyzed, glosses, labels = (
            "".join(cells.get(name, "") for name in columns[role])
            for role in ("text", "word", "gloss", "pos")
        )
        forms = _split_list(analyzed) or [word.form for word in split_words(primary)]
        lists = [_split_list(cell) for cell in (glosses, labels, cells.get(GUESS_COLUMN, ""))]
        validate_guess_count(lists[-1], len(forms), file.name, row.line)
        if any(len(values) not in (0, len(forms)) for values in lists[:-1]):
            unmatched.append(row.line)
        words, flags = _create_words(forms, lists)
        translations = {}
        for name in columns["translation"]:
            code = cells.get(meta_column, "").strip()
            language = infer_language(name) or _GLOTTOCODES.get(code) or normalize_language(code)
            if translation := collapse_spaces(cells.get(name)):
                translations[language or name], languages[language or name] = translation, language
        sentence_text = collapse_spaces(primary) or " ".join([word.form for word in words])
        sentences.append(
            Sentence(f"line {row.line}", sentence_text * bool(words), words, translations)
        )
        word_flags.append(flags)
    strip_punctuation(sentences)
    layout = describe_layout("CLDF examples", columns)
    return CldfDocument(
        file.name,
        sentences,
        layout,
        languages,
        None,
        editor,
        separator,
        rows,
        word_flags,
        warnings=describe_unmatched_lines(file.name, unmatched),
    )


def _infer_column_role(name: str) -> str | None:
    words = " ".join(split_name(name))
    is_translation = words.startswith(("translated text", "translation")) and "comment" not in words
    return "translation" if is_translation else _ROLES.get(words)


def _parse_rows(lines: list[str], name: str) -> tuple[str, list[_Row]]:
    """Return the separator, and the rows that are not empty, from the header on."""
    top = enumerate(lines[: _MAX_TITLE_LINES + 1])
    start = next((index for index, line in top if "primary text" in " ".join(split_name(line))), 0)
    # Only the header shows the separator: in other rows, tabs separate the words in a cell.
    separator = max(",;\t", key="".join(lines[start : start + 1]).count)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    content = (f"{line}\n" for line in islice(lines, start, None))
    reader = csv.reader(content, delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], start + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                rows.append(_Row(line, start + reader.line_num, cells))
                if any(map(str.strip, cells[len(rows[0].cells) :])):
                    problem = f"the row has {len(cells)} cells, but the header has fewer."
                    remedy = f"Put each cell that has a {separator!r} in quotation marks."
                    raise InputError.at_line(name, line, f"{problem} {remedy}")
            line = start + reader.line_num + 1
    except csv.Error as error:
        remedy = "Put the whole cell in quotation marks, and double those inside it."
        raise InputError.at_line(name, line, f"this is not valid CSV ({error}). {remedy}") from None
    if not rows:
        raise InputError.at_line(name, None, "the file is empty. Check that it is the right file.")
    return separator, rows


def _split_list(cell: str) -> list[str]:
    """Split a cell into its values. Some datasets have spaces or a literal `\\t` for the tabs."""
    cell = cell.replace("\\t", "\t")
    values = cell.split("\t") if "\t" in cell else filter(None, cell.strip().split(" "))
    return list(map(collapse_spaces, values))


def _create_words(forms: list[str], lists: list[list[str]]) -> tuple[list[Word], list[bool]]:
    """Return a row's words, and whether each of `forms` is one."""
    glosses, labels, guesses = (
        values if len(values) == len(forms) else [""] * len(forms) for values in lists
    )
    flags = list(map(is_word, forms))
    words = [
        create_word(form, gloss, label or parse_guess(guess))
        for form, gloss, label, guess, flag in zip(
            forms, glosses, labels, guesses, flags, strict=True
        )
        if flag
    ]
    return words, flags
