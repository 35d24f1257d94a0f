"""Knowledge distillation, from stub encoders whose vectors the tests choose."""

import numpy as np
import pytest

import tagferry
from tagferry.core.tagset import UPOS
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig
from tagferry.supervision.distillation import predict_with_teacher

ADV = UPOS.indexes["ADV"]


@pytest.fixture(scope="module")
def data(example_options):
    return prepare_build(BuildConfig(**example_options, text=[["Los zorros duermen."]])).data


def create_encoder(encode_target):
    """The first call, for the source side, returns English tag probabilities."""
    calls = [lambda sentences: np.vstack(tagferry.load("en").predict_marginals(sentences))]
    return lambda sentences: (calls.pop() if calls else encode_target)(sentences)


def test_accurate_teacher_gets_full_weight(data, example_tagger):
    def encode_with_one_outlier(sentences):
        vectors = np.vstack(example_tagger.predict_marginals(sentences))
        vectors[[word == "zorros" for words in sentences for word in words]] = np.eye(17)[ADV]
        return vectors

    corpus, probabilities = data.corpus, data.prior.probabilities
    teacher = predict_with_teacher(
        corpus, create_encoder(encode_with_one_outlier), probabilities, 0
    )
    cased_types, token = corpus.vocabulary.cased_types, len(corpus.text.ids) - 3
    assert teacher.weight == 1
    blended = teacher.blend_types(probabilities, cased_types)
    assert blended[cased_types.ids[token], ADV] > 3 * probabilities[cased_types.ids[token], ADV]

    lattice = np.ones((len(corpus.text.ids), 17), np.float32)
    teacher.blend_tokens(lattice, cased_types, UPOS)
    assert lattice[token].argmax() == ADV


def test_random_teacher_changes_nothing(data):
    def encode_as_noise(sentences):
        return np.random.default_rng(0).random((sum(map(len, sentences)), 17), np.float32)

    corpus, probabilities = data.corpus, data.prior.probabilities
    teacher = predict_with_teacher(corpus, create_encoder(encode_as_noise), probabilities, 0)
    cased_types, weights = corpus.vocabulary.cased_types, corpus.sentence_weights.copy()
    lattice = probabilities[cased_types.ids]
    teacher.blend_tokens(lattice, cased_types, UPOS)
    teacher.boost_sentences(weights)
    assert teacher.weight == 0
    assert teacher.blend_types(probabilities, cased_types) == pytest.approx(probabilities, abs=1e-6)
    assert lattice == pytest.approx(probabilities[cased_types.ids], abs=1e-6)
    assert np.array_equal(weights, corpus.sentence_weights)


def test_teacher_requires_parallel_text(examples):
    with pytest.raises(tagferry.InputError, match="`teacher` learns the tags from parallel text"):
        tagferry.build(dictionary=[examples / "es.tsv"], text=[examples / "es.txt"], teacher="any")
