import numpy as np
import pytest
from numpy.testing import assert_allclose

from tagferry.core.corpus import Corpus
from tagferry.core.tagset import UPOS
from tagferry.models import decoder as decoder_module
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.decoder import Decoder
from tagferry.models.features import extract_features
from tagferry.models.inference import FORBIDDEN
from tagferry.models.lexicon import Lexicon
from tagferry.models.templates import BOUNDARY_WORD, Attribute, Slot
from tagferry.models.weights import FeatureIndex

TEXT = Corpus.from_sentences([["Ça", "va", ":", "Bien"], ["3,5"], ["va", "Bien", "c\u0327a'"]])
WORDS = [BOUNDARY_WORD, *TEXT.types]
FEATURES = extract_features(WORDS, Lexicon.create_empty())
DISTANCES = {Slot.PREVIOUS: -1, Slot.NEXT: 1, Slot.SECOND_PREVIOUS: -2, Slot.SECOND_NEXT: 2}


@pytest.fixture(scope="module")
def index():
    """Every attribute is a feature in three random slots."""
    rng = np.random.default_rng(0)
    templates = {attribute: rng.permutation(list(Slot))[:3].tolist() for attribute in Attribute}
    return FeatureIndex.from_attributes(FEATURES.attributes, templates)


@pytest.fixture(scope="module")
def model(index):
    rng = np.random.default_rng(0)
    weights, transitions = rng.normal(0, 0.3, (index.size, 17)), rng.normal(size=(17, 17))
    return index.create_model(Lexicon.create_empty(), weights, transitions)


def compute_training_scores(model, index, sentence):
    """Return each word's scores, as the sum of the rows that training gives it."""
    ids = [0, 0, *map(WORDS.index, sentence), 0, 0]
    scores = np.zeros((len(sentence), 17))
    for t in range(2, len(ids) - 2):
        unused = Slot.MEDIAL if FEATURES.precedes_initial[ids[t - 1]] else Slot.INITIAL
        for slot in set(Slot) - {unused}:
            word = ids[t + DISTANCES.get(slot, 0)]
            rows = index.rows[word, index.slot_offsets[slot] : index.slot_offsets[slot + 1]]
            scores[t - 2] += model.weights[rows[rows >= 0]].sum(axis=0) * model.scale
    return scores


def compute_path_scores(scores, transitions):
    """Return the score of every path, in an array with one axis per word."""
    paths = scores[0]
    for row in scores[1:]:
        paths = paths[..., None] + transitions + row
    return paths


def compute_marginals(decoder, scored=None):
    return decoder.compute_marginals(scored or decoder.score_corpus(TEXT), TEXT.offsets)


def test_decoding_matches_brute_force_on_the_features_of_training(model, index):
    decoder = Decoder(model, DecodingConstraints(), UPOS)
    marginals = compute_marginals(decoder)
    tags = decoder.find_best_tags(decoder.score_corpus(TEXT), TEXT.offsets)
    for number, tokens in enumerate(TEXT.split_by_sentence(list(range(len(TEXT.ids))))):
        scores = compute_training_scores(model, index, TEXT.get_words(number))
        paths = compute_path_scores(scores, model.transitions)
        probabilities, axes = np.exp(paths) / np.exp(paths).sum(), list(range(len(tokens)))
        expected = [np.einsum(probabilities, axes, [axis]) for axis in axes]
        assert_allclose(marginals[tokens], expected, atol=1e-4)
        assert tuple(tags[tokens]) == np.unravel_index(paths.argmax(), paths.shape)


def test_constraints_depend_on_the_position_in_the_sentence(model):
    constraints = DecodingConstraints({"Bien": (UPOS.full_mask, UPOS.to_mask(["SYM"]))})
    probabilities = compute_marginals(Decoder(model, constraints, UPOS))[:, UPOS.indexes["SYM"]]
    assert probabilities[3] == pytest.approx(1)
    assert probabilities[6] < 0.99


def test_token_scores_override_a_contradicting_constraint(model):
    decoder = Decoder(model, DecodingConstraints({"3,5": (UPOS.to_mask(["NUM"]),) * 2}), UPOS)
    token_scores = np.zeros((len(TEXT.ids), 17), np.float32)
    token_scores[4, 1:] = FORBIDDEN
    assert decoder.find_best_tags(decoder.score_corpus(TEXT, token_scores), TEXT.offsets)[4] == 0


@pytest.mark.parametrize("capacity", [1, 4, len(TEXT.types) + 2])
def test_cache_eviction_changes_no_result(model, monkeypatch, capacity):
    expected = compute_marginals(Decoder(model, DecodingConstraints(), UPOS))
    monkeypatch.setattr(decoder_module, "_CACHE_CAPACITY", capacity)
    decoder = Decoder(model, DecodingConstraints(), UPOS)
    types = TEXT.types[:2]
    decoder.score_shared_types(types, TEXT.ids[:2])
    results = [decoder.score_corpus(TEXT)]
    decoder.score_corpus(Corpus.from_sentences([["other", "words"]]))
    types += TEXT.types[2:]
    results += decoder.score_shared_types(types, TEXT.ids), decoder.score_corpus(TEXT)
    results.append(decoder.score_shared_types(types, TEXT.ids))
    results.append(decoder.score_shared_types(types[::-1], len(types) - 1 - TEXT.ids))
    for scored in results:
        assert np.array_equal(compute_marginals(decoder, scored), expected)
