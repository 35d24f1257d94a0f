"""Verses and their references, as every Bible reader returns them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

lazy import regex

from tagferry.errors import InputError
from tagferry.formats.records import Text

type Chapter = tuple[str, int]
"""A book's USFM code and a chapter number."""

REMOVED_MARKUP = "\0"
"""A reader's marker for removed markup that may have been the only boundary between two words."""

_LETTER = re.compile(r"[^\W\d_]")
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"


class Reference(NamedTuple):
    """A verse's reference. Chapter 0 holds the lines of a file that has no references."""

    book: str
    chapter: int
    verse: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.verse}" if self.chapter else f"line {self.verse}"


class Verse(NamedTuple):
    """The text of one verse, or of a bridge of several."""

    references: tuple[Reference, ...]
    text: str
    is_part: bool = False
    """Whether this is a lettered part, such as 4b."""


def format_references(references: Sequence[Reference]) -> str:
    """Format a range of verses, as in "MRK 1:4", "MRK 1:4-6" or "MRK 1:45-2:1"."""
    first, last = references[0], references[-1]
    if first == last:
        return str(first)
    if first[:2] == last[:2]:
        return f"{first}-{last.verse}"
    return f"{first}-{last.chapter}:{last.verse}"


def join_verses(verses: Sequence[Verse]) -> Verse:
    """Join consecutive verses into one bridge."""
    if len(verses) == 1:
        return verses[0]
    references = dict.fromkeys(reference for verse in verses for reference in verse.references)
    return Verse(tuple(references), " ".join(verse.text for verse in verses))


def normalize_verses(verses: Iterable[Verse], file_name: str) -> list[Verse]:
    """Normalize whitespace, join lettered parts, and drop empty verses and placeholders.

    A placeholder, such as "..." or "[21]", is a verse without any letter.
    """
    normalized: list[Verse] = []
    for references, text, is_part in verses:
        if not _LETTER.search(text):
            continue
        verse = Verse(references, _normalize_text(text))
        if is_part and normalized and references[0] in normalized[-1].references:
            verse = join_verses([normalized.pop(), verse])
        normalized.append(verse)
    if not normalized:
        message = "it has no verse with any text. Check that this is the right file."
        raise InputError.at_line(file_name, None, message)
    return normalized


def _normalize_text(text: str) -> str:
    if REMOVED_MARKUP in text:
        text = _compile_word_boundary().sub(" ", text).replace(REMOVED_MARKUP, "")
    return " ".join(text.replace("¶", " ").split())


@cache
def _compile_word_boundary() -> regex.Pattern[str]:
    """Compile a pattern for removed markup between two words of a script that uses spaces."""
    word_end = rf"[\w,.;:!?”»)\]।]{REMOVED_MARKUP}"
    word_start = rf"[“«(\[¿¡]*(?![{_UNSPACED_SCRIPTS}])[\p{{L}}\d]"
    return regex.compile(rf"{REMOVED_MARKUP}(?<={word_end}){REMOVED_MARKUP}*(?={word_start})")


def describe_books(verses: Iterable[Verse]) -> str:
    """List the books of some verses, as in "MAT MRK" or "27 books, MAT to REV"."""
    books = list(dict.fromkeys(verse.references[0].book for verse in verses))
    if len(books) > 3:
        return f"{len(books)} books, {books[0]} to {books[-1]}"
    return " ".join(books) or "no references"


def build_text(file_name: str, format_name: str, verses: list[Verse]) -> Text:
    """Convert normalized verses to a text, with a segment for each verse or bridge."""
    return Text(
        file_name,
        [verse.text for verse in verses],
        locations=[format_references(verse.references) for verse in verses],
        layout=f"{format_name} ({describe_books(verses)})",
    )
