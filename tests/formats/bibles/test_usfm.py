import gzip
import zipfile

import pytest

from tagferry.errors import InputError
from tagferry.formats.bibles import usfm
from tagferry.formats.options import ReadOptions
from tagferry.formats.read import read_text

MARK = "\\id MRK\n\\c 1\n\\p\n\\v 1 Señor, ven.\n\\v 2 Ya voy.\n"
JUDE = "\\id JUD\n\\p\n\\v 1 Un saludo.\n"
BOTH = {"MRK 1:1": "Señor, ven.", "MRK 1:2": "Ya voy.", "JUD 1:1": "Un saludo."}


def read_verses(path, **options):
    text = read_text(path, ReadOptions(**options))
    return dict(zip(text.locations, text.segments, strict=True))


def read_chapter(tmp_path, body):
    path = tmp_path / "mark.usfm"
    path.write_text(f"\\id MRK a title\n\\mt Mark\n\\ip About it.\n\\c 1\n\\p\n{body}", "utf-8")
    return read_verses(path)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    "verse",
    [
        "He came, and sat.",
        "He came,\nand sat.",
        r"He came\f + \fr 1:1 \ft Or \+xt went\+xt*\f*, and sat.",
        r"He came,\x - \xo 1:1 \xt Mal 3:1\x* and sat.",
        r"He came, and sat.\f + \ft A note that nobody closed",
        "He came,\\f + unclosed\n\\q2 and sat.",
        r'\w He|strong="G1" lemma="x"\w* \w came|come\w*, and sat.',
        r'\wj \+w He|strong="G1"\+w* came\wj*, and sat.',
        r'\w He|strong="G1" came, \wj and sat.',
        r'\zaln-s |x-strong="G1"\*\w He|x-occurrence="1"\w*\zaln-e\* came, and sat.',
        r"\qt-s |Peter\*He came\qt-e\*, and sat. \ts\*",
        "He came,\n\\s1 A heading\n\\r (Mat 3:1)\n\\q1 and sat.\n\\s Another",
        r'He came, \fig A boat|src="boat.png"\fig*and sat. \rq Isa 40:3\rq*',
        r"\va 2\va* \vp 1b\vp* He~came,//and sat.",
        "He came,\n\\esb \\ms Aside\n\\p Of boats.\n\\esbe\n\\p and sat.",
        r"He \zcustom came\zcustom*, and sat.",
        "He came,\n\\tr \\tc1 and \\tcr2 sat.",
        "He came,\n\\tr \\tc1 and\\tcr2-3 sat.",
        r"He\fm \f + \ft A note\f* came, and sat.",
        r"He \fm *\fm* came, \rq and sat.",
        r"\va 2 He came, \vp 1b and sat.",
        "He came,\\f + \\ft An unclosed note\nand sat.\\f + \\ft A closed one\\f*",
        r"He came,\f + \ft The wrong closer\ft* and sat.",
        r"He came,\x - \xt Mal 3:1\f* and sat.",
        "He came,\n\\rem Check this\nand sat.",
        r"He\f + \ft A note\f*came,\x - \xt Mal 3:1\x*and sat.",
        r"\w He\w*\w came\w*,\wj and\wj* sat.",
        r"He\ts\*came, and s\add a\add*t.",
        "He\\f + \\ft Unclosed\ncame,\\x - \\xt Mal 3:1\\x* and sat.",
        "¶ He came, and sat.",
    ],
)
def test_only_the_verse_text_is_read(tmp_path, verse):
    verses = read_chapter(tmp_path, f"\\v 1 {verse}\n\\v 2 Next.")
    assert verses == {"MRK 1:1": "He came, and sat.", "MRK 1:2": "Next."}


def test_bar_typed_as_punctuation_is_text(tmp_path):
    assert read_chapter(tmp_path, r"\v 1 \wj आओ | बैठो |\wj*") == {"MRK 1:1": "आओ | बैठो |"}


def test_verse_numbers(tmp_path):
    body = "\\v 1-3 A \\v 4a B \\v 4b C \\v 5,6 D \\v7 E \\v 8\u200f-9 F \\v १० G \\v 11 12 men"
    assert read_chapter(tmp_path, body + "\n\\c 2\n\\d A title\n\\q \\v 1. H \\v 2") == {
        "MRK 1:1-3": "A",
        "MRK 1:4": "B C",
        "MRK 1:5-6": "D",
        "MRK 1:7": "E",
        "MRK 1:8-9": "F",
        "MRK 1:10": "G",
        "MRK 1:11": "12 men",
        "MRK 2:1": "H",
    }


def test_unnumbered_verse_is_an_error_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"mark\.usfm:7: \\v is followed by 'and so on'"):
        read_chapter(tmp_path, "\\v 1 Fine.\n\\v and so on")


def test_book_without_id_is_an_error(tmp_path):
    (tmp_path / "a.sfm").write_text("\\c 1\n\\v 1 Text.")
    with pytest.raises(InputError, match=r"a\.sfm:2: no book is named"):
        read_verses(tmp_path / "a.sfm")


def test_nested_copies_and_backups_are_ignored(tmp_path):
    (tmp_path / "PrintDraft").mkdir()
    (tmp_path / "PrintDraft" / "41MRK-draft.SFM").write_text(MARK.replace("ven", "no"), "utf-8")
    (tmp_path / "41MRK.BAK").write_text(MARK.replace("ven", "no"), "utf-8")
    (tmp_path / "41MRK.SFM").write_text(MARK, "utf-16", newline="\r\n")
    (tmp_path / "66JUD.usfm.gz").write_bytes(gzip.compress(JUDE.encode()))
    (tmp_path / "94XXA.SFM").write_text("\\id XXA\n\\c 1\n\\v 1 A hymn.")
    assert read_verses(tmp_path) == BOTH


def test_zip_is_read_without_extraction(tmp_path):
    (tmp_path / "inner").mkdir()
    members = {"../a.usfm": MARK.encode("utf-16"), "x/b.usfm": JUDE, "x/._b.usfm": b"\xff\0"}
    path = write_zip(tmp_path / "inner" / "bible.zip", members | {"copr.htm": "<p>"})
    assert read_verses(path) == BOTH
    assert sorted(tmp_path.rglob("*")) == [path.parent, path]


def test_zip_in_another_encoding_needs_the_encoding_parameter(tmp_path):
    path = write_zip(tmp_path / "bible.zip", {"a.sfm": MARK.encode("cp1252")})
    with pytest.raises(InputError, match=r"a\.sfm: .*`encoding="):
        read_verses(path)
    assert read_verses(path, encoding="cp1252")["MRK 1:1"] == "Señor, ven."


def test_unusable_zips_are_errors(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="contains no USFM file"):
        read_verses(write_zip(tmp_path / "other.zip", {"a.html": "<p>"}))
    path = write_zip(tmp_path / "bible.zip", {"a.usfm": MARK})
    monkeypatch.setattr(usfm, "MAX_UNCOMPRESSED_BYTES", 10)
    with pytest.raises(InputError, match="limit of 10 bytes"):
        read_verses(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match="archive cannot be read"):
        read_verses(path)


def test_published_book_has_every_verse_and_no_marker(shared):
    verses = read_verses(shared / "samples" / "usfm_MRK_eng-web.usfm")
    assert len(verses) == 678
    assert not any("\\" in text or "ἰδοὺ" in text for text in verses.values())


def test_note_adds_no_space_in_a_script_without_spaces(tmp_path):
    assert read_chapter(tmp_path, r"\v 1 神\f + \ft 注\f*说") == {"MRK 1:1": "神说"}


@pytest.mark.parametrize("is_paratext_project", [False, True])
def test_books_in_subdirectories(tmp_path, is_paratext_project):
    members = {"MRK.usfm": MARK, "NT/letters/JUD.usfm": JUDE, ".git/MRK.usfm": "\\v 1 Not USFM"}
    members |= {"Settings.xml": "<ScriptureText/>"} if is_paratext_project else {}
    archive = write_zip(tmp_path / "bible.zip", members)
    with zipfile.ZipFile(archive) as files:
        files.extractall(tmp_path / "bible")
    expected = {key: BOTH[key] for key in BOTH if "MRK" in key or not is_paratext_project}
    assert read_verses(archive) == read_verses(tmp_path / "bible") == expected
