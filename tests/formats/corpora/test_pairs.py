import csv
import io
import json
import random
import re
from xml.sax.saxutils import escape

import pytest

from tagferry.errors import InputError
from tagferry.formats.read import ReadOptions, read_pairs

PAIRS = [('He said "no".', 'Dijo "no".'), ("Hello, friend", "Hola, amigo")]
ATTRIBUTION = "CC-BY 2.0 (France) Attribution: someone"
THREE_LANGUAGES = [("Yes.", "Waaw.", "Oui."), ("No.", "Déedéet.", "Non.")]


@pytest.fixture
def parse(write_file):
    def parse(text, **options):
        return get_pairs(read_pairs(write_file("pairs", text), ReadOptions(**options)))

    return parse


def get_pairs(bitext):
    return list(zip(bitext.source.segments, bitext.target.segments, strict=True))


def format_table(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue()


def format_headed_table(rows, languages):
    return format_table([languages, *rows])


def format_tmx(pairs, languages=("EN-us", "es"), source="*all*"):
    units = (
        "".join(
            f'<tuv xml:lang="{language}"><seg>{text}</seg></tuv>'
            for language, text in zip(languages, pair, strict=True)
        )
        for pair in pairs
    )
    body = "".join(f"<tu>{unit}</tu>" for unit in units)
    return f'<tmx><header srclang="{source}"/><body>{body}</body></tmx>'


def format_jsonl(pairs, languages=("en", "es")):
    records = ({"id": "7", "translation": dict(zip(languages, p, strict=True))} for p in pairs)
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{a}\t{b}\n" for a, b in PAIRS),
        "".join(f"{a}\t{b}\t{ATTRIBUTION}\n" for a, b in PAIRS),
        "".join(f"12\t{a}\t345\t{b}\n" for a, b in PAIRS),
        "".join(f"{a} ||| {b}\n" for a, b in PAIRS),
        format_table(PAIRS),
        format_table(PAIRS, "\t"),
        "sep=;\n" + format_table(PAIRS, ";"),
        format_table([["Corpus"], [], ["Spanish", "English"], *(p[::-1] for p in PAIRS)], ";"),
        format_table([["Saved", "today"], [], ["Wolof", "English"], *(p[::-1] for p in PAIRS)]),
        format_table([["id", "target", "source", "notes"], *([1, b, a, "ok"] for a, b in PAIRS)]),
        format_table([["Wolof", "English translation"], *(p[::-1] for p in PAIRS)]),
        format_table([["Source", "Wolof", "English"], *(["Radio", b, a] for a, b in PAIRS)]),
        format_table([["Wolof", "English (NIV)"], *(p[::-1] for p in PAIRS)]),
        format_table([["Wolof", "Traduction française"], *(p[::-1] for p in PAIRS)]),
        format_table([["Vernacular", "Free translation"], *(p[::-1] for p in PAIRS)]),
        format_table([["1 John 1:1", *pair] for pair in PAIRS]),
        format_table([["Source", "Translation"], *PAIRS]),
        format_table([["text_wo", "text_en"], *(p[::-1] for p in PAIRS)]),
        format_table(
            [["ID", "Primary_Text", "Analyzed_Word", "Translated_Text"]]
            + [["x", b, "one\ttwo\tthree", a] for a, b in PAIRS]
        ),
        format_tmx([pair[::-1] for pair in PAIRS], ("es", "en")),
        format_jsonl([pair[::-1] for pair in PAIRS], ("spa_Latn", "eng_Latn")),
    ],
)
def test_every_layout_gives_the_same_pairs(parse, text):
    assert parse(text) == PAIRS


def test_spreadsheet(write_workbook):
    rows = [["Corpus"], [], ["No", "Spanish", "English"], *([1, b, a] for a, b in PAIRS)]
    bitext = read_pairs(write_workbook(Texts=rows))
    assert get_pairs(bitext) == PAIRS
    assert bitext.source.layout == "worksheet 'Texts', source from 'English', target from 'Spanish'"
    assert (bitext.source.language, bitext.target.get_location(0)) == ("en", "line 4")


@pytest.mark.parametrize("seed", range(10))
def test_round_trip(parse, seed):
    rng = random.Random(seed)
    pieces = ["ẹ́", "a", '"', ",", ";", "'", "<b>", "&", "世界", "\\", "|"]
    pairs = [tuple(" ".join(rng.choices(pieces, k=5)) for _ in "st") for _ in range(30)]
    for separator in ",;\t":
        assert parse(format_table([("en", "es"), *pairs], separator)) == pairs
    assert parse("".join(f"{a}\t{b}\n" for a, b in pairs)) == pairs
    assert parse(format_jsonl(pairs)) == pairs
    assert parse(format_tmx([map(escape, pair) for pair in pairs])) == pairs


def test_tabs_in_quoted_csv_cells_are_text(parse):
    assert parse('"a\tb",c\n"d\te",f\n') == [("a\tb", "c"), ("d\te", "f")]


def test_unclosed_quotation_in_tsv_is_text(parse):
    assert parse('"Go\t"Ve\nnow"\tya"\n') == [('"Go', '"Ve'), ('now"', 'ya"')]


@pytest.mark.parametrize(
    "first", [("I speak English", "Hablo inglés"), ("in", "en"), ("an", "en"), ("cat", "gat")]
)
def test_first_row_that_resembles_a_header_is_data(parse, first):
    pairs = [first, ("water", "agua"), ("dog", "perro")]
    assert parse(format_table(pairs, "\t")) == pairs


def test_one_word_pair_above_sentences_is_data(parse):
    assert parse(format_table([("One", "En"), *PAIRS]))[1:] == PAIRS


def test_word_list_may_have_language_codes_as_its_header(parse):
    assert parse("es\ten\nagua\twater\n") == [("water", "agua")]


def test_missing_sides_stay_empty(parse):
    expected = [("One.", "Uno."), ("Two.", ""), ("", "Tres.")]
    assert parse("One.\tUno.\nTwo.\t\n\tTres.\n") == expected
    assert parse(format_jsonl([("One.", None), ("Two.", "Dos.")]))[0] == ("One.", "")


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("A <bpt i='1'>{b</bpt><hi>big</hi><ept i='1'>}</ept>\n dog<ph>%s</ph>.", "A big dog."),
        ("Click<ph>&lt;br/&gt;</ph>here", "Click here"),
        ("Ni&ntilde;o&nbsp;boy", "Niño boy"),
    ],
)
def test_tmx_markup_neither_joins_words_nor_drops_letters(parse, segment, expected):
    text = '<!DOCTYPE tmx SYSTEM "tmx14.dtd">' + format_tmx([(segment, "x")])
    assert parse(text) == [(expected, "x")]


def test_tmx_srclang_is_the_source_unless_a_side_is_english(parse):
    assert parse(format_tmx([("Sí.", "Oui.")], ("es", "fr"), "fr-FR")) == [("Oui.", "Sí.")]
    assert parse(format_tmx([("Waaw.", "Yes.")], ("wo", "en"), "wo")) == [("Yes.", "Waaw.")]


@pytest.mark.parametrize("format_rows", [format_tmx, format_jsonl, format_headed_table])
def test_only_language_with_a_source_model_is_the_source(parse, format_rows):
    assert parse(format_rows([("Waaw.", "Oui.")], ("wo", "fr"))) == [("Oui.", "Waaw.")]


@pytest.mark.parametrize(
    "options",
    [
        {"source_side": "de"},
        {"source_side": "DE"},
        {"source_side": "2"},
        {"source_side": "de,wo"},
        {"columns": {"pairs:target": "wo"}},
        {"language": "wol"},
    ],
)
@pytest.mark.parametrize("format_rows", [format_tmx, format_jsonl, format_headed_table])
def test_other_source_language_must_be_named(parse, format_rows, options):
    text = format_rows([("Waaw.", "Ja.")], ("wo", "de"))
    with pytest.raises(InputError, match=r"(?s)which column is the source.*1 \(wo\) +2 \(de\)"):
        parse(text)
    assert parse(text, **options) == [("Ja.", "Waaw.")]


@pytest.mark.parametrize(
    ("header", "order"),
    [
        (["English", "Wolof", "French translation"], (0, 1, 2)),
        (["Text", "Translation", "Source"], (1, 0, 2)),
        ([], (0, 1, 2)),
    ],
)
def test_three_texts_are_an_error_whose_advice_works(parse, header, order):
    text = format_table([header, *([row[index] for index in order] for row in THREE_LANGUAGES)])
    with pytest.raises(InputError, match=r"(?s)cannot tell which column.*'Waaw.'") as error:
        parse(text)
    expected = [row[:2] for row in THREE_LANGUAGES]
    source_side, columns = re.search('side="(.*)"` or `columns=(.*)`', str(error.value)).groups()
    assert parse(text, source_side=source_side)[-2:] == expected
    assert parse(text, columns=json.loads(columns))[-2:] == expected


def test_named_column_must_exist(parse):
    with pytest.raises(InputError, match="'de' does not name a column"):
        parse(format_jsonl(PAIRS), source_side="de")


def test_tsv_row_with_a_stray_tab_is_skipped_and_counted(write_file):
    bitext = read_pairs(write_file("a", "One.\tUno.\nTwo\tmore.\tDos.\nThree.\tTres.\n"))
    assert (bitext.target.segments, bitext.target.get_location(1)) == (["Uno.", "Tres."], "line 3")
    assert bitext.skipped == {"more columns than the other rows": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("One.,Uno.\nWell, two.,Dos.\nThree.,Tres.\n", "pairs:2: this row has more than the 2"),
        ('One.,Uno.\n"Two.,Dos.\nThree.,Tres.\n', "pairs:2: a cell starts with a quotation"),
        ("One side.\nOnly.\n", "use `bitext`"),
        ("en,es\n", "a header, but no row"),
        ('{"en": "a"}', "fewer than two columns"),
        ("English,Wolof,Notes\nYes.,,Check it.\n", "which column is the target"),
        ('{"en": "a", "es": "b"}\n{"en": ', "pairs:2: .*JSON"),
        ("\n\n", "only blank lines"),
    ],
)
def test_invalid_pairs(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("tatoeba_anki_swe.tsv", 2000),
        ("tico19.en-id.tmx", 3071),
        ("mafand_en-yor_dev.jsonl", 1544),
        ("cldf-teop-utterances.csv", 1107),
    ],
)
def test_published_files(shared, name, count):
    bitext = read_pairs(shared / "samples" / name)
    assert len(bitext.source.segments) == len(bitext.target.segments) == count
    assert any(" the " in segment for segment in bitext.source.segments)
