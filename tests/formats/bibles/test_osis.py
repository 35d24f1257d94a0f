import pytest

from tagferry.errors import InputError
from tagferry.formats.read import read_text


def read_verses(tmp_path, body, doctype=""):
    path = tmp_path / "bible.xml"
    path.write_text(
        f'<?xml version="1.0"?>{doctype}\n'
        '<osis xmlns="http://www.bibletechnologies.net/2003/OSIS/namespace"><osisText>\n'
        f'<header><title>A Bible</title></header><div type="book">{body}</div></osisText></osis>',
        "utf-8",
    )
    text = read_text(path)
    return dict(zip(text.locations, text.segments, strict=True))


def test_verse_containers(tmp_path):
    body = """<chapter osisID="Mark.1"><title>Heading</title>
        <verse osisID="Mark.1.1"><w lemma="x">He</w> came<note>Or went</note>.</verse> Stray
        <verse osisID="Mark.1.2 Mark.1.3">Two verses.</verse>
        <verse osisID="Mark.1.4!a">One</verse><verse osisID="Mark.1.4!b">verse.</verse>
        <verse osisID="Bible.KJV:Mark.1.5-Mark.1.6">A range.</verse></chapter>"""
    assert read_verses(tmp_path, body) == {
        "MRK 1:1": "He came.",
        "MRK 1:2-3": "Two verses.",
        "MRK 1:4": "One verse.",
        "MRK 1:5-6": "A range.",
    }


def test_verse_milestones(tmp_path):
    body = """<p><verse sID="a" osisID="Ps.23.1"/>He said,</p><title>Heading</title>
        <lg><l><q marker="“" sID="q"/>Come</l><l>here.<q marker="”" eID="q"/><verse eID="a"/></l>
        </lg>Stray<verse sID="Ps.23.2"/>Unclosed.<chapter sID="Ps.24"/>Stray
        <title><verse sID="b" osisID="Ps.24.1"/>A psalm.<verse eID="b"/></title>"""
    assert read_verses(tmp_path, body) == {
        "PSA 23:1": "He said, “Come here.”",
        "PSA 23:2": "Unclosed.",
        "PSA 24:1": "A psalm.",
    }


@pytest.mark.parametrize(
    ("name", "code"),
    [("Gen", "GEN"), ("Song", "SNG"), ("Phil", "PHP"), ("Rev", "REV"), ("AddPs", "PS2")],
)
def test_book_names_become_usfm_codes(tmp_path, name, code):
    assert read_verses(tmp_path, f'<verse osisID="{name}.1.1">A</verse>') == {f"{code} 1:1": "A"}


def test_declared_entities_are_expanded(tmp_path):
    doctype = '<!DOCTYPE osis [<!ENTITY more "expanded">]>'
    verses = read_verses(tmp_path, '<verse osisID="Gen.1.1">A &more; &amp; B</verse>', doctype)
    assert verses == {"GEN 1:1": "A expanded & B"}


def test_invalid_reference_is_an_error_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"bible\.xml:3: 'first' is not a verse's osisID"):
        read_verses(tmp_path, '<verse osisID="first">A</verse>')


@pytest.mark.parametrize(
    "verse",
    [
        'He <seg type="x-variant" subType="x-1">went</seg>'
        '<seg type="x-variant" subType="x-2">came</seg> home.',
        '<milestone type="x-p" marker="¶"/>He went home.',
        "¶ He went home.",
        "He went<note>Or came</note>home.",
        'He went<milestone type="line"/>home.',
        "<w>He</w><w>went</w> home.",
        "He w<hi>en</hi>t<lb/>home<note>A note</note>.",
    ],
)
def test_markup_neither_adds_nor_joins_words(tmp_path, verse):
    body = f'<verse osisID="Gen.1.1">{verse}</verse>'
    assert read_verses(tmp_path, body) == {"GEN 1:1": "He went home."}
