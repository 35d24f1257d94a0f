"""Build words from the cells of interlinear tiers: their forms, glosses and parts of speech."""

import re
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tagferry.errors import InputError
from tagferry.formats.interlinear.document import Sentence, TaggedWord, Word

BOUNDARIES = "-=~"
"""The Leipzig Glossing Rules' boundaries of affixes, clitics and reduplication."""
# Failure marks of Toolbox (***, %a%b%) and FLEx (<Not Sure>), and what people type for "unknown".
_NO_VALUE = re.compile(r"[-=~]?(?:[*?_∅-]*|<not sure>|%.*%|<p:>)[-=~]?", re.IGNORECASE)
# Clause boundaries, zero anaphora and events such as [PAUSE], which corpora list among words.
_NON_WORD = re.compile(r"#+|%|[-=]?(?:[∅Ø]|ZERO)[-=]?|\[[A-Z ]+\]|<p:>|<<.*>>|\*\*\*+|")
_DERIVATION = re.compile(
    r">|deriv|(?<![a-z])(?:n(?:o?m[li]*)?zr?|nmlzr|nr|v(?:bl?)?zr?|ad[jv]l?zr?|[nv](?:ad[jv]|[nv])zr"
    r"|ptcp|part(?:ic)?|cvb|ger|msd|agt)(?![a-z])",
    re.IGNORECASE,
)
_OPENING, _CLOSING = '"“„«»([¿¡…', '"“”«»)].,;…'
_PUNCTUATION = frozenset(_OPENING + _CLOSING + "?!")


class Morpheme(NamedTuple):
    """One column of the morpheme tiers."""

    form: str = ""
    gloss: str = ""
    category: str = ""
    is_bound: bool = False
    """Whether the file states that it is an affix or a clitic. Boundary marks show it too."""


def collapse_spaces(text: str | None) -> str:
    """Return the text on one line, with single spaces."""
    return " ".join(text.split()) if text else ""


@lru_cache(maxsize=1 << 16)
def clean_value(value: str) -> str:
    """Return a gloss or a label without extra spaces, or "" if it only marks a missing value."""
    value = collapse_spaces(value)
    return "" if _NO_VALUE.fullmatch(value) else value


def is_word(form: str) -> bool:
    """Return whether a cell of a word tier is a word, as opposed to an annotation symbol."""
    return not _NON_WORD.fullmatch(form)


def create_word(form: str, gloss: str, label: str, morphemes: Iterable[Morpheme] = ()) -> Word:
    """Create a word. Its gloss is that of its morphemes if each has one, else `gloss`."""
    joined, is_complete, stem_label = _analyze_morphemes(tuple(morphemes))
    gloss = joined if is_complete else clean_value(gloss) or joined
    return Word(form, gloss, clean_value(label), stem_label)


@lru_cache(maxsize=1 << 16)
def _analyze_morphemes(morphemes: tuple[Morpheme, ...]) -> tuple[str, bool, str]:
    """Return the joined gloss, whether every morpheme has a gloss, and the stem's label."""
    glossed = [morpheme for morpheme in morphemes if clean_value(morpheme.gloss)]
    is_complete = 0 < len(glossed) == len(morphemes)
    return join_glosses(glossed), is_complete, derive_label(morphemes)


def join_glosses(morphemes: Sequence[Morpheme]) -> str:
    """Join morpheme glosses as the Leipzig Glossing Rules do: `spider.monkey-PL=TOP`."""
    joined, boundary = "", ""
    for form, gloss, *_ in morphemes:
        gloss = gloss.strip()
        if joined:
            joined += boundary or _get_boundary(gloss[:1], form[:1]) or "-"
        joined += ".".join(gloss.strip(BOUNDARIES).split())
        boundary = _get_boundary(gloss[-1:], form[-1:])
    return joined


def _get_boundary(*characters: str) -> str:
    return next((mark for mark in "=~-" if mark in characters), "")


def derive_label(morphemes: Sequence[Morpheme]) -> str:
    """Return the category of a word's only stem, or "" if the word's own may be another.

    That is so for a compound, and for a word with an affix that is or may be derivational.
    """
    stems = [morpheme for morpheme in morphemes if not _is_bound(morpheme)]
    if len(stems) != 1:
        return ""
    for affix in morphemes:
        if affix is not stems[0]:
            description = f"{clean_value(affix.category)} {clean_value(affix.gloss)}"
            if description == " " or _DERIVATION.search(description):
                return ""
    return clean_value(stems[0].category)


def _is_bound(morpheme: Morpheme) -> bool:
    cells = (morpheme.form, morpheme.category) if morpheme.form else morpheme[1:3]
    edges = (edge for cell in cells if len(cell) > 1 for edge in (cell[0], cell[-1]))
    return morpheme.is_bound or any(edge in BOUNDARIES for edge in edges)


def group_morphemes(forms: Sequence[str]) -> list[range]:
    """Return the indexes of each word's morphemes, as their boundary marks join them."""
    starts = [
        index
        for index, form in enumerate(forms)
        if not index or not _get_boundary(form[:1], forms[index - 1][-1:])
    ]
    return [range(*bounds) for bounds in pairwise([*starts, len(forms)])]


def strip_punctuation(sentences: Sequence[Sentence]) -> None:
    """Remove the punctuation that is attached to words, unless the linguist splits it off.

    Orthographies use `:`, `'`, `?` and `!` as letters, so those stay, except for a question mark
    or an exclamation mark that ends a sentence.
    """
    forms = [word.form for sentence in sentences for word in sentence.words]
    attached_count = sum(len(form) > 1 and form[-1] in ".," for form in forms)
    if forms.count(".") + forms.count(",") > attached_count:
        return
    for sentence in sentences:
        for word in sentence.words:
            if word.form[0] in _PUNCTUATION or word.form[-1] in _PUNCTUATION:
                closing = _CLOSING + "?!" if word is sentence.words[-1] else _CLOSING
                core = word.form.lstrip(_OPENING).rstrip(closing)
                # Brackets inside a word, as in "(a)ka", are part of its transcription.
                if core and _PUNCTUATION.isdisjoint(re.findall(r"[()\[\]]", core)):
                    word.form = core


def format_guess(old: Word, new: TaggedWord, old_cells: Container[str]) -> str:
    """Return a word's cell in a plain-text line of labels, where `*` marks a guess.

    The copy of a label from another tier has an asterisk too, so that it cannot override a later
    change there. Spaces become no-break spaces, so that a label stays one cell.
    """
    cell = (old.label or new.label).replace(" ", "\u00a0")
    is_guess = cell not in old_cells if old.label else new.is_guess
    return f"*{cell}" if is_guess else cell


def parse_guess(cell: str) -> str:
    """Return the label in a cell, or "" if it is marked as a guess."""
    return "" if cell.startswith("*") else cell


def describe_unmatched_lines(name: str, lines: Sequence[int]) -> tuple[str, ...]:
    """Return a warning about the lines whose values could not be matched with the words, if any."""
    if not lines:
        return ()
    return (
        f"{name}:{lines[0]}: the morphemes, glosses or labels do not line up with the words, so "
        f"they are ignored. This affects {len(lines):,} of the file's lines of words.",
    )


def validate_guess_count(cells: Sequence[str], word_count: int, name: str, line: int) -> None:
    """Refuse a line of guesses that has a correction, if it is unclear for which word."""
    if len(cells) != word_count and any(map(parse_guess, cells)):
        problem = f"there are {len(cells)} labels for {word_count} words, and some are confirmed."
        raise InputError.at_line(name, line, f"{problem} Give each word one label, or a *.")


def split_words(text: str) -> list[Word]:
    """Split a sentence at spaces, and remove the punctuation that is attached to its words."""
    sentence = Sentence("", text, [Word(form) for form in text.split()])
    strip_punctuation([sentence])
    return sentence.words
