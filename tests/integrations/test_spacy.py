import json
import subprocess
import sys

import pytest

import tagferry

spacy = pytest.importorskip("spacy")
create_pipeline = pytest.importorskip("tagferry.integrations.spacy").create_pipeline

TEXT = "The dog died.\n\nWe  left."
TAGS = ["DET", "NOUN", "VERB", "PUNCT", "SPACE", "PRON", "SPACE", "VERB", "PUNCT"]


def add_component(model="en"):
    nlp = spacy.blank("xx")
    nlp.add_pipe("tagferry", config={"model": model})
    return nlp


def get_tags(doc):
    return [token.pos_ for token in doc]


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_sets_pos_and_nothing_else():
    doc = add_component()(TEXT)
    assert get_tags(doc) == TAGS
    assert not doc.has_annotation("SENT_START")


def test_follows_the_pipelines_sentences(monkeypatch):
    nlp, seen = add_component(), []
    tagger = nlp.get_pipe("tagferry").tagger
    predict = tagger.predict_corpus
    monkeypatch.setattr(
        tagger, "predict_corpus", lambda text: seen.extend(text.to_sentences()) or predict(text)
    )
    nlp(spacy.tokens.Doc(nlp.vocab, words=["a", ".", "b", "c"], sent_starts=[1, 0, 0, 1]))
    assert seen == [["a", ".", "b"], ["c"]]


@pytest.mark.parametrize("processes", [1, 2])
def test_batches_keep_their_order(processes):
    docs = add_component().pipe([TEXT, "", " ", "Dogs died"] * 3, batch_size=3, n_process=processes)
    assert list(map(get_tags, docs)) == [TAGS, [], ["SPACE"], ["NOUN", "VERB"]] * 3


def test_saved_pipeline_works_without_the_original_model(tmp_path):
    model = tmp_path / "a.model"
    tagferry.load("en").save(model)
    nlp = add_component(str(model))
    nlp.to_disk(tmp_path / "pipeline")
    content = nlp.to_bytes()
    model.unlink()
    assert get_tags(add_component(str(model)).from_bytes(content)(TEXT)) == TAGS
    code = f"import spacy; doc = spacy.load({str(tmp_path / 'pipeline')!r})({TEXT!r})"
    assert run_python(f"{code}; print(*(t.pos_ for t in doc))").stdout.split() == TAGS


def test_missing_model_is_named():
    with pytest.raises(tagferry.ModelError, match=r"missing\.model"):
        add_component("missing.model")(TEXT)


def test_other_pipelines_do_not_import_numba():
    code = "import spacy, sys; print(spacy.blank('xx').has_factory('tagferry'), *sys.modules)"
    registered, *modules = run_python(code).stdout.split()
    assert registered == "True"
    assert "numba" not in modules


@pytest.fixture(scope="module")
def own_tagger(tmp_path_factory):
    rows = "1-2 das _ _", "1 de ADP prep", "2 as DET art", "3 casas NOUN n", "4 zás _ ideo"
    lines = ("{}\t{}\t_\t{}\t{}\t_\t_\t_\t_\t_\n".format(*row.split()) for row in rows)
    path = tmp_path_factory.mktemp("own") / "gold.conllu"
    path.write_text(f"{''.join(lines)}\n" * 20, "utf-8")
    labels = {"prep": "ADP", "art": "DET", "n": "NOUN", "ideo": None}
    return tagferry.build(gold=[path], tagset=tagferry.TagSet.from_mapping(labels), jobs=1)


@pytest.mark.parametrize("text", ["", " ", "\n Su 'yan gida ne.  Sun\xa0zo.\n\nI ", "a  b \n"])
def test_pipeline_has_the_words_and_sentences_of_the_tagger(example_tagger, text):
    doc = create_pipeline(example_tagger)(text)
    sentences = [
        [(t.text, t.idx, t.idx + len(t), t.pos_) for t in sentence if not t.is_space]
        for sentence in doc.sents
    ]
    assert doc.text == text
    assert list(filter(None, sentences)) == example_tagger.tag(text)
    assert ("'yan" in text) == ("'yan" in [token.text for token in doc])


def test_own_labels_are_tags_and_a_multiword_token_has_its_first_words(own_tagger):
    doc = create_pipeline(own_tagger)("das casas  zás")
    assert [(token.text, token.tag_, token.pos_) for token in doc] == [
        ("das", "prep", "ADP"), ("casas", "n", "NOUN"), (" ", "_SP", "SPACE"), ("zás", "ideo", ""),
    ]  # fmt: skip


def test_whole_pipeline_is_saved_and_runs_in_processes(own_tagger, tmp_path):
    nlp = create_pipeline(own_tagger)
    assert list(map(get_tags, nlp.pipe(["das casas"] * 3, n_process=2))) == [["ADP", "NOUN"]] * 3
    nlp.to_disk(tmp_path / "pipeline")
    code = f"import spacy; doc = spacy.load({str(tmp_path / 'pipeline')!r})('das casas')"
    assert run_python(f"{code}; print(*doc.sents, doc[0].tag_)").stdout == "das casas prep\n"


def test_packaged_pipeline_requires_tagferry(tmp_path):
    create_pipeline("en").to_disk(tmp_path / "pipeline")
    spacy.cli.package(tmp_path / "pipeline", tmp_path, create_sdist=False)
    [meta] = tmp_path.glob("xx_*/meta.json")
    assert any(name.startswith("tagferry") for name in json.loads(meta.read_text())["requirements"])
