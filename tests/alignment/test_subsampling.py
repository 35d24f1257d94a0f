import numpy as np

from tagferry.alignment.subsampling import subsample_segments
from tagferry.core.corpus import Corpus


def subsample(corpora, max_token_count, seed=0):
    segments = [np.arange(len(corpus)) for corpus in corpora]
    return [kept.tolist() for kept in subsample_segments(corpora, segments, max_token_count, seed)]


def test_corpus_within_the_budget_is_kept_whole():
    assert subsample([Corpus.from_sentences([["a", "b"]] * 5)], 10) == [[0, 1, 2, 3, 4]]


def test_sample_is_uniform_ordered_and_seeded():
    corpus = Corpus.from_sentences([["a"]] * 3000 + [["b", "b"]] * 1000)
    (kept,) = subsample([corpus], 1000)
    counts = corpus.select(np.array(kept)).counts
    assert 999 <= counts.sum() <= 1000
    assert np.allclose(counts, [600, 400], atol=60)
    assert kept == sorted(kept)
    assert [kept] == subsample([corpus], 1000) != subsample([corpus], 1000, seed=1)


def test_small_bitext_is_kept_whole_beside_large_ones():
    corpora = [Corpus.from_sentences([["a", "b"]] * count) for count in (500, 10, 900)]
    assert list(map(len, subsample(corpora, 220))) == [50, 10, 50]
