import pytest

import tagferry
from tagferry.core.tagset import UPOS
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig


def test_sources_that_share_a_target_vote_on_it(create_linked_options, get_allowed_tags):
    sources = [[(tag, "0-0")] * 3 for tag in ("NOUN", "VERB", "VERB")]
    options = create_linked_options(["kan"] * 3, *sources)
    assert get_allowed_tags(**options, method="paper") == ["NOUN,VERB"] * 3

    corpus = prepare_build(BuildConfig(**options)).data.corpus
    [counts] = corpus.cased_type_projections
    assert len(corpus.text) == 3
    assert counts[[UPOS.indexes["NOUN"], UPOS.indexes["VERB"]]] == pytest.approx([1, 2])


def test_tagged_source_is_not_tagged_again(examples, tmp_path):
    """No English tagger would call every word a symbol."""
    source = tmp_path / "en.conllu"
    with source.open("w", encoding="utf-8") as file:
        for line in (examples / "en.txt").read_text("utf-8").splitlines():
            for index, word in enumerate(line.replace(".", " .").split(), 1):
                print(index, word, "_", "SYM", *"______", sep="\t", file=file)
            print(file=file)
    tagger = tagferry.build(bitext=[(source, examples / "es.txt")])
    assert tagger.predict([["La", "casa", "es", "grande"]])[0][1:] == ["SYM"] * 3
