import random
import tracemalloc

import pytest

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.read import ReadOptions, read_dictionary

EXPECTED = {"casa": "NOUN VERB", "el": "DET", "a menudo": "ADV"}


@pytest.fixture
def parse(write_file):
    def parse(text, **options):
        return read_dictionary(write_file("words", text), ReadOptions(**options))

    return parse


def get_tags(dictionary):
    return {form: " ".join(UPOS.to_labels(mask)) for form, mask in dictionary.entries.items()}


@pytest.mark.parametrize(
    ("label", "tags"),
    [
        ("VERB", "VERB"),
        ("Verb", "AUX VERB"),
        ("n (9/10)", "NOUN"),
        ("n/adj", "ADJ NOUN"),
        ("NOUN VERB", "NOUN VERB"),
        ("Proper Noun", "PROPN"),
    ],
)
def test_labels_and_lists_of_labels(label, tags):
    assert get_tags(read_dictionary({"word": label})) == {"word": tags}


@pytest.mark.parametrize(
    "text",
    [
        "casa\tNOUN\nel\tDET\na menudo\tADV\ncasa\tVERB\n",
        "# Ours\ncasa NOUN,VERB\nel DET\na menudo ADV",
        "casa NOUN, VERB\nel art.\na menudo adv.",
        "casa - NOUN, VERB\nel - DET\na menudo – ADV",
        "casa: NOUN VERB\nel: DET\na menudo: ADV",
        "casa n./VERB\nel (art) the\na menudo adv. very often",
        "casa = n/VERB\nel = art\na menudo = adv",
        'casa,"NOUN, VERB"\n\nel, art\n,\na menudo,adv.\n',
        "casa,NOUN,VERB\nel,DET\na menudo,ADV\n",
        "casa\tNOUN\tVERB\nel\tDET\na menudo\tADV\n",
        "Word list;;\n;;\nGloss;POS;Headword\nhouse;n/VERB;casa\nthe;art;el\noften;adv;a menudo\n",
        "n, VERB\tcasa\nart\tel\nadv\ta menudo\n",
        "casa\thouse\tn, VERB\nel\tthe\tart\na menudo\toften\tadv\n",
        "house\tcasa\tn, VERB\nthe\tel\tart\noften\ta menudo\tadv\n",
        "house\tn, VERB\tcasa\nthe\tart\tel\noften\tadv\ta menudo\n",
        "English,Spanish,POS\nhouse,casa,n/VERB\nthe,el,art\noften,a menudo,adv\n",
        "Neno,Aina\ncasa,n/VERB\nel,art\na menudo,adv\n",
        "casa\t/kasa/\tn/VERB\nel\t/el/\tart\na menudo\t/amenuðo/\tadv\n",
        "ID,Spanish,POS\nW001,casa,n/VERB\nW002,el,art\nW003,a menudo,adv\n",
        "Lemma,Form,UPOS,Notes\ncasar,casa,NOUN VERB,\nel,el,DET,name\nmenudo,a menudo,ADV,\n",
        "casa\tn/VERB\t\nel\tart\tnumber\na menudo\tadv\tname\n",
    ],
)
def test_every_layout_gives_the_same_entries(parse, text):
    dictionary = parse(text)
    assert get_tags(dictionary) == EXPECTED
    assert not dictionary.unmapped


def test_spreadsheet(write_workbook):
    rows = [["Words"], [], ["Headword", "Part of speech"], *map(list, EXPECTED.items())]
    assert get_tags(read_dictionary(write_workbook(About=[["By us"]], Words=rows))) == EXPECTED


def test_one_of_several_worksheets_must_be_named(write_workbook):
    path = write_workbook(Nouns=[["casa", "n"]], Adverbs=[["ya", "adv"]])
    with pytest.raises(InputError, match=r"'Nouns', 'Adverbs'.*:sheet"):
        read_dictionary(path)
    options = ReadOptions(columns={f"{path}:sheet": "adverbs"})
    assert get_tags(read_dictionary(path, options)) == {"ya": "ADV"}


def test_spreadsheet_cell_limit(write_workbook, monkeypatch):
    monkeypatch.setattr("tagferry.formats.spreadsheet.MAX_CELL_COUNT", 3)
    with pytest.raises(InputError, match="row 2 and column 2, which is more than the limit of 3"):
        read_dictionary(write_workbook(Words=[["casa", "n"], ["ya", "adv"]]))


def test_damaged_spreadsheet(write_file):
    with pytest.raises(InputError, match=r"a\.xlsx: this spreadsheet cannot be read"):
        read_dictionary(write_file("a.xlsx", "PK\3\4 truncated"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("eau\tndox\tn\nchien\txaj\tn\n", {"columns": {"word": 2}}),
        ("French,Wolof,POS\neau,ndox,n\nchien,xaj,n\n", {"columns": {"words:word": "wolof"}}),
        ("fr,wo,POS\neau,ndox,n\nchien,xaj,n\n", {"language": "wo"}),
    ],
)
def test_two_languages_need_an_option(parse, text, options):
    with pytest.raises(InputError, match=r"""(?s)the word\. .*'ndox'.*columns=\{"words:word"""):
        parse(text)
    assert get_tags(parse(text, **options)) == {"ndox": "NOUN", "xaj": "NOUN"}


@pytest.mark.parametrize(
    ("cells", "forms"),
    [
        (["perro, perra", "gato; gata", "niño/niña"], "perro perra gato gata niño niña"),
        (["bueno, na", "amigo/a", "alto, -a"], "bueno amigo alto"),
        (["banco²", "banco₁", "vela (2)", "mano (f.)"], "banco vela mano"),
        (["banco1", "banco2", "mp3"], "banco mp3"),
        (["1,000", "km/h", ",", "m²"], "1,000 km/h , m²"),
        (["ma²ni³", "ti⁴", "nda³"], "ma²ni³ ti⁴ nda³"),
    ],
)
def test_headword_notation(parse, cells, forms):
    assert list(parse("".join(f"{cell}\tn\n" for cell in cells)).entries) == forms.split()


def test_rare_phrase_with_commas_is_not_a_list_of_forms(parse):
    entries = parse("ya\tadv\n" * 2_000 + "listos, ya\tinterj\nperro, perra\tn\n").entries
    assert list(entries) == ["ya", "listos, ya", "perro", "perra"]


def test_glosses(parse):
    dictionary = parse("Word,POS,Gloss\nbanco¹,n,bank\nbanco²,n,bench; seat\nya,adv,\n")
    assert dictionary.glosses == {"banco": ["bank", "bench", "seat"]}
    assert dictionary.layout == "CSV, word from 'Word', tag from 'POS', gloss from 'Gloss'"
    assert not parse("ID,Spanish,POS\nW001,agua,n\n").glosses
    without_tags = parse("Wolof,English\nndox,water\nxaj,dog\n")
    assert (without_tags.entries, without_tags.glosses) == ({}, {"ndox": ["water"], "xaj": ["dog"]})


def test_english_glosses_without_a_header_are_not_labels(parse):
    glosses = {"ndox": "water", "xaj": "dog", "tur": "name", "kër": "house", "jën": "fish"}
    dictionary = parse("".join(f"{word}\t{gloss}\n" for word, gloss in glosses.items()))
    assert (dictionary.entries, dictionary.glosses["tur"]) == ({}, ["name"])


def test_cldf_table_with_variants_and_several_languages(parse):
    text = (
        "ID,Language_ID,Headword,Part_Of_Speech,Variant_Form\na,tio,moon,n,mon; mone\nb,x,ya,n,\n"
    )
    with pytest.raises(InputError, match="2 languages: 'tio', 'x'"):
        parse(text)
    assert list(parse(text, language="tio").entries) == ["moon", "mon", "mone"]


@pytest.mark.parametrize("seed", range(5))
def test_round_trip(parse, seed):
    rng = random.Random(seed)
    forms = sorted({"".join(rng.choices("aẸ́n#\"',;世", k=rng.randint(1, 4))) for _ in range(80)})
    entries = {form: sorted(rng.sample(UPOS.labels, rng.randint(1, 3))) for form in forms}
    text = "".join(f"{form}\t{tag}\n" for form, tags in entries.items() for tag in tags)
    assert get_tags(parse(text)) == {form: " ".join(tags) for form, tags in entries.items()}


@pytest.mark.parametrize("last_cell", ["", "x"])
def test_one_wide_row_does_not_pad_the_others(parse, last_cell):
    text = "casa\tNOUN\n" * 5_000 + "ya\tADV" + "\t" * 16_000 + last_cell
    tracemalloc.start()
    try:
        assert get_tags(parse(text)) == {"casa": "NOUN", "ya": "ADV"}
        assert tracemalloc.get_traced_memory()[1] < 200 * len(text)
    finally:
        tracemalloc.stop()


def test_unknown_labels_are_counted_until_they_are_mapped(parse):
    text = "casa\tN\nalto\tADJ\nzas\tZAP\npum\tZAP\nción\tNoun suffix\nya\t\n"
    assert parse(text).unmapped == {"ZAP": 2, "Noun suffix": 1, "(no label)": 1}
    mapped = parse(text, tag_map={"zap": "ADV INTJ", "Noun suffix": "-", "N": ["PROPN"]})
    assert get_tags(mapped) == {
        "casa": "PROPN",
        "alto": "ADJ",
        "zas": "ADV INTJ",
        "pum": "ADV INTJ",
    }
    assert mapped.unmapped == {"(no label)": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("el\tDET\ncasa\tNUON\n", "words:2: 'NUON' is not a tag. Did you mean NOUN.*`tag_map`"),
        ("nyumba\tjina\nsoma\tkitenzi\n", r"words:1: no label .* 'jina' \(1\).*`tag_map`"),
        ("casa\nperro\n", "words:1: there is only one column"),
        ("Word,POS,Meaning\n,n,house\n", "the word is expected in 'Word', which is empty"),
        ("POS,Gloss\nn,house\n", "cannot tell which column is the word"),
        ("", "the file is empty"),
    ],
)
def test_invalid_word_lists(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_treebank_as_dictionary(parse):
    rows = [(1, "run", "VERB"), (2, "run", "NOUN"), (3, "so", "_")]
    text = "".join(f"{n}\t{form}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for n, form, tag in rows)
    assert get_tags(parse(text)) == {"run": "NOUN VERB"}


def test_published_cldf_entries(shared):
    dictionary = read_dictionary(shared / "samples/cldf-teop-entries.csv")
    assert get_tags(dictionary)["aami"] == "NOUN"
    assert len(dictionary.entries) > 3_000
