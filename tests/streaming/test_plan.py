"""Each input is read as what it is or refused by name, and so is each output."""

import json
import subprocess
import sys

import pytest

import tagferry
from tagferry import InputError, OutputError
from tagferry.cli import main
from tagferry.streaming.plan import get_default_suffix

USFM = "\\id MRK\n\\c 1\n\\p\n\\v 1 He left.\\f + \\ft A note.\\f* She stayed.\n\\v 2-3 Yes\n"


@pytest.mark.parametrize(
    ("content", "description"),
    [
        ('<?xml version="1.0"?><tmx version="1.4"><body/></tmx>', "a TMX translation memory"),
        ('<lift version="0.13"></lift>', "a LIFT lexicon"),
        ("<!DOCTYPE html><p>Hello</p>", "an XML or HTML document"),
        ('[{"text": "Hello"}]', "a JSON array"),
        ("\\lx agua\n\\ps n\n\\ge water\n\n\\lx ir\n\\ps v\n", "a Toolbox lexicon"),
        ("%PDF-1.7 \0\xff", "a PDF document"),
    ],
)
def test_other_structured_files_are_refused_by_name(tag_contents, content, description):
    with pytest.raises(InputError, match=rf"0\.txt: this is {description}"):
        tag_contents(content)


def test_input_format_overrides_detection(tag_contents):
    assert tag_contents('{"a": 1}', input_format="words", output_format="slash").count("/") == 2


@pytest.mark.parametrize(
    ("content", "output"),
    [("Yes", name) for name in ("a.csv", "a.TSV.gz", "a.parquet", "a.xlsx", "a.eaf", "a.json")]
    + [('{"text": "Yes"}', "a.csv"), ('{"text": "Yes"}', "a.parquet"), (USFM, "a.usfm")],
)
def test_output_suffix_of_another_format_is_refused(tag_contents, tmp_path, content, output):
    with pytest.raises(OutputError, match=r"not written as .* Its output formats are"):
        tag_contents(content, output=output)
    assert not (tmp_path / output).exists()


def test_field_is_refused_for_conllu(tag_contents):
    with pytest.raises(InputError, match="apply only to JSON Lines"):
        tag_contents("1\tYes" + "\t_" * 8, field="text")


def test_bible_keeps_its_references(tag_contents):
    comments = [line for line in tag_contents(USFM).splitlines() if line[:5] in ("# tex", "# ref")]
    assert comments == [
        *("# text = He left.", "# ref = MRK 1:1", "# text = She stayed.", "# ref = MRK 1:1"),
        *("# text = Yes", "# ref = MRK 1:2-3"),
    ]
    assert tag_contents(USFM, output_format="slash").splitlines()[1] == "MRK 1:2-3\tYes/INTJ"
    verse = json.loads(tag_contents(USFM, output="a.jsonl").splitlines()[1])
    assert (verse["ref"], verse["text"], verse["text_tags"]) == ("MRK 1:2-3", "Yes", ["INTJ"])


def test_directory_is_a_bible_or_is_refused(english, tmp_path):
    directory, output = tmp_path / "books", tmp_path / "out"
    directory.mkdir()
    (directory / "a.txt").write_text("Yes")
    with pytest.raises(InputError, match="Name the files inside it"):
        tagferry.tag_files(english, directory, output)
    (directory / "mark.usfm").write_text(USFM)
    tagferry.tag_files(english, directory, output)
    assert "# ref = MRK 1:1\n" in output.read_text()


def test_interlinear_file_is_written_back_or_converted(example_tagger, examples, tmp_path):
    source = examples / "fox.flextext"
    assert get_default_suffix(source) == ".flextext"
    for name in "a.flextext", "a.conllu":
        tagferry.tag_files(example_tagger, source, tmp_path / name)
    written = (tmp_path / "a.flextext").read_text("utf-8")
    assert written.count('type="pos"') > source.read_text("utf-8").count('type="pos"')
    converted = (tmp_path / "a.conllu").read_text("utf-8")
    assert "\tGloss=" in converted and "# text_en = " in converted and "guid" not in converted
    with pytest.raises(OutputError, match="not written as eaf"):
        tagferry.tag_files(example_tagger, source, tmp_path / "a.eaf")
    with pytest.raises(InputError, match="cannot hold `confidence`"):
        tagferry.tag_files(example_tagger, source, tmp_path / "b.flextext", confidence=True)


def test_encoding_applies_to_the_named_file(tmp_path, capsys):
    first, second = tmp_path / "a.txt", tmp_path / "b.txt"
    first.write_text("café", "cp1252")
    second.write_text("café", "utf-8")
    options = ["--encoding", f"{first}=cp1252", "--output-format", "slash"]
    main(["tag", "en", str(first), str(second), *options])
    assert capsys.readouterr().out.count("café/") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_redirected_input_is_not_replaced(tmp_path):
    (path := tmp_path / "n.txt").write_text("Yes")
    with path.open() as file:
        command = [sys.executable, "-m", "tagferry", "tag", "en", "-o", path]
        process = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert "would overwrite the input" in process.stderr
    assert path.read_text() == "Yes"


def test_directory_of_shards_is_read_in_order(english, tmp_path):
    (directory := tmp_path / "corpus").mkdir()
    for name in "b", "a", "_temporary":
        (directory / f"{name}.jsonl").write_text(json.dumps({"text": name}))
    tagferry.tag_files(english, directory, output := tmp_path / "out.jsonl")
    assert [json.loads(line)["text"] for line in output.read_text().splitlines()] == ["a", "b"]
    with pytest.raises(OutputError, match="`output` must be a file"):
        tagferry.tag_files(english, directory, f"{tmp_path}/new/")
    (directory / "year=2020").mkdir()
    (directory / "a.jsonl").rename(directory / "year=2020/a.jsonl")
    with pytest.raises(InputError, match="columns in its directory names"):
        tagferry.tag_files(english, directory, output)
