"""OSIS XML: verses as containers, or between `sID` and `eID` milestones."""

import re
from collections.abc import Iterator

from tagferry.errors import InputError
from tagferry.formats.bibles.verses import (
    REMOVED_MARKUP,
    Reference,
    Verse,
    build_text,
    normalize_verses,
)
from tagferry.formats.bibles.versification import get_books
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Text
from tagferry.formats.xml import Element, get_line_number, get_local_name, read_elements

# OSIS names of the books, in the order of `get_books`.
_BOOK_NAMES = """
Gen Exod Lev Num Deut Josh Judg Ruth 1Sam 2Sam 1Kgs 2Kgs 1Chr 2Chr Ezra Neh Esth Job Ps Prov Eccl
Song Isa Jer Lam Ezek Dan Hos Joel Amos Obad Jonah Mic Nah Hab Zeph Hag Zech Mal Matt Mark Luke
John Acts Rom 1Cor 2Cor Gal Eph Phil Col 1Thess 2Thess 1Tim 2Tim Titus Phlm Heb Jas 1Pet 2Pet 1John
2John 3John Jude Rev Tob Jdt EsthGr Wis Sir Bar EpJer PrAzar Sus Bel 1Macc 2Macc 3Macc 4Macc 1Esd
2Esd PrMan AddPs
"""
_REFERENCE = re.compile(r"(?:[\w.]+:)?(\w+)\.(\d{1,3})\.(\d{1,3})(!\w+|[a-z])?")
_PARATEXTS = {"header", "note", "title", "head", "speaker", "figure", "rdg"}
_BLOCKS = {"div", "p", "l", "lg", "lb", "list", "item", "label", "row", "cell", "closer", "salute"}
_SECONDARY_VARIANT = re.compile(r"x-(class:)?[2-9]")


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read a Bible with a segment for each verse or bridge."""
    return build_text(file.name, "OSIS", normalize_verses(read_verses(file), file.name))


def read_verses(file: InputFile) -> list[Verse]:
    """Read the verses, without notes, headings or secondary variant readings."""
    book_codes = dict(zip(_BOOK_NAMES.lower().split(), get_books(), strict=False))
    verses: list[tuple[Verse, list[str]]] = []
    fragments: list[str] = []
    for root in read_elements(file.path, "osis"):
        for item in _traverse_element(root):
            if isinstance(item, str):
                fragments.append(item)
            else:
                fragments = []
                if item is not None:
                    verses.append((_create_verse(item, book_codes, file.name), fragments))
    return [verse._replace(text="".join(fragments)) for verse, fragments in verses]


def _traverse_element(element: Element) -> Iterator[str | Element | None]:
    """Yield in document order: text, each element that starts a verse, and None where one ends."""
    name, kind = get_local_name(element), element.get("type")
    if name in ("verse", "chapter") or kind == "book":
        yield element if name == "verse" and "eID" not in element.attrib else None
    elif name in _PARATEXTS and element.find(".//{*}verse") is None:
        yield REMOVED_MARKUP
        return
    elif kind == "x-variant" and _SECONDARY_VARIANT.fullmatch(element.get("subType", "")):
        return
    padding = " " if name in _BLOCKS else ""
    yield padding + (REMOVED_MARKUP if name == "milestone" else "")
    yield element.get("marker", "") + (element.text or "")
    follows_word = False
    for child in element:
        is_word = get_local_name(child) == "w"
        if follows_word and is_word:
            yield REMOVED_MARKUP
        yield from _traverse_element(child)
        yield child.tail or ""
        follows_word = is_word and not child.tail
    yield padding
    if name == "verse" and (element.text or len(element)):
        yield None


def _create_verse(element: Element, book_codes: dict[str, str], file_name: str) -> Verse:
    """Create a verse without text from an element's `osisID`, which may list ranges."""
    identifier = element.get("osisID") or element.get("sID") or ""
    references: list[Reference] = []
    is_part = False
    for span in identifier.split() or [""]:
        ends = [_REFERENCE.fullmatch(end) for end in span.split("-")]
        if not (first := ends[0]) or not (last := ends[-1]):
            message = f"{identifier!r} is not a verse's osisID. Write it like Mark.1.4."
            raise InputError.at_line(file_name, get_line_number(element), message)
        book = book_codes.get(first[1].lower(), first[1])
        numbers = range(int(first[3]), max(int(first[3]), int(last[3])) + 1)
        is_part = is_part or (not references and bool(first[4]))
        references += (Reference(book, int(first[2]), number) for number in numbers)
    return Verse(tuple(references), "", is_part)
