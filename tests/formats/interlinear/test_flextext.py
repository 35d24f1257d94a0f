import codecs
import re

import pytest
from lxml import etree

from tagferry.errors import InputError

FLEXTEXT = """<?xml version='1.0' encoding='utf-8'?>
<document version="2">
 <interlinear-text>
  <paragraphs><paragraph><phrases>
   <phrase>
    <words>
     <!-- <word>not a word</word> -->
     <word>
      <item type="txt" lang="qaa">Tañu</item>
      <item type="txt" lang="qaa-fonipa">taɲu</item>
      <item type="gls" lang="es">perro</item>
      <item type="gls" lang="en">dog</item>
      <item type="pos" lang="en">n</item>
     </word>
     <word guid='a>b'>
      <item type="txt" lang="qaa">mata</item>
      <morphemes>
       <morph type="stem"><item type="txt" lang="qaa">ma</item><item type="gls" lang="en">go</item>
        <item type="msa" lang="en">v</item></morph>
       <morph type="suffix"><item type="txt" lang="qaa">-ta</item>
        <item type="gls" lang="en">PST</item><item type="msa" lang="en">v:Tense</item></morph>
      </morphemes>
     </word>
     <word>
      <item type="txt" lang="qaa">su</item>
      <item type="pos" lang="en" analysisStatus="guess">adv</item>
     </word>
     <word><item type="txt" lang="qaa">ka&#233;</item><item type="pos" lang="en" /></word>
     <word><item type="txt" lang="qaa">li</item><item type="pos" lang="en">v</item></word>
     <word><item type="punct" lang="qaa">.</item></word>
    </words>
    <item type="gls" lang="en">The dog <run lang="en">went</run>.</item>
    <item type="gls" lang="es">El perro se fue.</item>
    <item type="lit" lang="en">dog went</item>
   </phrase>
   <phrase><item type="txt" lang="qaa">Su li !</item><words /></phrase>
  </phrases></paragraph></paragraphs>
 </interlinear-text>
</document>"""
WORDS = [
    ("Tañu", "dog", "n"),
    ("mata", "go-PST", "v"),
    ("su", "", ""),
    ("kaé", "", ""),
    ("li", "", "v"),
    (".", "", ""),
]
GUESS = '<item type="pos" lang="en" analysisStatus="guessByStatisticalAnalysis">X</item>'


def test_words_glosses_labels_and_translations_are_read(read_content, list_words):
    document = read_content(FLEXTEXT)
    assert list_words(document) == WORDS
    assert document.sentences[0].translations == {"en": "The dog went.", "es": "El perro se fue."}
    assert document.sentences[1].text == "Su li !"
    assert document.language == "qaa"


def test_tiers_select_writing_systems(read_content, list_words):
    document = read_content(FLEXTEXT, tiers={"word": "qaa-fonipa", "gloss": "es", "pos": "none"})
    assert list_words(document)[0] == ("taɲu", "perro", "")
    with pytest.raises(InputError, match=r"'fr'.*writing systems: qaa, qaa-fonipa, en, es"):
        read_content(FLEXTEXT, tiers={"translation": "fr"})


def test_guessed_morphemes_give_no_label(read_content, list_words):
    content = FLEXTEXT.replace("<morphemes>", '<morphemes analysisStatus="guess">')
    assert list_words(read_content(content))[1] == ("mata", "go-PST", "")


def test_word_elements_in_place_of_phrases(read_content, list_words, render_label):
    content = FLEXTEXT.replace("phrase>", "word>")
    output = render_label(read_content(content), "X")
    assert list_words(read_content(output))[:6] == WORDS
    assert output.decode().count(GUESS) == 4


def test_only_unlabeled_words_get_a_marked_guess(read_content, render_label):
    output = render_label(read_content(FLEXTEXT), "X").decode()
    new_words = (
        f'<word><item type="txt" lang="qaa">Su</item>{GUESS}</word>'
        f'<word><item type="txt" lang="qaa">li</item>{GUESS}</word>'
        '<word><item type="punct" lang="qaa">!</item></word>'
    )
    assert output == (
        FLEXTEXT.replace("</morphemes>", f"</morphemes>\n      {GUESS}")
        .replace('<item type="pos" lang="en" />', GUESS)
        .replace("<words />", f"<words >{new_words}</words>")
    )


def test_a_second_run_replaces_only_earlier_guesses(read_content, render_label, list_words):
    first = read_content(render_label(read_content(FLEXTEXT), "X"))
    assert list_words(first)[:6] == WORDS
    assert render_label(first, "Y") == render_label(read_content(FLEXTEXT), "Y")


def test_confirmed_labels_are_assigned_and_stay_text(read_content, render_label, list_words):
    output = render_label(read_content(FLEXTEXT), '<a & "b">', is_guess=False)
    labels = [label for _, _, label in list_words(read_content(output))]
    assert labels[:6] == ["n", *['<a & "b">'] * 3, "v", ""]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("declared", "codec", "mark"),
    [
        ("utf-8", "utf-8", codecs.BOM_UTF8),
        ("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
        ("ISO-8859-1", "latin-1", b""),
    ],
)
def test_encoding_and_line_endings_are_kept(
    read_content, render_label, newline, declared, codec, mark
):
    def encode(text):
        converted = text.replace("utf-8", declared).replace("\n", newline)
        return mark + converted.encode(codec, "xmlcharrefreplace")

    expected = encode(render_label(read_content(FLEXTEXT), "ŋ").decode())
    assert render_label(read_content(encode(FLEXTEXT)), "ŋ") == expected


def test_malformed_xml_is_reported_with_its_line(read_content):
    with pytest.raises(InputError, match=r"corpus:\d+: this is not well-formed XML"):
        read_content(FLEXTEXT[:-200])


@pytest.mark.parametrize("name", ["apalai", "sil-FullyAnalyzed", "fixture", "example"])
def test_output_is_valid_against_the_schema(shared, examples, read_content, render_label, name):
    schema = etree.XMLSchema(etree.parse(shared / "samples" / "flextext.xsd"))
    if name == "fixture":
        content = re.sub("</?run[^>]*>", "", FLEXTEXT).encode()
    else:
        path = (
            examples / "fox.flextext" if name == "example" else shared / f"samples/{name}.flextext"
        )
        content = path.read_bytes()
    schema.assertValid(etree.fromstring(content))
    output = render_label(read_content(content), "X")
    assert GUESS.encode() in output
    schema.assertValid(etree.fromstring(output))
