"""Active learning: ranking the queries by the errors that their answers are expected to remove.

An annotation of a word type fixes all its tokens, so its gain is the type's frequency times the
risk that its tags are wrong. An annotation of one token helps where a type is ambiguous or rare.
Its gain follows margin sampling, with diminishing returns for each further token of the type.
"""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray, normalize_rows, sum_each_row
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import WordKind
from tagferry.models.vocabulary import CASE_COUNT, LOWER_CASE, MEDIAL_CAPITAL, Vocabulary
from tagferry.pipeline.training_data import TrainingData
from tagferry.supervision.annotations import Annotations, collect_token_labels
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import normalize_text

_USER_TEXT_ODDS = 2.5
"""The weight of the user's own text as a multiple of all the rest, if it is large enough."""
_MAX_SIZE_RATIO = 30
# Tagging conventions differ most on function words, however strong the evidence is.
_CONVENTION_RISK = np.array(
    [0.03 if tag in ("NOUN", "NUM", "PROPN", "VERB") else 0.4 for tag in UPOS.labels]
)
_TOKEN_FREQUENCY_EXPONENT = 0.7


class RankedQuery(NamedTuple):
    """A word type to annotate, or one token of it."""

    word: str
    token_index: int | None
    """The index in the training corpus, or None for a word type."""


def rank_queries(
    data: TrainingData,
    marginals: FloatArray,
    annotations: Annotations,
    count: int,
    excluded_words: Set[str],
    excluded_tokens: IntArray,
    *,
    types_only: bool = False,
) -> list[RankedQuery]:
    """Return the `count` best queries, given the tagger's `marginals` for the training corpus.

    `excluded_words` holds the folded word types that are not to be asked about as types.
    """
    corpus, vocabulary = data.corpus, data.corpus.vocabulary
    folded = vocabulary.folded
    weights = compute_domain_weights(corpus)[folded.sentence_ids]
    labeled_tokens = collect_token_labels(corpus, annotations).tokens
    label_counts = np.bincount(folded.ids[labeled_tokens], minlength=len(vocabulary))
    frequencies = np.bincount(folded.ids, weights, len(vocabulary))

    type_gains, is_capitalized = _compute_type_gains(corpus, marginals, weights)
    # The tag of a number or a punctuation mark is seldom in doubt, however frequent it is.
    is_lexical = ~np.isin(vocabulary.features.kinds, [WordKind.NUMBER, WordKind.PUNCTUATION])
    frequencies = np.where(is_lexical, frequencies, np.minimum(frequencies, 1))
    type_gains *= is_lexical / (1 + label_counts) ** 2
    type_gains[
        [vocabulary.indexes[word] for word in excluded_words & vocabulary.indexes.keys()]
    ] = 0
    tokens: IntArray = np.zeros(0, np.intp)
    if not types_only:
        tokens = _list_candidate_tokens(corpus, np.union1d(excluded_tokens, labeled_tokens))
    token_gains = _compute_token_gains(
        marginals[tokens], folded.ids[tokens], frequencies, label_counts
    )
    # A type is asked about before any of its tokens.
    token_gains[type_gains[folded.ids[tokens]] > token_gains / 2] = 0

    gains = np.concatenate([type_gains, token_gains])
    queries = []
    for index in np.argsort(-gains, kind="stable")[: min(count, np.count_nonzero(gains > 0))]:
        if index < len(vocabulary):
            word = _select_spelling(vocabulary, index, is_capitalized=is_capitalized[index])
            queries.append(RankedQuery(word, None))
        else:
            token = int(tokens[index - len(vocabulary)])
            queries.append(RankedQuery(corpus.text.types[corpus.text.ids[token]], token))
    return queries


def compute_domain_weights(corpus: TrainingCorpus) -> FloatArray:
    """Return how well each sentence predicts the word frequencies of the text to be tagged.

    A sentence of the user's own text has the weight 1.
    """
    weights, lengths = corpus.relevance**2, corpus.text.lengths
    if user_size := lengths[corpus.user_sentences].sum():
        size_ratio = float((weights @ lengths - user_size) / user_size)
        weights /= max(1, _USER_TEXT_ODDS * min(size_ratio, _MAX_SIZE_RATIO))
        weights[corpus.user_sentences] = 1
    return weights


def _compute_type_gains(
    corpus: TrainingCorpus, marginals: FloatArray, weights: FloatArray
) -> tuple[FloatArray, BoolArray]:
    """Return each word type's gain, and whether to ask about its capitalized spelling."""
    vocabulary, cased_types = corpus.vocabulary, corpus.vocabulary.cased_types
    counts = scatter_add_rows(marginals, cased_types.ids, cased_types.size, weights=weights)
    by_case = np.zeros((CASE_COUNT, len(vocabulary)))
    risks = _estimate_risks(corpus, normalize_rows(counts))
    by_case[cased_types.cases, cased_types.word_types] = sum_each_row(counts) * risks
    # One annotation covers a sentence-initial capital too, but not a name with the same spelling.
    lower, capital = by_case[LOWER_CASE], by_case[MEDIAL_CAPITAL]
    gains = by_case.sum(axis=0) - np.minimum(lower, capital)
    return gains, capital > lower


def _estimate_risks(corpus: TrainingCorpus, probabilities: FloatArray) -> FloatArray:
    """Return, for each cased type, a score that grows with the chance that its tags are wrong."""
    upos = probabilities @ corpus.tagset.upos_matrix
    entries = corpus.entries[corpus.vocabulary.cased_types.word_types]
    uncertainty = 1 - probabilities.max(axis=1)
    against_projection = 1 - sum_each_row(upos * normalize_rows(corpus.cased_type_projections))
    against_dictionary = entries.any(axis=1) * (1 - sum_each_row(probabilities * entries))
    disagreement = 0.6 * against_projection + 0.2 * against_dictionary
    risks: FloatArray = upos @ _CONVENTION_RISK + uncertainty + disagreement
    return risks


def _list_candidate_tokens(corpus: TrainingCorpus, excluded: IntArray) -> IntArray:
    """Return the tokens of the user's text, or of all sentences if there is none."""
    sentences = corpus.user_sentences if len(corpus.user_sentences) else np.arange(len(corpus.text))
    tokens = corpus.text.get_token_indexes(sentences)
    return tokens[~np.isin(tokens, excluded)]


def _compute_token_gains(
    marginals: FloatArray, word_types: IntArray, frequencies: FloatArray, label_counts: IntArray
) -> FloatArray:
    second, first = np.partition(marginals, -2, axis=1)[:, -2:].T
    uncertainty = 1 - (first - second)
    # A token's rank among those of its type, by uncertainty, counts as that many earlier labels.
    order = np.lexsort([-uncertainty, word_types])
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(word_types[order], word_types[order])
    reach = frequencies[word_types] / (1 + label_counts[word_types] + ranks)
    gains: FloatArray = uncertainty * reach**_TOKEN_FREQUENCY_EXPONENT
    return gains


def _select_spelling(vocabulary: Vocabulary, word_type: int, *, is_capitalized: bool) -> str:
    """Return a word type in lower case, or its most frequent capitalized spelling."""
    if not is_capitalized:
        return vocabulary.folded.types[word_type]
    text = vocabulary.text
    spellings = np.flatnonzero((vocabulary.folded_ids == word_type) & vocabulary.is_capitalized)
    return normalize_text(text.types[spellings[text.counts[spellings].argmax()]])
