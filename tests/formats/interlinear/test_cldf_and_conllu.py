import csv
import io

import pytest

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.errors import InputError
from tagferry.formats.interlinear.records import build_bitexts, build_text

CLDF = (
    "ID,Primary_Text,Analyzed_Word,Gloss,Translated_Text,Meta_Language_ID,Comment\r\n"
    '1,"Tanu, mata.",#\ttanu\tma-ta,\tdog\tgo-PST,"The dog, it went.",stan1293,"two\r\nlines"\r\n'
    "2,Su li.,,,El agua corre.,spa\r\n"
    "3,[PAUSE],[PAUSE],NC,[PAUSE],eng,\r\n"
    "4,Ka li,ka\tli,dog,,,\r\n"
)
CLDF_WORDS = [("tanu", "dog", ""), ("ma-ta", "go-PST", "")] + [
    (form, "", "") for form in ("Su", "li", "ka", "li")
]


def test_cldf_examples_are_read_with_each_language_of_translation(read_content, list_words):
    document = read_content(CLDF)
    assert list_words(document) == CLDF_WORDS
    bitexts = build_bitexts(document, build_text(document))
    assert [(bitext.source.language, bitext.source.segments) for bitext in bitexts] == [
        ("en", ["The dog, it went.", "", ""]),
        ("es", ["", "El agua corre.", ""]),
    ]


def test_cldf_guesses_are_a_new_column(read_content, render_label, list_words):
    output = render_label(read_content(CLDF), "X")
    rows = list(csv.reader(io.StringIO(output.decode(), newline="")))
    assert [row[7] for row in rows] == [
        "Guessed_Part_Of_Speech",
        "\t*X\t*X",
        "*X\t*X",
        "",
        "*X\t*X",
    ]
    assert rows[1][:7] == next(csv.reader(io.StringIO(CLDF.split("\r\n", 1)[1], newline="")))
    assert list_words(read_content(output)) == CLDF_WORDS
    assert render_label(read_content(output), "Y") == output.replace(b"*X", b"*Y")


def test_cldf_corrections_are_kept(read_content, render_label):
    corrected = render_label(read_content(CLDF), "X").replace(b"\t*X\t*X", b"\tn\t*X")
    assert b"\tn\t*Y" in render_label(read_content(corrected), "Y")


def test_cldf_row_with_an_unquoted_comma_is_an_error(read_content):
    with pytest.raises(InputError, match="corpus:7: the row has 8 cells"):
        read_content(CLDF + "5,Ka, li,ka\tli,dog\tflow,Dogs flow.,en,x\r\n")


def format_conllu(key):
    return (
        f"# sent_id = 1\n# text = su\n# {key} = water\n1\tsu\t_\t_\t_\t_\t_\t_\t_\tGloss=water\n\n"
        "# text = li\n1\tli\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    )


@pytest.mark.parametrize(
    ("key", "language"),
    [
        ("text_en", "en"),
        ("text-en", "en"),
        ("text[eng]", "en"),
        ("text_id", "id"),
        ("text_phrase-gls-es", "es"),
        ("translate_en", "en"),
        ("text_french", "fr"),
        ("english_text", "en"),
        ("translation", None),
    ],
)
def test_conllu_translation_comments(read_content, key, language):
    document = read_content(format_conllu(key))
    text = build_text(document)
    [bitext] = build_bitexts(document, text)
    assert (bitext.source.language, bitext.source.segments) == (language, ["water", ""])
    assert bitext.target is text
    assert text.layers[GLOSS_LAYER] == [["water"], [""]]


@pytest.mark.parametrize("key", ["translit", "text_ortho", "text[phon]", "text_ipa", "id", "note"])
def test_other_conllu_comments_are_translations_only_if_named(read_content, key):
    assert not read_content(format_conllu(key)).translation_languages
    named = read_content(format_conllu(key), tiers={"translation": key})
    assert list(named.sentences[0].translations.values()) == ["water"]
