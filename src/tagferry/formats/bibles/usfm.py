"""USFM, the format of Paratext: the books in a file, a directory or a ZIP archive."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from tagferry.errors import InputError
from tagferry.formats.bibles.verses import Verse, build_text, normalize_verses
from tagferry.formats.files import get_suffix, read_blocks, select_codec
from tagferry.formats.input_file import FileHead, InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Text
lazy from tagferry.formats.bibles.usfm_parser import parse_verses

SUFFIXES = (".usfm", ".sfm", ".ptx")
MAX_UNCOMPRESSED_BYTES = 500_000_000

_PARATEXT_SETTINGS = "settings.xml"


def is_usfm(head: FileHead) -> bool:
    """Return whether a path is a directory, a ZIP archive or a text with the markers of a book."""
    if Path(head.path).is_dir() or _is_zip(head):
        return True
    # Toolbox texts have an \id marker too, but neither chapters nor verses.
    if not head.search(r"\\([cv]\s*\d|(mt|toc|ip)\d?\s)"):
        return head.suffix == ".usfm"
    return head.suffix in SUFFIXES or head.search(r"^\W*\\id[ \t]+\w{3}\b")


def _is_zip(head: FileHead) -> bool:
    # Spreadsheets and documents have the same signature, so a member's name must confirm it.
    names_usfm = head.text.startswith("PK\3\4") and any(map(head.text.lower().count, SUFFIXES))
    return head.suffix == ".zip" or names_usfm


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read a Bible with a segment for each verse or bridge."""
    return build_text(file.name, "USFM", normalize_verses(read_verses(file), file.name))


def read_verses(file: InputFile) -> list[Verse]:
    """Read the verses of all books. Of copies of a book, the least deeply nested one is read."""
    if Path(file.path).is_dir():
        documents = _read_directory(file)
    elif _is_zip(file.head):
        documents = _read_zip(file)
    else:
        return list(parse_verses("".join(file.read_blocks()), file.name))
    verses = []
    book_depths: dict[str, int] = {}
    for member, text in documents:
        depth = len(member.parts)
        for verse in parse_verses(text, str(Path(file.path, member))):
            if book_depths.setdefault(verse.references[0].book, depth) == depth:
                verses.append(verse)
    return verses


def _select_members(names: Iterable[str], container_name: str) -> list[PurePosixPath]:
    """Return the USFM files, least deeply nested first.

    Hidden files are skipped, as are a Paratext project's subdirectories, which hold its drafts.
    """
    paths = [
        path
        for path in map(PurePosixPath, sorted(names))
        if not any(part.startswith(".") and part != ".." for part in path.parts)
    ]
    books = [path for path in paths if get_suffix(path) in SUFFIXES]
    if not books:
        problem = f"it contains no USFM file ({', '.join(SUFFIXES)})."
        raise InputError.at_line(container_name, None, f"{problem} Name the file with the text.")
    projects = {path.parent for path in paths if path.name.lower() == _PARATEXT_SETTINGS}
    projects &= {path.parent for path in books}
    books = [path for path in books if projects.isdisjoint(path.parent.parents)]
    return sorted(books, key=lambda path: len(path.parts))


def _read_directory(directory: InputFile) -> Iterator[tuple[PurePosixPath, str]]:
    root = Path(directory.path)
    names = (path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())
    for member in _select_members(names, directory.name):
        yield member, "".join(read_blocks(root / member, encoding=directory.encoding))


def _read_zip(file: InputFile) -> Iterator[tuple[PurePosixPath, str]]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            infos = {PurePosixPath(info.filename): info for info in archive.infolist()}
            members = _select_members(map(str, infos), file.name)
            if sum(infos[member].file_size for member in members) > MAX_UNCOMPRESSED_BYTES:
                problem = f"its contents exceed the limit of {MAX_UNCOMPRESSED_BYTES:,} bytes."
                raise InputError.at_line(file.name, None, f"{problem} Zip one translation alone.")
            for member in members:
                with archive.open(infos[member]) as stream:
                    data = stream.read(infos[member].file_size)  # At most the validated size.
                yield member, _decode_member(data, member, file)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        problem = f"this ZIP archive cannot be read ({error})."
        raise InputError.at_line(file.name, None, f"{problem} Copy or download it again.") from None


def _decode_member(data: bytes, member: PurePosixPath, archive: InputFile) -> str:
    try:
        return data.decode(select_codec(data, archive.encoding))
    except UnicodeError:
        example = json.dumps({archive.name: "cp1252"}, ensure_ascii=False)
        problem = f"this is not {archive.encoding or 'UTF-8'} text."
        remedy = f"Name its encoding, as in `encoding={example}`."
        raise InputError.at_line(f"{archive.name}/{member}", None, f"{problem} {remedy}") from None
