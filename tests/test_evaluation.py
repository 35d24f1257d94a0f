import json
from dataclasses import asdict

import numpy as np
import pytest

import tagferry
from tagferry.core.tagset import UPOS
from tagferry.evaluation import Confusion, Subset, TagScore


class Scripted(tagferry.Tagger):
    """Gives each word the tag and the probability that are listed for it."""

    tagset = UPOS

    def __init__(self, script):
        self.script = script

    @property
    def info(self):
        return {"settings": {"method": "scripted"}, "inputs": []}

    def predict_corpus(self, corpus):
        return self.predict_corpus_marginals(corpus).argmax(axis=1)

    def predict_corpus_marginals(self, corpus):
        rows = np.zeros((len(corpus.types), len(UPOS.labels)))
        for row, word in zip(rows, corpus.types, strict=True):
            tag, probability = self.script[word]
            row[UPOS.indexes[tag]] = probability
        return rows[corpus.ids]

    def knows(self, words):
        return np.array([word.islower() for word in words])


TAGGER = Scripted(
    {"the": ("DET", 1.0), "dog": ("NOUN", 0.95), "Rex": ("NOUN", 0.55), "runs": ("NOUN", 0.75)}
)
GOLD = [
    [("the", "DET"), ("dog", "NOUN"), ("runs", "VERB")],
    [("Rex", "PROPN"), ("runs", "VERB"), ("the", None), ("dog", ["NOUN", "VERB"])],
    [("the", "DET")],
]


def test_every_figure_matches_a_direct_count():
    scores = tagferry.evaluate(TAGGER, GOLD)
    assert (scores.sentences, scores.words, scores.unscored) == (3, 6, 2)
    assert (scores.accuracy.value, scores.coarse_accuracy.value) == (3 / 6, 4 / 6)
    assert (scores.known, scores.unknown) == (Subset(5, 3 / 5), Subset(1, 0))
    assert scores.confident_half == Subset(3, 1)
    assert scores.calibration_error == pytest.approx((0.05 + 0.55 + 2 * 0.75) / 6)
    assert scores.tags == {
        "DET": TagScore(2, 2, 1, 1),
        "NOUN": TagScore(1, 4, 1 / 4, 1),
        "PROPN": TagScore(1, 0, None, 0),
        "VERB": TagScore(2, 0, None, 0),
    }
    assert scores.confusions == [
        Confusion("VERB", "NOUN", 2, ["runs"]),
        Confusion("PROPN", "NOUN", 1, ["Rex"]),
    ]
    assert json.loads(json.dumps(asdict(scores)))["settings"]["model"] == {"method": "scripted"}


@pytest.mark.parametrize("length", [1, 10])
def test_the_interval_resamples_sentences_not_words(length):
    gold = [[("dog", "NOUN")] * length, [("dog", "VERB")] * length] * 200
    accuracy = tagferry.evaluate(TAGGER, gold).accuracy
    margin = 1.96 * (0.25 / 400) ** 0.5
    assert (accuracy.low, accuracy.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)


def test_the_seed_fixes_the_interval():
    first, again, other = (tagferry.evaluate(TAGGER, GOLD * 50, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.accuracy != other.accuracy


def test_a_tagger_agrees_with_its_own_predictions():
    words = ["She", "reads", "Zorblat", "’s", "book", "."]
    [tags] = tagferry.load("en").predict([words])
    scores = tagferry.evaluate("en", [list(zip(words, tags, strict=True))])
    assert (scores.accuracy.low, scores.confusions, scores.unknown) == (1, [], Subset(1, 1))


def test_gold_without_a_single_tag_is_refused():
    with pytest.raises(tagferry.InputError, match="no word in it has a single tag"):
        tagferry.evaluate(TAGGER, [[("dog", ["NOUN", "VERB"])]])


def test_training_data_is_recognized_by_its_checksum(caplog):
    tagger = tagferry.build(gold=[GOLD])
    assert not tagferry.evaluate(tagger, GOLD[:2]).is_training_data and not caplog.text
    assert tagferry.evaluate(tagger, GOLD).is_training_data
    assert "trained on this gold" in caplog.text
