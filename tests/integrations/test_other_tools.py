"""tagferry's CoNLL-U in other tools, as docs/integrations.md shows it."""

import subprocess
import sys

import pytest

import tagferry
from tagferry.cli import main


@pytest.fixture(scope="module")
def tagged_path(example_tagger, examples, tmp_path_factory):
    """The example's Spanish side as CoNLL-U."""
    directory = tmp_path_factory.mktemp("tagged")
    example_tagger.save(directory / "es.model")
    main(["tag", f"{directory}/es.model", f"{examples}/es.txt", "-o", f"{directory}/es.conllu"])
    return directory / "es.conllu"


@pytest.fixture(params=["tag", "constrain"])
def conllu_path(request, tagged_path, example_options, tmp_path):
    if request.param == "tag":
        return tagged_path
    tagferry.constrain(**example_options, output=tmp_path / "allowed.conllu")
    return tmp_path / "allowed.conllu"


def read_words_and_tags(path):
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [(row[1], row[3]) for row in rows if row[0].isdigit()]


def test_conllu_reads_it(conllu_path):
    sentences = pytest.importorskip("conllu").parse(conllu_path.read_text(encoding="utf-8"))
    actual = [(word["form"], word["upos"]) for sentence in sentences for word in sentence]
    assert actual == read_words_and_tags(conllu_path)


def test_udapi_reads_it(conllu_path):
    document = pytest.importorskip("udapi").Document(str(conllu_path))
    assert [(node.form, node.upos or "_") for node in document.nodes] == read_words_and_tags(
        conllu_path
    )


def test_spacy_converts_it(tagged_path, tmp_path):
    spacy = pytest.importorskip("spacy")
    subprocess.run([sys.executable, "-m", "spacy", "convert", tagged_path, tmp_path], check=True)
    docs = spacy.tokens.DocBin().from_disk(tmp_path / "es.spacy").get_docs(spacy.blank("xx").vocab)
    assert [(token.text, token.pos_) for doc in docs for token in doc] == read_words_and_tags(
        tagged_path
    )


def test_udpipe_trains_on_it(tagged_path, tmp_path):
    udpipe = pytest.importorskip("ufal.udpipe")
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(tagged_path.read_text(encoding="utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = "none", "iterations=2;use_lemma=0;provide_lemma=0", "none"
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    (tmp_path / "es.udpipe").write_bytes(trained)
    model = udpipe.Model.load(str(tmp_path / "es.udpipe"))
    output = udpipe.Pipeline(model, "horizontal", "", "none", "conllu").process("el gato")
    assert "\tgato\t_\tNOUN\t" in output
