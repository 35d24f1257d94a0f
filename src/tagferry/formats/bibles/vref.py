"""The eBible corpus's format: one verse per line, with a fixed line for every verse."""

from functools import cache
from itertools import islice
from pathlib import Path

from tagferry.formats.bibles.verses import Reference, Verse, build_text, normalize_verses
from tagferry.formats.bibles.versification import get_verse_counts
from tagferry.formats.files import stream_lines
from tagferry.formats.input_file import FileHead, InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Text

LINE_COUNT = 41_899

_RANGE_MARKER = "<range>"  # Stands for a verse whose text is part of the previous line.
_TRAILING_BLANK_COUNT = 100  # The last lines belong to Enoch, which translations leave blank.
# The format has Original numbering, but a Greek Esther of its own.
_GREEK_ESTHER_COUNTS = {("ESG", 8): 41, ("ESG", 10): 14}
_ABSENT_VERSES = {("ESG", 4, 6), ("ESG", 9, 5), ("ESG", 9, 30)}
# The verse counts of the last books, which usfmtc's parser ignores.
_FINAL_BOOKS = {
    "ODA": "19 43 10 19 12 8 20 37 22 9 11 15 4 46",
    "PSS": "8 37 12 25 19 6 10 34 11 8 9 6 12 10 13 15 46 12",
    "EZA": "36 52 56 59 139 63 47 60 46 51 58 48",
    "JUB": "26 17 19 24 36 34 37 40 27 48 39 56 34 55 20 28 30 31 59 66 30 38 59 30 50 48 37 38 "
    "27 29 31 24 30 20",
    "ENO": "28 42 30 88 40 42 39 46 42 16 19 40 34 35 45 41 69 42 29 53 57 14 26 16 30 37 21 34 "
    "28 23 29 82 59 49 36 30 34 36 24 40 22 16",
}


@cache
def get_references() -> list[Reference]:
    """Return the reference of each line."""
    final_counts = {
        (book, chapter): int(count)
        for book, counts in _FINAL_BOOKS.items()
        for chapter, count in enumerate(counts.split(), 1)
    }
    counts = {**get_verse_counts("org"), **_GREEK_ESTHER_COUNTS, **final_counts}
    return [
        Reference(book, chapter, verse)
        for (book, chapter), count in counts.items()
        for verse in range(1, count + 1)
        if (book, chapter, verse) not in _ABSENT_VERSES
    ]


def is_vref(head: FileHead) -> bool:
    """Return whether a file has this format's length and trailing blanks, or a range marker."""
    lines = head.lines
    # Inspecting a pipe would consume it, and binary or undecodable content is not this format.
    if Path(head.path).is_file() and "\0" not in head.text and "\ufffd" not in head.text[:-1]:
        all_lines = stream_lines(head.path, encoding=head.encoding)
        lines = list(islice(all_lines, LINE_COUNT + _TRAILING_BLANK_COUNT))
    ends_blank = not "".join(lines[LINE_COUNT - _TRAILING_BLANK_COUNT :]).strip()
    return (len(lines) >= LINE_COUNT and ends_blank) or _RANGE_MARKER in map(str.strip, lines)


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read a Bible with a segment for each verse or bridge."""
    return build_text(file.name, "vref", normalize_verses(read_verses(file), file.name))


def read_verses(file: InputFile) -> list[Verse]:
    """Read a verse from each line. In an excerpt, line numbers serve as references."""
    lines = [line.strip() for line in file.stream_lines()]
    if _is_complete(lines):
        references = get_references()
    else:
        references = [Reference("", 0, index + 1) for index in range(len(lines))]
    # Any lines or references that are left over are blank.
    rows = list(zip(references, lines, strict=False))
    # Range markers also fill chapters and books that were not translated.
    real_chapters = {reference[:2] for reference, line in rows if line != _RANGE_MARKER}
    verses: list[Verse] = []
    for reference, line in rows:
        if line != _RANGE_MARKER:
            verses.append(Verse((reference,), line))
        elif (
            verses
            and verses[-1].references[0].book == reference.book
            and reference[:2] in real_chapters
        ):
            verses[-1] = Verse((*verses[-1].references, reference), verses[-1].text)
        else:
            verses.append(Verse((reference,), ""))
    return verses


def _is_complete(lines: list[str]) -> bool:
    """Editors add and trim trailing blank lines. If the text ends with a book, no line moved."""
    if len(lines) == LINE_COUNT:
        return True
    end = max((number for number, line in enumerate(lines, 1) if line), default=0)
    return 0 < end < LINE_COUNT and get_references()[end - 1].book != get_references()[end].book
