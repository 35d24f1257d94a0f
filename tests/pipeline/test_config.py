import json
from dataclasses import replace

import numpy as np
import pytest

from tagferry.errors import InputError
from tagferry.pipeline.config import BuildConfig

SENTENCES = ["El gato duerme.", "Mi hermana compra pan."]


def test_paths_may_be_a_generator_or_a_set(tmp_path):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.touch()
    assert BuildConfig(text=iter(paths)).text == BuildConfig(text=set(paths)).text == paths
    assert BuildConfig(text=map(str, paths)).text == list(map(str, paths))
    assert BuildConfig(gold={"b.tsv", "a.tsv"}).gold == ["a.tsv", "b.tsv"]
    assert BuildConfig(bitext=zip("ab", "cd", strict=True)).bitext == [("a", "c"), ("b", "d")]


@pytest.mark.parametrize("text", [iter(SENTENCES), [iter(SENTENCES)], np.array(SENTENCES)])
def test_iterator_of_sentences_is_one_text_that_can_be_read_twice(text):
    assert replace(BuildConfig(text=text), seed=1).text == [SENTENCES]


def test_lists_of_words_are_the_sentences_of_one_text():
    words = [sentence.split() for sentence in SENTENCES]
    assert BuildConfig(text=words).text == BuildConfig(text=[words]).text == [words]
    for texts in [SENTENCES, SENTENCES], [["他来了。", "我走了。"], ["猫睡了。"]]:
        assert BuildConfig(text=texts).text == texts


def test_sentence_pairs_or_a_dataframe_are_one_input():
    pairs = [("Yes.", "Sí."), ("No.", "No.")]
    assert BuildConfig(pairs=pairs).pairs == BuildConfig(pairs=[pairs]).pairs == [pairs]
    frame = pytest.importorskip("pandas").DataFrame(pairs, columns=["en", "es"])
    [item] = BuildConfig(pairs=frame).pairs
    assert item is frame


def test_numpy_integers_become_serializable():
    config = BuildConfig(seed=np.int64(1), jobs=np.int8(2))
    assert (json.loads(json.dumps(config.get_settings()))["seed"], type(config.jobs)) == (1, int)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1.5}, "`seed` is 1.5, but it takes an integer"),
        ({"seed": None}, "`seed` is None"),
        ({"seed": -1}, "must be at least 0"),
        ({"jobs": True}, "`jobs` is True"),
        ({"letters": ["'"]}, "`letters` .* takes a string"),
        ({"language": 3}, "`language` .* takes a string"),
        ({"output": 3}, "`output` .* takes a path"),
        ({"bitext": ("en.txt", "es.txt")}, "`bitext` takes a list of pairs"),
        ({"text": SENTENCES}, "sentences go in a list of their own"),
        ({"text": set(SENTENCES)}, "`text` is a set"),
        ({"interlinear": [["a"]]}, "`interlinear` takes paths"),
        ({"source_model": [3]}, "`source_model` is 3"),
        ({"links": ["a"]}, "`links` is given 1 times for 0 bitexts"),
        ({"encoding": {"a": "hex"}}, "`encoding` is 'hex'"),
        ({"columns": {"a:lemma": 1}}, "unknown role 'lemma'"),
        ({"tiers": "word=tx"}, "`tiers` .* takes a mapping"),
        ({"pairs_format": "docx"}, "`pairs_format` is 'docx'"),
        ({"model": "hmm"}, 'Add `method="paper"`'),
        ({"method": "best"}, "Choose one of: default, paper"),
    ],
)
def test_invalid_option(options, message):
    with pytest.raises(InputError, match=message):
        BuildConfig(**options)
