"""Suggesting a role for each uploaded file. The user confirms it, beside a preview."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from tagferry.errors import TagferryError
from tagferry.formats.english import compute_english_share
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.detection import is_interlinear_file
from tagferry.formats.options import DEFAULT_OPTIONS
from tagferry.formats.read import read_dictionary, read_gold, read_pairs, read_text
from tagferry.formats.registry import detect_formats
from tagferry.pipeline.interlinear import read_interlinear

type Role = Literal[
    "source", "target", "pairs", "interlinear", "text", "dictionary", "gold", "tagset"
]

_SAMPLE_SIZE = 200
_VERSE_REFERENCE = re.compile(r"\w{3} \d+:\S+")
_FINDS_EVIDENCE: dict[Role, Callable[[Path], object]] = {
    "interlinear": lambda path: read_interlinear(path, DEFAULT_OPTIONS).bitexts,
    "gold": read_gold,
    "dictionary": lambda path: read_dictionary(path).entries,
    "pairs": read_pairs,
}


def guess_roles(paths: Sequence[Path]) -> dict[Path, Role]:
    """Return a role for each file.

    Two texts of equal length, or two Bibles, are a bitext, whose source is the more English one.
    """
    roles: dict[Path, Role] = dict.fromkeys(paths, "text")
    texts_by_length: dict[int | None, list[tuple[float, Path]]] = {}
    for path in paths:
        # The preview shows the error.
        with suppress(TagferryError):
            roles[path] = _guess_role(path)
            if roles[path] == "text":
                text = read_text(path)
                length = (
                    None if _VERSE_REFERENCE.match(text.get_location(0)) else len(text.segments)
                )
                share = compute_english_share(list(filter(None, text.segments))[:_SAMPLE_SIZE])
                texts_by_length.setdefault(length, []).append((share, path))
    for texts in texts_by_length.values():
        if len(texts) == 2:
            roles[min(texts)[1]], roles[max(texts)[1]] = "target", "source"
    return roles


def _guess_role(path: Path) -> Role:
    """Return the first role of the file's format in which it yields evidence."""
    file = InputFile(path)
    if is_interlinear_file(file):
        return "interlinear"
    if file.head.search(r"(?i)\A.*\blabel\b.*\bupos\b"):
        return "tagset"
    formats = detect_formats(file.head)
    candidates: list[Role] = []
    if formats and formats[0].name == "conllu":
        candidates = ["interlinear", "gold"]
    elif formats or file.head.search(r"\t.*\n.*\t| \|\|\| "):
        # Tagged sentences have empty lines between them, and a dictionary has none.
        has_sentences = file.head.search(r"\S\n[\s,;]*\n\S.*\n\S.*\n(?s:.*)\S\n[\s,;]*\n\S")
        candidates = ["gold", "dictionary", "pairs"] if has_sentences else ["dictionary", "pairs"]
    for role in candidates:
        with suppress(TagferryError):
            if _FINDS_EVIDENCE[role](path):
                return role
    # The preview of a table that cannot be read as pairs says which columns to name.
    readers = formats[0].readers if formats else {}
    if "pairs" in readers and formats[0].name in ("table", "spreadsheet", "tmx"):
        return "pairs"
    return "dictionary" if list(readers) == ["dictionary"] else "text"
