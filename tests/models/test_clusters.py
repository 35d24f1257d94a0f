import numpy as np
import pytest

from tagferry.core.corpus import Corpus
from tagferry.models.clusters import cluster_words

SIZE = 16


@pytest.fixture(scope="module")
def text():
    """60 words that follow one another at random, and sometimes themselves."""
    random = np.random.default_rng(0)
    followers = random.dirichlet(np.full(60, 0.1), 60)
    words = [0]
    for _ in range(2999):
        repeat = random.random() < 0.05
        words.append(words[-1] if repeat else random.choice(60, p=followers[words[-1]]))
    return Corpus.from_sentences(np.reshape(words, (-1, 10)).astype(str).tolist())


def run_iterations(text, iterations):
    return cluster_words(text, [SIZE], iterations=iterations, min_count=1)[:, 0]


def compute_objective(text, clusters):
    """The log likelihood of the class bigram model, up to a constant."""
    classes = np.insert(clusters[text.ids], text.offsets, SIZE + 2)
    pairs = np.bincount(classes[:-1] * 32 + classes[1:])
    totals = np.bincount(classes[:-1])
    return pairs @ np.log(np.maximum(pairs, 1)) - 2 * totals @ np.log(np.maximum(totals, 1))


def test_no_iteration_lowers_the_objective(text):
    values = [
        compute_objective(text, run_iterations(text, iterations)) for iterations in range(1, 6)
    ]
    assert values == sorted(values) and values[0] < values[-1]


@pytest.mark.parametrize("iterations", [0, 1])
def test_each_word_makes_the_best_move(text, iterations):
    clusters, moved = run_iterations(text, iterations), run_iterations(text, iterations + 1)
    for word in np.argsort(-text.counts, kind="stable"):
        values = {}
        for clusters[word] in range(1, SIZE + 1):
            values[clusters[word]] = compute_objective(text, clusters)
        clusters[word] = moved[word]
        assert values[moved[word]] == pytest.approx(max(values.values()), abs=0.01)


def test_rare_words_have_no_cluster():
    clusters = cluster_words(
        Corpus.from_sentences([["a", "b", "a"]]), [SIZE, 2 * SIZE], min_count=2
    )
    assert (clusters > 0).tolist() == [[True, True], [False, False]]
