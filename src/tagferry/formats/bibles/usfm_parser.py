r"""Extract the verse text from a USFM document.

This scans for markers and builds no tree. usfmtc's parser takes over a minute for a Bible with
attributes on every word, as eBible's English has, and lets an unclosed `\f` consume later verses.
"""

import re
from collections.abc import Iterator

from tagferry.errors import InputError
from tagferry.formats.bibles.verses import REMOVED_MARKUP, Reference, Verse
from tagferry.formats.files import split_lines

# Paragraph markers, without their level numbers.
_BODY_MARKERS = frozenset(
    "p m po pr cls pmo pm pmc pmr pi mi nb pc ph b q qr qc qm lh li lf lim tr".split()  # noqa: SIM905
)
_NON_BODY_MARKERS = (
    "ide usfm sts restore h toc toca mt mte ms mr s sr r d sp sd cl cp cd qa qd lit periph "
    "imt imte is ip ipi im imi ipq imq ipr ipc iq ib ili iot io iex ie"
)
_STRUCTURAL_NAMES = "|".join(["id", "c", "v", *sorted(_BODY_MARKERS), *_NON_BODY_MARKERS.split()])
_STRUCTURAL_MARKER = re.compile(
    rf"\\((?:{_STRUCTURAL_NAMES})(?=\d?(?![\w*-]))|[cv](?=\d))(?:(?<![cv])\d)?"
)
_PERIPHERAL_BOOK = re.compile("XX.|FRT|BAK|OTH|INT|CNC|GLO|TDX|NDX")

# Notes, figures, quotation sources and printed numbers. Each extends to its closing marker or, if
# that is missing, at most to the next structural marker or the next marker of its own name.
_NOTE_NAMES = ("f", "fe", "ef", "efe", "x", "ex", "fig")
_NUMBER_NAMES = ("ca", "va", "vp")
_ANNOTATION = re.compile(
    rf"\\\+?({'|'.join(_NOTE_NAMES + _NUMBER_NAMES)}|rq|fm|pro)(?![\w*])"
    rf"((?:[^\\]++|\\(?!\+?\1\b|(?:{_STRUCTURAL_NAMES})\d?(?![\w*-])|[cv]\d))*+)(\\\+?\1\*)?"
)
# An unclosed note ends at the last closer of any note marker on its line, or else with the line.
_UNCLOSED_NOTE = re.compile(r"\A(?:.*\\(?:f\w*|x\w*|e[fx]e?)\*|.*)")
_REMARK = re.compile(r"\\rem\b.*?(?=\\(?:id|c|v)\s|$)", re.MULTILINE)
_SIDEBAR = re.compile(r"\\esb\b.*?(?:\\esbe\b|(?=\\[cv]\s)|\Z)", re.DOTALL)
# A bar is also typed for the danda, so only these patterns make it the start of attributes.
_ATTRIBUTES = re.compile(
    r'\|(?:(?:\s*[\w-]+\s*=\s*"[^"\\]*")+(?:\s+(?=\\\+?\w*\*))?'
    r"|[^\\|]*(?=\\\+?(?:w[gha]?|rb|jmp|xt|ref|k|)\*))"
)
_MARKED_WORD = re.compile(r"\\\+?w ([^\\|]*+)(?:\|[^\\]*+)?\\\+?w\*")
_ADJACENT_WORDS = re.compile(r"w\*(?=\\\+?w )")
_TABLE_CELL = re.compile(r"\\t[ch][rc]?\d[\d-]*\*?")
# Markers that never stand inside a word: milestones, page breaks, and the start of a quotation or
# of a list value.
_WORD_BOUNDARY = re.compile(
    r"\\(?:[\w-]+\s*\\\*|\+?(?:wj|qs|qt|lik|liv\d?|litl|pb)(?:\s|(?![\w*-])))",
    re.ASCII,
)
_CHARACTER_MARKER = re.compile(r"\\\+?[\w-]*(?:\*|\s?)", re.ASCII)
_NUMBER = r"(\d{1,3})(?!\d)([a-z](?![^\W\d]))?"
_VERSE_NUMBER = re.compile(rf"\s*{_NUMBER}(?:[\u200e\u200f]?[-–,]{_NUMBER})*[.,]?")
_UNNUMBERED_MARKER = re.compile(r"\\[cv](?![^\W\d]|\*|\s*\d{1,3}(?!\d))")


def parse_verses(text: str, file_name: str) -> Iterator[Verse]:
    """Yield the verses of a document, without notes, headings or markers."""
    text = "\n".join(split_lines(text))
    _validate_markers(text, file_name)
    # Word markers are most of a large Bible's markup, so they are removed in one early pass.
    text = _MARKED_WORD.sub(r"\1", _ADJACENT_WORDS.sub(rf"\g<0>{REMOVED_MARKUP}", text))
    text = _ANNOTATION.sub(_remove_annotation, _SIDEBAR.sub(" ", _REMARK.sub("", text)))
    parts = _STRUCTURAL_MARKER.split(_ATTRIBUTES.sub("", text) + r"\id ")  # Ends the last verse.
    book, chapter = "", 1  # A book of one chapter may have no \c.
    verse: Verse | None = None
    fragments: list[str] = []
    for marker, content in zip(parts[1::2], parts[2::2], strict=True):
        if marker in ("id", "c", "v") and verse:
            yield Verse(verse.references, _remove_markers(" ".join(fragments)), verse.is_part)
            verse = None
        if marker == "id":
            book, chapter = content.lstrip()[:3].upper(), 1
        elif marker in _BODY_MARKERS:
            fragments.append(content)
        elif marker in ("c", "v") and (number := _VERSE_NUMBER.match(content)):
            if marker == "c":
                chapter = int(number[1])
            elif not _PERIPHERAL_BOOK.fullmatch(book):
                verse, fragments = _create_verse(book, chapter, number), [content[number.end() :]]


def _remove_annotation(match: re.Match[str]) -> str:
    """Return what remains of an annotation: of an unclosed one, whatever may be verse text."""
    name, content, closer = match.groups()
    if closer:
        return REMOVED_MARKUP
    if name in _NOTE_NAMES:
        content = _UNCLOSED_NOTE.sub("", content)
    elif name in _NUMBER_NAMES:
        content = re.sub(r"^\s*\d\S*", "", content)
    return f" {_ANNOTATION.sub(_remove_annotation, content)}"


def _create_verse(book: str, chapter: int, number: re.Match[str]) -> Verse:
    first, last = sorted((int(number[1]), int(number[3] or number[1])))
    references = tuple(Reference(book, chapter, verse) for verse in range(first, last + 1))
    return Verse(references, "", is_part=bool(number[2]))


def _remove_markers(text: str) -> str:
    if "\\" in text:
        text = _WORD_BOUNDARY.sub(REMOVED_MARKUP, _TABLE_CELL.sub(" ", text))
        text = _CHARACTER_MARKER.sub("", text)
    # USFM writes a no-break space as ~ and an optional line break as //.
    return text.replace("~", " ").replace("//", " ")


def _validate_markers(text: str, file_name: str) -> None:
    def create_error(marker: re.Match[str], message: str) -> InputError:
        return InputError.at_line(file_name, text.count("\n", 0, marker.start()) + 1, message)

    first_verse = re.search(r"\\v\s*\d", text)
    if first_verse and not re.search(r"\\id\s+\w{3}", text[: first_verse.start()]):
        message = r"no book is named. Start the file with a line like \id MRK."
        raise create_error(first_verse, message)
    if marker := _UNNUMBERED_MARKER.search(text):
        excerpt = text[marker.end() : marker.end() + 20].partition("\n")[0].strip()
        message = f"{marker[0]} is followed by {excerpt!r}. Add its chapter or verse number."
        raise create_error(marker, message)
