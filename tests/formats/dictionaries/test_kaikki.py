import json

import pytest

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.options import ReadOptions
from tagferry.formats.read import read_dictionary


def create_record(word, pos="noun", code="xx", forms=()):
    cells = [{"form": form, "tags": tags.split()} for form, tags in forms]
    return {"word": word, "pos": pos, "lang_code": code, "forms": cells}


def read_tags(tmp_path, records, **options):
    path = tmp_path / "words"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    entries = read_dictionary(path, ReadOptions(**options)).entries
    return {form: " ".join(UPOS.to_labels(mask)) for form, mask in entries.items()}


def read_forms(tmp_path, word, forms):
    return list(read_tags(tmp_path, [create_record(word, forms=forms)]))[1:]


def test_cells_that_are_not_forms_are_skipped(tmp_path):
    forms = [
        ("читаю", "first-person"),
        ("čitátʹ", "romanization"),
        ("ru-conj", "inflection-template"),
        ("быть", "auxiliary"),
        ("чтение", "noun-from-verb"),
        ("-", "passive"),
        ("чита(л)", "past"),
        ("", ""),
    ]
    assert read_forms(tmp_path, "читать", forms) == ["читаю"]


def test_cyrillic_stress_marks_are_removed(tmp_path):
    records = [
        create_record("край", forms=[("кра\u0301я", "genitive"), ("краёв", "plural")]),
        create_record("края", "adv"),
    ]
    assert read_tags(tmp_path, records) == {"край": "NOUN", "края": "ADV NOUN", "краёв": "NOUN"}


def test_diacritics_that_page_titles_omit_are_optional(tmp_path):
    records = [
        create_record("kuća", forms=[("kȕća", "canonical"), ("kȕćē", "genitive")]),
        create_record("ruka", forms=[("rúka", "canonical"), ("rúci", "dative")]),
        create_record("sat", forms=[("sāt", "canonical")]),
    ]
    expected = {"kuća", "kȕća", "kȕćē", "kuće", "ruka", "rúka", "rúci", "ruci", "sat", "sāt"}
    assert read_tags(tmp_path, records).keys() == expected


def test_orthographic_diacritics_are_kept(tmp_path):
    assert read_forms(tmp_path, "Apfel", [("Äpfel", "plural"), ("Äpfeln", "dative")]) == [
        "Äpfel",
        "Äpfeln",
    ]


def test_bare_endings_are_skipped_but_suppletive_forms_are_not(tmp_path):
    forms = [("λυμένος", "participle"), ("η", "participle"), ("ο", "participle"), ("ήν", "past")]
    assert read_forms(tmp_path, "λύνω", forms) == ["λυμένος", "ήν"]


@pytest.mark.parametrize(
    ("word", "form", "tags", "expected"),
    [
        ("gut", "der beste", "includes-article", ["beste"]),
        ("Mann", "den Männern", "dative", ["Männern"]),
        ("Dieb", "die Diebe", "plural", ["Diebe"]),
        ("parler", "il/elle/on parle", "present", ["parle"]),
        ("aimer", "j’aime", "present", ["aime"]),
        ("aufgeben", "gab auf", "past", []),
        ("zusammentun", "tat zusammen", "past", []),
        ("être", "avons été", "perfect", []),
    ],
)
def test_inflected_word_is_taken_from_a_phrase(tmp_path, word, form, tags, expected):
    assert read_forms(tmp_path, word, [(form, tags)]) == expected


@pytest.mark.parametrize("space", ["\u00a0", "\u202f"])
def test_no_break_space_in_a_form_is_a_space(tmp_path, space):
    forms = [(f"des{space}Tisches", "genitive"), (f"Tische{space}", "plural")]
    assert read_forms(tmp_path, "Tisch", forms) == ["Tisches", "Tische"]


DUMP = [
    {"title": "a", "redirect": "b", "pos": "hard-redirect"},
    create_record("dog", code="en") | {"translations": [{"lang_code": "es", "word": "can"}]},
    create_record("anjing", code="ms"),
    create_record("perro", code="es"),
    create_record("mbwa", code="sw"),
    create_record("asu", code="id"),
    create_record("gǒu", "romanization", "cmn"),
    create_record("狗", code="zh"),
]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", "perro"),
        ("spa", "perro"),
        ("es-MX", "perro"),
        ("swh", "mbwa"),
        ("ind", "asu"),
        ("cmn", "狗"),
    ],
)
def test_language_is_selected_from_the_dump(tmp_path, language, expected):
    assert read_tags(tmp_path, DUMP, language=language) == {expected: "NOUN"}


@pytest.mark.parametrize(
    ("language", "message"),
    [(None, r'words:3: .*mixes languages \(en and ms\).*`language="ms"`'), ("wo", "code 'wo'")],
)
def test_dump_needs_a_language_that_it_has(tmp_path, language, message):
    with pytest.raises(InputError, match=message):
        read_tags(tmp_path, DUMP, language=language)


def test_file_of_one_language_is_read_under_any_name(tmp_path):
    assert read_tags(tmp_path, DUMP[3:4], language="my-spanish") == {"perro": "NOUN"}


@pytest.mark.parametrize(
    ("name", "form", "tag"),
    [("de-en", "Füchsen", "NOUN"), ("fr-fr", "mangeons", "VERB"), ("ru-en", "снегами", "NOUN")],
)
def test_published_extracts(shared, name, form, tag):
    entries = read_dictionary(shared / "samples" / f"kaikki-{name}.jsonl").entries
    assert tag in UPOS.to_labels(entries[form])
    assert not {"haben", "nous", "avons", "sneg"} & entries.keys()
