"""Glosses as evidence. The words are invented, and the glosses are model-written."""

import io

import numpy as np
import pytest

import tagferry
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import UPOS
from tagferry.supervision.glosses.analysis import analyze_glosses
from tagferry.supervision.hyperparameters import Hyperparameters

LEXICON = {
    "tamu": ("river", "NOUN"),
    "keli": ("woman", "NOUN"),
    "sora": ("beautiful", "ADJ"),
    "binu": ("eat-PST", "VERB"),
    "wado": ("see-PST", "VERB"),
    "ga": ("ERG", "ADP"),
    "ne": ("1SG", "PRON"),
}
SENTENCES = ["keli ga tamu wado", "ne keli sora wado", "keli sora binu", "ne ga binu"]
# The translations are too free to align, so the glosses are the only useful evidence.
TRANSLATIONS = ["Look there.", "So nice.", "Dinner.", "Done."]


@pytest.fixture(scope="module")
def english():
    return tagferry.load("en")


def write_corpus(path, labels=frozendict()):
    with path.open("w", encoding="utf-8") as file:
        for sentence, translation in zip(SENTENCES, TRANSLATIONS, strict=True):
            print(f"# text_en = {translation}", file=file)
            for index, word in enumerate(sentence.split(), 1):
                columns = [index, word, "_", "_", labels.get(word, "_"), *"____"]
                print(*columns, f"Gloss={LEXICON[word][0]}", sep="\t", file=file)
            print(file=file)
    return path


def tag_glossed_words(tagger, words, glosses):
    corpus = Corpus.from_sentences([words.split()], gloss=[glosses.split()])
    return [tagger.tags[index] for index in tagger.predict_corpus(corpus)]


@pytest.mark.parametrize(
    ("gloss", "expected"),
    [
        ("river", "NOUN"),
        ('"road-PL"', "NOUN"),
        ("old.man", "NOUN"),
        ("fish:IPFV", "VERB"),
        ("fish-ERG", "NOUN"),
        ("fish-pst", "VERB"),
        ("1S-PROG-1plO-play-CAUS-FV", "VERB"),
        ("go.down", "VERB"),
        ("big, great, large", "ADJ"),
        ("three", "NUM"),
        ("I", "PRON"),
        ("3SG", "PRON"),
        ("3sg-dat", "PRON"),
        ("PST.3SG", "AUX"),
        ("copQ", "AUX"),
        ("=LOC", "ADP"),
        ("=TOP", "PART"),
        ("art", "NOUN"),
        ("ART", "DET"),
        ("Zorbuk", "PROPN"),
    ],
)
def test_gloss_analysis(english, gloss, expected):
    assert UPOS.labels[analyze_glosses([gloss], [english]).argmax()] == expected


def test_gloss_without_letters_is_no_evidence(english):
    assert not analyze_glosses(["", "***", "?", "."], [english]).any()


def test_glosses_determine_the_tags_of_a_build(tmp_path):
    def count_correct(**options):
        tagger = tagferry.build(interlinear=[write_corpus(tmp_path / "a.conllu")], **options)
        sentences = [sentence.split() for sentence in SENTENCES]
        tags = np.concatenate(tagger.predict(sentences))
        return sum(tags == [LEXICON[word][1] for words in sentences for word in words])

    assert count_correct() >= 12
    assert count_correct(hyperparameters=Hyperparameters(gloss_weight=0)) < 9


def test_saved_model_uses_new_glosses_and_stores_none(tmp_path):
    tagferry.build(interlinear=[write_corpus(tmp_path / "a.conllu")], output=tmp_path / "model")
    tagger = tagferry.load(tmp_path / "model")
    assert tag_glossed_words(tagger, "keli ga zupo", "woman ERG sleep-FUT")[2] == "VERB"
    assert tag_glossed_words(tagger, "keli ga zupo", "woman ERG mountain")[2] == "NOUN"
    with np.load(io.BytesIO((tmp_path / "model").read_bytes())) as archive:
        assert not any(b"beautiful" in archive[name].tobytes() for name in archive.files)


def test_glosses_select_labels_of_a_custom_tagset(tmp_path):
    (tmp_path / "tags.tsv").write_text("n\tNOUN\nv\tVERB\nadj\tADJ\npost\tADP\npro\tPRON\n")
    corpus = write_corpus(tmp_path / "a.conllu")
    tagger = tagferry.build(interlinear=[corpus], tagset=tmp_path / "tags.tsv")
    assert tag_glossed_words(tagger, "ne ga zupo", "1SG ERG sleep-FUT") == ["pro", "post", "v"]


def test_dictionary_glosses_tag_forms_without_a_part_of_speech(example_options, tmp_path):
    entries = {"zurfo": "beautiful", "marfo": "mountain"}
    path = tmp_path / "lexicon.db"
    path.write_text("".join(f"\\lx {form}\n\\ge {gloss}\n\n" for form, gloss in entries.items()))
    text = [["Es zurfo .", "Es marfo ."]]
    tagger = tagferry.build(bitext=example_options["bitext"], dictionary=[path], text=text)
    tags = tagger.predict([["Es", form, "."] for form in entries])
    assert [sentence[1] for sentence in tags] == ["ADJ", "NOUN"]
