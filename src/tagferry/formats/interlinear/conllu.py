"""CoNLL-U as interlinear text: translations in comments, and glosses as `Gloss=` in MISC."""

import re
from dataclasses import dataclass
from functools import cache

from tagferry.formats.corpora import conllu
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Document, Sentence
from tagferry.formats.interlinear.roles import (
    assign_roles,
    describe_layout,
    infer_language,
    match_tiers,
    normalize_language,
)
from tagferry.formats.interlinear.words import clean_value
from tagferry.formats.options import ReadOptions

# text_en, text[eng], text-en, text_phrase-gls-es, translate_en, translation, english_text, english
_TRANSLATION_KEY = re.compile(
    r"(?:text[\W_]+(?:phrase-gls-)?|(?P<named>(?:free[\W_])?trans(?:l|late|lation)?|ft)(?:[\W_]+|$))?"
    r"(?P<language>[a-z]{2,}(?:-\w+)?)?(?:\]|[\W_]+(?:text|translation))?",
    re.IGNORECASE,
)
# These are also language codes, but name other versions of the text.
_NOT_LANGUAGES = frozenset({"ipa", "lat", "lit", "raw", "old", "new", "seg", "tok", "org", "ort"})


@dataclass
class ConlluDocument(Document):
    """A CoNLL-U file. Its words, layers and tags are those that its own reader returns."""

    rows: list[conllu.Sentence]


def read_interlinear(file: InputFile, options: ReadOptions) -> ConlluDocument:
    """Read the translations of a CoNLL-U file. Here, `tiers` names the keys of comments."""
    rows = [found for found in conllu.read_sentences(file.read_lines(), file.name) if found.words]
    comments = [found.metadata for found in rows]
    keys = {key: [key] for metadata in comments for key in metadata}
    selection = {role: name for role, name in options.tiers.items() if role == "translation"}
    selected = match_tiers(selection, keys, file.name, f"Its comments are {', '.join(keys)}.")
    roles = assign_roles({key: _parse_key(key)[0] for key in keys}, selected)
    languages = {key: _parse_key(key)[1] for key in keys if roles[key] == "translation"}
    target = normalize_language(options.language)
    languages = {key: code for key, code in languages.items() if code is None or code != target}
    sentences = []
    for found, metadata in zip(rows, comments, strict=True):
        translations = {
            code or key: value
            for key, code in languages.items()
            if (value := clean_value(metadata.get(key, "")))
        }
        text = found.text or " ".join(found.words)
        sentences.append(Sentence(f"line {found.lines[0]}", text, [], translations))
    layout = describe_layout("CoNLL-U", {"translation": languages})
    merged = {code or key: code for key, code in languages.items()}
    return ConlluDocument(file.name, sentences, layout, merged, None, rows)


@cache
def _parse_key(key: str) -> tuple[str | None, str | None]:
    """Return the role and the language that a comment's key states."""
    if key.lower() == "text" or not (match := _TRANSLATION_KEY.fullmatch(key)):
        return None, None
    name = (match["language"] or "").lower()
    # A key of one word is a language only if it is a name: `id` is not Indonesian.
    is_code = len(name.partition("-")[0]) <= 3 and name != key.lower()
    if name in _NOT_LANGUAGES:
        return None, None
    language = normalize_language(name) if is_code else infer_language(name)
    return ("translation" if language or (match["named"] and not name) else None), language
