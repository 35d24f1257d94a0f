import subprocess
import sys
from importlib import import_module

import pytest

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.read import (
    ReadOptions,
    read_bitext,
    read_dictionary,
    read_gold,
    read_pairs,
    read_text,
)
from tagferry.formats.registry import FORMATS

NOUN, VERB, DET = (UPOS.to_mask([tag]) for tag in ("NOUN", "VERB", "DET"))
CONLLU = "1\tdogs\t_\tNOUN\t_\t_\t_\t_\t_\t_\n2\trun\t_\tVERB\t_\t_\t_\t_\t_\t_\n\n"


def test_empty_lines_keep_their_index_and_trailing_ones_are_ignored(write_file):
    bitext = read_bitext(write_file("en", "a\n \nc\n\n\n"), write_file("es", "\ny\nz"))
    assert bitext.source.segments == ["a", "", "c"]
    assert bitext.target.segments == ["", "y", "z"]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("x\n", "en has 2 lines but es has 1, so line 2 of en has no partner"),
        ("", "es: the file is empty"),
        ("\n \n", "es: the file has only blank lines"),
    ],
)
def test_invalid_bitext(write_file, target, message):
    with pytest.raises(InputError, match=message):
        read_bitext(write_file("en", "a\nb\n"), write_file("es", target))


def test_only_the_tags_of_a_source_are_read(write_file):
    bitext = read_bitext(write_file("en", CONLLU), write_file("es", CONLLU))
    assert bitext.source.tag_masks == [[NOUN, VERB]]
    assert (bitext.target.words, bitext.target.tag_masks) == ([["dogs", "run"]], None)
    assert read_text("es").tag_masks is None


def test_named_format_overrides_detection(write_file):
    options = ReadOptions(bitext_format="lines,conllu")
    bitext = read_bitext(write_file("en.conllu", "Dogs run.\n"), write_file("es", CONLLU), options)
    assert bitext.source.segments == ["Dogs run."]
    with pytest.raises(InputError, match="`bitext_format` is 'docx', which is not a format"):
        read_bitext("en.conllu", "es", ReadOptions(bitext_format="docx"))


def test_bibles_are_paired_by_verse(write_file):
    source = write_file("en", "\\id MRK\n\\c 1\n\\p\n\\v 1 One.\n\\v 2 Two.\n")
    target = write_file("es", "\\id MRK\n\\c 1\n\\p\n\\v 2 Dos.\n")
    assert read_bitext(source, target).source.segments == ["Two."]
    assert read_text(source).segments == ["One.", "Two."]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_text, "<lift><entry/></lift>", "a LIFT lexicon, .* Give it as `dictionary`"),
        (read_text, "\\lx mtu\n\\ps n\n", "a Toolbox lexicon"),
        (read_text, "\\w mtu\n\\p n\n", "backslash markers"),
        (read_text, '<?xml version="1.0"?><a>b</a>', "an XML or HTML document"),
        (read_text, "<corpus>\n<s>One.</s>\n</corpus>", "an XML or HTML document"),
        (read_text, '[\n  {"text": "One."}\n]', "a JSON array"),
        (read_text, "{\\rtf1 One.}", "a word-processor document"),
        (read_text, "%PDF-1.7\n\xff", "a PDF document"),
        (read_pairs, CONLLU, "a CoNLL-U file, which cannot be read as sentence pairs"),
        (read_pairs, "\\id MRK\n\\c 1\n\\v 1 One, two.", "a USFM Bible.* `bitext`"),
        (read_gold, '{"text": "One."}', "a JSON Lines file"),
        (read_dictionary, "<tmx/>", "a TMX translation memory.* `pairs`"),
        (read_dictionary, "PAR1\x15\0\xff", "a Parquet file"),
    ],
)
def test_structured_file_in_the_wrong_role_is_refused_by_name(write_file, read, content, message):
    with pytest.raises(InputError, match=f"a.txt: this is .*{message}") as error:
        read(write_file("a.txt", content, "latin-1"))
    assert "encoding" not in str(error.value)


@pytest.mark.parametrize(
    "line", ["<Hello>, he said.", "[1] One.", '["Go"], he said.', "{sic} One.", "PAR1 is a gene."]
)
def test_prose_that_starts_like_markup_is_text(write_file, line):
    assert read_text(write_file("a", f"{line}\nTwo.\nThree.\n")).segments[0] == line


def test_encoding_applies_only_to_its_file(write_file):
    source, target = write_file("a", "niños\n"), write_file("b", "niños\n", "cp1252")
    with pytest.raises(InputError, match=r'b:1: .*`encoding=\{"b": "cp1252"\}`'):
        read_bitext(source, target)
    for encoding in {"./b": "cp1252"}, {"*": "cp1252", "a": "utf-8"}:
        bitext = read_bitext(source, target, ReadOptions(encoding=encoding))
        assert bitext.source.segments == bitext.target.segments == ["niños"]


def test_standard_input_is_detected_and_read_once():
    code = "from tagferry.formats.read import read_text; print(read_text('-').segments)"
    output = subprocess.check_output([sys.executable, "-c", code], input='{"text": "a"}', text=True)
    assert output == "['a']\n"


def test_data_in_memory():
    bitext = read_pairs([("a\nb", ["x", "y"]), ("", [])])
    assert bitext.source.segments == ["a b", ""]
    assert (bitext.target.segments, bitext.target.words) == (["x y", ""], [["x", "y"], []])
    gold = read_gold([[("a", "DET"), ("run", ["NOUN", "VERB"]), ("so", None)]])
    assert gold.tag_masks == [[DET, NOUN | VERB, UPOS.full_mask]]
    entries = read_dictionary({"a": "DET", "run": {"n", "VERB"}}).entries
    assert entries == {"a": DET, "run": NOUN | VERB}


@pytest.mark.parametrize(
    ("read", "data"),
    [
        (read_text, ["a", None]),
        (read_text, [["a", 3]]),
        (read_text, [__file__]),
        (read_text, {"a", "b"}),
        (read_text, b"a.txt"),
        (read_text, 3),
        (read_pairs, ["ab"]),
        (read_gold, [["to", "be"]]),
        (read_gold, [3]),
        (read_dictionary, ["a"]),
    ],
)
def test_data_of_the_wrong_shape(read, data):
    with pytest.raises(InputError, match="cannot be used"):
        read(data)


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.name)
def test_registry_names_existing_readers(format):
    if format.name == "parquet":
        pytest.importorskip("pyarrow")
    for role, module in format.readers.items():
        assert callable(getattr(import_module(f"tagferry.formats.{module}"), f"read_{role}"))


def test_plain_text_loads_no_parser_library(write_file):
    libraries = {"lxml", "msgspec", "usfmtc", "numba", "pyarrow", "python_calamine", "langcodes"}
    code = (
        "import sys; from tagferry.formats.read import read_text; "
        f"read_text({write_file('a.txt', 'One.')!r}); print({libraries} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
