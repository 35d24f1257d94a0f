import csv
import shutil
import subprocess
import sys

import pytest

import tagferry
from tagferry.errors import InputError, OutputError
from tagferry.formats.sheet import read_sheet, write_sheet
from tagferry.pipeline import build as pipeline


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sheet.csv"


@pytest.fixture
def build(options, examples):
    options |= {"dictionary": [examples / "es.tsv"], "review_size": 5}
    return lambda **overrides: tagferry.build(**options | overrides)


@pytest.fixture
def forbid_build(monkeypatch):
    monkeypatch.setattr(pipeline, "read_inputs", lambda _: pytest.fail("the build has started"))


def read_records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def set_first_answer(path, answer):
    sheet = read_sheet(path)
    sheet.rows[0].answer = answer
    write_sheet(sheet, path)
    return sheet.rows[0].word


def test_a_round_keeps_answers_and_notes_and_adds_the_next_words(build, path):
    build(review=path)
    sheet = read_sheet(path)
    asked = [row.word for row in sheet.rows]
    sheet.rows[0].answer = "intj"
    sheet.rows[1].cells[sheet.ensure_column("note")] = "ask Awa"
    sheet.rows[2].cells[sheet.ensure_column("dictionary")] = "not in mine"
    write_sheet(sheet, path)

    tagger = build(review=path, corrections=path)
    rows = read_records(path)
    assert tagger.predict([[asked[0]]]) == [["INTJ"]]
    assert [row["word"] for row in rows[:5]] == asked
    assert len({row["word"] for row in rows}) == len(rows) == 10
    assert (rows[0]["answer"], rows[0]["current tags"]) == ("intj", "INTJ 100%")
    assert (rows[1]["note"], rows[2]["dictionary"]) == ("ask Awa", "not in mine")


def test_a_typed_sheet_gains_the_hints(build, path, caplog, example_options):
    path.write_text("word,answer\nperro,noun\nzzz,X\n", encoding="utf-8")
    build(**example_options, review=path, corrections=path)
    dog, unseen = read_records(path)[:2]
    assert (dog["current tags"], dog["dictionary"]) == ("NOUN 100%", "NOUN")
    assert dog["translations"].startswith("dog")
    assert "[perro]" in dog["example 1"] and "[dog]" in dog["translation 1"]
    assert len({dog[f"example {number}"] for number in (1, 2, 3)}) == 3
    assert (unseen["answer"], unseen["example 1"]) == ("X", "")
    assert "lacks 1 of the answered words, such as 'zzz'" in caplog.text


def test_a_version_1_sheet_keeps_every_cell_but_its_tag_shares(build, path, examples):
    shutil.copy(examples.parent / "tests" / "stored" / "version-1.csv", path)
    before = read_records(path)
    build(review=path, corrections=path)
    for old, new in zip(before, read_records(path), strict=False):
        kept = {name: cell for name, cell in old.items() if cell and name != "current tags"}
        assert kept.items() <= new.items()


def test_the_sheet_uses_the_labels_of_an_own_tag_set(build, path):
    tagset = {"art": "DET", "n": "NOUN", "v": "VERB", "prep": "ADP", "IDEO": None, "p": "PUNCT"}
    path.write_text("word,answer\nla,ideo\n", encoding="utf-8")
    tagger = build(tagset=tagset, review=path, corrections=path)
    assert tagger.predict([["la"]]) == [["IDEO"]]
    assert read_records(path)[0]["current tags"] == "IDEO 100%"


def test_hints_are_restored_after_a_save_in_cp1252(build, path):
    path.write_text("word,answer\nniño,noun\n", encoding="utf-8")
    build(review=path, corrections=path)
    before = read_records(path)[0]
    path.write_bytes(path.read_text(encoding="utf-8-sig").encode("cp1252", "replace"))
    build(review=path, corrections=path)
    assert read_records(path)[0] == before


def test_an_edited_copy_replaces_the_answer_that_it_changed(build, path, tmp_path):
    path.write_text("word,answer\nla,PRON\n", encoding="utf-8")
    build(review=path, corrections=path)
    word = set_first_answer(download := shutil.copy(path, tmp_path / "download.csv"), "DET")
    assert build(review=path, corrections=download).predict([[word]]) == [["DET"]]
    assert read_records(path)[0]["answer"] == "DET"


def test_the_advice_of_a_refusal_merges_both_sheets(build, path, tmp_path):
    (download := tmp_path / "download.csv").write_text("word,answer\nla,det\nen,ADP\n")
    path.write_text("word,answer\nla,DET\nde,ADP\n", encoding="utf-8")
    with pytest.raises(OutputError, match=r"'ADP' for 'de'\. Add this file to `corrections`"):
        build(review=path, corrections=download)
    build(review=path, corrections=[download, path])
    assert set(read_sheet(path).to_masks()) == {"la", "en", "de"}


@pytest.mark.usefixtures("forbid_build")
@pytest.mark.parametrize("option", ["review", "output", "report"])
@pytest.mark.parametrize("row", ["la,NOUN,,", "la,mistyped,,", "la,,PRON,", "la,,,my field note"])
def test_no_output_replaces_answers_or_notes(build, path, option, row):
    path.write_text(text := f"word,answer,current tags,example 1\n{row}\n", encoding="utf-8")
    with pytest.raises(OutputError, match="answers"):
        build(**{option: path})
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.usefixtures("forbid_build")
def test_constrain_does_not_replace_answers(options, path):
    path.write_text("word,answer\nla,DET\n", encoding="utf-8")
    with pytest.raises(OutputError, match="answers"):
        tagferry.constrain(**options, output=path)


def test_tagging_does_not_replace_answers(examples, path):
    path.write_text(text := "word,answer\nla,DET\n", encoding="utf-8")
    command = [sys.executable, "-m", "tagferry", "tag", "en", examples / "en.txt", "-o", path]
    assert subprocess.run([*command, "--output-format", "conllu"], capture_output=True).returncode
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.usefixtures("forbid_build")
def test_notes_in_another_encoding_are_not_corrupted(build, path):
    path.write_text("word,answer,note\nla,DET,défini\n", encoding="cp1252")
    with pytest.raises(InputError, match=r"csv:2: .*'note' is not UTF-8"):
        build(review=path, corrections=path)


@pytest.mark.parametrize("is_corrections", [True, False])
def test_answers_given_during_the_build_survive(build, path, monkeypatch, is_corrections):
    def train_while_answering(*arguments, train=pipeline.train_tagger):
        path.write_text("word,answer\nla,DET\n", encoding="utf-8")
        return train(*arguments)

    monkeypatch.setattr(pipeline, "train_tagger", train_while_answering)
    path.write_text("word,answer\nla,\n", encoding="utf-8")
    if is_corrections:
        build(review=path, corrections=path)
    else:
        with pytest.raises(OutputError, match="would lose"):
            build(review=path)
    assert list(read_sheet(path).to_masks()) == ["la"]


def test_an_interrupted_write_leaves_the_old_sheet(build, path, monkeypatch):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    path.write_text(text := "word,answer\nla,DET\n", encoding="utf-8")
    monkeypatch.setattr("os.fsync", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        build(review=path, corrections=path)
    assert path.read_text(encoding="utf-8") == text
