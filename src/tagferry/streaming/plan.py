"""Determine the format of each input and of the output, before any work starts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tagferry.errors import InputError, OutputError
from tagferry.formats.files import get_suffix, open_binary
from tagferry.formats.input_file import FileHead, InputFile
from tagferry.formats.options import DEFAULT_OPTIONS, ReadOptions, StrPath
from tagferry.formats.registry import FORMATS, Format, detect_formats
lazy from tagferry.formats.bibles import usfm
lazy from tagferry.formats.interlinear.records import list_interlinear_files

INPUT_FORMATS = ("text", "lines", "words", "conllu")
OUTPUT_FORMATS = ("conllu", "jsonl", "slash", "csv", "tsv", "parquet")
RECORD_FORMATS = ("jsonl", "csv", "tsv", "parquet")
BIBLE, INTERLINEAR = "bible", "interlinear"

_SENTENCE_OUTPUTS = ("conllu", "jsonl", "slash")
_OUTPUTS_BY_INPUT = dict.fromkeys((*INPUT_FORMATS, BIBLE), _SENTENCE_OUTPUTS) | {
    "jsonl": ("jsonl", "conllu", "slash"),
    "csv": ("csv", "jsonl", "conllu", "slash"),
    "tsv": ("tsv", "jsonl", "conllu", "slash"),
    "parquet": ("jsonl", "parquet", "conllu", "slash"),
    INTERLINEAR: (INTERLINEAR, "conllu", "slash"),
}
"""The output formats of each input format. The first is the default."""
_OUTPUTS_BY_SUFFIX = {f".{name}": name for name in ("conllu", *RECORD_FORMATS)} | {
    ".ndjson": "jsonl"
}
_STRUCTURED_SUFFIXES = frozenset(
    {suffix for format in FORMATS for suffix in format.suffixes}
    | {".arrow", ".feather", ".html", ".ods", ".pdf", ".spacy", ".xls", ".xlsx", ".xml", ".zip"}
)
_MIN_BLOCK_LENGTH = 520_000
_MAX_PIPE_HEAD_LENGTH = 500_000
_CONTENT_LINE = re.compile(r"(?<![^\r\n])(?!#)[^\S\r\n]*\S")


@dataclass(frozen=True)
class Source:
    """An input with its format."""

    file: InputFile
    format: str
    """One of `INPUT_FORMATS` or `RECORD_FORMATS`, `BIBLE` or `INTERLINEAR`."""
    detected: Format | None = None
    pipe_blocks: Iterator[str] | None = None
    """The text of a pipe, whose beginning has been read."""

    @property
    def is_pipe(self) -> bool:
        """Whether reading may have to wait for another process."""
        return _is_pipe(self.file.path)

    def read_blocks(self) -> Iterator[str]:
        """Stream the text in blocks of whole lines. Those of a pipe come as they arrive."""
        texts: list[str] = []
        length, min_length = 0, 0 if self.is_pipe else _MIN_BLOCK_LENGTH
        for text in self.pipe_blocks or self.file.read_blocks():
            texts.append(text)
            if (length := length + len(text)) >= min_length:
                yield "".join(texts)
                texts, length = [], 0
        if texts:
            yield "".join(texts)


def expand_shards(path: StrPath) -> Sequence[StrPath]:
    """Return the Parquet or JSON Lines files of a directory that has any, and else the path."""
    if path == "-" or not Path(path).is_dir():
        return [path]
    shards = [
        shard
        for shard in sorted(Path(path).rglob("*"))
        if _OUTPUTS_BY_SUFFIX.get(get_suffix(shard)) in ("parquet", "jsonl")
        and shard.is_file()
        and not any(part[0] in "._" for part in shard.relative_to(path).parts)
    ]
    if any("=" in str(shard.relative_to(path).parent) for shard in shards):
        problem = "this dataset keeps columns in its directory names, which the output would lack."
        raise InputError.at_line(os.fspath(path), None, f"{problem} Tag each partition separately.")
    return shards or [path]


def open_source(path: StrPath, input_format: str | None, options: ReadOptions) -> Source:
    """Detect the format of an input, unless `input_format` names it. Refuse any other format."""
    file = InputFile(path, options)
    if path != "-" and Path(path).is_dir() and not input_format:
        return _open_directory(file, options)
    if not _is_pipe(path) or (path != "-" and not os.access(path, os.R_OK)):
        with open_binary(path):  # A mistyped name must not fail only after hours of work.
            pass
    if input_format:
        return Source(file, input_format)
    head, blocks = _peek_pipe(file) if _is_pipe(path) else (file.head, None)
    # No plain-text format has the first role, and detecting those reads far more of the file.
    formats = detect_formats(head, "interlinear") or detect_formats(head, "text")
    detected = next((format for format in formats if "text" in format.readers), None)
    if formats and not detected:
        problem = f"this is {formats[0].description}, which cannot be tagged."
        raise _create_format_error(file, problem)
    source = Source(file, _classify_input(file, detected, options), detected, blocks)
    if detected and source.is_pipe and source.format in (BIBLE, INTERLINEAR):
        problem = f"this is {detected.description}, which cannot be read from a pipe."
        raise InputError.at_line(file.name, None, f"{problem} Give the path of the file.")
    return source


def select_output_format(sources: Sequence[Source], output: StrPath, requested: str | None) -> str:
    """Return the format that is requested, else that of the output's suffix, else the default."""
    if not sources:
        raise InputError("`files` is empty. Give at least one path.")
    suffix, first = get_suffix(output), sources[0]
    selected = requested or _OUTPUTS_BY_INPUT[first.format][0]
    if not requested and not _is_own_suffix(first, suffix):
        selected = _OUTPUTS_BY_SUFFIX.get(suffix) or (
            suffix if suffix in _STRUCTURED_SUFFIXES else selected
        )
    for source in sources:
        if selected not in (supported := _OUTPUTS_BY_INPUT[source.format]):
            kind = source.detected.description if source.detected else "text"
            choices = (name.replace(INTERLINEAR, "its own format") for name in supported)
            raise OutputError(
                f"{os.fspath(output)}: {source.file.name} is {kind}, which is not written as "
                f"{selected.lstrip('.')}. Its output formats are {', '.join(choices)}. "
                "Change the suffix of `output`, or give `output_format`."
            )
    return selected


def get_default_suffix(path: StrPath, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    """Return an input's own suffix if tags can be added to its format, and else ".conllu"."""
    format = open_source(path, None, options).format
    if format == INTERLINEAR:
        return get_suffix(path)
    return f".{format}" if format in RECORD_FORMATS else ".conllu"


def _is_pipe(path: StrPath) -> bool:
    return path == "-" or not (Path(path).is_file() or Path(path).is_dir())


def _is_own_suffix(source: Source, suffix: str) -> bool:
    """Return whether a suffix stands for the input's format, though it may for others too."""
    if source.format == INTERLINEAR:
        return suffix in (get_suffix(source.file.path), ".sfm", ".xml")
    return source.format == "jsonl" and suffix == ".json"


def _classify_input(file: InputFile, detected: Format | None, options: ReadOptions) -> str:
    if detected and detected.name in ("conllu", "jsonl", "parquet"):
        return detected.name
    if detected and detected.name == "spreadsheet":
        problem = "this is a spreadsheet, which cannot be tagged. Save it as CSV."
        raise InputError.at_line(file.name, None, problem)
    is_table = detected is None or "pairs" in detected.readers or detected.is_plain_text
    if (options.field and is_table) or (detected and detected.name == "table"):
        return "tsv" if get_suffix(file.path) == ".tsv" else "csv"
    if detected is None:
        return "text"
    return INTERLINEAR if "interlinear" in detected.readers else BIBLE


def _open_directory(directory: InputFile, options: ReadOptions) -> Source:
    with suppress(InputError):
        first = list_interlinear_files(directory.path, options)[0]
        return Source(directory, INTERLINEAR, detect_formats(first.head, "text")[0])
    if any(get_suffix(path) in usfm.SUFFIXES for path in Path(directory.path).rglob("*")):
        return Source(directory, BIBLE, detect_formats(directory.head, "text")[0])
    problem = "this directory has no records, Bible or interlinear text. Name the files inside it."
    raise InputError.at_line(directory.name, None, problem)


def _peek_pipe(file: InputFile) -> tuple[FileHead, Iterator[str]]:
    """Read only up to the first line that is neither blank nor a comment, as more may not come."""
    text, blocks = "", file.read_blocks()
    for block in blocks:
        text += block
        if _CONTENT_LINE.search(block) or len(text) > _MAX_PIPE_HEAD_LENGTH:
            break
    start: Iterable[str] = [text] if text else []
    return FileHead(file.path, text, file.encoding), chain(start, blocks)


def _create_format_error(file: InputFile, problem: str) -> InputError:
    remedy = 'Extract its text, or give `input_format="text"` to tag the markup too.'
    return InputError.at_line(file.name, None, f"{problem} {remedy}")
