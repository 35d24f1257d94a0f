"""kaikki.org's extraction of the English Wiktionary, downloaded by language code.

The site has deprecated its per-language files. They are tried first, as they are far smaller than
the all-language dump, which is otherwise filtered while it streams.
"""

import gzip
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

import msgspec

from tagferry.errors import DownloadError
from tagferry.formats.common_labels import get_upos_tags
from tagferry.formats.dictionaries import kaikki
from tagferry.formats.files import stream_lines
from tagferry.formats.language_codes import to_alpha3
from tagferry.sources.download import Progress, Site, create_cache_file, download_file, open_url

KAIKKI = Site("TAGFERRY_KAIKKI_URL", "https://kaikki.org/dictionary")
COPYRIGHT = "Wiktionary contributors, CC BY-SA 4.0, extracted by kaikki.org"

_DUMP_PATH = "raw-wiktextract-data.jsonl.gz"


@dataclass(frozen=True)
class Extract:
    """One language's entries, in the cache."""

    code: str
    name: str
    """Wiktionary's name for the language."""
    path: Path


def download_extract(code: str, *, progress: Progress | None = None) -> Extract | None:
    """Return the entries of a language, or else of its macrolanguage, if any is usable."""
    names = _read_language_names()
    languages = [other for other in kaikki.get_candidate_languages(code) if other in names]
    if not languages:
        return None
    filtered_path = KAIKKI.get_cache_path(_DUMP_PATH).with_name(f"wiktionary-{code}.jsonl.gz")
    if not filtered_path.is_file():
        for language in languages:
            with suppress(DownloadError):
                path = _download_language_file(names[language], progress)
                if extract := _inspect_extract(path, code):
                    return extract
        _filter_dump(code, filtered_path, progress)
    return _inspect_extract(filtered_path, code)


@cache
def _read_language_names() -> Mapping[str, str]:
    table = (files("tagferry.sources") / "wiktionary_names.tsv").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {to_alpha3(code): name for code, name in rows}


def _download_language_file(name: str, progress: Progress | None) -> Path:
    letters = re.sub(r"[ '-]", "", name)
    path = f"{quote(name, safe='')}/kaikki.org-dictionary-{quote(letters, safe='')}.jsonl.gz"
    return download_file(KAIKKI, path, validate=_validate_records, progress=progress)


def _validate_records(path: Path) -> None:
    """Parse the whole file, as its checksum comes last."""
    if not sum(1 for _ in kaikki.parse_records(stream_lines(path), str(path))):
        raise EOFError("the file is empty")


def _filter_dump(code: str, destination: Path, progress: Progress | None) -> None:
    """Cache one language's records. An empty result is cached too, so the dump streams once."""
    with (
        create_cache_file(destination) as temporary,
        open_url(KAIKKI, _DUMP_PATH, progress) as stream,
        gzip.open(stream, "rt", encoding="utf-8", newline="\n") as lines,
        gzip.open(temporary, "wb", compresslevel=1) as output,
    ):
        if not stream.peek(1):
            raise EOFError("the dump is empty")
        for _, record in kaikki.select_records(lines, _DUMP_PATH, code):
            output.write(msgspec.json.encode(record) + b"\n")


def _inspect_extract(path: Path, code: str) -> Extract | None:
    """Describe a file by its first usable entry, as a name can pass to another language."""
    languages = kaikki.get_candidate_languages(code)
    for _, record in kaikki.parse_records(stream_lines(path), str(path)):
        if record.word and get_upos_tags(record.pos):
            language = to_alpha3(record.lang_code)
            name = _read_language_names().get(language, record.lang)
            return Extract(language, name, path) if language in languages else None
    return None
