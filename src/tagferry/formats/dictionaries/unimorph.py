"""UniMorph tables: a lemma, a form and its features on each line."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tagferry.errors import InputError
from tagferry.formats.dictionaries.entries import Entry, build_dictionary
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary
from tagferry.formats.tag_map import create_labels

_PARTS_OF_SPEECH = (  # The subtypes of V come first, as a bundle may have a plain V too.
    "V.PTCP", "V.MSDR", "V.CVB", "PROPN", "AUX", "N", "V", "ADJ", "ADV", "PRO",
    "CLF", "ART", "DET", "ADP", "COMP", "CONJ", "NUM", "PART", "INTJ",
)  # fmt: skip
_ROW = re.compile(r"[^\t]+\t[^\t]+\t[A-Z0-9.]+[;|][A-Z0-9]\S*\s*(\t.*)?")


def is_unimorph(lines: Iterable[str]) -> bool:
    """Return whether most of `lines` have a feature bundle in their third column."""
    rows = [line for line in lines if line.strip()]
    return 2 * sum(bool(_ROW.fullmatch(row)) for row in rows) > len(rows)


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read each form and each lemma with its part of speech."""
    labels = create_labels(file.name, options)
    return build_dictionary(_read_entries(file), labels, layout="UniMorph")


def _read_entries(file: InputFile) -> Iterator[Entry]:
    previous_lemma = ("", "")
    for number, line in enumerate(file.stream_lines(), 1):
        cells = line.split("\t")
        if len(cells) >= 3:
            label = _get_label(cells[2])
            yield number, cells[1].strip(), label
            # The lemma of a participle is a plain verb.
            if (lemma := (cells[0].strip(), label.partition(".")[0])) != previous_lemma:
                yield number, *lemma
                previous_lemma = lemma
        elif line.strip() and not line.startswith("#"):
            message = "a UniMorph line has a lemma, a form and features. Separate them with tabs."
            raise InputError.at_line(file.name, number, message)


@lru_cache(maxsize=10_000)
def _get_label(bundle: str) -> str:
    """Return a bundle's part of speech, in lower case because it is not a UPOS tag."""
    features = re.split(r"[;|]", bundle.strip().upper())
    return next((pos for pos in _PARTS_OF_SPEECH if pos in features), features[0]).lower()
