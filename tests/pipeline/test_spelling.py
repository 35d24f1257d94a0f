from dataclasses import replace

import pytest

import tagferry
from tagferry.core.corpus import GLOSS_LAYER, SURFACE_LAYER
from tagferry.core.tagset import UPOS
from tagferry.formats.records import Bitext, Dictionary, Text
from tagferry.pipeline.build import read_inputs
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import RawInputs
from tagferry.pipeline.spelling import adapt_spelling

NEW_LETTERS = str.maketrans("eErR", "ɛƐɾɾ")


@pytest.fixture(scope="module")
def sides(examples):
    return [(examples / name).read_text("utf-8").splitlines() for name in ("en.txt", "es.txt")]


@pytest.fixture(scope="module")
def corpus(sides):
    """The Spanish side of the example, in another orthography."""
    return [line.translate(NEW_LETTERS) for line in sides[1]]


def create_inputs(corpus, bitexts=(), dictionaries=()):
    texts = (Text("corpus", corpus),) if corpus else ()
    return RawInputs(tagset=UPOS, bitexts=bitexts, dictionaries=dictionaries, texts=texts, golds=())


def create_bitext(segments, **fields):
    return Bitext(Text("source", segments), Text("target", segments, **fields))


def test_each_bitext_has_its_own_rules(sides, corpus):
    bitexts = create_bitext(corpus), create_bitext(sides[1])
    inputs = create_inputs(corpus, bitexts)
    adapted = adapt_spelling(inputs)
    assert adapted.texts == inputs.texts
    assert adapted.bitexts[0] is bitexts[0]
    assert adapted.bitexts[1].source is bitexts[1].source
    (rules,) = adapted.respellings
    assert rules.startswith("bitext 2: ")
    assert "e → ɛ" in rules
    assert "r → ɾ" in rules


def test_gold_is_part_of_the_corpus(sides, corpus):
    inputs = create_inputs([], (create_bitext(sides[1]),))
    assert adapt_spelling(inputs) is inputs
    assert adapt_spelling(replace(inputs, golds=(Text("gold", corpus),))).respellings


def test_one_orthography_changes_nothing(sides):
    inputs = create_inputs(sides[1][::2], (create_bitext(sides[1][1::2]),))
    assert adapt_spelling(inputs) == inputs


def test_difference_in_few_tokens_changes_nothing(sides, corpus):
    inputs = create_inputs(corpus + ["x " * 40] * 2000, (create_bitext(sides[1]),))
    assert adapt_spelling(inputs) == inputs


def test_bitext_of_the_corpus_is_never_respelled(sides, corpus):
    inputs = create_inputs(corpus * 5 + sides[1], (create_bitext(sides[1]),))
    assert adapt_spelling(inputs) is inputs


def test_tokenized_target_keeps_its_words_and_glosses(sides, corpus):
    words = [["tercer", "mes"], *map(str.split, sides[1])]
    layers = {GLOSS_LAYER: words, SURFACE_LAYER: words}
    bitext = create_bitext(list(map(" ".join, words)), words=words, layers=layers)
    target = adapt_spelling(create_inputs(corpus, (bitext,))).bitexts[0].target
    assert target.words[0] == ["tɛɾcɛɾ", "mɛs"]
    assert target.words == list(map(str.split, target.segments))
    assert target.layers == {GLOSS_LAYER: words, SURFACE_LAYER: target.words}


def test_dictionary_is_respelled_with_its_glosses_and_examples(sides, corpus):
    entries = dict.fromkeys(" ".join(sides[1]).lower().split(), 1) | {"zerx": 2, "zɛrx": 4}
    example = create_bitext(["Un zerx."])
    glosses = {"zerx": ["one"], "zɛrx": ["two"]}
    dictionary = Dictionary("words", entries, glosses=glosses, examples=(example,))
    inputs = create_inputs(corpus, (example,), (dictionary,))
    adapted = adapt_spelling(replace(inputs, fetched_dictionary=dictionary))
    (respelled,) = adapted.dictionaries
    assert respelled.entries["zɛɾx"] == 6
    assert respelled.glosses == {"zɛɾx": ["one", "two"]}
    assert adapted.fetched_dictionary is respelled
    assert adapted.bitexts[0].target.segments == ["Un zɛɾx."]


def test_build_learns_the_words_of_the_corpus(sides, corpus, example_tagger):
    sentences = [line.split() for line in sides[1][:200]]
    respelled = [line.split() for line in corpus[:200]]
    expected = [tag for tags in example_tagger.predict(sentences) for tag in tags]
    error_counts = []
    for is_enabled in False, True:
        hyperparameters = tagferry.Hyperparameters(spelling_adaptation=is_enabled)
        tagger = tagferry.build(
            bitext=[sides], text=[corpus], hyperparameters=hyperparameters, jobs=1
        )
        assert bool(tagger.info["summary"]["spelling_rules"]) == is_enabled
        predicted = [tag for tags in tagger.predict(respelled) for tag in tags]
        error_counts.append(sum(map(str.__ne__, predicted, expected, strict=True)))
    assert error_counts[1] < 0.8 * error_counts[0]


def test_messages_see_the_bitext_as_it_was_written(sides, corpus):
    inputs = read_inputs(BuildConfig(bitext=[sides], text=[corpus], jobs=1))
    assert inputs.bitexts[0].target.segments == sides[1]
    assert "dɛ" in inputs.tokenized_targets[0].types
