"""Files that released versions wrote, from the first 60 pairs of the example. Do not edit."""

from pathlib import Path

import pytest

import tagferry
from tagferry.core.tagset import UPOS
from tagferry.formats.sheet import read_sheet

HERE = Path(__file__).parent


def test_a_model_of_version_1_tags_as_it_did():
    tagger = tagferry.load(HERE / "version-1.model")
    (words,) = tagger.tag("¿Dónde duerme el gato de tu hermana?")
    assert " ".join(word.tag for word in words) == "PUNCT ADV VERB DET NOUN ADP DET NOUN PUNCT"
    marginals = tagger.predict_marginals([[word.text for word in words]])[0]
    confidence = [0.911, 0.622, 0.680, 0.664, 0.636, 0.675, 0.525, 0.726, 0.883]
    assert marginals.max(axis=1) == pytest.approx(confidence, abs=0.002)
    assert tagger.predict([["-ɗa", "no"]]) == [["PART", "ADV"]]
    assert tagger.tokenizer.tokenize_segments(["·a"]).to_sentences() == [["·a"]]
    assert tagger.info["summary"]["pairs_used"] == 60


def test_a_sheet_of_version_1_keeps_its_answers():
    answers = {"no": ["ADV"], "que": ["SCONJ", "PRON"], "-ɗa": ["PART"]}
    expected = {word: UPOS.to_mask(tags) for word, tags in answers.items()}
    assert read_sheet(HERE / "version-1.csv").to_masks() == expected
