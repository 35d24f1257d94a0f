import random
from string import ascii_lowercase

import numpy as np
import pytest

from tagferry.alignment.aligner import align_words
from tagferry.alignment.pairs import SentencePairs
from tagferry.alignment.posteriors import MAX_SENTENCE_LENGTH
from tagferry.core.corpus import Corpus


@pytest.fixture(scope="module")
def bitext():
    """Word-for-word translations with two words transposed, and a particle that has no source."""
    generator = random.Random(0)
    words = ["".join(generator.choices(ascii_lowercase, k=5)) for _ in range(400)]
    lexicon = dict(zip(words[:200], words[200:], strict=True))
    frequencies = [1 / (rank + 5) for rank in range(200)]
    sources, targets = [], []
    for _ in range(2200):
        source = generator.choices(words[:200], frequencies, k=generator.randint(3, 20))
        target = [lexicon[word] for word in source]
        index = generator.randrange(len(target) - 1)
        target[index : index + 2] = target[index + 1], target[index]
        target.insert(generator.randrange(len(target)), "na")
        sources.append(source)
        targets.append(target)
    return Corpus.from_sentences(sources), Corpus.from_sentences(targets), lexicon


def list_linked_words(source, target, links):
    ids = zip(source.ids[links.source], target.ids[links.target], strict=True)
    return [(source.types[source_id], target.types[target_id]) for source_id, target_id in ids]


def test_links_recover_the_lexicon(bitext):
    source, target, lexicon = bitext
    links = align_words(source, target)
    assert np.array_equal(source.sentence_ids[links.source], target.sentence_ids[links.target])
    confident = links.select(np.flatnonzero(links.probability > 0.5))
    is_correct = [lexicon[a] == b for a, b in list_linked_words(source, target, confident)]
    assert np.mean(is_correct) > 0.99
    assert sum(is_correct) > 0.95 * len(source.ids)


@pytest.mark.parametrize("jobs", [2, 7])
def test_links_do_not_depend_on_jobs(bitext, jobs):
    source, target, _ = bitext
    columns = zip(align_words(source, target, jobs=jobs), align_words(source, target), strict=True)
    assert all(np.array_equal(actual, expected) for actual, expected in columns)


def test_identical_spellings_are_linked_against_word_order():
    source = Corpus.from_sentences([["Marta", "1984", "Lagos"]])
    target = Corpus.from_sentences([["Lagos", "Marta", "1984"]])
    links = align_words(source, target)
    for token in range(3):
        own = links.select(np.flatnonzero(links.target == token))
        assert source.types[own.source[own.probability.argmax()]] == target.types[token]


@pytest.mark.parametrize("lengths", [(1, 1), (1, MAX_SENTENCE_LENGTH), (MAX_SENTENCE_LENGTH,) * 2])
def test_single_pair_of_any_length_gives_probabilities(lengths):
    source, target = (Corpus.from_sentences([list(map(str, range(length)))]) for length in lengths)
    links = align_words(source, target, jobs=3)
    assert (0, 0) in zip(links.source, links.target, strict=True)
    for tokens, probabilities in (links.target, links.forward), (links.source, links.backward):
        assert probabilities.min() >= 0
        assert np.bincount(tokens, probabilities).max() < 1.001


def test_selecting_and_concatenating_pairs_keeps_their_links(bitext):
    source, target, _ = bitext
    ids = np.arange(len(source))
    tags = np.arange(len(source.ids), dtype=np.float32)[:, None]
    pairs = SentencePairs(source, target, tags, align_words(source, target), ids, ids, ids * 1.0)
    merged = SentencePairs.concatenate([pairs.select(ids[1::2]), pairs.select(ids[::2])])
    assert np.allclose(merged.quality, pairs.quality[merged.segment_ids])
    assert sorted(merged.source_tags[merged.links.source, 0]) == sorted(pairs.links.source)
    assert sorted(list_linked_words(merged.source, merged.target, merged.links)) == sorted(
        list_linked_words(source, target, pairs.links)
    )
