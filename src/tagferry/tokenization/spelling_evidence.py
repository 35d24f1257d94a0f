"""The evidence for spelling rules in the vocabularies of an input and of the user's corpus.

A rule's examples are its minimal pairs whose words each occur in one vocabulary only. The others
are its counterexamples: they show that one orthography has both forms, as it does with two affixes.
"""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple
from unicodedata import category

import numpy as np

from tagferry.core.arrays import BoolArray, HashArray, IntArray
from tagferry.tokenization.spelling_pairs import MAX_WORD_LENGTH, Frames, MinimalPairs
from tagferry.tokenization.spelling_rules import SpellingRule, apply_rules, list_characters

_MIN_EXAMPLES = 3
_MIN_RATIO = 2
_MIN_STRONG_RATIO = 4


class IndexedVocabulary(NamedTuple):
    """Spelling keys. The most frequent ones are indexed for the search of minimal pairs."""

    keys: frozenset[str]
    indexed: list[str]
    frames: Frames
    max_count: int
    """The limit on the length of `indexed`."""

    @classmethod
    def from_keys(cls, keys: Sequence[str], max_count: int) -> IndexedVocabulary:
        """Index up to `max_count` distinct keys, given in descending order of frequency."""
        indexed = [key for key in keys[:max_count] if len(key) <= MAX_WORD_LENGTH]
        return cls(frozenset(keys), indexed, Frames.from_words(indexed), max_count)

    def compute_frequency_ratio(self, substring: str, other: IndexedVocabulary) -> float:
        """Return how many times as frequent a substring is here as in `other`, by word type."""
        text, other_text = self.frames.text, other.frames.text
        other_frequency = (other_text.count(substring) + 1) / len(other_text)
        return text.count(substring) / len(text) / other_frequency


class Candidate(NamedTuple):
    """Rules with their pairs of words, each given by the index of its key in the corpus."""

    rules: tuple[SpellingRule, ...]
    """One rule, or several that only match words together."""
    old_ratio: float
    """How many times as frequent as in the corpus the replaced substring is in the input."""
    new_ratio: float
    """How many times as frequent as in the input the written substring is in the corpus."""
    examples: frozenset[int]
    counterexamples: frozenset[int]

    @property
    def is_regular(self) -> bool:
        """Whether the corpus avoids what the rule replaces, so that it holds for all words."""
        return self.old_ratio >= _MIN_STRONG_RATIO

    @property
    def is_strong(self) -> bool:
        """Whether one of the vocabularies avoids the other's substring."""
        return max(self.old_ratio, self.new_ratio) >= _MIN_STRONG_RATIO

    def remove_words(self, words: Set[int]) -> Candidate:
        """Return the candidate without the minimal pairs of some keys of the corpus."""
        return self._replace(
            examples=self.examples - words, counterexamples=self.counterexamples - words
        )


def find_candidates(
    keys: Sequence[str], corpus: IndexedVocabulary, *, ignore_affixes: bool
) -> list[Candidate]:
    """Return the rules that have examples, and whose substring is typical of one vocabulary.

    `keys` are the input's: distinct, and in descending order of frequency. With `ignore_affixes`,
    words that differ at their start or end are no minimal pair.
    """
    source = IndexedVocabulary.from_keys(keys, corpus.max_count)
    return [
        *_find_substitutions(source, corpus, ignore_affixes=ignore_affixes),
        *_find_mark_edits(source, corpus),
    ]


def _find_substitutions(
    source: IndexedVocabulary, corpus: IndexedVocabulary, *, ignore_affixes: bool
) -> Iterator[Candidate]:
    shared = source.keys & corpus.keys
    pairs = MinimalPairs.from_frames(source.frames, corpus.frames)
    if ignore_affixes:
        pairs = pairs.select(pairs.old.is_medial())
    is_medial = pairs.old.is_medial()
    words = pairs.new.word_indexes
    is_example = ~_test_membership(source.indexed, shared)[pairs.old.word_indexes]
    is_example &= ~_test_membership(corpus.indexed, shared)[words]

    hashes = pairs.hash_rules()
    values, counts = np.unique(hashes[:, is_example], return_counts=True)
    values, counts = values[counts >= _MIN_EXAMPLES], counts[counts >= _MIN_EXAMPLES]
    others = np.sort(hashes[:, ~is_example], axis=None)
    other_counts = np.searchsorted(others, values, side="right") - np.searchsorted(others, values)
    contexts, indexes = np.nonzero(np.isin(hashes, values[counts > other_counts]))
    for rows in _group_rows(hashes[contexts, indexes]):
        members = indexes[rows]
        rule = pairs.get_rule(contexts[rows[0]], members[0])
        # A corpus that splits off a clitic has its hosts, but it spells the same way.
        if not rule.new and rule.old in corpus.keys and is_medial[members].mean() < 0.5:
            continue
        old_ratio = source.compute_frequency_ratio(rule.substring, corpus)
        new_ratio = corpus.compute_frequency_ratio(rule.invert().substring, source)
        if max(old_ratio, new_ratio) >= _MIN_RATIO:
            examples = frozenset(words[members[is_example[members]]].tolist())
            counterexamples = frozenset(words[members[~is_example[members]]].tolist())
            yield Candidate((rule,), old_ratio, new_ratio, examples, counterexamples)


def _find_mark_edits(source: IndexedVocabulary, corpus: IndexedVocabulary) -> Iterator[Candidate]:
    """Yield the joint deletion, and the joint insertion, of the marks that one vocabulary avoids.

    A word with tone marks or vowel points differs in too many substrings to be in a minimal pair.
    """
    corpus_indexes = {key: index for index, key in enumerate(corpus.indexed)}
    for marked, plain in (source, corpus), (corpus, source):
        marks = [
            mark
            for mark in list_characters(marked.frames.text)
            if category(mark) == "Mn"
            and marked.compute_frequency_ratio(mark, plain) >= _MIN_STRONG_RATIO
        ]
        if len(marks) < 2:
            continue
        stripped = apply_rules([SpellingRule(mark, "") for mark in marks], marked.indexed)
        examples, counterexamples, used = set(), set(), set[str]()
        for key, plain_key in zip(marked.indexed, stripped, strict=True):
            index = corpus_indexes.get(plain_key if plain is corpus else key)
            if plain_key == key or plain_key not in plain.keys or index is None:
                continue
            if key in plain.keys or plain_key in marked.keys:
                counterexamples.add(index)
            else:
                examples.add(index)
                used.update(key)
        deletions = [SpellingRule(mark, "") for mark in marks if mark in used]
        rules = deletions if plain is corpus else [rule.invert() for rule in deletions]
        ratios = (_MIN_STRONG_RATIO, 1) if plain is corpus else (1, _MIN_STRONG_RATIO)
        if rules:
            yield Candidate(tuple(rules), *ratios, frozenset(examples), frozenset(counterexamples))


def _group_rows(values: HashArray) -> list[IntArray]:
    """Return the indexes of each distinct value."""
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if len(order) else []


def _test_membership(keys: Sequence[str], members: Set[str]) -> BoolArray:
    return np.fromiter(map(members.__contains__, keys), bool, len(keys))
