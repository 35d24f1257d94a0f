"""Edit a file by splicing its bytes, so that everything outside the edits stays as it was.

A serializer would change line endings, quotes, character references and empty-element tags.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from tagferry.errors import OutputError
from tagferry.formats.files import open_binary
from tagferry.formats.input_file import InputFile

type Edit = tuple[int, int, bytes]
"""The start and end of a byte range, and its replacement in UTF-8."""

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_NOT_MARKUP = rb"!--.*?-->|!\[CDATA\[.*?\]\]>|\?.*?\?>"
_ATTRIBUTES = rb"""(?:\s(?:[^>"'/]++|"[^"]*+"|'[^']*+')*+)?"""
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def read_bytes(file: InputFile) -> bytes:
    """Return the decompressed content of a file. That of a pipe is converted to UTF-8."""
    if _is_pipe(file):
        return "".join(file.read_blocks()).encode()
    with open_binary(file.path) as stream:
        return stream.read()


def open_text(file: InputFile) -> tuple[str, Editor]:
    """Return the decoded content of a text file, and an editor for it."""
    text = "".join(file.read_blocks())
    if _is_pipe(file):
        return text, Editor(text.encode(), is_xml=False)
    return text, Editor(read_bytes(file), file.encoding, is_xml=False)


def _is_pipe(file: InputFile) -> bool:
    return file.path == "-" or not Path(file.path).is_file()


class Editor:
    """The content of a file in UTF-8, which is converted back after it has been edited."""

    def __init__(self, content: bytes, encoding: str | None = None, *, is_xml: bool) -> None:
        if is_xml and (declared := _DECLARED_ENCODING.match(content)):
            encoding = declared[1].decode()
        marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if content.startswith(mark))
        # These codecs keep a byte-order mark as U+FEFF, so it is written back.
        self._encoding = codecs.lookup(next(marked, encoding or "utf-8")).name.removesuffix("-sig")
        self._errors = "xmlcharrefreplace" if is_xml else "strict"
        is_utf8 = self._encoding == "utf-8"
        self.data = content if is_utf8 else content.decode(self._encoding).encode()
        self.newline = match[0] if (match := re.search(rb"\r\n?|\n", self.data)) else b"\n"

    def apply(self, edits: Iterable[Edit]) -> bytes:
        """Return the edited file in its original encoding. The edits must not overlap."""
        view, position = memoryview(self.data), 0
        parts: list[bytes | memoryview] = []
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            parts += view[position:start], replacement
            position = end
        edited = b"".join([*parts, view[position:]])
        if self._encoding == "utf-8":
            return edited
        try:
            return edited.decode().encode(self._encoding, self._errors)
        except UnicodeEncodeError as error:
            raise OutputError(
                f"a label has {error.object[error.start]!r}, which the input's encoding "
                f"{self._encoding} cannot represent. Save the input as UTF-8."
            ) from None

    def find_line_ends(self) -> list[int]:
        """Return the offset at which each line's ending starts, as `split_lines` counts lines."""
        is_carriage_return = self.data.count(b"\r") > 2 * self.data.count(b"\n")
        endings = re.finditer(rb"\r\n?|\n" if is_carriage_return else rb"\r?\n", self.data)
        return [*(ending.start() for ending in endings), len(self.data)]


class Span(NamedTuple):
    """The byte offsets of an XML element and of its content."""

    start: int
    content_start: int
    content_end: int
    end: int


@cache
def _compile_tag_pattern(names: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"<(?:%b|(/?)(?:%b)%b(/?)>)" % (_NOT_MARKUP, names, _ATTRIBUTES), re.DOTALL)


def find_elements(data: bytes, names: bytes, parent: Span | None = None) -> Iterator[Span]:
    """Yield the outermost elements with one of `names` (`a|b`) in well-formed XML."""
    bounds = (parent.content_start, parent.content_end) if parent else (0, len(data))
    depth, opening = 0, (0, 0)
    for tag in _compile_tag_pattern(names).finditer(data, *bounds):
        is_end, is_empty = tag.groups()
        if is_end:
            depth -= 1
            if not depth:
                yield Span(*opening, *tag.span())
        elif is_empty:
            if not depth:
                yield Span(tag.start(), tag.end(), tag.end(), tag.end())
        elif is_end is not None:
            if not depth:
                opening = tag.span()
            depth += 1


def get_indentation(data: bytes, offset: int) -> bytes:
    """Return the line ending and the indentation before `offset`, or b"" if it starts no line."""
    before = data[max(0, offset - 200) : offset]
    content = before.rstrip(b" \t")
    if content.endswith(b"\r\n"):
        return before[len(content) - 2 :]
    return before[len(content) - 1 :] if content.endswith((b"\n", b"\r")) else b""


def append_children(data: bytes, parent: Span, lines: Iterable[tuple[int, str]]) -> Edit:
    """Return the edit that adds (depth, markup) lines at the end of an element, indented alike."""
    outer = get_indentation(data, parent.start)
    first_child = data.find(b"<", parent.content_start, parent.content_end)
    inner = get_indentation(data, first_child) if first_child >= 0 else outer and outer + b"  "
    markup = format_lines(lines, inner, inner.removeprefix(outer))
    if parent.content_start == parent.end:
        name = data[parent.start + 1 : parent.end - 2].split()[0]
        return parent.end - 2, parent.end, b">%b%b</%b>" % (markup, outer, name)
    offset = parent.content_end - len(get_indentation(data, parent.content_end))
    return offset, offset, markup


def format_lines(lines: Iterable[tuple[int, str]], indentation: bytes, step: bytes) -> bytes:
    """Join (depth, markup) lines. Each starts with `indentation` and `step` for each level."""
    prefix, level = indentation.decode(), step.decode().lstrip("\r\n")
    return "".join([f"{prefix}{level * depth}{markup}" for depth, markup in lines]).encode()


def escape_xml(text: str) -> str:
    """Return text for XML content or a double-quoted attribute. Control characters are dropped."""
    return escape(_NOT_XML.sub("", text), {'"': "&quot;"})
