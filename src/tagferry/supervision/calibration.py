"""Temperature scaling with no gold: the lattice says how much evidence each tag has."""

from dataclasses import replace

import numpy as np

from tagferry.core.arrays import FloatArray, normalize_rows
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.decoder import Decoder
from tagferry.models.weights import SequenceModel
from tagferry.supervision.glosses.model import GlossEvidence
from tagferry.supervision.training_corpus import TrainingCorpus

_SAMPLE_TOKEN_COUNT = 4000
_INVERSE_TEMPERATURES = np.linspace(0.2, 1.6, 8).tolist()
_GLOSSED_EXPONENT = 0.36
"""A gloss repeats much of the other evidence, so the lattice is overconfident where it has one."""
_NEW_TEXT_DISCOUNT = 0.985
"""The ratio of accuracy on new text to the expected accuracy on the training corpus."""


def calibrate_model(
    model: SequenceModel,
    constraints: DecodingConstraints,
    corpus: TrainingCorpus,
    lattice: FloatArray,
    glosses: GlossEvidence | None,
    seed: int,
) -> SequenceModel:
    """Scale the weights until mean confidence is the accuracy that `lattice` expects.

    The tags do not change.
    """
    sentences = corpus.sample_relevant_sentences(_SAMPLE_TOKEN_COUNT, seed)
    text, decoder = corpus.text.select(sentences), Decoder(model, constraints, corpus.tagset)
    scored = decoder.score_sentences(text.to_sentences(), text.offsets)
    marginals = decoder.compute_marginals(scored, text.offsets)
    tokens = corpus.text.get_token_indexes(sentences)
    evidence = lattice[tokens]
    if glosses:
        evidence[glosses.probabilities.any(axis=1)[glosses.layer.ids[tokens]]] **= _GLOSSED_EXPONENT
    evidence = normalize_rows(evidence)
    accuracy = np.take_along_axis(evidence, marginals.argmax(axis=1)[:, None], axis=1).mean()
    confidences = [
        normalize_rows(marginals**power).max(axis=1).mean() for power in _INVERSE_TEMPERATURES
    ]
    factor = float(np.interp(_NEW_TEXT_DISCOUNT * accuracy, confidences, _INVERSE_TEMPERATURES))
    return replace(model, scale=model.scale * factor, transitions=model.transitions * factor)
