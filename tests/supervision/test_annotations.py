import unicodedata

import pytest

import tagferry
from tagferry.core.tagset import UPOS

SEEN = [
    "la/DET rosa/NOUN crece/VERB ./PUNCT",
    "veo/VERB a/ADP Rosa/PROPN ./PUNCT",
    "Rosa/PROPN crece/VERB ./PUNCT",
    "él/PRON bajo/VERB ./PUNCT",
    "veo/VERB el/DET bajo/NOUN ./PUNCT",
    "veo/VERB 'yan/NOUN ./PUNCT",
]


@pytest.fixture(params=["default", "paper"])
def build_annotated(request, create_linked_options, tmp_path):
    """A function that builds from `SEEN` and some answers, and returns the tagger."""

    def build_annotated(**answers):
        sentences = [[word.split("/") for word in line.split()] for line in SEEN * 20]
        target = [" ".join(word for word, _ in sentence) for sentence in sentences]
        source = [
            (" ".join(tag for _, tag in words), " ".join(f"{n}-{n}" for n in range(len(words))))
            for words in sentences
        ]
        sheet = tmp_path / "sheet.csv"
        rows = [("word", "answer"), *answers.items()]
        sheet.write_text("".join(f"{word},{tags}\n" for word, tags in rows), "utf-8")
        options = create_linked_options(target, source) | {
            "corrections": sheet,
            "method": request.param,
        }
        tagferry.build(**options, output=tmp_path / "model")
        return tagferry.load(tmp_path / "model")

    return build_annotated


def predict_tags(tagger, sentence):
    return tagger.predict([sentence.split()])[0]


def test_annotation_holds_where_the_bitext_never_showed_its_tag(build_annotated):
    tagger = build_annotated(crece="ADV", nunca="INTJ")
    assert predict_tags(tagger, "la rosa crece nunca .")[2:4] == ["ADV", "INTJ"]
    assert tagger.predict_marginals([["crece"]])[0][0, UPOS.indexes["ADV"]] == pytest.approx(1)


def test_context_decides_among_several_tags(build_annotated):
    tagger = build_annotated(bajo="NOUN VERB")
    assert predict_tags(tagger, "él bajo .")[1] == "VERB"
    assert predict_tags(tagger, "veo el bajo .")[2] == "NOUN"


def test_annotation_covers_the_start_of_a_sentence(build_annotated):
    tagger = build_annotated(crece="ADV", **{"'yan": "PART"})
    assert predict_tags(tagger, "Crece la rosa .")[0] == "ADV"
    assert predict_tags(tagger, "veo : “ Crece la rosa ”")[3] == "ADV"
    assert (
        predict_tags(tagger, "'Yan crece .")[0] == predict_tags(tagger, "’yan crece .")[0] == "PART"
    )


def test_annotation_does_not_cover_a_name_that_is_spelled_like_it(build_annotated):
    tagger = build_annotated(rosa="ADJ")
    assert predict_tags(tagger, "la rosa crece .")[1] == "ADJ"
    assert (
        predict_tags(tagger, "veo a Rosa .")[2]
        == predict_tags(tagger, "Rosa crece .")[0]
        == "PROPN"
    )


def test_annotation_does_not_cover_other_tone_marks(build_annotated):
    tagger = build_annotated(el="PART")
    assert predict_tags(tagger, "veo el bajo .")[1] == "PART"
    assert predict_tags(tagger, "él bajo .")[0] == "PRON"


def test_annotation_covers_both_normal_forms(build_annotated):
    tagger = build_annotated(él="X")
    assert predict_tags(tagger, unicodedata.normalize("NFD", "él bajo ."))[0] == "X"
    assert predict_tags(tagger, "veo el bajo .")[1] == "DET"
