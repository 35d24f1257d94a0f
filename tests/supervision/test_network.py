"""The cross-lingual network, its features and its training."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from tagferry.core.arrays import softmax
from tagferry.core.tagset import UPOS
from tagferry.models.vocabulary import CasedTypes
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig
from tagferry.supervision.coupling import ProjectedTags, couple_constraints
from tagferry.supervision.features.spelling import average_ngram_votes, compute_name_keys
from tagferry.supervision.network import (
    CrossLingualNetwork,
    Features,
    TagScorer,
    load_packaged_network,
)
from tagferry.supervision.type_features import extract_type_features


@pytest.fixture(scope="module")
def optimizer():
    return runpy.run_path(str(Path(__file__).parents[2] / "training" / "network_optimizer.py"))


def test_gradient_matches_finite_differences(optimizer):
    random = np.random.default_rng(0)
    features = Features(random.random((5, 3, 17)), random.random((3, 2)))
    targets, mask = random.dirichlet(np.ones(17), 3), 2.0 * (random.random((3, 16)) > 0.5)
    shapes = optimizer["list_weight_shapes"](features, 6)
    scorer = TagScorer(*(0.3 * random.standard_normal(shape) for shape in shapes))

    def compute_loss():
        scores = scorer.compute_activations(features, mask).scores
        return -(targets * np.log(softmax(scores))).sum() / len(targets)

    gradient = optimizer["compute_gradient"](scorer, features, targets, mask)
    for weights, expected in zip(scorer, gradient, strict=True):
        direction, before = 1e-7 * random.standard_normal(weights.shape), compute_loss()
        weights += direction
        assert compute_loss() - before == pytest.approx((expected * direction).sum(), rel=1e-3)


def test_saved_network_has_the_same_weights(tmp_path):
    network = load_packaged_network()
    network.save(tmp_path / "network.npz")
    np.testing.assert_equal(CrossLingualNetwork.load(tmp_path / "network.npz"), network)


def test_features_and_prior_are_finite_with_any_evidence(example_options, examples):
    no_bitext = {"dictionary": example_options["dictionary"], "text": [examples / "es.txt"]}
    for options in no_bitext, {"bitext": [(["Hello."], ["Hola."])]}, {"bitext": [(["I"], ["O"])]}:
        data = prepare_build(BuildConfig(**options, jobs=1)).data
        arrays = *extract_type_features(data.corpus).values, data.prior.probabilities
        assert all(np.isfinite(array).all() for array in arrays)


def test_particle_that_aligns_to_the_period_is_not_punctuation(create_linked_options):
    options = create_linked_options(["tamu ni"] * 20, [("NOUN PUNCT", "0-0 1-1")] * 20)
    prior = prepare_build(BuildConfig(**options, jobs=1)).data.prior
    assert not prior.probabilities[:, UPOS.indexes["PUNCT"]].any()


def test_untranslated_token_gets_the_probabilities_of_its_type():
    cased_types = CasedTypes(np.zeros(1, int), np.zeros(1, int), np.array([3]), np.zeros(3, "i4"))
    scores = np.array([[1, 0], [0, 0], [0, 0]], np.float32)
    projected = ProjectedTags(scores, is_translated=np.array([True, True, False]))
    linked, unlinked, untranslated = couple_constraints(
        np.array([[0.7, 0.3]]), projected, cased_types
    )
    assert untranslated == pytest.approx([0.7, 0.3], abs=1e-5)
    assert linked[0] > untranslated[0] > unlinked[0]


def test_ngram_votes_match_brute_force():
    random = np.random.default_rng(0)
    words = [
        "".join(random.permutation(list("abcde"))[: random.integers(1, 6)]) for _ in range(200)
    ]
    votes = random.random((len(words), 17), np.float32)
    ngrams = [[f" {word} "[n : n + 4] for n in range(len(word) - 1)] for word in words]
    expected = np.zeros_like(votes)
    for index, own in enumerate(ngrams):
        for ngram in own:
            total = votes[[ngram in other for other in ngrams]].sum(axis=0) - votes[index]
            expected[index] += total / (total.sum() + 2) / (len(own) + 0.5)
    assert average_ngram_votes(words, votes) == pytest.approx(expected, abs=1e-5)


def test_name_keys_match_across_scripts():
    peter, *others, paul, short = compute_name_keys(
        ["Peter", "Пётр", "पतरस", "ペテロ", "Paul", "Eva"]
    )
    assert others == [peter] * 3
    assert paul not in (peter, 0)
    assert short == 0
