import re

import pytest

from tagferry.errors import InputError
from tagferry.formats.files import read_lines
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig

TEXT = {"text": [["La casa es grande."]]}
LISTED = TEXT | {"dictionary": [{"casa": "NOUN"}], "method": "paper"}
PAIR = {"bitext": [(["The house."], ["La casa."])]}


@pytest.fixture
def entries(examples):
    return dict(line.split("\t")[:2] for line in read_lines(examples / "es.tsv"))


@pytest.fixture
def prepare(english, spanish):
    """A function that runs the stages up to the training data on the example and a dictionary."""
    return lambda *dictionaries: prepare_build(
        BuildConfig(bitext=[(english, spanish)], dictionary=dictionaries, jobs=1)
    )


def test_dictionary_in_another_script_is_refused(prepare, entries, write_lines):
    greek = write_lines("el.tsv", ["σπίτι\tNOUN", "και\tCCONJ"])
    with pytest.raises(InputError, match=r"el\.tsv: .* in Greek script, and the text is in Latin"):
        prepare(entries, greek)


def test_dictionary_of_the_source_language_is_refused(prepare, english):
    with pytest.raises(InputError, match=r"not in the target language: .* of the source side"):
        prepare(dict.fromkeys(re.findall("[a-z]+", " ".join(english)), "NOUN"))


def test_dictionary_whose_matches_disagree_with_the_projections_is_refused(
    prepare, entries, spanish, encipher
):
    short_words = sorted(set(re.findall(r"\b[a-z]{1,3}\b", " ".join(spanish))))
    homographs = {
        word: ["NOUN", "VERB", "ADJ"][index % 3] for index, word in enumerate(short_words)
    }
    with pytest.raises(InputError, match="its tags agree with the projected ones on"):
        prepare(dict(zip(encipher(entries), entries.values(), strict=True)) | homographs)


def test_parts_of_the_own_dictionary_are_accepted(prepare, entries):
    parts = [
        {form: tag for form, tag in entries.items() if is_selected(form, tag)}
        for is_selected in [
            lambda form, _: form < "e",
            lambda form, _: len(form) < 4,
            lambda _, tag: tag == "VERB",
            lambda _, tag: tag in {"ADP", "DET", "PRON", "CCONJ"},
        ]
    ]
    assert all(parts)
    assert prepare(*parts, {"ornitorrinco": "NOUN"}).warnings == ()


def test_large_glossary_of_absent_words_is_accepted(prepare):
    stems = [a + b + c for a in "bcdfglmprt" for b in ("ari", "eno", "ilo") for c in "bcdglmnrst"]
    endings = {"itis": "NOUN", "osis": "NOUN", "izar": "VERB", "ítico": "ADJ"}
    glossary = {stem + ending: tag for stem in stems for ending, tag in endings.items()}
    assert prepare(glossary).warnings == ()


@pytest.mark.parametrize(
    ("name", "is_accepted"),
    [
        ("samples/toolbox-bamadaba-head.txt", True),
        ("dict/bm.tsv.gz", True),
        ("dict/yo.tsv.gz", False),
    ],
)
def test_real_dictionaries_for_bambara(shared, name, is_accepted):
    sides = [shared / f"bitext/flores200/{code}.txt.gz" for code in ("en", "bm")]
    config = BuildConfig(bitext=[sides], dictionary=[shared / name], jobs=1)
    if is_accepted:
        assert prepare_build(config).data.corpus.entries.any()
    else:
        with pytest.raises(InputError, match="not in the target language"):
            prepare_build(config)


def test_glosses_alone_are_evidence(write_lines):
    words = {"perro": "dog", "come": "eat", "pan": "bread"}
    rows = [
        f"{index}\t{form}\t_\t_\t_\t_\t_\t_\t_\tGloss={gloss}"
        for index, (form, gloss) in enumerate(words.items(), 1)
    ]
    config = BuildConfig(interlinear=[write_lines("glossed.conllu", [*rows, ""])])
    assert prepare_build(config).data.glosses.probabilities.any()


def test_unmapped_labels_are_listed_with_their_counts(prepare):
    (warning,) = prepare({"casa": "n", "pum": "xq", "zas": "xq", "eh": "zz"}).warnings
    assert "'xq' (2), 'zz' (1)" in warning
    assert "`tag_map`" in warning


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "nothing to learn from"),
        (TEXT, "`dictionary` together with `text`"),
        ({"dictionary": [{"casa": "NOUN"}]}, "`dictionary` together with `text`"),
        (TEXT | {"dictionary": [{"perro": "NOUN"}]}, "no word of the text is in the dictionary"),
        ({"gold": [[[("casa", None)]]]}, "no word in it has a tag"),
        ({"bitext": [(["The house.", "Yes."], [" ", ""])]}, "there is no text in it"),
        ({"bitext": [(["The house.", ""], ["", "Sí."])]}, r"no pair .*\(a side is empty: 2\)"),
        ({"bitext": [(["The house."], ["la " * 300])]}, "over 256 words: 1"),
        (LISTED | {"constraints": "token"}, '`constraints="token"` .* `bitext`'),
        (LISTED | {"type_dictionary": "projected"}, '`type_dictionary="projected"` .* `bitext`'),
        (PAIR | {"method": "paper", "constraints": "type"}, '`constraints="type"` .* `dictionary`'),
    ],
)
def test_build_without_evidence_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        prepare_build(BuildConfig(**options))
