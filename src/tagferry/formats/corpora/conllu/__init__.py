"""CoNLL-U. `parser` finds the lines and columns, `reader` interprets them, `writer` writes them.

They are imported on first use, so that format detection does not load Numba.
"""

import re
from collections.abc import Iterable

lazy from tagferry.formats.corpora.conllu.reader import (
    Sentence,
    build_text,
    read_dictionary,
    read_gold,
    read_sentences,
    read_source,
    read_text,
)
lazy from tagferry.formats.corpora.conllu.writer import format_allowed

__all__ = [
    "Sentence",
    "build_text",
    "format_allowed",
    "is_conllu",
    "read_dictionary",
    "read_gold",
    "read_sentences",
    "read_source",
    "read_text",
]

_FIRST_WORD_LINE = re.compile(r"(1|1-\d+|0\.1)(\t[^\t]*){7}")


def is_conllu(lines: Iterable[str]) -> bool:
    """Return whether the first line that is neither blank nor a comment starts a sentence."""
    first = next((line for line in lines if line.strip() and line[0] != "#"), "")
    return bool(_FIRST_WORD_LINE.match(first))
