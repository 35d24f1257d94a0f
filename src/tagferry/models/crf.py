"""Training the partially observed CRF.

The objective is  Σ weight · (log Z(lattice) - log Z(all paths)) - l2 · ‖θ‖² / 2.  A lattice gives
each token's tags a weight: 0 or 1 for hard constraints, anything between for soft evidence.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, HashArray, IntArray, sum_each_row
from tagferry.core.corpus import Corpus
from tagferry.kernels.compile import inlined, inner, kernel
from tagferry.kernels.simd import (
    Width,
    exp,
    fill_row,
    load_row,
    make_width,
    maximum,
    reduce_max,
    store,
)
from tagferry.kernels.threads import map_in_threads
from tagferry.models.adagrad import compute_adagrad_step
from tagferry.models.features import extract_features
from tagferry.models.hyperparameters import CrfHyperparameters
from tagferry.models.inference import (
    exponentiate_transitions,
    find_max_length,
    run_forward_backward,
)
from tagferry.models.lexicon import Lexicon
from tagferry.models.templates import BOUNDARY_WORD, Attribute, Slot, WordKind
from tagferry.models.weights import FeatureIndex, SequenceModel

_SELF, _MEDIAL, _INITIAL, _PREVIOUS, _NEXT, _SECOND_PREVIOUS, _SECOND_NEXT = map(int, Slot)
_MIN_GRADIENT = 0.005
"""A token whose gradient is smaller for every tag updates no feature."""
_MIN_SCORE = -25.0
"""A floor under normalized scores, so that Z(lattice) is positive however wrong the model is."""
_LEXICAL_ATTRIBUTES = [Attribute.WORD, Attribute.STRIPPED_WORD, Attribute.CAPITALIZED_WORD]


class InitialWeight(NamedTuple):
    """The weights that training starts from, for the value that `attribute` has in `word`."""

    word: str
    attribute: Attribute
    """It must be used in one slot only."""
    weights: FloatArray


class _UpdateSettings(NamedTuple):
    learning_rate: float
    initial_accumulator: float
    margin: float
    feature_penalties: FloatArray
    """Each feature's share of the L2 penalty at each of its occurrences."""
    transition_penalty: float


class TrainingPhase(NamedTuple):
    """Sentences to train on, with their supervision."""

    corpus: Corpus
    lattice: FloatArray
    """Tokens × tags."""
    sentence_weights: FloatArray
    hyperparameters: CrfHyperparameters


class _Features(NamedTuple):
    """The features of every word type, in each of its dropout variants."""

    feature_index: FeatureIndex
    precedes_initial: BoolArray
    variant_size: int


def train_crf(
    phases: Sequence[TrainingPhase],
    lexicon: Lexicon,
    *,
    initial_weights: Sequence[InitialWeight] = (),
    seed: int = 0,
    jobs: int = 1,
) -> SequenceModel:
    """Fit a CRF by AdaGrad. Each phase starts from the weights of the one before.

    The first phase decides the word types, the templates, the replicas and the final scaling.
    """
    if not all(sum_each_row(phase.lattice).all() for phase in phases):
        raise ValueError("the lattice has a token with no allowed tag")
    corpus, lattice, _, hyperparameters = phases[0]
    tag_count = lattice.shape[1]
    words = [BOUNDARY_WORD, *corpus.types, *(initial.word for initial in initial_weights)]
    attributes, precedes_initial = _build_dropout_variants(words, lexicon)
    index = FeatureIndex.from_attributes(attributes, hyperparameters.templates)
    features = _Features(index, precedes_initial, len(words))

    def train_replica(replica: int) -> tuple[FloatArray, FloatArray]:
        random = np.random.default_rng([seed, replica])
        # Each row of weights is stored beside the sums of its squared gradients.
        weights = np.zeros((index.size, 2, tag_count), np.float32)
        transitions = np.zeros((tag_count, 2, tag_count), np.float32)
        for word, initial in enumerate(initial_weights, len(corpus.types) + 1):
            key_index = index.table.find_indexes(attributes[[word], initial.attribute])
            weights[index.table.values[key_index, 0], 0] = initial.weights
        for number, phase in enumerate(phases):
            if number:
                weights[:, 1] = transitions[:, 1] = 0
            _train_phase(phase, features, weights, transitions, random)
        return weights[:, 0], transitions[:, 0]

    replicas = map_in_threads(train_replica, range(hyperparameters.replicas), jobs)
    weights, transitions = (
        reduce(np.add, parts) / (hyperparameters.replicas * hyperparameters.temperature)
        for parts in zip(*replicas, strict=True)
    )
    return index.create_model(lexicon, weights, transitions, hyperparameters.pruning_threshold)


def _train_phase(
    phase: TrainingPhase,
    features: _Features,
    weights: FloatArray,
    transitions: FloatArray,
    random: np.random.Generator,
) -> None:
    corpus, lattice, sentence_weights, hyperparameters = phase
    index, width = features.feature_index, make_width(len(transitions))
    settings = _create_update_settings(corpus, index, hyperparameters)
    dropout = _compute_dropout(corpus, hyperparameters)
    # A sentence of low weight is sampled less often, which is faster than a shorter step.
    sampling_rates = np.minimum(sentence_weights, 1)
    step_sizes = np.maximum(sentence_weights, 1).astype(np.float32)
    for _ in range(_count_epochs(float(sampling_rates @ corpus.lengths), hyperparameters)):
        draws = random.random(len(corpus.ids), np.float32)
        variants = (draws < dropout).astype(np.int32)
        variants += draws < dropout * hyperparameters.entry_dropout
        ids = corpus.ids + 1 + variants * features.variant_size
        order = random.permutation(np.flatnonzero(random.random(len(corpus)) < sampling_rates))
        _train_epoch(
            ids, corpus.offsets, lattice, order, step_sizes, index.rows, index.slot_offsets,
            features.precedes_initial, weights, transitions, settings, width,
        )  # fmt: skip


def _build_dropout_variants(words: list[str], lexicon: Lexicon) -> tuple[HashArray, BoolArray]:
    """Extract the words as they are, then as out of vocabulary, then also without an entry."""
    empty = Lexicon.create_empty()
    known, kinds, precedes_initial = extract_features(words, lexicon)
    unknown = extract_features(words, lexicon._replace(vocabulary=empty.vocabulary)).attributes
    unlisted = extract_features(words, empty).attributes
    for variant in unknown, unlisted:
        variant[:, _LEXICAL_ATTRIBUTES] = 0
        # An unknown symbol shares no affix with the known ones.
        variant[kinds >= WordKind.SYMBOL, Attribute.SUFFIX1 : Attribute.PREFIX5 + 1] = 0
    return np.concatenate([known, unknown, unlisted]), np.tile(precedes_initial, 3)


def _create_update_settings(
    corpus: Corpus, index: FeatureIndex, hyperparameters: CrfHyperparameters
) -> _UpdateSettings:
    penalties = np.zeros(index.size, np.float32)
    if l2 := hyperparameters.l2:
        penalties += l2 / np.maximum(index.count_features(np.append(0, corpus.counts)), 1)
    return _UpdateSettings(
        float(hyperparameters.learning_rate),
        float(hyperparameters.initial_accumulator),
        float(hyperparameters.margin),
        penalties,
        l2 / len(corpus),
    )


def _compute_dropout(corpus: Corpus, hyperparameters: CrfHyperparameters) -> FloatArray:
    """Return each token's probability of being treated as out of vocabulary."""
    rare = hyperparameters.rare_word_dropout
    by_type = rare / (rare + np.maximum(corpus.counts, 1)) + hyperparameters.word_dropout
    return by_type.astype(np.float32)[corpus.ids]


def _count_epochs(tokens_per_epoch: float, hyperparameters: CrfHyperparameters) -> int:
    needed = round(hyperparameters.min_token_count / max(tokens_per_epoch, 1))
    return max(hyperparameters.epochs, min(needed, hyperparameters.max_epochs))


@inner
def _list_active_features(
    ids: IntArray,
    start: int,
    end: int,
    rows: IntArray,
    slot_offsets: IntArray,
    precedes_initial: BoolArray,
    active: IntArray,
) -> None:
    """Fill `active[t]` with the number of token t's features, followed by their rows."""
    for t in range(start, end):
        previous = ids[t - 1] if t > start else 0
        window = (
            (_SELF, ids[t]),
            (_INITIAL if precedes_initial[previous] else _MEDIAL, ids[t]),
            (_PREVIOUS, np.int32(previous)),
            (_NEXT, np.int32(ids[t + 1] if t + 1 < end else 0)),
            (_SECOND_PREVIOUS, np.int32(ids[t - 2] if t - 1 > start else 0)),
            (_SECOND_NEXT, np.int32(ids[t + 2] if t + 2 < end else 0)),
        )
        count = 0
        for slot, word in window:
            for column in range(slot_offsets[slot], slot_offsets[slot + 1]):
                active[t - start, count + 1] = rows[word, column]
                count += rows[word, column] >= 0
        active[t - start, 0] = count


@inner
def compute_sentence_gradient(
    potentials: FloatArray,
    lattice: FloatArray,
    factors: FloatArray,
    marginals: FloatArray,
    pair_sums: FloatArray,
    scratch_row: FloatArray,
    width: Width,
) -> float:
    """Return log Z(lattice) - log Z(all paths).

    Its gradient, the expected counts within the lattice minus those over all paths, is left in
    `marginals[0]` for the tokens and in `pair_sums[0]` for the transitions.
    """
    length = len(lattice)
    for tag in range(len(width)):
        store(pair_sums, (0, tag), fill_row(0.0, width))
        store(pair_sums, (1, tag), fill_row(0.0, width))
    log_unconstrained = run_forward_backward(
        potentials, length, factors, marginals[1], scratch_row, pair_sums[1], width
    )
    for t in range(length):
        store(potentials, t, load_row(potentials, t, width) * load_row(lattice, t, width))
    log_constrained = run_forward_backward(
        potentials, length, factors, marginals[0], scratch_row, pair_sums[0], width
    )
    for t in range(length):
        difference = load_row(marginals, (0, t), width) - load_row(marginals, (1, t), width)
        store(marginals, (0, t), difference)
    for tag in range(len(width)):
        difference = load_row(pair_sums, (0, tag), width) - load_row(pair_sums, (1, tag), width)
        store(pair_sums, (0, tag), difference * load_row(factors, (0, tag), width))
    return log_constrained - log_unconstrained


@inlined
def _update_row(
    state: FloatArray,
    row: int,
    gradient: FloatArray,
    penalty: float,
    settings: _UpdateSettings,
    width: Width,
) -> None:
    weights = load_row(state, (row, 0), width)
    step, squares = compute_adagrad_step(
        gradient - weights * penalty,
        load_row(state, (row, 1), width),
        settings.learning_rate,
        settings.initial_accumulator,
    )
    store(state, (row, 0), weights + step)
    store(state, (row, 1), squares)


@kernel
def _train_epoch(
    ids: IntArray,
    offsets: IntArray,
    lattice: FloatArray,
    order: IntArray,
    step_sizes: FloatArray,
    rows: IntArray,
    slot_offsets: IntArray,
    precedes_initial: BoolArray,
    features: FloatArray,
    transitions: FloatArray,
    settings: _UpdateSettings,
    width: Width,
) -> None:
    """Update the weights after each sentence of `order`."""
    max_length, tag_count = find_max_length(offsets), len(width)
    active = np.empty((max_length, rows.shape[1] + 2), np.int32)
    potentials = np.empty((max_length, tag_count), np.float32)
    marginals = np.empty((2, max_length, tag_count), np.float32)
    factors = np.empty((2, tag_count, tag_count), np.float32)
    pair_sums = np.empty((2, tag_count, tag_count), np.float32)
    transition_scores = np.empty((tag_count, tag_count), np.float32)
    scratch_row = np.empty(tag_count, np.float32)
    for sentence in order:
        start, end = offsets[sentence], offsets[sentence + 1]
        _list_active_features(ids, start, end, rows, slot_offsets, precedes_initial, active)
        for t in range(end - start):
            scores = load_row(lattice, start + t, width) * -settings.margin
            for n in range(1, active[t, 0] + 1):
                scores += load_row(features, (active[t, n], 0), width)
            store(potentials, t, exp(maximum(scores - reduce_max(scores), _MIN_SCORE)))
        for tag in range(tag_count):
            store(transition_scores, tag, load_row(transitions, (tag, 0), width))
        exponentiate_transitions(transition_scores, factors, width)
        compute_sentence_gradient(
            potentials, lattice[start:end], factors, marginals, pair_sums, scratch_row, width
        )
        for t in range(end - start):
            gradient = load_row(marginals, (0, t), width) * step_sizes[sentence]
            if reduce_max(gradient) > _MIN_GRADIENT:
                for n in range(1, active[t, 0] + 1):
                    penalty = settings.feature_penalties[active[t, n]]
                    _update_row(features, active[t, n], gradient, penalty, settings, width)
        for tag in range(tag_count):
            gradient = load_row(pair_sums, (0, tag), width) * step_sizes[sentence]
            _update_row(transitions, tag, gradient, settings.transition_penalty, settings, width)
