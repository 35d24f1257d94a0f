"""Training the HMM with log-linear emissions and transitions (Berg-Kirkpatrick et al. 2010).

EM maximizes the joint probability of the words and the lattice. Each distribution is a softmax of
feature weights, so the M-step is a few steps of gradient ascent with L2 regularization.
"""

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray
from tagferry.core.corpus import Corpus
from tagferry.kernels.compile import kernel
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.kernels.simd import Width, load_row, make_width, store
from tagferry.models.adagrad import AdaGrad
from tagferry.models.features import extract_features
from tagferry.models.inference import (
    exponentiate_transitions,
    find_max_length,
    run_forward_backward,
)
from tagferry.models.lexicon import Lexicon
from tagferry.models.templates import BOUNDARY_WORD, Attribute, Slot, Templates
from tagferry.models.weights import FeatureIndex, SequenceModel

_EM_ITERATIONS = 10
_GRADIENT_STEPS = 10
_LEARNING_RATE = 0.5
_L2 = 1.0


class _LogLinearDistribution:
    """For each tag, a distribution over outcomes, each of which is a bag of features."""

    def __init__(self, features: IntArray, feature_count: int, tag_count: int) -> None:
        self._outcomes, columns = np.nonzero(features >= 0)
        self._features = features[self._outcomes, columns]
        self._outcome_count = len(features)
        self.weights = np.zeros((feature_count, tag_count), np.float32)
        self._optimizer = AdaGrad(
            self.weights, learning_rate=_LEARNING_RATE, initial_accumulator=1e-3
        )

    def compute_log_probabilities(self) -> tuple[FloatArray, FloatArray]:
        """Return log p(outcome | tag), and the log of each tag's normalizer."""
        scores = scatter_add_rows(
            self.weights, self._outcomes, self._outcome_count, row_indexes=self._features
        )
        max_scores = scores.max(axis=0)
        log_normalizers = max_scores + np.log(np.exp(scores - max_scores).sum(axis=0))
        return scores - log_normalizers, log_normalizers

    def fit(self, counts: FloatArray) -> None:
        """Move the distribution toward the expected counts."""
        for _ in range(_GRADIENT_STEPS):
            residuals = counts - np.exp(self.compute_log_probabilities()[0]) * counts.sum(axis=0)
            gradient = scatter_add_rows(
                residuals, self._features, len(self.weights), row_indexes=self._outcomes
            )
            self._optimizer.ascend(gradient - _L2 * self.weights)


def train_hmm(
    corpus: Corpus, lattice: FloatArray, lexicon: Lexicon, templates: Templates
) -> SequenceModel:
    """Fit an HMM whose emissions use the attributes of `templates` for the token itself."""
    tag_count = lattice.shape[1]
    emission_templates = {attribute: [Slot.SELF] for attribute in (Attribute.BIAS, *templates)}
    index = FeatureIndex.from_attributes(
        extract_features([BOUNDARY_WORD, *corpus.types], lexicon).attributes,
        emission_templates | {Attribute.BOUNDARY: [Slot.PREVIOUS]},
    )
    start_column = index.slot_offsets[Slot.PREVIOUS]
    emissions = _LogLinearDistribution(index.rows[1:, :start_column], index.size, tag_count)
    # Outcomes are rows, so this holds p(next tag | tag) as [next tag, tag].
    transitions = _LogLinearDistribution(np.arange(tag_count)[:, None], tag_count, tag_count)
    initial: FloatArray = np.full(tag_count, 1 / tag_count, np.float32)
    for _ in range(_EM_ITERATIONS):
        emission_counts, transition_counts, initial_counts = compute_expected_counts(
            corpus.ids,
            corpus.offsets,
            lattice,
            np.exp(np.maximum(emissions.compute_log_probabilities()[0], -40)),
            np.ascontiguousarray(transitions.compute_log_probabilities()[0].T),
            initial,
            make_width(tag_count),
        )
        emissions.fit(emission_counts)
        transitions.fit(transition_counts.T)
        initial = (initial_counts + 1) / (initial_counts + 1).sum()

    weights = emissions.weights.copy()
    bias_row, start_row = index.rows[0, [0, start_column]]
    weights[bias_row] -= emissions.compute_log_probabilities()[1]
    weights[start_row] = np.log(initial)
    return index.create_model(lexicon, weights, transitions.compute_log_probabilities()[0].T)


@kernel
def compute_expected_counts(
    ids: IntArray,
    offsets: IntArray,
    lattice: FloatArray,
    emissions: FloatArray,
    log_transitions: FloatArray,
    initial: FloatArray,
    width: Width,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the expected counts, within the lattice, of emissions, transitions and first tags."""
    tag_count = len(width)
    emission_counts = np.zeros(emissions.shape, np.float32)
    pair_sums = np.zeros((tag_count, tag_count), np.float32)
    initial_counts = np.zeros(tag_count, np.float32)
    factors = np.empty((2, tag_count, tag_count), np.float32)
    exponentiate_transitions(log_transitions, factors, width)
    scratch = np.empty((2, find_max_length(offsets), tag_count), np.float32)
    potentials, marginals, scratch_row = scratch[0], scratch[1], np.empty(tag_count, np.float32)
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        for t in range(length):
            emission = load_row(emissions, ids[start + t], width)
            store(potentials, t, emission * load_row(lattice, start + t, width))
        store(potentials, 0, load_row(potentials, 0, width) * load_row(initial, 0, width))
        run_forward_backward(potentials, length, factors, marginals, scratch_row, pair_sums, width)
        for t in range(length):
            counts = load_row(emission_counts, ids[start + t], width)
            store(emission_counts, ids[start + t], counts + load_row(marginals, t, width))
        store(initial_counts, 0, load_row(initial_counts, 0, width) + load_row(marginals, 0, width))
    for tag in range(tag_count):
        store(pair_sums, tag, load_row(pair_sums, tag, width) * load_row(factors, (0, tag), width))
    return emission_counts, pair_sums, initial_counts
