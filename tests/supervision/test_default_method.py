"""The behavior of the default method, on the example."""

import numpy as np
import pytest

import tagferry
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import UPOS
from tagferry.supervision.instance_weights import (
    compute_alignment_weights,
    compute_lexical_diversity,
)


@pytest.fixture
def bitext(example_options):
    return example_options["bitext"]


def tag_sentence(tagger, sentence):
    return dict(zip(sentence.split(), tagger.predict([sentence.split()])[0], strict=True))


def compute_probability(tagger, sentence, index, tag):
    return tagger.predict_marginals([sentence.split()])[0][index, UPOS.indexes[tag]]


def test_projections_override_a_wrong_entry(bitext):
    options = {"bitext": bitext, "dictionary": [{"el": "NOUN", "casa": "NOUN", "vive": "VERB"}]}
    sentence = "Vive en el mercado ."
    assert tag_sentence(tagferry.build(**options), sentence)["el"] == "DET"
    assert tag_sentence(tagferry.build(**options, method="paper"), sentence)["el"] == "NOUN"


def test_open_class_dictionary_keeps_the_closed_classes(bitext, examples):
    entries = [line.split("\t") for line in (examples / "es.tsv").read_text("utf-8").splitlines()]
    dictionary = {word: tag for word, tag in entries if tag in ("NOUN", "VERB", "ADJ")}
    tagger = tagferry.build(bitext=bitext, dictionary=[dictionary])
    tags = tag_sentence(tagger, "Vive en la casa y come .")
    assert (tags["en"], tags["la"], tags["y"]) == ("ADP", "DET", "CCONJ")


def test_dictionary_covers_out_of_vocabulary_words(example_options):
    adjective, noun = (
        tagferry.build(
            **example_options | {"dictionary": [*example_options["dictionary"], {"zurdo": tag}]}
        )
        for tag in ("ADJ", "NOUN")
    )
    probabilities = [compute_probability(x, "Es zurdo", 1, "ADJ") for x in (adjective, noun)]
    assert probabilities[0] > 1.5 * probabilities[1]


@pytest.mark.parametrize("sentence", ["Él vive aquí también .", "Él vive aqui tambien ."])
def test_diacritics_are_optional(example_tagger, sentence):
    assert [*tag_sentence(example_tagger, sentence).values()][2:] == ["ADV", "ADV", "PUNCT"]


def test_unseen_punctuation_numbers_and_names(example_tagger):
    tags = tag_sentence(example_tagger, "¿ Vive Xiomara con 374 gatos ‽")
    assert [tags[w] for w in ("¿", "Xiomara", "374", "‽")] == ["PUNCT", "PROPN", "NUM", "PUNCT"]


def test_backticks_are_quotation_marks(example_tagger):
    [words] = example_tagger.tag("Dice ``hola`` y `adiós´")
    marks = [(word.text, word.tag) for word in words if not word.text.isalpha()]
    assert marks == [(mark, "PUNCT") for mark in ("``", "``", "`", "´")]


def test_gold_convention_propagates_to_similar_words(example_options, example_tagger):
    gold = [[(word, "ADJ"), ("casa", "NOUN")] for word in ("la", "una", "esta", "mi", "su")] * 3
    before, after = (
        compute_probability(tagger, "Veo los gatos", 1, "ADJ")
        for tagger in (example_tagger, tagferry.build(**example_options, gold=[gold]))
    )
    assert after > 3 * before


def test_diverse_text_outweighs_repetitive_text():
    random = np.random.default_rng(0)
    words = np.array(["".join(random.choice(list("abcdefgh"), 6)) for _ in range(5000)])
    repetitive, diverse = (random.choice(words[:size], (500, 10)).tolist() for size in (50, 5000))
    weights = compute_lexical_diversity(Corpus.from_sentences(repetitive + diverse))
    assert weights[600:].min() > 4 * weights[:400].max() > 0


def test_only_badly_aligned_pairs_lose_weight():
    weights = compute_alignment_weights(np.array([0.5, 0.6, 0.6, 0.7, 0.1]))
    assert weights[:4].tolist() == [1] * 4 and weights[4] < 0.1


def test_digits_are_numerals_without_training_examples(examples):
    sides = [(examples / name).read_text("utf-8").splitlines() for name in ("en.txt", "es.txt")]
    pairs = [pair for pair in zip(*sides, strict=True) if not any(map(str.isdigit, "".join(pair)))]
    tags = tag_sentence(tagferry.build(pairs=[pairs]), "Tiene 1984 casas + 3,5 % .")
    assert [tags[word] for word in ("1984", "3,5", "+", "%")] == ["NUM", "NUM", "SYM", "SYM"]


def test_confidence_grows_with_the_evidence(examples, example_tagger):
    sides = [(examples / name).read_text("utf-8").splitlines() for name in ("en.txt", "es.txt")]
    small = tagferry.build(bitext=[(sides[0][:30], sides[1][:30])])
    sentences = [line.split() for line in sides[1][:30]]
    low, high = (
        np.vstack(tagger.predict_marginals(sentences)).max(axis=1).mean()
        for tagger in (small, example_tagger)
    )
    assert low + 0.05 < high


def test_unlabeled_text_tags_new_words_by_context(example_options, example_tagger):
    text = ["Ella quiere zurfar .", "Yo puedo zurfar hoy .", "Ellos quieren zurfar mucho ."] * 10
    before, after = (
        compute_probability(tagger, "zurfar", 0, "VERB")
        for tagger in (example_tagger, tagferry.build(**example_options, text=[text]))
    )
    assert after > max(0.5, before + 0.15)
