"""Checking that a dictionary is of the target language, by what its entries match in the text.

A dictionary of another language matches only short words, by chance, and its tags for those agree
with the projected tags no better than chance. A small or partial dictionary matches little, but
its matches include long words, or their tags agree.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from tagferry.alignment.pairs import SentencePairs
from tagferry.core.arrays import BoolArray, FloatArray, IntArray, normalize_rows
from tagferry.core.corpus import GLOSS_LAYER, Corpus, intern_strings
from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.records import Dictionary
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.lexicon import TagDictionary
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import fold_case, map_words
from tagferry.validation.languages import is_long_word
from tagferry.validation.segments import sample_evenly

_MAX_TYPE_COUNT = 3000
_MIN_TYPE_COUNT = 100
_SUFFICIENT_OVERLAP = 0.15
"""A dictionary that lists this fraction of the text's long words needs no further check."""
_CHANCE_OVERLAP, _NEGLIGIBLE_OVERLAP = 0.03, 0.007
_MIN_KAPPA = 0.3
"""The lowest agreement with the projections that a language's own dictionary reaches."""
_MIN_MATCH_COUNT = 10
_MIN_GENERAL_ENTRY_COUNT, _MIN_GENERAL_FUNCTION_WORD_COUNT = 500, 20
_IS_FUNCTION_TAG = UPOS.unpack_masks([UPOS.to_mask(["ADP", "CCONJ", "DET", "PRON", "SCONJ"])])[0]
_is_long = partial(is_long_word, min_length=5)
_SIMILAR_TAGS = (
    ("NOUN", "PROPN"), ("VERB", "AUX"), ("DET", "PRON"), ("DET", "NUM"),
    ("CCONJ", "SCONJ"), ("ADP", "PART", "SCONJ"), ("ADV", "PART"),
)  # fmt: skip


def validate_evidence(
    corpus: TrainingCorpus,
    dictionaries: Sequence[Dictionary],
    fetched: Dictionary | None,
    *,
    uses_glosses: bool = True,
) -> list[str]:
    """Raise `InputError` if the evidence cannot train a tagger. Return any warnings."""
    warnings = []
    checker = DictionaryChecker(corpus.vocabulary.folded, corpus.pairs, corpus.tagset)
    for dictionary in dictionaries:
        if cause := checker.describe_mismatch(dictionary.entries):
            problem = f"{dictionary.name}: this dictionary is not in the target language: {cause}."
            # The user cannot leave out a download.
            if dictionary is not fetched:
                raise InputError(f"{problem} Give the target language's own, or leave it out.")
            warnings.append(problem)
    has_tags = len(corpus.pairs) or len(corpus.gold.tokens) or corpus.entries.any()
    if not (has_tags or (uses_glosses and _has_glosses(corpus, dictionaries))):
        names = ", ".join(dictionary.name for dictionary in dictionaries)
        cause = f"no word of the text is in {names}" if names else "there is no usable translation"
        raise InputError(
            f"there is nothing to learn from: {cause}. "
            "Add `bitext`, `gold` or a fuller `dictionary`."
        )
    return warnings


def _has_glosses(corpus: TrainingCorpus, dictionaries: Sequence[Dictionary]) -> bool:
    """Return whether any word of the text has a gloss, of its own or in a dictionary."""
    forms = (form for dictionary in dictionaries for form in dictionary.glosses)
    return any(corpus.text.get_layer(GLOSS_LAYER).types) or any(
        fold_case(form) in corpus.vocabulary.indexes for form in forms
    )


class Agreement(NamedTuple):
    """How a dictionary's tags agree with the projected ones, on the word types that it lists."""

    match_count: int = 0
    observed: float = 0
    chance: float = 0
    standard_error: float = np.inf

    def get_kappa(self, standard_errors: float) -> float:
        """Return Cohen's kappa, plus some standard errors."""
        observed = self.observed + standard_errors * self.standard_error
        return (observed - self.chance) / (1 - self.chance + 1e-6)


@dataclass(frozen=True)
class DictionaryChecker:
    """The evidence that a dictionary is compared with."""

    text: Corpus
    """All text of the target language, in folded case."""
    pairs: SentencePairs
    tagset: TagSet

    def describe_mismatch(self, entries: Mapping[str, int]) -> str | None:
        """Return the evidence that the entries are of another language, if there is enough."""
        words = _list_frequent_words(self.text)
        long_words = list(filter(_is_long, words))
        if not words or not entries:
            return None
        if sum(word in entries for word in long_words) > 2 * _SUFFICIENT_OVERLAP * len(long_words):
            return None
        forms = map_words(fold_case, sample_evenly(entries, _MAX_TYPE_COUNT))
        if cause := _describe_script_mismatch(forms, words):
            return cause
        rows = self.tagset.unpack_masks(entries.values()) @ self.tagset.upos_matrix > 0
        table = TagDictionary.from_entries(list(entries), rows)
        source_words = _list_frequent_words(_fold_corpus(self.pairs.source))
        # Names and loanwords are spelled alike in many languages.
        shared = set(filter(_is_long, source_words)).intersection(words)
        overlap, source_overlap = (
            _measure_overlap(table, forms, len(entries), [w for w in side if w not in shared])
            for side in (words, source_words)
        )
        if overlap is None or overlap > _SUFFICIENT_OVERLAP:
            return None
        listing = f"it lists {overlap:.0%} of the text's frequent long words"
        if source_overlap and source_overlap > max(2 * _SUFFICIENT_OVERLAP, 5 * overlap):
            return f"{listing}, and {source_overlap:.0%} of those of the source side"
        agreement = self._measure_agreement(table, shared)
        if not _is_contradicted(rows, overlap, agreement):
            return None
        if agreement.match_count < _MIN_MATCH_COUNT:
            return listing
        return (
            f"{listing}, and its tags agree with the projected ones on {agreement.observed:.0%} of "
            f"the {agreement.match_count} words that it matches, where chance gives "
            f"{agreement.chance:.0%}"
        )

    def _measure_agreement(self, table: TagDictionary, excluded: set[str]) -> Agreement:
        """Compare the tags of the frequent word types, each against others of its frequency."""
        links, target = self.pairs.links, _fold_corpus(self.pairs.target)
        projected = scatter_add_rows(
            self.pairs.source_tags,
            target.ids[links.target],
            len(target.types),
            row_indexes=links.source,
            weights=links.agreed,
        )
        totals = projected.sum(axis=1)
        ranked = [
            index
            for index in _rank_word_types(target, totals >= 0.5).tolist()
            if target.types[index] not in excluded
        ]
        entries = table.look_up([target.types[index] for index in ranked])
        matches = np.flatnonzero(entries.any(axis=1))
        if len(matches) < _MIN_MATCH_COUNT:
            return Agreement(len(matches))
        probabilities = normalize_rows(projected[ranked])
        bands = np.log2(np.arange(len(ranked)) // 16 + 1).astype(np.int32)
        band_means = normalize_rows(scatter_add_rows(probabilities, bands, int(bands[-1]) + 1))
        allowed = _add_similar_tags(entries[matches])
        weights = np.sqrt(np.minimum(totals[ranked][matches], 25))
        weights /= weights.sum()
        observed = (allowed * probabilities[matches]).sum(axis=1)
        chance = (allowed * band_means[bands[matches]]).sum(axis=1)
        standard_error = max(float(observed.std()), 0.3) * float(np.linalg.norm(weights))
        return Agreement(
            len(matches), float(weights @ observed), float(weights @ chance), standard_error
        )


def _is_contradicted(rows: BoolArray, overlap: float, agreement: Agreement) -> bool:
    """Return whether entries with these tag rows match the text too badly to be its language's."""
    # A list of one word class is often one of bound stems, whose matches are all homographs.
    if rows.mean(axis=0).max() > 0.95:
        return False
    if agreement.get_kappa(1 if overlap < _CHANCE_OVERLAP else 4) < _MIN_KAPPA:
        return True
    function_word_count = int(rows[:, _IS_FUNCTION_TAG].any(axis=1).sum())
    is_general = (
        function_word_count >= _MIN_GENERAL_FUNCTION_WORD_COUNT
        and len(rows) - function_word_count >= _MIN_GENERAL_ENTRY_COUNT
    )
    return is_general and overlap < _NEGLIGIBLE_OVERLAP and agreement.get_kappa(-1) < _MIN_KAPPA


def _measure_overlap(
    table: TagDictionary, forms: Sequence[str], entry_count: int, words: Iterable[str]
) -> float | None:
    """Return the fraction of the long words that are listed, of as many as could be.

    `forms` is a sample of the entries. Only words with one of their initials count, because a
    dictionary may cover part of the alphabet. Return None if there are too few words.
    """
    initials = Counter(form[:1] for form in forms)
    long_words = list(filter(_is_long, words))
    candidates = [word for word in long_words if initials[word[0]] > len(forms) / 200]
    if len(long_words) < _MIN_TYPE_COUNT:
        return None
    max_count = min(len(candidates), entry_count * sum(map(_is_long, forms)) / len(forms))
    return float(table.look_up(candidates).any(axis=1).sum() / max(max_count, 1))


def _describe_script_mismatch(forms: Sequence[str], words: Sequence[str]) -> str | None:
    form_scripts, word_scripts = _count_scripts(forms), _count_scripts(words)
    usable = [script for script, count in word_scripts.items() if count > len(words) / 10]
    if sum(form_scripts[script] for script in usable) >= form_scripts.total() / 10:
        return None
    (form_script, _), (word_script, _) = (
        form_scripts.most_common()[0],
        word_scripts.most_common()[0],
    )
    return f"its words are in {form_script} script, and the text is in {word_script}"


def _count_scripts(words: Sequence[str]) -> Counter[str]:
    """Count words by the script of their first letter."""
    scripts: Counter[str] = Counter()
    for initial, count in Counter(word[0] for word in words if word[:1].isalpha()).items():
        name = unicodedata.name(initial, "another").split()[0].split("-")[0].title()
        is_east_asian = name in {"Cjk", "Hiragana", "Katakana"}
        scripts["Chinese or Japanese" if is_east_asian else name] += count
    return scripts


def _add_similar_tags(rows: BoolArray) -> BoolArray:
    """Also allow the tags that dictionaries and treebanks draw the lines between differently."""
    groups: FloatArray = UPOS.unpack_masks(map(UPOS.to_mask, _SIMILAR_TAGS)).astype(np.float32)
    return rows | (rows @ groups.T @ groups > 0)


def _fold_corpus(corpus: Corpus) -> Corpus:
    types, ids = intern_strings(map_words(fold_case, corpus.types))
    return Corpus(types, ids[corpus.ids], corpus.offsets)


def _rank_word_types(corpus: Corpus, is_eligible: BoolArray) -> IntArray:
    """Return the most frequent eligible types that start with a letter, by falling frequency."""
    order = np.argsort(-corpus.counts, kind="stable")
    order = order[is_eligible[order]][:_MAX_TYPE_COUNT]
    return np.array([index for index in order.tolist() if corpus.types[index][:1].isalpha()], int)


def _list_frequent_words(corpus: Corpus) -> list[str]:
    return [corpus.types[index] for index in _rank_word_types(corpus, corpus.counts > 0).tolist()]
