"""Read and write files, with transparent compression and typed errors."""

import codecs
import json
import lzma
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

from xopen import xopen

from tagferry.errors import InputError, OutputError, TagferryError
from tagferry.formats.options import StrPath as StrPath

MAX_LINE_LENGTH = 10_000_000
_BLOCK_SIZE = 1 << 16  # Decoding and splitting are fastest on blocks that fit the CPU cache.
_MIN_CR_ONLY_LENGTH = 1 << 20
_MAX_BOM_LENGTH = 4
_STANDARD_INPUT = Path("/dev/stdin")
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_BINARY_SIGNATURES = {
    b"PAR1\x15": "a Parquet file",
    b"ARROW1\0": "an Arrow file",
    b"PK\x03\x04": "a ZIP archive, a spreadsheet or an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"%PDF-": "a PDF document",
    b"SQLite format 3\0": "an SQLite database",
}


def get_display_name(path: StrPath) -> str:
    """Return the name that messages use for a file."""
    return "standard input" if path == "-" else os.fspath(path)


def get_suffix(path: StrPath) -> str:
    """Return the lower-case extension under any compression: ".tmx" for "a.TMX.gz"."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in _COMPRESSED_SUFFIXES else name).suffix


@contextmanager
def open_binary(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file for reading, and decompress it if necessary. "-" is standard input."""
    name = get_display_name(path)
    if path != "-" and Path(path).is_dir():
        raise InputError.at_line(name, None, "this is a directory. Name a file inside it.")
    try:
        with ExitStack() as stack:
            if path == "-":
                file = sys.stdin.buffer
            else:
                # A file opened by descriptor has no name, so xopen detects by content.
                descriptor = stack.enter_context(Path(path).open("rb")).fileno()
                file = stack.enter_context(os.fdopen(descriptor, "rb", closefd=False))
            yield xopen(file, "rb", threads=0)
    except FileNotFoundError:
        raise InputError.at_line(name, None, "there is no such file. Check the path.") from None
    except PermissionError:
        raise InputError.at_line(
            name, None, "permission denied. Check the file's permissions."
        ) from None
    except Exception as error:
        if not _is_read_failure(error):
            raise
        message = f"the file is damaged or truncated ({error}). Copy or download it again."
        raise InputError.at_line(name, None, message) from None


def _is_read_failure(error: Exception) -> bool:
    # The decompressors that xopen picks from share no base class for their errors.
    library = type(error).__module__
    return isinstance(error, OSError | EOFError | zlib.error | lzma.LZMAError) or any(
        name in library for name in ("isal", "igzip", "zlib", "zstd")
    )


def read_blocks(path: StrPath, *, encoding: str | None = None) -> Iterator[str]:
    """Stream a file's text in blocks of whole lines, with their line endings.

    A byte-order mark overrides `encoding`, and is not part of the text.
    """
    name, line, pending = get_display_name(path), 1, ""
    with open_binary(path) as file:
        chunk = cast(BufferedIOBase, file).read1(_BLOCK_SIZE)
        chunk += file.read(max(_MAX_BOM_LENGTH - len(chunk), 0))
        _validate_not_binary(chunk, name)
        decoder = codecs.getincrementaldecoder(select_codec(chunk, encoding))()
        while True:
            try:
                pending += decoder.decode(chunk, final=not chunk)
            except UnicodeDecodeError as error:
                line += error.object.count(b"\n", 0, error.start)
                problem = f"byte 0x{error.object[error.start]:02X} is not {encoding or 'UTF-8'}."
                raise _create_encoding_error(path, line, problem) from None
            _validate_text(pending, path, line)
            end = _find_last_line_end(pending) if chunk else len(pending)
            if end:
                yield pending[:end]
                line += pending.count("\n", 0, end) or pending.count("\r", 0, end)
                pending = pending[end:]
            if not chunk:
                return
            chunk = cast(BufferedIOBase, file).read1(_BLOCK_SIZE)


def read_prefix(path: StrPath, size: int, *, encoding: str | None = None) -> str:
    """Return the first `size` bytes of any file as text, for format detection."""
    with open_binary(path) as file:
        data = file.read(size)
    return data.decode(select_codec(data, encoding), "replace")


def validate_encoding(encoding: str) -> None:
    """Raise an error unless Python has a text encoding of this name."""
    try:
        "a".encode(encoding)  # Unlike `codecs.lookup`, this rejects binary codecs such as base64.
    except LookupError, ValueError, TypeError:
        raise InputError(
            f"`encoding` is {encoding!r}, which is not an encoding. "
            "Examples are utf-8, utf-16-le and cp1252."
        ) from None


def select_codec(prefix: bytes, encoding: str | None) -> str:
    """Return the codec of a file that starts with `prefix`. A byte-order mark takes priority."""
    if encoding:
        validate_encoding(encoding)
    unicode_codec = json.detect_encoding(prefix)  # Reads the byte-order mark, if there is one.
    has_mark = unicode_codec in ("utf-8-sig", "utf-16", "utf-32")
    return unicode_codec if has_mark else encoding or "utf-8"


def _validate_not_binary(prefix: bytes, name: str) -> None:
    for signature, description in _BINARY_SIGNATURES.items():
        if prefix.startswith(signature):
            raise InputError.at_line(name, None, f"this is {description}, but text is expected.")


def _create_encoding_error(path: StrPath, line: int, problem: str) -> InputError:
    example = json.dumps({os.fspath(path): "cp1252"}, ensure_ascii=False)
    remedy = f"Save the file as UTF-8 text, or name its encoding, as in `encoding={example}`."
    return InputError.at_line(get_display_name(path), line, f"{problem} {remedy}")


def _validate_text(text: str, path: StrPath, first_line: int) -> None:
    if "\0" in text:
        line = first_line + text.count("\n", 0, text.index("\0"))
        raise _create_encoding_error(path, line, "a zero byte is not text.")
    if len(text) > MAX_LINE_LENGTH:
        for line, content in enumerate(split_lines(text), first_line):
            if len(content) > MAX_LINE_LENGTH:
                problem = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters."
                remedy = "Break it into shorter lines."
                raise InputError.at_line(get_display_name(path), line, f"{problem} {remedy}")


def _find_last_line_end(text: str) -> int:
    # Only a long run without a line feed shows that carriage returns end the lines.
    is_long = len(text) > _MIN_CR_ONLY_LENGTH
    return text.rfind("\n") + 1 or (text.rfind("\r", 0, -1) + 1 if is_long else 0)


def split_lines(text: str) -> list[str]:
    """Split at line endings only: unlike `str.splitlines`, not at U+2028 or a form feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n")
        # A stray carriage return inside a line must not shift the lines after it.
        text = text.replace("\r", "\n" if text.count("\r") > text.count("\n") else " ")
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def stream_lines(path: StrPath, *, encoding: str | None = None) -> Iterator[str]:
    """Stream a file's lines, without their endings."""
    return chain.from_iterable(map(split_lines, read_blocks(path, encoding=encoding)))


def read_lines(path: StrPath, *, encoding: str | None = None) -> list[str]:
    """Return all of a file's lines, without their endings."""
    return list(stream_lines(path, encoding=encoding))


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file atomically, compressed if its extension says so. "-" is standard output.

    Any exception, including `SystemExit` and `KeyboardInterrupt`, removes the temporary file.
    """
    try:
        with _open_destination(Path(path)) as file:
            suffix = Path(path).suffix
            if suffix in _COMPRESSED_SUFFIXES:
                with xopen(file, "wb", threads=0, format=suffix[1:]) as compressed:
                    yield compressed
            else:
                yield file
    except TagferryError, BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(
            f"{path}: cannot be written ({error.strerror or error}). Choose another path."
        ) from None


@contextmanager
def _open_destination(path: Path) -> Iterator[BinaryIO]:
    if path == Path("-"):
        yield sys.stdout.buffer
        return
    if _is_special(path):
        with path.open("ab") as file:
            yield file
        return
    path = Path(os.path.realpath(path))
    temporary = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        with temporary.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temporary)
            yield file
        with temporary.open("r+b") as file:  # Reopened, as the caller may have closed it.
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _is_special(path: Path) -> bool:
    """Return whether this is a device or a pipe, which can be written but must not be replaced."""
    is_device = path.parent in (Path("/dev"), Path("/dev/fd"))  # /dev/stdout may lead to a file.
    return path.exists() and not path.is_dir() and (is_device or not path.is_file())


def validate_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Raise an error if an output cannot be written, or would overwrite an input or output."""
    sources = [
        _STANDARD_INPUT if path == "-" else Path(path) for path in inputs if path is not None
    ]
    earlier: list[Path] = []
    for output in (Path(path) for path in outputs if path not in (None, "-")):
        try:
            problem = (
                None if _is_special(output) else _find_output_problem(output, earlier, sources)
            )
        except OSError as error:
            problem = f"cannot be written ({error.strerror})"
        if problem:
            raise OutputError(f"{output}: {problem}. Choose another name for the output.")
        earlier.append(output)


def _find_output_problem(output: Path, earlier: list[Path], inputs: list[Path]) -> str | None:
    real = Path(os.path.realpath(output))
    if real.is_dir():
        return "this is a directory"
    if not real.parent.is_dir():
        return f"the directory {output.parent} does not exist"
    if any(_is_same_file(real, other) for other in earlier):
        return "two outputs would be written to this file"
    for source in inputs:
        if _is_same_file(real, source):
            return f"writing it would overwrite the input {source}"
        if real.exists() and any(_is_same_file(parent, source) for parent in real.parents):
            return f"writing it would overwrite a file in the input directory {source}"
    if not os.access(real.parent, os.W_OK):
        return f"the directory {output.parent} is not writable"
    return None


def _is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)
