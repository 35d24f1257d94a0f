import pytest

import tagferry
from tagferry.core.corpus import SURFACE_LAYER
from tagferry.pipeline.build import read_inputs
from tagferry.pipeline.config import BuildConfig

ROWS = ["1 Viene VERB", "2-3 del _", "2 de ADP", "3 el DET", "4 mar NOUN"]
BITEXT = [(["She comes from the river."], ["Viene del río."])]


@pytest.fixture
def sample_path(tmp_path):
    path = tmp_path / "sample.conllu"
    lines = [f"{index}\t{form}\t_\t{tag}" + "\t_" * 6 for index, form, tag in map(str.split, ROWS)]
    path.write_text("\n".join(["# text = Viene del mar", *lines, "", ""]), encoding="utf-8")
    return path


@pytest.mark.parametrize("option", ["text", "gold"])
def test_bitext_is_tokenized_as_the_sample_is(sample_path, option):
    inputs = read_inputs(BuildConfig(bitext=BITEXT, **{option: [sample_path]}))
    [target] = inputs.tokenized_targets
    assert target.get_words(0) == ["Viene", "de", "el", "río", "."]
    assert target.layers[SURFACE_LAYER].to_list()[1] == "del"


def test_stored_model_expands_multiword_tokens(sample_path, tmp_path):
    built = tagferry.build(gold=[sample_path], output=tmp_path / "es.model", jobs=1)
    loaded = tagferry.load(tmp_path / "es.model")
    assert loaded.tokenizer.rules == built.tokenizer.rules
    assert loaded.tag("del mar") == [
        [("de", 0, 3, "ADP"), ("el", 0, 3, "DET"), ("mar", 4, 7, "NOUN")]
    ]
