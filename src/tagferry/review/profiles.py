"""Word profiles: the evidence that a speaker needs in order to annotate a word type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, lengths_to_offsets, normalize_rows
from tagferry.core.corpus import GLOSS_LAYER, Corpus
from tagferry.core.tagset import TagSet
from tagferry.formats.sheet.hints import EXAMPLE_COUNT
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import fold_case

type TagShares = list[tuple[str, float]]

_CONTEXT_LENGTH = 7
"""How many words an example shows on each side."""
_MAX_SAMPLE_SIZE = 1000
"""How many occurrences of a word are inspected."""
_MAX_TRANSLATION_COUNT = 5
_MIN_SHARE = 0.05
_SPACE_AT_PUNCTUATION = re.compile(r" (?=(?:[.,;:!?)”،؟]|['’]s)(?: |$))|(?<=[(“¿¡]) ")


class Snippet(NamedTuple):
    """Part of a sentence, around a highlighted word that may be empty."""

    before: str
    word: str
    after: str


@dataclass(frozen=True)
class Example:
    """One occurrence of a word."""

    text: Snippet
    translation: Snippet | None
    tag: str


@dataclass(frozen=True)
class Profile:
    """A word type, as the tagger and its evidence describe it."""

    count: int
    tags: TagShares
    translations: list[str]
    glosses: list[str]
    dictionary: tuple[str, ...]
    examples: list[Example]


@dataclass(frozen=True)
class Profiler:
    """Computes word profiles. It caches what does not depend on the tagger."""

    corpus: TrainingCorpus

    def compute_profiles(self, words: Sequence[str], marginals: FloatArray) -> dict[str, Profile]:
        """Return the profile of each of `words` that occurs in the corpus."""
        vocabulary = self.corpus.vocabulary
        type_ids = {word: vocabulary.indexes.get(fold_case(word), -1) for word in words}
        found_ids = sorted({n for n in type_ids.values() if n >= 0 and vocabulary.folded.counts[n]})
        profiles = {
            type_id: self._compute_profile(type_id, tokens, marginals[tokens])
            for type_id, tokens in zip(found_ids, self._sample_tokens(found_ids), strict=True)
        }
        return {word: profiles[n] for word, n in type_ids.items() if n in profiles}

    def get_translation(self, token: int, *, highlight: bool) -> Snippet | None:
        """Return the whole translation of a token's sentence, if it has one."""
        source = self.corpus.pairs.source
        if highlight and (source_token := self._source_tokens[token]) >= 0:
            return _create_snippet(source, source_token, len(source.ids))
        if (pair := self._first_pairs[self.corpus.text.sentence_ids[token]]) < 0:
            return None
        return Snippet(_join_words(source.get_words(pair)), "", "")

    def _sample_tokens(self, type_ids: list[int]) -> Iterator[IntArray]:
        """Yield evenly spaced occurrences of each word type. `type_ids` must be ascending."""
        words = self.corpus.vocabulary.folded
        # NumPy sorts small integer types in linear time.
        ranks = np.zeros(len(words.types), np.min_scalar_type(len(type_ids)))
        ranks[type_ids] = np.arange(1, len(type_ids) + 1)
        tokens = np.flatnonzero(ranks[words.ids])
        tokens = tokens[np.argsort(ranks[words.ids[tokens]], kind="stable")]
        for start, end in pairwise(lengths_to_offsets(words.counts[type_ids]).tolist()):
            yield tokens[start : end : 1 + (end - start) // _MAX_SAMPLE_SIZE]

    @cached_property
    def _source_tokens(self) -> IntArray:
        """For each token, the index of the source token that it translates, or -1."""
        links = self.corpus.pairs.links
        # In reverse order, so that the assignment for the first bitext comes last.
        confident = np.flatnonzero(links.probability > 0.5)[::-1]
        source_tokens = np.full(len(self.corpus.text.ids), -1, np.int32)
        source_tokens[self.corpus.linked_tokens[confident]] = links.source[confident]
        return source_tokens

    @cached_property
    def _truecased_source(self) -> Corpus:
        """The source text, with `The` as `the` but `Peter` as it is."""
        source = self.corpus.pairs.source
        known = set(source.types)
        return source.rename_types(w.lower() if w.lower() in known else w for w in source.types)

    @cached_property
    def _first_pairs(self) -> IntArray:
        """The first pair of each sentence, or -1 if it has no translation."""
        first_pairs = np.full(len(self.corpus.text), -1)
        sentences, pairs = np.unique(self.corpus.pair_sentences, return_index=True)
        first_pairs[sentences] = pairs
        return first_pairs

    @cached_property
    def _sentence_scores(self) -> FloatArray:
        """How good an example each sentence is: short, well aligned, and like the user's text."""
        corpus, text = self.corpus, self.corpus.text
        # A list of names aligns best of all, and is the least informative.
        capitals = text.sentence_ids[corpus.vocabulary.is_capitalized[text.ids]]
        name_counts = np.maximum(np.bincount(capitals, minlength=len(text)) - 1, 0)
        quality = 0.1 + np.append(corpus.pairs.quality, 0)[self._first_pairs]
        penalty = 1 + np.abs(text.lengths - _CONTEXT_LENGTH) / 10 + name_counts / 2
        scores: FloatArray = corpus.relevance * quality / penalty
        return scores

    def _compute_profile(self, type_id: int, tokens: IntArray, marginals: FloatArray) -> Profile:
        corpus, source = self.corpus, self._truecased_source
        tag_weights = corpus.relevance[corpus.text.sentence_ids[tokens]] @ marginals
        source_tokens = self._source_tokens[tokens]
        source_ids = np.full(len(tokens), -1)
        source_ids[source_tokens >= 0] = source.ids[source_tokens[source_tokens >= 0]]
        frequent_ids = _find_frequent_values(source_ids[source_ids >= 0])
        translations = [source.types[index] for index in frequent_ids]
        glosses = []
        if layer := corpus.text.layers.get(GLOSS_LAYER):
            gloss_ids = [index for index in layer.ids[tokens].tolist() if layer.types[index]]
            glosses = [layer.types[n] for n in _find_frequent_values(np.array(gloss_ids, int))]
        best_tags = marginals.argmax(axis=1)
        tag_shares = normalize_rows(tag_weights[None])[0][best_tags]
        scores = marginals.max(axis=1) * (tag_shares + 0.01) ** 0.3
        scores *= 1 + np.isin(source_ids, frequent_ids)
        return Profile(
            int(corpus.vocabulary.folded.counts[type_id]),
            compute_tag_shares(tag_weights, corpus.tagset),
            [word for word in translations if any(map(str.isalnum, word))],
            glosses,
            get_dictionary_labels(corpus, type_id),
            [
                self._create_example(int(tokens[index]), best_tags[index])
                for index in self._select_examples(tokens, scores, best_tags, source_ids)
            ],
        )

    def _select_examples(
        self, tokens: IntArray, scores: FloatArray, best_tags: IntArray, source_ids: IntArray
    ) -> Iterator[int]:
        """Yield the indexes in `tokens` of examples that differ in tag, translation and context."""
        words = self.corpus.vocabulary.folded
        sentences = words.sentence_ids[tokens]
        scores = scores * self._sentence_scores[sentences]
        previous = np.where(tokens > words.offsets[sentences], words.ids[tokens - 1], -1)
        following = words.ids.take(tokens + 1, mode="clip")
        penalties = (best_tags, 0.2), (source_ids, 0.4), (previous, 0.5), (following, 0.5)
        for _ in range(EXAMPLE_COUNT):
            if scores[best := scores.argmax()] <= 0:
                return
            yield int(best)
            for feature, penalty in penalties:
                scores[feature == feature[best]] *= penalty
            # The same neighbors in a sentence of the same length indicate a repeated sentence.
            features = previous, following, words.lengths[sentences]
            is_repeated = np.all([feature == feature[best] for feature in features], axis=0)
            scores[is_repeated | (sentences == sentences[best])] = 0

    def _create_example(self, token: int, tag: int) -> Example:
        text, source = self.corpus.text, self.corpus.pairs.source
        sentence, translation = text.sentence_ids[token], None
        if (source_token := self._source_tokens[token]) >= 0:
            translation = _create_snippet(source, source_token, _CONTEXT_LENGTH + 3)
        elif (pair := self._first_pairs[sentence]) >= 0:
            relative_position = (token - text.offsets[sentence]) / text.lengths[sentence]
            center = source.offsets[pair] + int(relative_position * source.lengths[pair])
            context = "".join(_create_snippet(source, center, 2 * _CONTEXT_LENGTH))
            translation = Snippet(_join_words([context]), "", "")
        snippet = _create_snippet(text, token, _CONTEXT_LENGTH)
        return Example(snippet, translation, self.corpus.tagset.labels[tag])


def compute_tag_shares(weights: FloatArray, tagset: TagSet) -> TagShares:
    """Return the labels that have at least 5% of the weight, with their shares, largest first."""
    shares = normalize_rows(weights[None])[0]
    order = np.argsort(-shares, kind="stable")
    return [(tagset.labels[tag], float(shares[tag])) for tag in order if shares[tag] >= _MIN_SHARE]


def get_dictionary_labels(corpus: TrainingCorpus, type_id: int) -> tuple[str, ...]:
    """Return the labels of a word type's dictionary entry."""
    return tuple(corpus.tagset.labels[tag] for tag in np.flatnonzero(corpus.entries[type_id]))


def _find_frequent_values(values: IntArray) -> IntArray:
    distinct, counts = np.unique(values, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:_MAX_TRANSLATION_COUNT]
    frequent: IntArray = distinct[order[counts[order] >= _MIN_SHARE * counts.sum()]]
    return frequent


def _create_snippet(text: Corpus, token: int, context_length: int) -> Snippet:
    sentence = text.sentence_ids[token]
    words, index = text.get_words(sentence), token - text.offsets[sentence]
    before, after = words[:index], words[index + 1 :]
    # An ellipsis in place of one or two words would save no space.
    before = ["…", *before[-context_length:]] if len(before) > context_length + 2 else before
    after = [*after[:context_length], "…"] if len(after) > context_length + 2 else after
    return Snippet(_join_words([*before, ""]), words[index], _join_words(["", *after]))


def _join_words(words: Sequence[str]) -> str:
    return _SPACE_AT_PUNCTUATION.sub("", " ".join(words))
