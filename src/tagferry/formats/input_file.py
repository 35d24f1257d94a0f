"""An input file whose beginning can be inspected before it is read, even if it is a pipe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from tagferry.errors import InputError
from tagferry.formats.files import (
    get_display_name,
    get_suffix,
    read_blocks,
    read_prefix,
    split_lines,
)
from tagferry.formats.options import DEFAULT_OPTIONS, ReadOptions, StrPath

_HEAD_SIZE = 1 << 16
_HEAD_LINE_COUNT = 200
_XML_PROLOG = r"\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\])?\s*>)\s*)*+"
_XML_ROOT = re.compile(rf"{_XML_PROLOG}<(?:[\w.-]+:)?([\w.-]+)[\s/>]", re.DOTALL)


@dataclass(frozen=True)
class FileHead:
    """What format detection sees of a file."""

    path: StrPath
    text: str
    """The beginning of the file. Undecodable bytes are U+FFFD. Empty for a directory."""
    encoding: str | None = None

    @cached_property
    def suffix(self) -> str:
        """The lower-case extension under any compression."""
        return get_suffix(self.path)

    @cached_property
    def lines(self) -> list[str]:
        """The first lines. The last one may be incomplete."""
        return split_lines(self.text[:_HEAD_SIZE])[:_HEAD_LINE_COUNT]

    @cached_property
    def xml_root(self) -> str | None:
        """The local name of the first element, if the file starts like XML."""
        return match[1] if (match := _XML_ROOT.match(self.text)) else None

    @property
    def is_spreadsheet(self) -> bool:
        """Whether this is an Office Open XML, OpenDocument or Excel 97 workbook."""
        if self.text.startswith("PK\3\4"):
            markers = ("xl/workbook", "xl/worksheets", "opendocument.spreadsheet")
            return self.suffix in (".xlsx", ".ods") or any(mark in self.text for mark in markers)
        return self.suffix in (".xls", ".xlsx") and "\0" * 8 in self.text

    def has_header(self, header: str) -> bool:
        """Return whether the first line is delimited and has a cell with this text."""
        cells = re.split("[\t,;|]", "".join(self.lines[:1]))
        return len(cells) > 1 and header in (cell.strip(' "') for cell in cells)

    def search(self, pattern: str) -> bool:
        """Return whether a regular expression matches. `^` matches at the start of each line."""
        return bool(re.search(pattern, "\n".join(self.lines), re.MULTILINE))


class InputFile:
    """A path with its display name and encoding. The content of a pipe can be read only once."""

    def __init__(self, path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> None:
        self.path = path
        self.name = get_display_name(path)
        self.encoding = options.get_encoding(path)
        self.worksheet = options.get_columns(path).get("sheet")
        self._pipe_blocks: Iterator[str] | None = None

    @cached_property
    def head(self) -> FileHead:
        """The beginning of the file."""
        if Path(self.path).is_dir():
            text = ""
        elif self.path != "-" and Path(self.path).is_file():
            text = read_prefix(self.path, _HEAD_SIZE, encoding=self.encoding)
        else:
            text, blocks = "", read_blocks(self.path, encoding=self.encoding)
            while len(text) < _HEAD_SIZE and (block := next(blocks, "")):
                text += block
            self._pipe_blocks = chain([text], blocks)
        return FileHead(self.path, text, self.encoding)

    def read_blocks(self) -> Iterator[str]:
        """Stream the text in blocks of whole lines, with their line endings."""
        return self._pipe_blocks or read_blocks(self.path, encoding=self.encoding)

    def stream_lines(self) -> Iterator[str]:
        """Stream the lines, without their line endings."""
        return chain.from_iterable(map(split_lines, self.read_blocks()))

    def read_lines(self) -> list[str]:
        """Return all lines. A file without text is an error."""
        lines = list(self.stream_lines())
        if not any(map(str.strip, lines)):
            problem = "the file has only blank lines." if lines else "the file is empty."
            raise InputError.at_line(self.name, None, f"{problem} Check that it is the right file.")
        return lines
