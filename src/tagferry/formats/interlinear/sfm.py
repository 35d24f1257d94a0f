"""Standard Format Markers, the syntax of Toolbox files: each field starts with `\\marker`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_FIELD_START = re.compile(r"[\ufeff \t]*\\(\S+)\s?")


class Field(NamedTuple):
    """A marker and its value."""

    marker: str
    """In lower case, without the backslash."""
    value: str
    """With its spacing, which aligns interlinear lines. Continuation lines follow after a space."""
    line: int
    end_line: int
    """The number of the field's last line that is not blank."""


def parse_fields(lines: Iterable[str]) -> Iterator[Field]:
    """Yield the fields of a file. Text before the first marker is ignored."""
    marker, parts, first_line, end_line = "", list[str](), 0, 0
    for number, line in enumerate(lines, 1):
        if start := _FIELD_START.match(line):
            if marker:
                yield Field(marker, " ".join(parts), first_line, end_line)
            marker, parts = start[1].lower(), [line[start.end() :].rstrip()]
            first_line = end_line = number
        elif line.strip():
            parts.append(line.strip())
            end_line = number
    if marker:
        yield Field(marker, " ".join(parts), first_line, end_line)
