"""Spelling adaptation: rewriting bitexts and dictionaries in the orthography of the user's corpus.

It runs on raw text, because the tokenizer is trained on the corpus and expects its spelling.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple
from unicodedata import normalize

from tagferry.core.corpus import SURFACE_LAYER
from tagferry.formats.records import Dictionary, Text
from tagferry.pipeline.reading import RawInputs
from tagferry.tokenization.normalization import map_words
from tagferry.tokenization.spelling_evidence import IndexedVocabulary
from tagferry.tokenization.spelling_rules import (
    Respeller,
    compile_word_pattern,
    extract_spelling_keys,
    to_spelling_key,
)
from tagferry.tokenization.spelling_training import has_strong_rule, train_respeller


class _SampleSize(NamedTuple):
    """How much of an input is read, and how many of its most frequent words are indexed."""

    characters: int
    keys: int


_SCREENING_SIZE = _SampleSize(characters=120_000, keys=2000)
_TRAINING_SIZE = _SampleSize(characters=1_500_000, keys=6000)
_MIN_COVERAGE_GAIN = 0.03
"""The share of the corpus's tokens that respelling must add to a bitext's vocabulary."""


class _SpellingAdapter:
    """Trains a respeller for each input. The corpus is indexed once for each sample size."""

    def __init__(self, segments: Sequence[str]) -> None:
        self._segments = segments
        self._keys = extract_spelling_keys(_sample_segments(segments, _TRAINING_SIZE))
        self._index_corpus = cache(partial(IndexedVocabulary.from_keys, self._keys))

    def train_on_text(self, text: Text) -> Respeller | None:
        """Return the respeller of a bitext's target, if it needs one."""
        extract_keys = cache(
            lambda size: extract_spelling_keys(_sample_segments(text.segments, size))
        )
        if not (respeller := self._train(extract_keys, ignore_affixes=False)):
            return None
        keys = extract_keys(_TRAINING_SIZE)
        added = set(respeller.respell_keys(keys)).difference(keys)
        return respeller if self._compute_coverage(added) >= _MIN_COVERAGE_GAIN else None

    def train_on_dictionary(self, dictionary: Dictionary) -> Respeller | None:
        """Return the respeller of a dictionary's forms, if it needs one."""
        forms = dictionary.entries or dictionary.glosses
        # A sample has all the listed words of the corpus, so that none of them counts as missing.
        shared = list(filter(forms.__contains__, map_words(partial(normalize, "NFC"), self._keys)))

        def extract_keys(size: _SampleSize) -> list[str]:
            sample = islice(forms, 0, None, len(forms) // size.keys + 1)
            return extract_spelling_keys(chain(sample, shared))

        return self._train(extract_keys, ignore_affixes=True)

    def _train(
        self, extract_keys: Callable[[_SampleSize], list[str]], *, ignore_affixes: bool
    ) -> Respeller | None:
        """Screen a small sample first: most inputs are spelled as the corpus is."""
        corpus = self._index_corpus(_SCREENING_SIZE.keys)
        if not has_strong_rule(
            extract_keys(_SCREENING_SIZE), corpus, ignore_affixes=ignore_affixes
        ):
            return None
        corpus = self._index_corpus(_TRAINING_SIZE.keys)
        return train_respeller(extract_keys(_TRAINING_SIZE), corpus, ignore_affixes=ignore_affixes)

    def _compute_coverage(self, keys: Set[str]) -> float:
        """Return the share of the corpus's tokens that have one of `keys`."""
        text = to_spelling_key(" ".join(_sample_segments(self._segments, _SCREENING_SIZE)))
        tokens = compile_word_pattern(text).findall(text)
        return sum(map(keys.__contains__, tokens)) / max(len(tokens), 1)


def adapt_spelling(inputs: RawInputs) -> RawInputs:
    """Respell each bitext's target and each dictionary that is not spelled as the corpus is.

    The corpus is `inputs.texts` and `inputs.golds`, and never changes. The result's `respellings`
    lists the rules of each input that was respelled. A dictionary's examples follow its rules.
    """
    segments = [segment for text in (*inputs.texts, *inputs.golds) for segment in text.segments]
    own_segments = {"", *segments}
    is_own = [own_segments.issuperset(bitext.target.segments) for bitext in inputs.bitexts]
    if not segments or (all(is_own) and not inputs.dictionaries):
        return inputs
    adapter = _SpellingAdapter(segments)
    bitexts, dictionaries, respellings = list(inputs.bitexts), list(inputs.dictionaries), []
    fetched_dictionary = inputs.fetched_dictionary
    example_respellers: dict[int, Respeller] = {}
    for index, dictionary in enumerate(inputs.dictionaries):
        if respeller := adapter.train_on_dictionary(dictionary):
            dictionaries[index] = _respell_dictionary(dictionary, respeller)
            respellings.append(f"dictionary {index + 1}: {respeller}")
            example_respellers |= {id(bitext.target): respeller for bitext in dictionary.examples}
            if dictionary is inputs.fetched_dictionary:
                fetched_dictionary = dictionaries[index]
    for index, bitext in enumerate(inputs.bitexts):
        if is_own[index]:
            continue
        target = bitext.target
        if respeller := example_respellers.get(id(target)) or adapter.train_on_text(target):
            bitexts[index] = replace(bitext, target=_respell_text(target, respeller))
            respellings.append(f"bitext {index + 1}: {respeller}")
    return replace(
        inputs,
        bitexts=tuple(bitexts),
        dictionaries=tuple(dictionaries),
        fetched_dictionary=fetched_dictionary,
        respellings=tuple(respellings),
    )


def _sample_segments(segments: Sequence[str], size: _SampleSize) -> Sequence[str]:
    """Return evenly spaced segments with about `size.characters` in all, or fewer."""
    return segments[:: sum(map(len, segments)) // size.characters + 1]


def _respell_text(text: Text, respeller: Respeller) -> Text:
    """Respell segments, words and surface tokens. Each segment keeps its number of words."""

    def respell_rows(rows: list[list[str]]) -> list[list[str]]:
        words = iter(respeller.respell_texts(list(chain.from_iterable(rows))))
        return [list(islice(words, len(row))) for row in rows]

    layers = {
        name: respell_rows(rows) if name == SURFACE_LAYER else rows
        for name, rows in text.layers.items()
    }
    words = text.words and respell_rows(text.words)
    return replace(
        text, segments=respeller.respell_texts(text.segments), words=words, layers=layers
    )


def _respell_dictionary(dictionary: Dictionary, respeller: Respeller) -> Dictionary:
    """Respell the forms. Forms that become equal share their tags and their glosses."""
    forms = list(dict.fromkeys(chain(dictionary.entries, dictionary.glosses)))
    respelled = dict(zip(forms, respeller.respell_texts(forms), strict=True))
    entries: dict[str, int] = {}
    for form, mask in dictionary.entries.items():
        entries[respelled[form]] = entries.get(respelled[form], 0) | mask
    glosses: dict[str, list[str]] = {}
    for form, form_glosses in dictionary.glosses.items():
        glosses.setdefault(respelled[form], []).extend(form_glosses)
    return replace(dictionary, entries=entries, glosses=glosses)
