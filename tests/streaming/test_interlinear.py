import shutil

import pytest
from lxml import etree

import tagferry
from tagferry.errors import OutputError
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import DEFAULT_OPTIONS
from tagferry.pipeline.interlinear import read_interlinear
from tagferry.streaming.interlinear import tag_interlinear, tag_interlinear_files


@pytest.fixture(scope="module")
def fox(examples):
    return examples / "fox.flextext"


@pytest.fixture(scope="module")
def tagger(fox):
    return tagferry.build(interlinear=[fox], jobs=1)


def list_labels(content, status):
    return [
        (item.getparent()[0].text, item.text)
        for item in etree.fromstring(content).iterfind(".//item[@type='pos']")
        if item.get("analysisStatus") == status
    ]


def test_guesses_use_the_linguists_labels(tagger, fox):
    output = tag_interlinear(tagger, InputFile(fox))
    assigned = list_labels(fox.read_bytes(), None)
    guesses = list_labels(output, "guessByStatisticalAnalysis")
    assert list_labels(output, None) == assigned
    assert {label for _, label in guesses} <= {label for _, label in assigned}
    # None of these words has an assigned label anywhere in the file.
    assert {("niña", "n"), ("rama", "n"), ("cerró", "v"), ("lavó", "v")} <= set(guesses)
    assert ("pum", "IDEO") in guesses


def test_tagged_output_gives_the_same_training_data(tagger, fox, tmp_path):
    (tmp_path / "tagged").write_bytes(tag_interlinear(tagger, InputFile(fox)))
    before, after = (read_interlinear(p, DEFAULT_OPTIONS).text for p in (fox, tmp_path / "tagged"))
    assert (after.words, after.tag_masks, after.layers) == (
        before.words,
        before.tag_masks,
        before.layers,
    )


def test_confirmed_labels_are_written_as_approved(tagger, fox):
    output = tag_interlinear(tagger, InputFile(fox), confirmed={(20, 1): "IDEO"})
    assert list_labels(output, "humanApproved") == [("abuela", "IDEO")]


def test_a_sentence_without_words_is_tokenized(tagger, tmp_path):
    path = tmp_path / "new.flextext"
    path.write_text(
        "<document><interlinear-text><paragraphs><paragraph><phrases><phrase/><phrase>"
        '<item type="txt" lang="es">El zorro, zas.</item>'
        "</phrase></phrases></paragraph></paragraphs></interlinear-text></document>"
    )
    guesses = list_labels(tag_interlinear(tagger, InputFile(path)), "guessByStatisticalAnalysis")
    assert guesses == [("El", "art"), ("zorro", "n"), ("zas", "IDEO")]


def test_a_directory_is_read_as_one_corpus_and_tagged_file_by_file(tagger, fox, tmp_path):
    (tmp_path / "in" / "2024").mkdir(parents=True)
    shutil.copy(fox, tmp_path / "in" / "2024")
    for name in "story.txt", "story.bak":
        (tmp_path / "in" / name).write_text("\\ref 1\n\\tx el zorro\n\\ft the fox\n")
    (tmp_path / "in" / "notes.txt").write_text("Recorded in May.\n")
    text = read_interlinear(tmp_path / "in", DEFAULT_OPTIONS).text
    assert (len(text.segments), text.locations[-1]) == (37, "story.txt, line 2")
    tag_interlinear_files(tagger, [InputFile(tmp_path / "in")], tmp_path / "out", DEFAULT_OPTIONS)
    assert sorted(path.name for path in (tmp_path / "out").rglob("*.*")) == [
        "fox.flextext",
        "story.txt",
    ]
    assert "\\psg *art *n\n" in (tmp_path / "out" / "story.txt").read_text()


@pytest.mark.parametrize(
    ("inputs", "output", "message"),
    [
        (["a.flextext"], "a.flextext", "overwrite the input"),
        (["a.flextext"], ".", "overwrite the input"),
        (["."], "tagged", "is in the input"),
        (["a.flextext", "b.flextext"], "c.flextext", "must be a directory"),
    ],
)
def test_inputs_are_never_overwritten(tagger, fox, tmp_path, inputs, output, message):
    for name in "a.flextext", "b.flextext":
        shutil.copy(fox, tmp_path / name)
    files = [InputFile(tmp_path / name) for name in inputs]
    with pytest.raises(OutputError, match=message):
        tag_interlinear_files(tagger, files, tmp_path / output, DEFAULT_OPTIONS)
    assert (tmp_path / "a.flextext").read_bytes() == fox.read_bytes()


def test_a_file_without_sentences_is_copied(tagger, tmp_path):
    content = b"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER/></ANNOTATION_DOCUMENT>"
    (tmp_path / "empty.eaf").write_bytes(content)
    assert tag_interlinear(tagger, InputFile(tmp_path / "empty.eaf")) == content
