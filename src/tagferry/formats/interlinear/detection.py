"""Recognize interlinear files, without loading their parsers."""

from tagferry.formats.input_file import InputFile
from tagferry.formats.registry import detect_formats


def is_interlinear_file(file: InputFile) -> bool:
    """Return whether a file is FLEx, ELAN, Toolbox or CLDF text, to which labels can be added."""
    return any(
        "interlinear" in format.readers and format.name != "conllu"
        for format in detect_formats(file.head, "interlinear")[:1]
    )
