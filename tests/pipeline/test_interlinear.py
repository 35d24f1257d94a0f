import pytest

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.interlinear.records import count_labels
from tagferry.formats.options import DEFAULT_OPTIONS, ReadOptions
from tagferry.formats.read import read_gold, read_text
from tagferry.pipeline.interlinear import read_interlinear

TOOLBOX = (
    "\\ref 1\n\\tx su    zas  li\n\\ge water bang ***\n\\ps n     IDEO ***\n"
    "\\ft Water, bang.\n\\fn Agua, zas.\n\\ref 2\n\\tx ka\n\\fn Perro.\n"
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "story.txt").write_text(TOOLBOX)
    return tmp_path / "story.txt"


def test_one_file_is_text_bitext_glosses_and_partial_gold(path):
    tagset = TagSet.from_mapping({"n": "NOUN", "IDEO": None})
    inputs = read_interlinear(path, ReadOptions(tagset=tagset))
    assert inputs.text.words == [["su", "zas", "li"], ["ka"]]
    assert inputs.text.layers[GLOSS_LAYER] == [["water", "bang", ""], [""]]
    assert inputs.text.tag_masks == [[0b01, 0b10, 0b11], [0b11]]
    assert [bitext.source.segments for bitext in inputs.bitexts] == [
        ["Water, bang.", ""],
        ["Agua, zas.", "Perro."],
    ]
    assert all(b.target is inputs.text and b.has_fixed_pairing for b in inputs.bitexts)
    assert not inputs.warnings
    assert count_labels(path, DEFAULT_OPTIONS) == {("n", None): 1, ("IDEO", None): 1}


def test_a_label_outside_the_tag_set_is_reported(path):
    inputs = read_interlinear(path, DEFAULT_OPTIONS)
    assert inputs.text.tag_masks[0] == [UPOS.to_mask(["NOUN"]), UPOS.full_mask, UPOS.full_mask]
    [warning] = inputs.warnings
    assert "'IDEO' (1)" in warning
    with pytest.raises(InputError, match="'IDEO' is not a tag"):
        read_gold(path, DEFAULT_OPTIONS)


def test_missing_translations_are_reported(path):
    inputs = read_interlinear(path, ReadOptions(tiers={"translation": "none", "pos": "none"}))
    assert not inputs.bitexts
    assert "no translations" in inputs.warnings[0]


def test_as_text_the_file_gives_its_sentences_without_labels(path):
    text = read_text(path, DEFAULT_OPTIONS)
    assert (text.segments, text.tag_masks) == (["su zas li", "ka"], None)


def test_some_files_of_a_directory_may_lack_a_named_tier(path):
    (path.parent / "untranslated.txt").write_text("\\ref 1\n\\tx li\n")
    [bitext] = read_interlinear(path.parent, ReadOptions(tiers={"translation": "fn"})).bitexts
    assert bitext.source.segments == ["Agua, zas.", "Perro.", ""]
    with pytest.raises(InputError, match="'fx' as the translation tier"):
        read_interlinear(path.parent, ReadOptions(tiers={"translation": "fx"}))
