import gzip

import pytest

from tagferry.errors import InputError
from tagferry.formats.bibles.bitext import BIBLE_FORMATS
from tagferry.formats.bibles.vref import LINE_COUNT
from tagferry.formats.input_file import InputFile
from tagferry.formats.read import read_bitext, read_text
from tagferry.formats.registry import detect_formats

BIBLES = {
    "usfm": "\\id GEN\n\\c 1\n\\p\n\\v 1 Día uno.\n\\v 2 Día dos.\n",
    "osis": '<osis><verse osisID="Gen.1.1">Día uno.</verse>'
    '<verse osisID="Gen.1.2">Día dos.</verse></osis>',
    "vref": "Día uno.\nDía dos.\n" + "\n" * (LINE_COUNT - 2),
}
ENCODERS = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def write_file(directory, name, text, encode=str.encode):
    (directory / name).write_bytes(encode(text))
    return directory / name


@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("format", BIBLES)
def test_each_format_is_detected_by_its_content(tmp_path, format, encoder):
    path = write_file(tmp_path, "bible", BIBLES[format], ENCODERS[encoder])
    text = read_text(path)
    assert text.segments == ["Día uno.", "Día dos."]
    assert text.layout.lower() == f"{format} (gen)"


@pytest.mark.parametrize(
    "text", ["", "A line about <osis> and \\id MRK.\n", "<tmx/>", "A line.\n" * LINE_COUNT], ids=len
)
def test_other_files_are_not_bibles(tmp_path, text):
    head = InputFile(write_file(tmp_path, "a.txt", text)).head
    assert BIBLE_FORMATS.keys().isdisjoint(format.name for format in detect_formats(head))


@pytest.mark.parametrize("target", BIBLES)
@pytest.mark.parametrize("source", BIBLES)
def test_any_two_formats_pair(tmp_path, source, target):
    english = write_file(tmp_path, "a", BIBLES[source].replace("Día", "Day"))
    bitext = read_bitext(english, write_file(tmp_path, "b", BIBLES[target]))
    assert bitext.source.segments == ["Day uno.", "Day dos."]
    assert bitext.target.segments == ["Día uno.", "Día dos."]
    assert bitext.target.locations == ["GEN 1:1", "GEN 1:2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BIBLES["usfm"].replace("GEN", "MRK"), r"\(GEN\) and .* \(MRK\) have no verse"),
        ("\\id GEN\n\\c 1\n\\v 1\n\\v 2\n", "has no verse with any text"),
        ("Plain.\nLines.\n", "its 2 lines cannot be matched"),
    ],
)
def test_sides_that_cannot_be_paired_are_an_error(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_bitext(write_file(tmp_path, "a", BIBLES["usfm"]), write_file(tmp_path, "b", text))


def test_published_bibles_pair(shared):
    samples = shared / "samples"
    mark = read_bitext(samples / "usfm_MRK_eng-web.usfm", samples / "usfm_MRK_mar.usfm")
    assert (len(mark.target.segments), mark.repaired) == (673, {"bridged verses joined": 5})
    swahili = read_bitext(samples / "usfm_MRK_eng-web.usfm", samples / "osis_swa-swahili.xml")
    verse = swahili.target.locations.index("MRK 1:4")
    assert "John" in swahili.source.segments[verse]
    assert "Yohane" in swahili.target.segments[verse]


@pytest.mark.parametrize("placeholder", ["...", "…", "\n\\p ...", "[2]", "(-)", "***"])
def test_placeholder_is_a_missing_verse(tmp_path, placeholder):
    target = write_file(tmp_path, "b", BIBLES["usfm"].replace("Día uno.", placeholder))
    bitext = read_bitext(write_file(tmp_path, "a", BIBLES["usfm"]), target)
    assert bitext.target.locations == ["GEN 1:2"]
    assert bitext.skipped == {"verse missing on one side": 1}
