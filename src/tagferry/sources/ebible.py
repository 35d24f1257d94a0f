"""eBible.org: its catalog of translations, and their texts."""

import csv
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

from tagferry.errors import InputError
from tagferry.formats.bibles import usfm
from tagferry.formats.files import stream_lines
from tagferry.formats.input_file import InputFile
from tagferry.formats.language_codes import MACROLANGUAGES, is_dominant_member, to_alpha3
from tagferry.sources.download import NotFoundError, Progress, Site, download_file
lazy from tagferry.sources.scripts import detect_script

EBIBLE = Site("TAGFERRY_EBIBLE_URL", "https://ebible.org/Scriptures")
ID_PREFIX = "id:"
"""Selects a translation whose id is also a language code."""

_SAMPLE_VERSE_COUNT = 1000


@dataclass(frozen=True)
class Translation:
    """A row of the catalog."""

    id: str
    code: str
    """The language's ISO 639-3 code."""
    name: str
    """The language's name in English."""
    own_name: str
    title: str
    copyright: str
    verses: int
    """The verse count of its Old and New Testaments: the English text has no other books."""
    is_free: bool
    """Whether it may be both downloaded and redistributed."""


def read_catalog(*, progress: Progress | None = None) -> list[Translation]:
    """Return every translation that eBible lists, by descending verse count."""
    path = download_file(EBIBLE, "translations.csv", validate=_parse_catalog, progress=progress)
    return sorted(_parse_catalog(path), key=lambda row: (-row.verses, row.id))


def search_languages(
    query: str = "", *, progress: Progress | None = None
) -> list[list[Translation]]:
    """Return the free translations of each language whose code, name or id matches `query`."""
    languages = defaultdict(list)
    for row in read_catalog(progress=progress):
        if row.is_free:
            languages[row.code].append(row)
    code, name = to_alpha3(query), _fold_name(query)
    by_code = [key for key in sorted(languages) if code in (key, MACROLANGUAGES.get(key))]
    by_name = [
        key
        for key, rows in sorted(languages.items())
        if any(name in _fold_name(f"{row.name}\n{row.own_name}\n{row.id}") for row in rows)
    ]
    return [languages[key] for key in dict.fromkeys(by_code + by_name)]


def find_translations(catalog: list[Translation], query: str) -> list[Translation]:
    """Return the free translations that a language code, or else a translation's id, selects."""
    query = query.strip()
    code = to_alpha3(query)
    own = [row for row in catalog if row.code == code]
    members = [row for row in catalog if row.is_free and MACROLANGUAGES.get(row.code) == code]
    if not own and not members:
        own = [row for row in catalog if row.id.lower() == query.lower().removeprefix(ID_PREFIX)]
    dominant = [row for row in members if is_dominant_member(row.code, code)]
    if rows := [row for row in own if row.is_free] or dominant:
        return rows
    if members:
        choices = ", ".join(sorted({f"{row.code} ({row.name})" for row in members}))
        raise InputError(f"{query!r} is a group of languages. Choose one of them: {choices}.")
    if own:
        raise InputError(
            f"eBible's text for {query!r} may not be downloaded and redistributed. "
            "If the publisher gives you a copy, pass it as `bitext`."
        )
    if re.fullmatch("[a-z]{3}", code):
        problem = f"eBible lists no translation into {query!r}."
    else:
        problem = f"{query!r} is not a language code, nor the id of a translation on eBible."
    raise InputError(f"{problem} To search, run: tagferry languages NAME")


def select_by_script(
    translations: list[Translation], script: str, *, progress: Progress | None = None
) -> Translation | None:
    """Return the first translation whose verses are in `script`, downloading each in turn.

    The catalog's own script column is unreliable. A title in another script than Latin is better
    evidence, and moves a translation to the end.
    """

    def has_other_title(translation: Translation) -> bool:
        return detect_script(translation.title) not in (script, "Latn", None)

    for translation in sorted(translations, key=has_other_title):
        with suppress(NotFoundError, InputError):  # Another one may be usable.
            path = download_translation(translation, progress=progress)
            verses = usfm.read_verses(InputFile(path))
            sample = verses[:: len(verses) // _SAMPLE_VERSE_COUNT + 1]
            if detect_script("".join(verse.text for verse in sample)) == script:
                return translation
    return None


def download_translation(translation: Translation, *, progress: Progress | None = None) -> Path:
    """Return the path of a translation's ZIP archive of USFM files."""
    name = f"{quote(translation.id, safe='')}_usfm.zip"
    return download_file(EBIBLE, name, validate=_validate_zip, progress=progress)


def _validate_zip(path: Path) -> None:
    with ZipFile(path) as archive:  # The index comes last, so a truncated archive does not open.
        if not archive.namelist():
            raise BadZipFile("the archive is empty")


def _parse_catalog(path: Path) -> list[Translation]:
    rows = list(csv.DictReader(stream_lines(path), skipinitialspace=True))
    translations = []
    for row in rows:
        # One malformed row must not make every other language unavailable.
        with suppress(KeyError, AttributeError, ValueError):
            translations.append(_parse_row(row))
    if not translations or None in rows[-1].values():
        message = "this is not eBible's complete catalog. Delete it."
        raise InputError.at_line(str(path), None, message)
    return translations


def _parse_row(row: dict[str, str]) -> Translation:
    return Translation(
        id=row["translationId"],
        code=to_alpha3(row["languageCode"]),
        name=row["languageNameInEnglish"] or row["languageName"],
        own_name=row["languageName"],
        title=row["title"],
        copyright=row["Copyright"],
        verses=sum(int(float(row[part].strip() or 0)) for part in ("OTverses", "NTverses")),
        is_free=row["Redistributable"].lower() == row["downloadable"].lower() == "true",
    )


def _fold_name(name: str) -> str:
    """Remove letter case and diacritics, which users omit in a search."""
    decomposed = unicodedata.normalize("NFKD", name.strip().casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))
