"""What the headers of tables mean: languages, roles and metadata."""

import re
import unicodedata
from functools import lru_cache

lazy import langcodes

# The languages that have a bundled source model, by their usual names without accents.
_SOURCE_LANGUAGE_NAMES = {
    "en": "english anglais anglaise inglesa ingles inggris englisch английскии",
    "es": "spanish espanol espanola castellano espagnol espanhol",
    "fr": "french francais francaise frances francesa",
    "id": "indonesian indonesia",
    "pt": "portuguese portugues portuguesa portugais",
    "ru": "russian russe ruso русскии",
}
SOURCE_LANGUAGES = tuple(_SOURCE_LANGUAGE_NAMES)
_LANGUAGES_BY_NAME = {
    name: code for code, names in _SOURCE_LANGUAGE_NAMES.items() for name in names.split()
}
_LANGUAGE_CODE = re.compile(r"([a-z]{2,3}|[A-Z]{2,3})(?:[-_](?:[A-Za-z]{2}|[A-Za-z]{4}|\d{3}))*")
_REMARK = re.compile(r"(?<=\w) *\([^()]*\)$")
_GENERIC_WORDS = frozenset(
    {"text", "string", "sentence", "sentences", "segment", "word", "words", "translation"}
    | {"free", "gloss", "bahasa", "us", "uk"}
    | {"texte", "texto", "phrase", "frase", "traduction", "traduccion", "traducao", "terjemahan"}
)
# "id" and "no" are also language codes, so the content decides about them.
_METADATA_WORDS = frozenset(
    {"index", "number", "ref", "reference", "url", "note", "notes", "comment", "comments", "ids"}
    | {"license", "licence", "attribution", "lang", "language", "domain", "score", "remarks"}
    | {"speaker", "author", "translator", "date", "time", "genre", "topic", "split", "file"}
    | {"frequency", "count", "ipa", "pronunciation", "etymology", "audio", "dialect"}
)


@lru_cache(maxsize=10_000)
def normalize_header(header: str) -> str:
    """Return the lower-case words of "Part_Of_Speech" or "sourceString", without accents."""
    words = unicodedata.normalize("NFD", re.sub("(?<=[a-z])(?=[A-Z])", " ", header))
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", words).casefold()))


def get_specific_words(header: str) -> list[str]:
    """Return the words of a header, except those such as "text" that any column may have."""
    return [word for word in normalize_header(header).split() if word not in _GENERIC_WORDS]


def parse_language_code(header: str) -> str | None:
    """Return the language of "en", "eng_Latn" or "pt-BR", if it is a valid code in current use."""
    if not (match := _LANGUAGE_CODE.fullmatch(header)):
        return None
    code = match[1].lower()
    if code in SOURCE_LANGUAGES:
        return code
    language = langcodes.Language.get(code).language if langcodes.tag_is_valid(code) else None
    is_deprecated = len(code) == 2 and language != code and code != "tl"
    return None if is_deprecated else language


@lru_cache(maxsize=10_000)
def get_header_language(header: str) -> str | None:
    """Return the code of the language that a header names, as "English text" and "src_fr" do."""
    words = [word for word in get_specific_words(header) if word not in ("source", "src")]
    if len(words) == 1 and words[0] in _LANGUAGES_BY_NAME:
        return _LANGUAGES_BY_NAME[words[0]]
    if (remark := _REMARK.search(header)) and (
        code := get_header_language(header[: remark.start()])
    ):
        return code
    if code := parse_language_code(header):
        return code
    # "text_en" names a language, but "sentence_id" does not.
    return parse_language_code(words[0]) if len(words) == 1 and words != ["id"] else None


def is_metadata_header(header: str) -> bool:
    """Return whether a header is that of identifiers, notes or other facts about a row."""
    words = normalize_header(header).split()
    return bool(words) and (words[-1] in _METADATA_WORDS or words[1:][-1:] == ["id"])
