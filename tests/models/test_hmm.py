import numpy as np
from numpy.testing import assert_allclose

from tagferry.core.corpus import Corpus
from tagferry.kernels.simd import make_width
from tagferry.models.hmm import compute_expected_counts


def test_expected_counts_equal_brute_force(sum_all_paths):
    random = np.random.default_rng(0)
    text = Corpus.from_sentences([list("abca"), ["b"], list("cc")])
    lattice = (random.random((7, 17)) < 0.4).astype(np.float32)
    emissions = random.random((3, 17), np.float32)
    transitions = np.log(random.dirichlet(np.ones(17), 17), dtype=np.float32)
    initial = random.dirichlet(np.ones(17)).astype(np.float32)

    emission_counts, transition_counts, initial_counts = np.zeros((3, 17)), 0, 0
    for tokens in text.split_by_sentence(list(range(7))):
        scores = np.log(emissions[text.ids[tokens]] * lattice[tokens] + 1e-30)
        scores[0] += np.log(initial)
        _, marginals, pair_counts = sum_all_paths(scores, transitions)
        np.add.at(emission_counts, text.ids[tokens], marginals)
        transition_counts += pair_counts
        initial_counts += marginals[0]

    counts = compute_expected_counts(
        text.ids, text.offsets, lattice, emissions, transitions, initial, make_width(17)
    )
    expected_counts = emission_counts, transition_counts, initial_counts
    for actual, expected in zip(counts, expected_counts, strict=True):
        assert_allclose(actual, expected, atol=1e-5)
