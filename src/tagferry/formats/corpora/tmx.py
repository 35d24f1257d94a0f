"""TMX translation memories."""

import re
from collections.abc import Iterator

from tagferry.formats.corpora.pairs import build_bitext
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Bitext
from tagferry.formats.table import Table
from tagferry.formats.xml import Element, get_line_number, get_local_name, get_text, read_elements

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# Inline codes hold the markup of the translated document. Paired codes format a span of text,
# whereas a standalone one, such as a line break, may be all that separates two words.
_PAIRED_CODES = frozenset({"bpt", "ept", "it"})
_STANDALONE_CODES = frozenset({"ph", "ut"})
_SPACE_BEFORE_PUNCTUATION = re.compile(r"(?<=\S) (?=[.,](?: |$))")
# One memory often mixes pt-BR and pt-PT. Only in Chinese does the region imply the script.
_REGION = re.compile(r"(?<!^zh)-([a-z]{2}|\d{3})$")


def read_pairs(file: InputFile, options: ReadOptions) -> Bitext:
    """Read the translation units. The `srclang` of the header is the declared source."""
    source_languages: set[str] = set()

    def read_units() -> Iterator[tuple[int, dict[str, str]]]:
        for element in read_elements(file.path, "header", "tu"):
            source_languages.add(_normalize_language(element.get("srclang", "")))
            if get_local_name(element) == "tu":
                yield get_line_number(element), _read_segments(element)

    table = Table.from_records(read_units(), file.name, "TMX")
    declared = source_languages - {"", "*all*"}
    return build_bitext(table, options, file.path, declared.pop() if len(declared) == 1 else None)


def _read_segments(unit: Element) -> dict[str, str]:
    """Return a translation unit's text by language."""
    texts: dict[str, str] = {}
    for variant in unit:
        for segment in variant:
            if get_local_name(segment) == "seg":
                language = variant.get(_XML_LANG) or variant.get("lang", "")  # TMX 1.1 has `lang`.
                texts.setdefault(_normalize_language(language), _get_segment_text(segment))
    return texts


def _get_segment_text(segment: Element) -> str:
    text = " ".join(get_text(segment, exclude=_PAIRED_CODES, separators=_STANDALONE_CODES).split())
    return _SPACE_BEFORE_PUNCTUATION.sub("", text) if len(segment) else text


def _normalize_language(code: str) -> str:
    return _REGION.sub("", code.lower().replace("_", "-"))
