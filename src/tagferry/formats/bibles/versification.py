"""Versification schemes, their mappings to Original numbering, and their detection.

Original numbering follows the Hebrew and Greek texts. usfmtc ships it and English numbering, and
parses the other schemes from the files in `schemes/`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from io import StringIO
from itertools import pairwise
from typing import Any, Literal

lazy from usfmtc.versification import Versification  # type: ignore[import-untyped]

from tagferry.formats.bibles.verses import Chapter, Reference

type Scheme = Literal["eng", "org", "rsc", "rso", "vul", "lxx"]
type VerseMapping = Mapping[Reference, tuple[Reference, ...]]
"""The Original references of each verse that is numbered differently. () is no counterpart."""

SCHEMES: tuple[Scheme, ...] = ("eng", "org", "rsc", "rso", "vul", "lxx")
"""English, Original, Russian Synodal (two canons), Vulgate and Septuagint, most common first."""

_PROTOCANONICAL_BOOK_COUNT = 66


@cache
def _read_lines(scheme: Scheme) -> list[str]:
    directories = files("usfmtc"), files("tagferry.formats.bibles") / "schemes"
    paths = [directory / f"{scheme}.vrs" for directory in directories]
    texts = [path.read_text(encoding="utf-8-sig") for path in paths if path.is_file()]
    return [line for text in texts for line in text.splitlines() if not line.startswith("#")]


def _parse_lines(lines: Iterable[str]) -> Any:
    return Versification(StringIO("\n".join(lines)))


@cache
def get_verse_counts(scheme: Scheme) -> Mapping[Chapter, int]:
    """Return each chapter's last verse number, in the order of the books."""
    offsets = _parse_lines(line for line in _read_lines(scheme) if "=" not in line).vnums
    counts = {
        (book, chapter): end - start
        for book, starts in offsets.items()
        for chapter, (start, end) in enumerate(pairwise(starts), 1)
    }
    if scheme == "org":
        return counts
    return {key: n for key, n in get_verse_counts("org").items() if key[0] not in offsets} | counts


@cache
def get_books() -> tuple[str, ...]:
    """Return the USFM codes of the books, in Paratext's order."""
    return tuple(dict.fromkeys(book for book, _ in get_verse_counts("org")))


@cache
def get_verse_mapping(scheme: Scheme, book: str) -> VerseMapping:
    """Return the mapping of one book. Parsing all books at once would delay every build."""
    if book not in get_books()[:_PROTOCANONICAL_BOOK_COUNT]:
        return {}  # Editions of the other books follow no scheme closely.
    lines = (line for line in _read_lines(scheme) if line.lstrip("-").startswith(book))
    versification = _parse_lines(lines)
    return {
        _parse_reference(reference): _expand_range(original.first, original.last)
        for reference, original in versification.toorg.items()
    } | {_parse_reference(reference): () for reference in versification.exclusions}


def _parse_reference(text: str) -> Reference:
    book, chapter, verse = text.replace(":", " ").split()
    return Reference(book, int(chapter), int(verse))


def _expand_range(first: Any, last: Any) -> tuple[Reference, ...]:
    """List the verses between two of usfmtc's references. No range crosses more than a chapter."""
    if first.chapter != last.chapter:
        return tuple(Reference(end.book, end.chapter, end.verse) for end in (first, last))
    verses = range(first.verse, last.verse + 1)
    return tuple(Reference(first.book, first.chapter, verse) for verse in verses)


def find_last_verses(references: Iterable[Reference]) -> dict[Chapter, int]:
    """Return the highest verse number of each chapter."""
    return {(book, chapter): verse for book, chapter, verse in sorted(references)}


def detect_mappings(
    source: Mapping[Chapter, int], target: Mapping[Chapter, int]
) -> tuple[VerseMapping, VerseMapping]:
    """Return the mappings that bring two Bibles, given by their last verses, to one numbering.

    A book whose chapters end alike on both sides is not renumbered.
    """
    differing = {book for (book, _), _ in _find_differences(source, target)}
    source_mapping: dict[Reference, tuple[Reference, ...]] = {}
    target_mapping: dict[Reference, tuple[Reference, ...]] = {}
    if differing:
        source_ranking = _rank_schemes(source, SCHEMES)
        target_ranking = _rank_schemes(target, source_ranking)
        source_ranking = _rank_schemes(source, target_ranking)
        for book in differing:
            source_mapping |= _detect_book_mapping(source, book, source_ranking)
            target_mapping |= _detect_book_mapping(target, book, target_ranking)
    return source_mapping, target_mapping


def _find_differences(
    source: Mapping[Chapter, int], target: Mapping[Chapter, int]
) -> set[tuple[Chapter, int]]:
    """Return the last verses that only one side has, in the books that both have."""
    books = {book for book, _ in source} & {book for book, _ in target} - {""}
    return {item for item in source.items() ^ target.items() if item[0][0] in books}


def _count_matches(last_verses: Mapping[Chapter, int], scheme: Scheme) -> int:
    return len(last_verses.items() & get_verse_counts(scheme).items())


def _rank_schemes(last_verses: Mapping[Chapter, int], schemes: Iterable[Scheme]) -> list[Scheme]:
    """Sort schemes by how many chapters end as they predict. Ties keep their order."""
    return sorted(schemes, key=lambda scheme: -_count_matches(last_verses, scheme))


def _detect_book_mapping(
    bible: Mapping[Chapter, int], book: str, ranking: Iterable[Scheme]
) -> VerseMapping:
    """Take the book's best scheme, and another wherever it fits better: many Bibles mix them."""
    last_verses = {chapter: verse for chapter, verse in bible.items() if chapter[0] == book}
    best, *alternatives = _rank_schemes(last_verses, ranking)
    mapping = dict(get_verse_mapping(best, book))
    counts = dict(get_verse_counts(best))
    for scheme in alternatives:
        gains = {
            chapter: (verse == get_verse_counts(scheme).get(chapter))
            - (verse == counts.get(chapter))
            for chapter, verse in last_verses.items()
        }
        if max(gains.values()) <= 0:
            continue
        alternative = get_verse_mapping(scheme, book)
        for group in _group_chapters(last_verses, mapping, alternative):
            if sum(gains.get(chapter, 0) for chapter in group) > 0:
                mapping = {key: value for key, value in mapping.items() if key[:2] not in group}
                mapping |= {key: value for key, value in alternative.items() if key[:2] in group}
                counts |= {chapter: get_verse_counts(scheme).get(chapter, 0) for chapter in group}
    # A verse cannot move to another book that the Bible has as well.
    other_books = {other for other, _ in bible} - {book}
    return {
        reference: tuple(original for original in originals if original.book not in other_books)
        for reference, originals in mapping.items()
    }


def _group_chapters(
    chapters: Iterable[Chapter], *mappings: VerseMapping
) -> set[frozenset[Chapter]]:
    """Return the groups of chapters that share an Original chapter under any of `mappings`."""
    origins: dict[Chapter, set[Chapter]] = defaultdict(set)
    for mapping in mappings:
        for reference, originals in mapping.items():
            for original in originals:
                origins[original[:2]].add(reference[:2])
    groups = {chapter: frozenset([chapter]) for chapter in chapters}
    for original_chapter, linked in origins.items():
        # Some verses of the chapter keep their numbers, unless every scheme moves it as a whole.
        first_verse = Reference(*original_chapter, 1)
        if not all(_is_moved(first_verse, mapping) for mapping in mappings):
            linked.add(original_chapter)
        group = frozenset(linked).union(*(groups.get(chapter, ()) for chapter in linked))
        groups |= dict.fromkeys(group, group)
    return set(groups.values())


def _is_moved(reference: Reference, mapping: VerseMapping) -> bool:
    return all(original[:2] != reference[:2] for original in mapping.get(reference, [reference]))
