import pytest

from tagferry.errors import InputError
from tagferry.formats.xml import MAX_DEPTH, get_text, read_elements


def read_texts(tmp_path, content, **options):
    (tmp_path / "a.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [get_text(element, **options) for element in read_elements(tmp_path / "a.xml", "s")]


def test_declared_entities_are_expanded(tmp_path):
    content = '<!DOCTYPE s [<!ENTITY eng "ŋ">]><s>a&eng;a &amp; &#233;</s>'
    assert read_texts(tmp_path, content) == ["aŋa & é"]


def test_html_entities_replace_an_external_dtd(tmp_path):
    (tmp_path / "a.dtd").write_text('<!ENTITY ntilde "from the DTD">')
    content = f'<!DOCTYPE s SYSTEM "{(tmp_path / "a.dtd").as_uri()}"><s>ni&ntilde;o&nbsp;a</s>'
    assert read_texts(tmp_path, content) == ["niño\xa0a"]


def test_external_entity_is_an_error(tmp_path):
    (tmp_path / "other").write_text("outside")
    declaration = f'<!ENTITY b SYSTEM "{(tmp_path / "other").as_uri()}">'
    with pytest.raises(InputError, match="Entity 'b' not defined"):
        read_texts(tmp_path, f"<!DOCTYPE s [{declaration}]><s>1&b;2</s>")


def test_exponential_entity_expansion_is_an_error(tmp_path):
    declarations = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    with pytest.raises(InputError, match="amplification"):
        read_texts(tmp_path, f'<!DOCTYPE s [<!ENTITY e0 "a">{declarations}]><s>&e8;</s>')


def test_namespaces_comments_and_declared_encodings(tmp_path):
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><s xmlns="urn:x">ni<!-- c -->ñ<b>o</b></s>'
    assert read_texts(tmp_path, xml.encode("latin-1")) == ["niño"]


def test_excluded_elements_and_separators(tmp_path):
    content = "<s>o<x>code</x>ne<br>code</br>two</s>"
    assert read_texts(tmp_path, content, exclude={"x"}, separators={"br"}) == ["one two"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<a>" * (MAX_DEPTH + 2) + "</a>" * (MAX_DEPTH + 2), "deeper than the limit"),
        ("<a>\n<s>\n</a>", "a.xml:3: this is not well-formed"),
        (b"<s>ni\xf1o</s>", "`encoding` does not apply"),
        ("<s>ni&ntilde;o</s>", "Replace the entity"),
    ],
)
def test_malformed_xml_is_an_error(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_texts(tmp_path, content)
