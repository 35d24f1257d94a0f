import importlib
import sys

import pytest

import tagferry

TAGGED = [("The", "DET"), ("dog", "NOUN"), ("died", "VERB"), (".", "PUNCT")]
WORDS = [word for word, _ in TAGGED]


@pytest.fixture
def tagger():
    pytest.importorskip("nltk")
    from tagferry.integrations.nltk import NltkTagger

    return NltkTagger("en")


def test_tags_one_sentence_or_many(tagger):
    assert tagger.tag(WORDS) == TAGGED
    assert tagger.tag_sents(iter([WORDS, [], WORDS])) == [TAGGED, [], TAGGED]


def test_nltk_scores_it(tagger):
    assert tagger.accuracy([TAGGED, [("The", "X"), *TAGGED[1:]]]) == 7 / 8


def test_text_that_is_not_split_is_refused(tagger):
    with pytest.raises(tagferry.InputError, match="list of strings"):
        tagger.tag("The dog died.")


@pytest.mark.parametrize(("extra", "module"), [("nltk", "tag.api"), ("spacy", "language")])
def test_missing_extra_names_its_install_command(monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, f"{extra}.{module}", None)
    monkeypatch.delitem(sys.modules, f"tagferry.integrations.{extra}", raising=False)
    with pytest.raises(tagferry.MissingExtraError, match=rf'pip install "\.\[{extra}\]"'):
        importlib.import_module(f"tagferry.integrations.{extra}")
