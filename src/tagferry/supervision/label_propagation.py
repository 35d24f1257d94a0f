"""Learning a language's tagging conventions from a few labeled words.

If a speaker calls `wa` and `ya` ADJ where the prior said ADP, then `vya`, whose evidence is
similar, is likely to be ADJ too. A softmax regression on top of the prior learns such corrections.
Active learning selects the words where the prior is most often wrong, so a sample of unlabeled
words, with the prior as their target, keeps the corrections from spreading too far.
"""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    normalize_rows,
    softmax,
    sum_each_row,
)
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.adagrad import AdaGrad
from tagferry.models.templates import Attribute, WordKind
from tagferry.models.vocabulary import CASE_COUNT, Vocabulary
from tagferry.supervision.prior import TypePrior
from tagferry.supervision.training_corpus import TokenLabels, TrainingCorpus

_SHARED_ATTRIBUTES = [
    Attribute.SUFFIX2, Attribute.SUFFIX3, Attribute.PREFIX2, Attribute.PREFIX3,
    Attribute.STRIPPED_WORD,
]  # fmt: skip
# The pseudo-counts of a type annotation and of the corrected prior, in labeled tokens.
_ANNOTATION_COUNT, _PRIOR_COUNT = 10, 0.5
_ANCHOR_COUNT, _ANCHOR_WEIGHT = 400, 25.0
"""How many unlabeled types are sampled, and their total weight in labeled types."""
_DENSE_L2, _SPARSE_L2 = 0.7, 2.0
_STEPS, _LEARNING_RATE = 30, 0.5
_OFF_CLASS_SHARE = 0.02
"""The share of a UPOS tag's probability that goes to the labels of other UPOS tags."""
_OFF_ENTRY_FACTOR = 0.1


class _TypeInputs(NamedTuple):
    """The inputs of the regression, with a row per cased type."""

    base_scores: FloatArray
    dense: FloatArray
    sparse: IntArray

    def select(self, types: IntArray) -> _TypeInputs:
        return _TypeInputs._make(array[types] for array in self)


def propagate_labels(
    corpus: TrainingCorpus, prior: TypePrior, gold: TokenLabels, allowed: BoolArray, seed: int
) -> FloatArray:
    """Return each cased type's tag probabilities, given the gold and its `allowed` tags."""
    vocabulary, cased_types = corpus.vocabulary, corpus.vocabulary.cased_types
    annotated = np.flatnonzero(~allowed.all(axis=1))
    probabilities = _distribute_over_labels(corpus, prior, [gold.allowed, allowed[annotated]])
    if not len(gold.tokens) and not len(annotated):
        return probabilities
    gold_types = cased_types.ids[gold.tokens]
    labels = normalize_rows(gold.allowed * (probabilities[gold_types] + 0.1))
    counts = scatter_add_rows(labels, gold_types, cased_types.size)
    # What the gold shows of a word type holds in initial position too.
    by_word_type = scatter_add_rows(counts, cased_types.word_types, len(vocabulary))
    counts[cased_types.is_initial] = by_word_type[cased_types.word_types[cased_types.is_initial]]
    shares = normalize_rows(allowed[annotated] * (probabilities[annotated] + 0.5))
    counts[annotated] += _ANNOTATION_COUNT * shares
    corrected = _correct_probabilities(corpus, prior, probabilities, counts, seed)
    return normalize_rows(counts + _PRIOR_COUNT * corrected)


def _distribute_over_labels(
    corpus: TrainingCorpus, prior: TypePrior, labeled_rows: list[BoolArray]
) -> FloatArray:
    """Divide each UPOS tag's probability among its labels, by frequency and by dictionary."""
    tagset = corpus.tagset
    if tagset.is_upos:
        return prior.probabilities
    counts = normalize_rows(np.vstack(labeled_rows).astype(np.float32)).sum(axis=0)
    # A label with no UPOS is predicted only as far as the labeled words show it.
    counts += 0.5 * sum_each_row(tagset.upos_matrix) + 0.001
    by_upos = normalize_rows(
        tagset.upos_matrix.T * counts + _OFF_CLASS_SHARE * counts / counts.sum()
    )
    probabilities = prior.probabilities @ by_upos
    # An entry rules out the other labels of its own UPOS tags. The prior has weighed the rest.
    entries = corpus.entries[corpus.vocabulary.cased_types.word_types]
    is_sibling = (entries @ tagset.upos_matrix @ tagset.upos_matrix.T > 0) & ~entries
    moved = probabilities * is_sibling * (1 - _OFF_ENTRY_FACTOR)
    gained = normalize_rows(entries * probabilities) * sum_each_row(moved)[:, None]
    distributed: FloatArray = probabilities - moved + gained
    return distributed


def _correct_probabilities(
    corpus: TrainingCorpus,
    prior: TypePrior,
    probabilities: FloatArray,
    counts: FloatArray,
    seed: int,
) -> FloatArray:
    """Fit the regression to the labeled types' `counts`, and apply it to all types."""
    vocabulary, cased_types = corpus.vocabulary, corpus.vocabulary.cased_types
    totals = sum_each_row(counts)
    labeled = np.flatnonzero((totals > 0) & ~cased_types.is_initial)
    anchors = np.random.default_rng(seed).permutation(np.flatnonzero(totals == 0))[:_ANCHOR_COUNT]
    frequency, evidence = np.hsplit(prior.summary_features, [1])
    dense = [
        prior.probabilities,
        prior.probabilities * frequency,
        evidence,
        np.eye(CASE_COUNT, dtype=np.float32)[cased_types.cases],
        *_average_neighbor_tags(vocabulary, normalize_rows(counts + _PRIOR_COUNT * probabilities)),
    ]
    inputs = _TypeInputs(
        np.log(probabilities + 0.003), np.hstack(dense), _index_sparse_features(vocabulary, labeled)
    )
    weights = _fit_regression(
        inputs.select(np.concatenate([labeled, anchors])),
        np.vstack([normalize_rows(counts[labeled]), probabilities[anchors]]),
        np.append(totals[labeled] ** 0.3, np.full(len(anchors), _ANCHOR_WEIGHT / _ANCHOR_COUNT)),
    )
    # Queries are never about punctuation, so nothing that is learned from them applies to it.
    is_punctuation = vocabulary.features.kinds[cased_types.word_types] == WordKind.PUNCTUATION
    return np.where(is_punctuation[:, None], probabilities, _predict_tags(inputs, weights))


def _average_neighbor_tags(vocabulary: Vocabulary, probabilities: FloatArray) -> list[FloatArray]:
    """Return each cased type's mean tag probabilities of its left and of its right neighbors."""
    cased_types, offsets = vocabulary.cased_types, vocabulary.text.offsets
    means: list[FloatArray] = []
    for shift, edges in (1, offsets[:-1]), (-1, offsets[1:] - 1):
        has_neighbor = np.ones(len(cased_types.ids), np.float32)
        has_neighbor[edges] = 0
        sums = scatter_add_rows(
            probabilities,
            cased_types.ids,
            cased_types.size,
            row_indexes=np.roll(cased_types.ids, shift),
            weights=has_neighbor,
        )
        means.append(np.divide(sums, cased_types.counts[:, None] + 1, dtype=np.float32))
    return means


def _index_sparse_features(vocabulary: Vocabulary, labeled: IntArray) -> IntArray:
    """Index each cased type's affixes and clusters from 1; 0 if no labeled type shares one."""
    columns, count = [], 0
    attributes = vocabulary.features.attributes[:, _SHARED_ATTRIBUTES]
    for by_word_type in (*attributes.T, *vocabulary.clusters.T):
        values = by_word_type[vocabulary.cased_types.word_types]
        seen = np.union1d(values[labeled], np.zeros(1, values.dtype))
        indexes = np.searchsorted(seen, values).clip(max=len(seen) - 1)
        columns.append((indexes + count) * ((seen[indexes] == values) & (values != 0)))
        count += len(seen) - 1
    return np.column_stack(columns)


def _predict_tags(inputs: _TypeInputs, weights: FloatArray) -> FloatArray:
    dense_weights, sparse_weights = np.split(weights, [inputs.dense.shape[1]])
    sparse_weights[0] = 0
    type_count, column_count = inputs.sparse.shape
    groups = np.arange(type_count).repeat(column_count)
    sparse = scatter_add_rows(sparse_weights, groups, type_count, row_indexes=inputs.sparse.ravel())
    return softmax(inputs.base_scores + inputs.dense @ dense_weights + sparse)


def _fit_regression(inputs: _TypeInputs, targets: FloatArray, importance: FloatArray) -> FloatArray:
    """Return the dense weights above the sparse ones, fitted with L2 regularization."""
    sizes = [inputs.dense.shape[1], int(inputs.sparse.max(initial=0)) + 1]
    weights = np.zeros((sum(sizes), targets.shape[1]), np.float32)
    penalties = np.repeat([_DENSE_L2, _SPARSE_L2], sizes).astype(np.float32)[:, None]
    types = np.arange(len(targets)).repeat(inputs.sparse.shape[1])
    optimizer = AdaGrad(weights, learning_rate=_LEARNING_RATE, initial_accumulator=1.0)
    for _ in range(_STEPS):
        residuals = (targets - _predict_tags(inputs, weights)) * importance[:, None].astype("f4")
        sparse = scatter_add_rows(residuals, inputs.sparse.ravel(), sizes[1], row_indexes=types)
        optimizer.ascend(np.vstack([inputs.dense.T @ residuals, sparse]) - penalties * weights)
    return weights
