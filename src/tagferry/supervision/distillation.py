"""Knowledge distillation from a multilingual encoder, the teacher.

A linear probe learns to tag the encoder's vectors on the source side, and is then applied to the
target side. Its weight grows with its agreement with the other evidence, so an encoder that does
not know the language changes nothing.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, normalize_rows, softmax
from tagferry.core.tagset import TagSet
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.adagrad import AdaGrad
from tagferry.models.templates import WordKind
from tagferry.models.vocabulary import CasedTypes
from tagferry.supervision.coupling import expand_to_labels
from tagferry.supervision.training_corpus import TrainingCorpus, take_sentences

type Encode = Callable[[Sequence[Sequence[str]]], FloatArray]

_SOURCE_TOKEN_COUNT, _TRIAL_TOKEN_COUNT, _TARGET_TOKEN_COUNT = 20_000, 5_000, 150_000
_AGREEMENT_RANGE = [0.55, 0.8]
"""The probe's agreement with the prior at which the teacher's weight is 0, and at which it is 1."""
_EPOCHS, _BATCH_SIZE, _LEARNING_RATE, _L2 = 3, 256, 0.02, 0.01
_TYPE_EXPONENT, _TOKEN_EXPONENT, _EXTRA_SENTENCE_WEIGHT = 0.7, 1.3, 4.0
_BIAS_INPUT = 3
"""The constant that the bias multiplies. A larger one is penalized less."""
_FREQUENCY_DECAY = 1.5
_FLOOR = 0.01


class TeacherPredictions(NamedTuple):
    """The probe's UPOS probabilities for some sentences of the training corpus."""

    sentences: IntArray
    tokens: IntArray
    probabilities: FloatArray
    weight: float
    """From 0 to 1, how much the teacher counts."""

    def blend_types(self, probabilities: FloatArray, cased_types: CasedTypes) -> FloatArray:
        """Blend each cased type's probabilities with the teacher's mean, by its token count."""
        means, counts = self._compute_type_means(cased_types)
        power = self._compute_type_weights(cased_types) * _TYPE_EXPONENT * counts / (counts + 0.5)
        return normalize_rows(probabilities ** (1 - power / 2) * (means + _FLOOR) ** power)

    def blend_tokens(self, weights: FloatArray, cased_types: CasedTypes, tagset: TagSet) -> None:
        """Multiply tag weights by how each token differs from the others of its cased type."""
        type_ids = cased_types.ids[self.tokens]
        means = self._compute_type_means(cased_types)[0][type_ids]
        log_odds = np.log((self.probabilities + _FLOOR) / np.sqrt(means + _FLOOR))
        power = self._compute_type_weights(cased_types)[type_ids] * _TOKEN_EXPONENT
        factors = np.exp(expand_to_labels(log_odds * power, tagset))
        weights[self.tokens] = normalize_rows(weights[self.tokens] * factors)

    def boost_sentences(self, sentence_weights: FloatArray) -> None:
        """Raise the instance weights of the sentences that the teacher has tagged."""
        sentence_weights[self.sentences] *= 1 + self.weight * _EXTRA_SENTENCE_WEIGHT

    def _compute_type_weights(self, cased_types: CasedTypes) -> FloatArray:
        """A weight below 1 decays with frequency: the bitext shows enough of frequent types."""
        exponents = 1 + _FREQUENCY_DECAY * np.log10(cased_types.counts, dtype=np.float32)
        weights: FloatArray = self.weight ** exponents[:, None]
        return weights

    def _compute_type_means(self, cased_types: CasedTypes) -> tuple[FloatArray, FloatArray]:
        sums = scatter_add_rows(self.probabilities, cased_types.ids[self.tokens], cased_types.size)
        return normalize_rows(sums), sums.sum(axis=1, keepdims=True)


def predict_with_teacher(
    corpus: TrainingCorpus, encode: Encode, type_probabilities: FloatArray, seed: int
) -> TeacherPredictions:
    """Tag a trial sample, and many more sentences if the tags agree with `type_probabilities`."""
    text, source, vocabulary = corpus.text, corpus.pairs.source, corpus.vocabulary
    pairs, sentences, remaining = _select_sentences(corpus, seed)
    probe = _fit_probe(
        encode(source.select(pairs).to_sentences()),
        corpus.pairs.source_tags[source.get_token_indexes(pairs)],
        seed,
    )
    tokens = text.get_token_indexes(sentences)
    vectors = encode(text.select(sentences).to_sentences())
    expected = type_probabilities[vocabulary.cased_types.ids[tokens]].argmax(axis=1)
    agrees = _apply_probe(probe, vectors).argmax(axis=1) == expected
    # Punctuation and numbers are right in any language.
    is_word = vocabulary.features.kinds[vocabulary.folded.ids[tokens]] == WordKind.WORD
    agreement = agrees[is_word].sum() / max(is_word.sum(), 1)
    weight = float(np.interp(agreement, _AGREEMENT_RANGE, [0, 1]))
    if weight and len(remaining):
        sentences = np.concatenate([sentences, remaining])
        vectors = np.vstack([vectors, encode(text.select(remaining).to_sentences())])
    is_encoded = vectors.any(axis=1)
    tokens, vectors = text.get_token_indexes(sentences)[is_encoded], vectors[is_encoded]
    return TeacherPredictions(sentences, tokens, _apply_probe(probe, vectors), weight)


def _select_sentences(corpus: TrainingCorpus, seed: int) -> tuple[IntArray, IntArray, IntArray]:
    """Return the most relevant pairs for the probe, sentences for the trial, and further ones."""
    text, weights = corpus.text, corpus.sentence_weights
    order = np.argsort(-(weights + 0.3 * np.random.default_rng(seed).random(len(text))))
    pair_ids = np.full(len(text), -1)
    pair_ids[corpus.pair_sentences] = np.arange(len(corpus.pairs))
    translated = order[pair_ids[order] >= 0]
    pairs = take_sentences(corpus.pairs.source, pair_ids[translated], _SOURCE_TOKEN_COUNT)
    trial = take_sentences(text, translated, _TRIAL_TOKEN_COUNT)
    # Of equally relevant sentences, those with rare words are the most informative.
    folded = corpus.vocabulary.folded
    rarity = np.bincount(folded.sentence_ids, 1 / folded.counts[folded.ids], len(folded))
    order = np.argsort(-(weights + rarity / np.maximum(folded.lengths, 1)), kind="stable")
    return pairs, trial, take_sentences(text, order[~np.isin(order, trial)], _TARGET_TOKEN_COUNT)


def _compute_moments(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the mean and standard deviation. They mostly encode the language, so are removed."""
    sample = vectors[:: len(vectors) // _SOURCE_TOKEN_COUNT + 1]
    return sample.mean(axis=0), sample.std(axis=0) + 1e-6


def _apply_probe(probe: FloatArray, vectors: FloatArray) -> FloatArray:
    """Return tag probabilities. The probe is rescaled, since the vectors are too many to copy."""
    mean, deviation = _compute_moments(vectors)
    weights = probe[:-1] / deviation[:, None]
    return softmax(vectors @ weights - mean @ weights + _BIAS_INPUT * probe[-1])


def _fit_probe(vectors: FloatArray, tags: FloatArray, seed: int) -> FloatArray:
    """Fit a softmax regression with L2 regularization. The last row is the bias."""
    mean, deviation = _compute_moments(vectors)
    vectors = np.pad((vectors - mean) / deviation, [(0, 0), (0, 1)], constant_values=_BIAS_INPUT)
    weights = np.zeros((vectors.shape[1], tags.shape[1]), np.float32)
    optimizer = AdaGrad(weights, learning_rate=_LEARNING_RATE, initial_accumulator=1e-6)
    random = np.random.default_rng(seed)
    for _ in range(_EPOCHS):
        for batch in np.array_split(random.permutation(len(tags)), len(tags) // _BATCH_SIZE + 1):
            residuals = tags[batch] - softmax(vectors[batch] @ weights)
            optimizer.ascend(vectors[batch].T @ residuals / len(batch) - _L2 * weights)
    return weights
