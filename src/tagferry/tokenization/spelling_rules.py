"""Rewrite rules between two orthographies, and their application to words and to raw text.

Rules work on spelling keys: words that are case-folded and in NFD, so that a diacritic is a
character of its own.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import category, normalize

import numpy as np

from tagferry.tokenization.characters import LETTER, UNSPACED, compile_pattern
from tagferry.tokenization.normalization import fold_case, map_words, to_code_points

BOUNDARY = " "
"""The start or the end of a word, in the context of a rule."""
_is_spaced_letter = compile_pattern(rf"[{LETTER}--{UNSPACED}]").match


def list_characters(text: str) -> list[str]:
    """Return the distinct characters of a text, sorted."""
    return list(map(chr, np.flatnonzero(np.bincount(to_code_points(text))).tolist()))


def compile_word_pattern(text: str) -> re.Pattern[str]:
    """Return a pattern whose only group matches the runs of letters and apostrophes in `text`.

    An apostrophe is included because it may be a letter in another orthography. A class of the
    characters that occur is several times faster than one of Unicode properties.
    """
    characters = list_characters(text)
    letters = [each for each in characters if _is_spaced_letter(each) or fold_case(each) == "'"]
    return re.compile(f"(['{re.escape(''.join(letters))}]+)")


def extract_spelling_keys(texts: Iterable[str]) -> list[str]:
    """Return the distinct keys of the words of some texts, roughly by descending frequency."""
    counts = Counter(" ".join(texts).split())
    text = to_spelling_key(" ".join(sorted(counts, key=counts.__getitem__, reverse=True)))
    return list(dict.fromkeys(compile_word_pattern(text).findall(text)))


def to_spelling_key(text: str) -> str:
    """Return the text case-folded and in NFD."""
    return normalize("NFD", fold_case(text))


class SpellingRule(NamedTuple):
    """Replaces `old` with `new` after `left` and before `right`. Any of them may be empty."""

    old: str
    new: str
    left: str = ""
    right: str = ""

    def __str__(self) -> str:
        """Return the rule in phonological notation: `c → k / _a`, `j → h / _#`, `h → ∅`."""
        old, new, left, right = map(_format_substring, self)
        return f"{old or '∅'} → {new or '∅'}" + (f" / {left}_{right}" if left or right else "")

    @property
    def substring(self) -> str:
        """What a word with a `BOUNDARY` on each side contains if the rule applies to it."""
        return self.left + self.old + self.right

    def invert(self) -> SpellingRule:
        """Return the rule that undoes this one."""
        return self._replace(old=self.new, new=self.old)

    def to_pattern(self) -> str:
        """Return a regular expression that matches `old` in its context, with one empty group."""
        # A pattern that starts with a literal is searched for several times faster.
        old, left, right = map(re.escape, (self.old, self.left, self.right))
        return f"{old}(?<={left}{old})(?={right})()"


def _format_substring(substring: str) -> str:
    has_no_base = substring and category(substring[0]).startswith("M")
    return normalize("NFC", ("◌" if has_no_base else "") + substring.replace(BOUNDARY, "#"))


def apply_rules(rules: Sequence[SpellingRule], keys: Sequence[str]) -> list[str]:
    """Apply all rules at once, from left to right. Of two that match, the earlier one applies."""
    if not rules or not keys:
        return list(keys)
    pattern = re.compile("|".join(rule.to_pattern() for rule in rules))
    text = BOUNDARY.join(["", *keys, ""])
    rewritten = pattern.sub(lambda match: rules[(match.lastindex or 0) - 1].new, text)
    return [new or old for old, new in zip(keys, rewritten.split(BOUNDARY)[1:-1], strict=True)]


def apply_rules_to_unknown(
    rules: Sequence[SpellingRule], keys: Sequence[str], vocabulary: Set[str]
) -> list[str]:
    """As `apply_rules`, but leave the keys in `vocabulary` unchanged."""
    rewritten = apply_rules(rules, keys)
    return [old if old in vocabulary else new for old, new in zip(keys, rewritten, strict=True)]


@dataclass(frozen=True)
class Respeller:
    """Rewrites text in the orthography of a corpus. A word of that corpus never changes."""

    passes: tuple[tuple[SpellingRule, ...], ...]
    """The regular rules, which apply to all other words. Each pass rewrites the previous one."""
    lexical_rules: tuple[SpellingRule, ...]
    """The rules that apply only where the result is a word of the corpus."""
    variants: Mapping[str, str]
    """The result of `lexical_rules`, for each key that they apply to."""
    vocabulary: Set[str]
    """The keys of the corpus."""

    def __str__(self) -> str:
        """Return the rules, for the summary of a build."""
        regular = ", ".join(str(rule) for rules in self.passes for rule in rules)
        lexical = ", ".join(map(str, self.lexical_rules))
        return "; ".join(filter(None, [regular, lexical and f"in some words {lexical}"]))

    def respell_keys(self, keys: Sequence[str]) -> list[str]:
        """Return the key in the corpus's orthography for each key."""
        for rules in self.passes:
            keys = apply_rules_to_unknown(rules, keys, self.vocabulary)
        return [self.variants.get(key, key) for key in keys]

    def respell_texts(self, texts: Sequence[str]) -> list[str]:
        """Respell the words of each text. Capitals, spaces and punctuation stay as they are."""
        return map_words(self._respell_text, texts)

    def _respell_text(self, text: str) -> str:
        parts = compile_word_pattern(text).split(text)
        words = parts[1::2]
        types = list(dict.fromkeys(words))
        keys = map_words(to_spelling_key, types)
        respelled = {
            word: _copy_case(word, normalize("NFC", new)) if old and new != old else word
            for word, old, new in zip(types, keys, self.respell_keys(keys), strict=True)
        }
        parts[1::2] = map(respelled.__getitem__, words)
        return "".join(parts)


def _copy_case(model: str, word: str) -> str:
    """Return a lower-case `word` in capitals, or with a first capital, if `model` is so."""
    if model.islower():
        return word
    letters = [letter for letter in model if letter.lower() != letter.upper()]
    if not letters or letters[0].islower():
        return word
    if len(letters) > 1 and model.isupper():
        return word.upper()
    index = next((index for index, letter in enumerate(word) if letter.upper() != letter), 0)
    return word[:index] + word[index:].capitalize()
