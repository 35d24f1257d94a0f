import random
from itertools import chain

import numpy as np
import pytest

from tagferry.alignment.posteriors import MAX_SENTENCE_LENGTH
from tagferry.alignment.sentences import (
    BEAD_COSTS,
    BEAD_SHAPES,
    ROOT_LENGTH_VARIANCE,
    align_sentences,
    split_long_segments,
)
from tagferry.core.corpus import CONTINUED, Corpus


def create_sentences(count, word, terminal):
    generator = random.Random(0)
    return [[word] * generator.randint(3, 40) + [terminal] for _ in range(count)]


def join_sentences(sentences):
    return list(chain.from_iterable(sentences))


def compute_path_cost(path, source, target):
    beads = [BEAD_SHAPES.tolist().index(shape) for shape in np.diff(path, axis=0).tolist()]
    errors = np.sqrt(np.diff(source[path[:, 0]])) - np.sqrt(np.diff(target[path[:, 1]]))
    return (BEAD_COSTS[beads] + 3 * np.log1p(errors**2 / (5 * ROOT_LENGTH_VARIANCE))).sum()


def enumerate_paths(end):
    if not end.any():
        yield [end]
    for previous in end - BEAD_SHAPES:
        if previous.min() >= 0:
            yield from ([*path, end] for path in enumerate_paths(previous))


@pytest.mark.parametrize("counts", [(1, 1), (1, 4), (3, 3), (4, 2), (4, 5)])
def test_sentence_alignment_matches_brute_force(counts):
    generator = np.random.default_rng(sum(counts))
    source, target = (np.append(0, generator.uniform(5, 200, count).cumsum()) for count in counts)
    paths = map(np.array, enumerate_paths(np.array(counts)))
    expected = min(compute_path_cost(path, source, target) for path in paths)
    actual = compute_path_cost(align_sentences(source, target), source, target)
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize(("count", "terminal"), [(12, "."), (12, "。"), (12, "።"), (1500, "?")])
def test_paragraph_is_split_into_its_sentence_pairs(count, terminal):
    sources, targets = (
        create_sentences(count, "word", "."),
        create_sentences(count, "mot", terminal),
    )
    targets[4].insert(2, terminal)  # One sentence is translated as two.
    short = ["Yes", ".", "No", "."]
    source, target = (
        Corpus.from_sentences([short, join_sentences(side), short]) for side in (sources, targets)
    )
    result = split_long_segments(source, target)
    assert result.source.to_sentences() == [short, *sources, short]
    assert result.target.to_sentences() == [short, *targets, short]
    assert result.segment_ids.tolist() == [0, *[1] * count, 2]


@pytest.mark.parametrize("quotes", ['""', "«»"])
def test_quotation_marks_stay_with_their_sentence(quotes):
    sentences = [[quotes[0], *words, quotes[1]] for words in create_sentences(8, "word", "!")]
    corpus = Corpus.from_sentences([join_sentences(sentences)])
    assert split_long_segments(corpus, corpus).target.to_sentences() == sentences


def test_sentences_without_a_counterpart_join_a_pair():
    source = Corpus.from_sentences([join_sentences(create_sentences(9, "word", "."))])
    target = Corpus.from_sentences([["mot"] * 60])
    result = split_long_segments(source, target)
    assert (len(result.source), len(result.target)) == (1, 1)


def test_text_without_punctuation_is_cut_between_multiword_tokens():
    source = Corpus.from_sentences([["word"] * 700])
    target = Corpus.from_sentences([["de", "el"] * 301], surface=[["del", CONTINUED] * 301])
    result = split_long_segments(source, target)
    assert max(result.source.lengths.max(), result.target.lengths.max()) <= MAX_SENTENCE_LENGTH
    assert {words[0] for words in result.target.to_sentences()} == {"de"}
    assert np.ptp(result.source.lengths - result.target.lengths) <= 4
    assert result.target.layers == target.layers
