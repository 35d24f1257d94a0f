"""Tagged text as a table: one word per row, and an empty row after each sentence."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagferry.errors import InputError
from tagferry.formats.input_file import InputFile
from tagferry.formats.label_table import (
    create_word_selector,
    get_label_cells,
    select_tag_column,
    select_word_column,
)
from tagferry.formats.labels import Labels
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Text

_SENTENCE_HEADER = r"sent(ence)?( (id|number|no))?"


class _Row(NamedTuple):
    line: int
    word: str
    label: str
    xpos: str
    sentence_id: str
    is_comment: bool


def read_gold(file: InputFile, options: ReadOptions, labels: Labels) -> Text:
    """Read the words and their labels. A column of sentence ids may replace the empty rows."""
    selector = create_word_selector(file, options, labels)
    table = selector.table
    sentence_column = selector.find("sentence", selector.match_headers(_SENTENCE_HEADER))
    xpos_column = None
    if "tag" not in selector.assigned and selector.match_headers("upos")(selector.candidates):
        xpos_column = selector.find("xpos", selector.match_headers("xpos"))
    tag_column = select_tag_column(selector, labels)
    words = table.columns[select_word_column(selector, options.language)]
    cells = get_label_cells(selector, tag_column, labels)
    xpos, sentence_ids = (
        [""] * len(table) if column is None else table.columns[column]
        for column in (xpos_column, sentence_column)
    )
    comments = (
        word == "-DOCSTART-" or (first.startswith("#") and not label)
        for first, word, label in zip(table.columns[0], words, cells, strict=True)
    )
    rows = map(_Row, table.lines, words, cells, xpos, sentence_ids, comments, strict=True)
    sentences = list(_group_sentences(rows, file.name, is_label_required=not table.headers))
    forms = [[row.word for row in sentence] for sentence in sentences]
    locations = [f"line {sentence[0].line}" for sentence in sentences]
    if xpos_column is None:
        masks = [[labels.get_gold_mask(row.label, row.line) for row in s] for s in sentences]
    else:
        masks = [
            [labels.get_xpos_mask(row.xpos.strip("_"), row.label, row.line) for row in sentence]
            for sentence in sentences
        ]
    segments = list(map(" ".join, forms))
    return Text(file.name, segments, forms, masks, locations, layout=selector.describe_layout())


def _group_sentences(
    rows: Iterable[_Row], name: str, *, is_label_required: bool
) -> Iterator[list[_Row]]:
    sentence: list[_Row] = []
    for row in rows:
        if row.is_comment:
            continue
        is_empty = not row.word and not row.label
        if sentence and (is_empty or row.sentence_id not in ("", sentence[0].sentence_id)):
            yield sentence
            sentence = []
        if is_empty:
            continue
        if not row.word or (is_label_required and not row.label):
            problem = f"{row.word or row.label!r} is alone, but each line needs a word and its tag."
            raise InputError.at_line(name, row.line, f"{problem} Write _ for an unknown tag.")
        sentence.append(row)
    if sentence:
        yield sentence
