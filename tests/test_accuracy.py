"""Floors under held-out accuracy, and proof that each fails without a kind of evidence.

`examples/es-gold.tsv` is model-labelled. The suite's languages use networks that never saw them.
"""

import pytest
from suite import read_suite

import tagferry
from tagferry.core.arrays import normalize_rows

EXAMPLE_FLOOR = 93.0
SWEDISH_FLOOR = 86.3


class ProjectionScorer:
    """Bypasses the network: a cased type's probabilities are its projected tags."""

    def predict(self, features):
        return normalize_rows(features.tag_features[0] + 0.02)


ABLATIONS = {
    "network": {
        "network": tagferry.CrossLingualNetwork(ProjectionScorer(), None),
        "hyperparameters": tagferry.Hyperparameters(context_weight=0),
    },
    "token evidence": {"hyperparameters": tagferry.Hyperparameters(token_evidence_weight=0)},
    "dictionary": {"dictionary": []},
}


def measure_accuracy(tagger, gold):
    return 100 * tagferry.evaluate(tagger, gold).accuracy.value


@pytest.fixture(scope="module")
def languages(shared):
    return {language.name: language for language in read_suite(shared / "suite.toml")}


def score_swedish_news(languages, **options):
    news = [sides for sides in languages["sv"].bitext if sides[0].parent.name == "ntrex"]
    return languages["sv"].score_build(bitext=news, **options)


def test_example_reaches_its_floor(example_tagger, examples):
    assert measure_accuracy(example_tagger, examples / "es-gold.tsv") >= EXAMPLE_FLOOR


@pytest.mark.parametrize("ablation", ["network", "dictionary"])
def test_example_misses_its_floor_without(ablation, example_options, examples):
    tagger = tagferry.build(**example_options | ABLATIONS[ablation])
    assert measure_accuracy(tagger, examples / "es-gold.tsv") < EXAMPLE_FLOOR


def test_swedish_reaches_its_floor(languages):
    assert score_swedish_news(languages) >= SWEDISH_FLOOR


@pytest.mark.parametrize("ablation", ABLATIONS)
def test_swedish_misses_its_floor_without(ablation, languages):
    assert score_swedish_news(languages, **ABLATIONS[ablation]) < SWEDISH_FLOOR


@pytest.mark.parametrize(
    ("name", "floor"),
    [("am", 66.5), ("azz", 61.0), ("br", 79.5), ("dar", 87.0)],
    ids=["trained tokenizer", "spelling adaptation", "small bitext", "glosses"],
)
def test_suite_language_reaches_its_floor(name, floor, languages):
    assert languages[name].score_build() >= floor


@pytest.mark.parametrize(
    ("code", "floor"),
    [("en", 95.2), ("es", 93.3), ("fr", 96.3), ("id", 92.8), ("pt", 91.8), ("ru", 95.7)],
)
def test_source_model_reaches_its_floor(code, floor, shared):
    assert measure_accuracy(code, shared / "gold" / code / "news.conllu.gz") >= floor
