"""Turn the cells of Wiktionary's inflection tables into words as running text spells them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import ceil

import msgspec
import regex

# Tags of cells that are not forms of the entry's word.
_NON_FORM_TAGS = frozenset(
    {"table-tags", "inflection-template", "class", "error-unrecognized-form", "also"}  # Metadata
    | {"romanization", "transliteration", "transcription"}  # Another script
    | {"auxiliary", "classifier", "counter"}  # Accompanying words
    | {"adjective", "adverb", "abstract-noun", "noun-from-verb", "relational"}  # Derivations
)
_NON_WORD = re.compile(r"^[-–—―?]|-$|[(){}\[\]/,]|^[\W\d]*$")
_WORD_SEPARATOR = re.compile("[ ’]")
_CYRILLIC_STRESS = re.compile("(?<=[\u0400-\u052f])[\u0300\u0301]")
_LETTER_WITH_MARKS = regex.compile(r"(\P{Mn})(\p{Mn}+)")
_MAX_ENDING_LENGTH = 3
_MIN_STEM_RATIO = 0.6
_MAX_TRUNCATION = 2


class Form(msgspec.Struct, gc=False, omit_defaults=True):
    """A cell of an inflection table."""

    form: str = ""
    tags: tuple[str, ...] = ()


def extract_words(headword: str, forms: Iterable[Form]) -> Iterator[str]:
    """Yield the inflected words of an entry, without stress marks, articles and pronouns."""
    visited = {headword}
    previous = Form()
    for cell in forms:
        text = cell.form
        if len(text) <= _MAX_ENDING_LENGTH and _is_bare_ending(cell, previous, headword):
            continue
        previous = cell
        if text in visited or not _NON_FORM_TAGS.isdisjoint(cell.tags):
            continue
        visited.add(text)
        if not text.isalpha():
            text = " ".join(_CYRILLIC_STRESS.sub("", text).split())
            if " " in text or ("’" in text[:3] and "’" not in headword):
                text = _find_inflected_word(text, headword, "includes-article" in cell.tags)
            if _NON_WORD.search(text):
                continue
        yield text


def _is_bare_ending(cell: Form, previous: Form, headword: str) -> bool:
    """Return whether a cell continues a list such as "γραφόμενος, η, ο", which gives endings."""
    initial = cell.form[:1]
    return (
        cell.tags == previous.tags
        and 2 * len(cell.form) < len(previous.form)
        and not previous.form.startswith(initial)
        and not headword.startswith(initial)
    )


def _find_inflected_word(phrase: str, headword: str, includes_article: bool) -> str:
    """Return the word of "des Tisches" or "je mange" that has the headword's stem, or ""."""
    if " " in headword:
        return ""
    words = _WORD_SEPARATOR.split(phrase)
    if includes_article and len(words) == 2:
        return words[1]
    lemma = _fold_word(headword)
    stem = lemma[: ceil(_MIN_STEM_RATIO * len(lemma))]
    matches = [
        word
        for word in words
        if (folded := _fold_word(word)).startswith(stem)
        # A much shorter start of the headword is a separable particle.
        and not (lemma.startswith(folded) and len(lemma) - len(folded) > _MAX_TRUNCATION)
    ]
    return max(matches, key=len, default="")


@lru_cache(maxsize=10_000)
def _fold_word(word: str) -> str:
    decomposed = unicodedata.normalize("NFD", word.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


class OptionalDiacritics:
    """Learns the diacritics that Wiktionary prints but the orthography omits, as Latin's macron.

    They are those that an entry's canonical form has and its page title lacks.
    """

    def __init__(self) -> None:
        self._omitted: Counter[tuple[str, str]] = Counter()
        self._headwords: list[str] = []

    def observe_entry(self, headword: str, forms: Sequence[Form]) -> None:
        """Count the diacritics that an entry's page title omits."""
        if not headword.isascii():
            self._headwords.append(headword)
        if forms and "canonical" in forms[0].tags:
            text = _CYRILLIC_STRESS.sub("", forms[0].form)
            if text != headword and _fold_word(text) == _fold_word(headword):
                self._omitted.update(_count_diacritics(text) - _count_diacritics(headword))

    def add_plain_spellings(self, masks: dict[str, int]) -> None:
        """Add to `masks` each form's spelling without the optional diacritics."""
        if not self._omitted:
            return
        marks = {mark for _, mark in self._omitted}
        # A mark may be optional on vowels but part of another letter, as in Serbo-Croatian ć.
        required = _count_diacritics(" ".join(self._headwords)) - self._omitted

        @lru_cache(maxsize=10_000)
        def strip_marks(letter: str, own_marks: str) -> str:
            kept = (m for m in own_marks if m not in marks or (letter.lower(), m) in required)
            return letter + "".join(kept)

        for form, mask in [item for item in masks.items() if not item[0].isascii()]:
            decomposed = unicodedata.normalize("NFD", form)
            plain = _LETTER_WITH_MARKS.sub(lambda match: strip_marks(*match.groups()), decomposed)
            plain = unicodedata.normalize("NFC", plain)
            masks[plain] = masks.get(plain, 0) | mask


def _count_diacritics(text: str) -> Counter[tuple[str, str]]:
    """Count each combination of a letter and a combining mark."""
    matches = _LETTER_WITH_MARKS.findall(unicodedata.normalize("NFD", text.lower()))
    return Counter((letter, mark) for letter, marks in matches for mark in marks)
