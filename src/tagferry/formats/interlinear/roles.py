"""The role of a tier, a Toolbox marker or a column: from its name, or from the `tiers` option."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

lazy import langcodes

from tagferry.errors import InputError

ROLES = ("text", "word", "morpheme", "gloss", "pos", "translation")
IGNORED = "ignored"
"""The role of a tier whose name shows that it has none of `ROLES`."""

# Words of tier names, in English, French, Indonesian, Portuguese, Russian and Spanish, without
# diacritics. The first role that matches wins: "word-pos-en" is not a word tier.
_NAMES = {
    IGNORED: "id ref segnum num number note notes nt nota notas comment comments comentario "
    "comentarios commentaire lit literal cf hn title titulo gesture gestures "
    "gesto gestos ph phon phone phones phonetic fonetica ipa syllable syllables lemma graid "
    "varianttypes punct",
    "pos": "pos ps p upos xpos msa rx wps category categories cat categoria categorie partofspeech "
    "wordclass clase classe",
    "translation": "translation translations transl ft fte ftn ftr f fe fn tf tl free libre livre "
    "traduccion traducciones traducao traduction trad terjemahan перевод translated",
    "gloss": "gloss glosses gls gl ge gn g wg glosa glosas glose gloses glos глосса глоссы",
    "morpheme": "morph morphs morpheme morphemes mb m morfema morfemas morfem морфемы",
    "word": "word words wd w token tokens mot mots palabra palabras palavra palavras kata слова",
    "text": "text txt tx t utterance utterances utt transcription transcript trs orthography orth "
    "ortho sentence sentences phrase texto texte teks transcripcion transcricao transkripsi "
    "ortografia oracion frase enunciado текст транскрипция",
}
_ROLE_NAMES = {role: frozenset(names.split()) for role, names in _NAMES.items()}
_LANGUAGE_NAMES = {
    "en": "en eng english ingles anglais inggris английскии",
    "es": "es spa esp spn spanish espanol castellano espagnol espanhol",
    "fr": "fr fra fre french francais frances",
    "id": "ind indonesian indonesia",
    "pt": "pt por portuguese portugues portugais",
    "ru": "ru rus russian ruso russe русскии",
    "de": "deu ger german deutsch",
}
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}


class MissingTierError(InputError):
    """The `tiers` option names a tier that a file does not have."""

    role = ""


@cache
def split_name(name: str) -> tuple[str, ...]:
    """Return the words of a name, in lower case and without diacritics."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    plain = re.sub(r"parts?[\W_]of[\W_]speech|word[\W_]class", "pos", plain)
    return tuple(re.findall(r"[^\W\d_]+", plain))


def infer_role(name: str) -> str | None:
    """Return the role that a name suggests. A language's name suggests a translation."""
    words = split_name(name)
    if len(words) > 1:
        # A single letter beside other words is a speaker's initial, and a final "id" after a
        # FLEx item type is the code of Indonesian.
        words = tuple(word for word in words if len(word) > 1)
        if words[-1:] == ("id",) and infer_role(words[-2] if words[1:] else "") in ROLES[3:]:
            words = words[:-1]
    matches = (role for role, names in _ROLE_NAMES.items() if not names.isdisjoint(words))
    return next(matches, "translation" if infer_language(name) else None)


def infer_language(name: str) -> str | None:
    """Return the code of the language that a tier's name mentions, if it is a common one."""
    words = split_name(name)
    known = (_LANGUAGES[word] for word in reversed(words) if word in _LANGUAGES)
    return next(known, "id" if words[1:] and words[-1] == "id" else None)


@cache
def normalize_language(code: str | None) -> str | None:
    """Return the shortest code of a language ("en" for "eng" or "en-US"), or None if invalid."""
    try:
        language = langcodes.Language.get(code or "und")
    except ValueError:
        return infer_language(code or "")
    return language.language if language.is_valid() else infer_language(code or "")


def select_english_first[Key](languages: Mapping[Key, str | None]) -> list[Key]:
    """Order tiers so that an English one is first: English glosses give the most evidence."""
    return sorted(languages, key=lambda key: normalize_language(languages[key]) != "en")


def match_tiers(
    tiers: Mapping[str, str], aliases: Mapping[str, Sequence[str]], file_name: str, listing: str
) -> dict[str, list[str]]:
    """Return the tiers that the `tiers` option names for each role that it has.

    `aliases` has the names that select each tier of the file, and `listing` describes the tiers.
    A value is a list of names or wildcard patterns with commas between, or "none".
    """
    selected = {}
    for role, value in tiers.items():
        if role not in ROLES:
            raise InputError(f"`tiers` has the role {role!r}. The roles are {', '.join(ROLES)}.")
        patterns = [pattern.strip().lstrip("\\") for pattern in (value, *value.split(","))]
        selected[role] = [tier for tier, names in aliases.items() if _is_match(names, patterns)]
        if not selected[role] and value.strip().lower() not in ("", "none"):
            problem = f"`tiers` names {value!r} as the {role} tier, but the file has no such tier."
            error = MissingTierError.at_line(file_name, None, f"{problem} {listing}")
            error.role = role
            raise error
    return selected


def _is_match(names: Iterable[str], patterns: Sequence[str]) -> bool:
    folded = [_fold_name(pattern) for pattern in patterns if pattern]
    return any(
        name == pattern or fnmatchcase(name, pattern)
        for name in map(_fold_name, names)
        for pattern in folded
    )


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def assign_roles(
    inferred: Mapping[str, str | None], selected: Mapping[str, Sequence[str]]
) -> dict[str, str | None]:
    """Return each tier's role. A role in `selected` belongs to the tiers listed there alone."""
    roles = {tier: IGNORED if role in selected else role for tier, role in inferred.items()}
    return roles | {tier: role for role, tiers in selected.items() for tier in tiers}


def describe_layout(format_name: str, tiers: Mapping[str, Iterable[str]]) -> str:
    """Return a format's name with the tiers that were read in each role."""
    listed = {role: ", ".join(dict.fromkeys(tiers.get(role, ()))) for role in ROLES}
    parts = [f"{role}: {names}" for role, names in listed.items() if names]
    return f"{format_name} ({'; '.join(parts)})" if parts else format_name
