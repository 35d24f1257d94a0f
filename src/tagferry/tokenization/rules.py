"""What a build learns about how a language is written. A model file stores it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from tagferry.tokenization.english import ABBREVIATIONS

FEATURE_BITS = 18
MAX_WEIGHT = 32_767
ORDINAL = "0."
"""Stands for any number of one or two digits with a full stop, among the abbreviations."""


class AffixRule(NamedTuple):
    """Splits words off one edge of a token: `-lo` of `hacerlo`, or `ஐயும்` as `ஐ` and `உம்`."""

    length: int
    """How many characters are removed from the edge."""
    replacement: str
    """What the rest of the token gets in their place."""
    words: tuple[str, ...]
    percent: int
    """The probability that the rule applies to an out-of-vocabulary token with this edge."""


type AffixTable = Mapping[str, tuple[AffixRule, ...]]
"""Rules by the first or last characters of a token. The longest key that matches is used."""


@dataclass(frozen=True)
class TokenizerRules:
    """The exceptions to the default tokenization. All words in it are case-folded."""

    letters: str = ""
    """Characters that count as letters, in addition to those that Unicode classifies so."""
    english: bool = False
    abbreviations: frozenset[str] = frozenset()
    """Words whose full stop is part of the word and ends no sentence: `dr.`."""
    split_abbreviations: frozenset[str] = frozenset()
    """Words whose full stop ends no sentence, but is a token of its own."""
    apostrophe_words: frozenset[str] = frozenset()
    """Words whose first or last apostrophe is never a quotation mark: `'yan`."""
    proclitics: frozenset[str] = frozenset()
    """Words that are written joined to the next word: `l'`, `il-`."""
    enclitics: frozenset[str] = frozenset()
    """Words that are written joined to the previous word: `'r`."""
    cuts: Mapping[str, int] = field(default_factory=dict)
    """Spellings that are two tokens with nothing between them, and the length of the first."""
    boundary_weights: Mapping[int, int] = field(default_factory=dict)
    """The classifier that corrects token boundaries between spaces, by hashed feature."""
    joining_weights: Mapping[int, int] = field(default_factory=dict)
    """The classifier that joins tokens into words that contain spaces, by hashed feature."""
    multiword_tokens: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The words of each multiword token of the sample."""
    prefix_rules: AffixTable = field(default_factory=dict)
    suffix_rules: AffixTable = field(default_factory=dict)
    word_hashes: frozenset[int] = frozenset()
    """The CRC-32 of the sample's words, which affix rules leave whole and prefer as hosts."""
    has_range_lines: bool = True
    """Whether a token that is the concatenation of its words counts as a multiword token."""

    def __post_init__(self) -> None:
        for name in ("boundary_weights", "joining_weights"):
            for feature, weight in getattr(self, name).items():
                if not 0 <= feature < 1 << FEATURE_BITS or abs(weight) > MAX_WEIGHT:
                    raise ValueError(f"`{name}` is out of range at feature {feature}: {weight}.")
        for token, length in self.cuts.items():
            if length < 1:
                raise ValueError(f"`cuts` has length {length} for {token!r}.")
        for token, words in self.multiword_tokens.items():
            _validate_words(token, words)
        for edge, rules in chain(self.prefix_rules.items(), self.suffix_rules.items()):
            for rule in rules:
                _validate_words(edge, rule.words)
                _validate_words(edge, (f"-{rule.replacement}-",))
                if not (0 < rule.length <= len(edge) and 0 < rule.percent <= 100):
                    raise ValueError(f"The affix rule for {edge!r} is out of range: {rule}.")

    @classmethod
    def for_language(cls, language: str | None, letters: str = "") -> TokenizerRules:
        """Return the rules that hold before any text is seen."""
        if language in ("en", "eng"):
            return cls(letters, english=True, abbreviations=ABBREVIATIONS)
        return cls(letters)

    def list_words(self) -> list[str]:
        """Return every word and affix that the rules hold in readable form, sorted."""
        rules = list(chain(*self.prefix_rules.values(), *self.suffix_rules.values()))
        words = {
            *self.abbreviations,
            *self.split_abbreviations,
            *self.apostrophe_words,
            *self.proclitics,
            *self.enclitics,
            *self.cuts,
            *self.multiword_tokens,
            *chain.from_iterable(self.multiword_tokens.values()),
            *self.prefix_rules,
            *self.suffix_rules,
            *(word for rule in rules for word in (rule.replacement, *rule.words)),
        }
        return sorted(words - {""})


def _validate_words(token: str, words: tuple[str, ...]) -> None:
    if not words or not all(word and word == " ".join(word.split()) for word in words):
        raise ValueError(f"{token!r} is rewritten as {words!r}, which are not words.")
