"""The stage that fits a model to the lattice."""

from dataclasses import replace
from functools import partial

import numpy as np

from tagferry.core.arrays import normalize_rows
from tagferry.core.corpus import Corpus
from tagferry.models.crf import TrainingPhase, train_crf
from tagferry.models.hmm import train_hmm
from tagferry.models.hyperparameters import CrfHyperparameters
from tagferry.models.lexicon import Lexicon
from tagferry.models.weights import SequenceModel
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.lattice import Lattice
from tagferry.pipeline.training_data import TrainingData
from tagferry.serialization.state import TaggerState
from tagferry.supervision.calibration import calibrate_model
from tagferry.supervision.glosses.model import GlossModel, train_gloss_model
from tagferry.supervision.initial_weights import create_initial_weights
from tagferry.tagger import Tagger
from tagferry.tokenization.abbreviations import add_listed_abbreviations

_LARGE_LABEL_COUNT = 500
"""The number of labeled tokens from which they shape the model as much as the projections do."""


def train_tagger(config: BuildConfig, data: TrainingData, lattice: Lattice) -> Tagger:
    """Train the model of `config.method`, and wrap it as a tagger."""
    model = _train_model(config, data, lattice)
    annotations = lattice.annotations
    counts = {"answers": len(annotations.types), "token_annotations": len(annotations.tokens)}
    info = data.info | {"summary": data.info["summary"] | counts}
    rules = add_listed_abbreviations(data.tokenizer_rules, annotations.types)
    glosses = _train_gloss_model(config, data, lattice)
    return Tagger(TaggerState(data.tagset, model, lattice.constraints, rules, info, glosses))


def _train_gloss_model(
    config: BuildConfig, data: TrainingData, lattice: Lattice
) -> GlossModel | None:
    """A build with gold and no glosses has none: they could contradict the gold's conventions."""
    if not data.glosses or (lattice.is_labeled.any() and not data.glosses.probabilities.any()):
        return None
    unlabeled_weight = 0 if data.prior is None else 1
    weights = np.where(lattice.is_labeled, config.hyperparameters.gold_weight, unlabeled_weight)
    token_weights = weights[data.corpus.text.sentence_ids]
    return train_gloss_model(data.glosses, lattice.weights, token_weights, data.tagset)


def _train_model(config: BuildConfig, data: TrainingData, lattice: Lattice) -> SequenceModel:
    corpus, text, hyperparameters = data.corpus, data.corpus.text, config.hyperparameters
    lexicon = Lexicon(corpus.vocabulary.table, lattice.dictionary)
    fit = partial(train_crf, lexicon=lexicon, seed=config.seed, jobs=config.get_job_count())
    if config.model == "hmm":
        return train_hmm(text, lattice.weights, lexicon, hyperparameters.paper_crf.templates)
    if config.method == "paper":
        ones = np.ones(len(text), np.float32)
        return fit([TrainingPhase(text, lattice.weights, ones, hyperparameters.paper_crf)])
    if data.prior is None:
        weights = lattice.is_labeled.astype(np.float32)
        return fit([TrainingPhase(text, lattice.weights, weights, hyperparameters.supervised_crf)])

    sentence_weights = np.maximum(corpus.sentence_weights, lattice.is_labeled)
    crf, has_many_labels = hyperparameters.crf, lattice.label_count >= _LARGE_LABEL_COUNT
    tag_weights = lattice.weights
    if lattice.constraints or lattice.label_count:
        sentence_weights[corpus.user_sentences] *= hyperparameters.user_text_weight
        crf = hyperparameters.wide_crf if has_many_labels else hyperparameters.annotated_crf
    elif len(corpus.pairs) and not corpus.is_translated[corpus.user_sentences].all():
        # The network's predictions for the user's text are all that the CRF learns of that domain.
        sentences = corpus.user_sentences[~corpus.is_translated[corpus.user_sentences]]
        sentence_weights[sentences] *= hyperparameters.user_text_weight
        tag_weights, tokens = tag_weights.copy(), text.get_token_indexes(sentences)
        tag_weights[tokens] = normalize_rows(tag_weights[tokens] ** hyperparameters.sharpening)
    if (teacher := data.prior.teacher) and teacher.weight:
        teacher.boost_sentences(sentence_weights)
        crf = hyperparameters.wide_crf
    phases = [TrainingPhase(text, tag_weights, sentence_weights, crf)]
    if lattice.label_count:
        phases.append(_create_fine_tuning_phase(text, lattice, hyperparameters.fine_tuning_crf))
    model = fit(phases, initial_weights=create_initial_weights(data.tagset))
    if has_many_labels:  # Fine-tuning has set the scale of the weights.
        return model
    return calibrate_model(
        model, lattice.constraints, corpus, lattice.weights, data.glosses, config.seed
    )


def _create_fine_tuning_phase(
    text: Corpus, lattice: Lattice, crf: CrfHyperparameters
) -> TrainingPhase:
    """The learning rate grows with the number of labels, since a few are quickly overfitted."""
    labeled = text.select(np.flatnonzero(lattice.is_labeled))
    rate = crf.learning_rate * lattice.label_count / (lattice.label_count + _LARGE_LABEL_COUNT)
    ones = np.ones(len(labeled), np.float32)
    return TrainingPhase(labeled, lattice.labeled_weights, ones, replace(crf, learning_rate=rate))
