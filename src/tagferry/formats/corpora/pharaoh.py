"""Word links from another aligner, in Pharaoh format: "0-0 1-2" for each pair of lines."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from tagferry.errors import InputError
from tagferry.formats.records import Bitext

type Links = list[tuple[int, int]]

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_WORD = re.compile(r"[^ \t\r\f\v]+")


def add_links(bitext: Bitext, lines: list[str], name: str) -> Bitext:
    """Return a bitext with its links, and with the words that they index."""
    pair_count = len(bitext.source.segments)
    if len(lines) < pair_count or any(map(str.strip, lines[pair_count:])):
        problem = f"there are {len(lines):,} lines of links for {pair_count:,} pairs."
        remedy = "Give one line for each pair, empty if it has no links."
        raise InputError.at_line(name, min(len(lines), pair_count) + 1, f"{problem} {remedy}")
    lines = _strip_pair_ids(lines[:pair_count])
    links = [_parse_links(line, name, number) for number, line in enumerate(lines, 1)]
    if not any(links):
        raise InputError.at_line(name, None, "there are no links in it. Run the aligner again.")
    # Aligners in C++ keep a no-break space inside a word, and those in Python split at it.
    # A link beyond the last word shows that the aligner was of the second kind.
    source, target = _split_words(bitext, _split_at_ascii_spaces)
    if _find_invalid_link(links, source, target, name):
        source, target = _split_words(bitext, str.split)
        if error := _find_invalid_link(links, source, target, name):
            raise error
    return replace(
        bitext,
        source=replace(bitext.source, words=source),
        target=replace(bitext.target, words=target),
        links=links,
    )


def _split_words(bitext: Bitext, split: Callable[[str], list[str]]) -> list[list[list[str]]]:
    return [
        text.words or list(map(split, text.segments)) for text in (bitext.source, bitext.target)
    ]


def _strip_pair_ids(lines: list[str]) -> list[str]:
    """Remove the id and the tab with which SimAlign starts each line, if the lines have them."""
    ids = (line.partition("\t")[0].split() for line in lines if "\t" in line)
    if all(_LINK.fullmatch(item) for items in ids for item in items):
        return lines
    return [line.partition("\t")[2] if "\t" in line or line.isdigit() else line for line in lines]


def _parse_links(line: str, name: str, number: int) -> Links:
    try:
        return list(map(_parse_link, line.split()))
    except ValueError as error:
        remedy = "Write links as 0-0 1-2, with spaces between them."
        raise InputError.at_line(name, number, f"{error} {remedy}") from None


@lru_cache(maxsize=1 << 16)  # Equal links share one tuple.
def _parse_link(item: str) -> tuple[int, int]:
    if not (match := _LINK.fullmatch(item)):
        raise ValueError(f"{item[:40]!r} is not a link.")
    return int(match[1]), int(match[2])


def _split_at_ascii_spaces(segment: str) -> list[str]:
    # No white space but U+0020 is printable.
    return segment.split() if segment.isprintable() else _WORD.findall(segment)


def _find_invalid_link(
    links: list[Links], sources: list[list[str]], targets: list[list[str]], name: str
) -> InputError | None:
    for number, (pair, source, target) in enumerate(zip(links, sources, targets, strict=True), 1):
        source_count, target_count = len(source), len(target)
        for source_index, target_index in pair:
            if source_index >= source_count or target_index >= target_count:
                problem = (
                    f"link {source_index}-{target_index} is outside a pair of "
                    f"{source_count} and {target_count} words."
                )
                remedy = "Links count from 0, source first, over the words between spaces."
                return InputError.at_line(name, number, f"{problem} {remedy}")
    return None
