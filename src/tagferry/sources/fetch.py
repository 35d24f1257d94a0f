"""Download the inputs of a build for one language: two Bibles and an optional dictionary."""

from dataclasses import dataclass
from pathlib import Path

from tagferry.errors import DownloadError, InputError
from tagferry.formats.language_codes import MACROLANGUAGES, is_dominant_member, to_alpha3
from tagferry.sources import ebible, wiktionary
from tagferry.sources.download import Progress
from tagferry.sources.ebible import Translation
lazy from tagferry.sources.scripts import detect_script, get_usual_script

ENGLISH_BIBLE = "engwebp"


@dataclass(frozen=True)
class Download:
    """A file in the cache, with its copyright line."""

    id: str
    copyright: str
    path: Path


@dataclass(frozen=True)
class Fetched:
    """The downloads for one language."""

    code: str
    """The ISO 639-3 code of the target's language."""
    name: str
    source: Download
    target: Download
    dictionary: Download | None
    notices: list[str]
    """Warnings for the user, such as that there is no dictionary."""

    @property
    def copyrights(self) -> dict[str, str]:
        """Each download's copyright line by its id, to show and to record in the model."""
        downloads = (self.source, self.target, self.dictionary)
        return {download.id: download.copyright for download in downloads if download}


def fetch(code: str, *, sample: str = "", progress: Progress | None = None) -> Fetched:
    """Download a language's most complete free Bible, the English one, and Wiktionary's entries.

    Args:
        code: An ISO 639 language code, or the id of a translation on eBible.
        sample: Text in the language. A translation in its script is preferred, or without it, one
            in the language's usual script.
        progress: Called with a description, the bytes received and the total.
    """
    _validate_not_english(to_alpha3(code))
    catalog = ebible.read_catalog(progress=progress)
    translations = ebible.find_translations(catalog, code)
    language = translations[0]
    _validate_not_english(language.code)
    english = next((row for row in catalog if row.id == ENGLISH_BIBLE), None)
    if english is None:
        raise DownloadError(
            f"eBible's catalog lacks {ENGLISH_BIBLE}, the English text. Use `bitext` instead."
        )
    notices = []
    if to_alpha3(code) == MACROLANGUAGES.get(language.code):
        notices.append(
            f"{to_alpha3(code)} is a group of languages. "
            f"Using its usual member, {_describe_language(language)}."
        )
    translation, script_notices = _select_translation(translations, sample, progress)
    source, target = (
        Download(row.id, row.copyright, ebible.download_translation(row, progress=progress))
        for row in (english, translation)
    )
    dictionary, dictionary_notices = _download_dictionary(translation, progress)
    notices += script_notices + dictionary_notices
    return Fetched(translation.code, translation.name, source, target, dictionary, notices)


def _validate_not_english(code: str) -> None:
    if code == "eng":
        raise InputError("English is the source of the tags. Its tagger is built in, named en.")


def _select_translation(
    translations: list[Translation], sample: str, progress: Progress | None
) -> tuple[Translation, list[str]]:
    """Return the most complete translation in the preferred script, and any warning."""
    first = translations[0]
    if len(translations) == 1:
        return first, []
    script = detect_script(sample) or get_usual_script(first.code)
    if not script and is_dominant_member(first.code, group := MACROLANGUAGES.get(first.code, "")):
        script = get_usual_script(group)
    if not script:
        return first, []
    if translation := ebible.select_by_script(translations, script, progress=progress):
        return translation, []
    others = ", ".join(row.id for row in translations[1:])
    return first, [
        f"No translation into {_describe_language(first)} is in the script {script}. "
        f"Using {first.id}. `fetch` also takes the id of another: {others}."
    ]


def _download_dictionary(
    translation: Translation, progress: Progress | None
) -> tuple[Download | None, list[str]]:
    """Return the dictionary, if any, and any warning. It is optional, so no failure is an error."""
    language = _describe_language(translation)
    missing = f"No Wiktionary dictionary was found for {language}. Continuing without it."
    try:
        extract = wiktionary.download_extract(translation.code, progress=progress)
    except (DownloadError, InputError) as error:
        return None, [f"{missing} {error}"]
    if extract is None:
        return None, [missing]
    download = Download(f"Wiktionary {extract.name}", wiktionary.COPYRIGHT, extract.path)
    if extract.code == translation.code or is_dominant_member(translation.code, extract.code):
        return download, []
    return download, [f"The dictionary is Wiktionary's {extract.name}, which covers {language}."]


def _describe_language(translation: Translation) -> str:
    return f"{translation.name} ({translation.code})"
