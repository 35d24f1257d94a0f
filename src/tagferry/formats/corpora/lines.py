"""Plain text with one segment per line."""

from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Text


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read each line as a segment. An empty line is a missing segment."""
    return Text(file.name, list(map(str.strip, file.read_lines())), layout="lines")
