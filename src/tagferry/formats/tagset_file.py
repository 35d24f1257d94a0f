"""Tag set files: each label with its UPOS tag and an optional description."""

from collections.abc import Iterator
from typing import NamedTuple

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.tag_map import DESCRIPTION_HEADER, parse_tags, select_label_columns


class LabelDefinition(NamedTuple):
    """A label's UPOS tag, if it is known, and its description."""

    upos: str | None
    description: str = ""


def read_tagset_file(file: InputFile, options: ReadOptions) -> dict[str, LabelDefinition]:
    """Return the definition of each label, in the order of the file."""
    definitions: dict[str, LabelDefinition] = {}
    for line, label, upos, description in _read_rows(file, options):
        definition = LabelDefinition(parse_upos(upos, file.name, line), description)
        if definitions.setdefault(label, definition).upos != definition.upos:
            problem = f"{label!r} is listed twice, with different UPOS tags."
            raise InputError.at_line(file.name, line, f"{problem} Keep one of them.")
    return definitions


def _read_rows(file: InputFile, options: ReadOptions) -> Iterator[tuple[int, str, str, str]]:
    selector = select_label_columns(file, options, UPOS, ("label", "upos", "description"))
    selector.find(
        "description", selector.match_headers(DESCRIPTION_HEADER), lambda found: found[:1]
    )
    table = selector.table
    columns = (
        table.columns[selector.assigned[role]] if role in selector.assigned else [""] * len(table)
        for role in ("label", "upos", "description")
    )
    for line, label, upos, description in zip(table.lines, *columns, strict=True):
        if label and (upos or not label.startswith("#")):
            yield line, label, upos, description


def parse_upos(cell: str | None, name: str, line: int | None) -> str | None:
    """Return the one UPOS tag in a cell. A blank, a dash and a question mark are unknown."""
    tags = parse_tags((cell or "").strip("?"), UPOS, name, line)
    if len(tags) > 1:
        problem = f"a label has one UPOS tag, but this one has {', '.join(tags)}."
        raise InputError.at_line(name, line, f"{problem} Keep the most frequent one.")
    return tags[0] if tags else None
