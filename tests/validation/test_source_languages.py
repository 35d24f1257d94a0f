import json
import logging
import re
from dataclasses import replace

import numpy as np
import pytest

import tagferry
from tagferry.errors import InputError
from tagferry.formats.files import read_lines
from tagferry.pipeline import source_models
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import read_files
from tagferry.serialization.packaged import PACKAGED_MODELS
from tagferry.validation.sides import SWAPPED


def assign_models(*bitexts, has_fixed_pairing=False, stated_language=None, **options):
    config = BuildConfig(bitext=bitexts, **options)
    inputs = read_files(config)
    changed = tuple(
        replace(
            bitext,
            source=replace(bitext.source, language=stated_language),
            has_fixed_pairing=has_fixed_pairing,
        )
        for bitext in inputs.bitexts
    )
    return source_models.assign_source_models(config, replace(inputs, bitexts=changed))


def list_languages(inputs):
    return [tagger.info["settings"]["language"] for tagger in inputs.source_taggers]


def test_each_bitext_gets_the_model_of_its_source(english, spanish, encipher):
    inputs = assign_models((spanish, encipher(english)), (english, encipher(spanish)))
    assert (list_languages(inputs), inputs.warnings) == (["es", "en"], ())


def test_english_source_loads_one_model(english, spanish, monkeypatch):
    loaded = []
    monkeypatch.setattr(
        source_models, "load", lambda name: loaded.append(name) or tagferry.load(name)
    )
    assign_models((english, spanish), (english[:100], spanish[:100]))
    assert loaded == ["en"]


def test_text_outranks_the_stated_language(english, spanish, encipher):
    assert list_languages(assign_models((spanish, encipher(english)), stated_language="en")) == [
        "es"
    ]


@pytest.mark.parametrize(("stated", "expected"), [("spa", "es"), ("pt-BR", "pt")])
def test_stated_language_decides_an_ambiguous_text(stated, expected):
    inputs = assign_models((["la casa", "de nada"], ["kuu wa", "zo"]), stated_language=stated)
    assert list_languages(inputs) == [expected]


@pytest.mark.parametrize("spanish_count", [60, 200])
def test_mixed_source_is_split_by_language(english, spanish, encipher, spanish_count):
    sources = spanish[:spanish_count] + english[spanish_count:]
    targets = encipher(english)
    inputs = assign_models((sources, targets), has_fixed_pairing=True)
    parts = dict(zip(list_languages(inputs), inputs.bitexts, strict=True))
    assert parts.keys() == {"en", "es"}
    assert len(set(parts["es"].source.segments) ^ set(spanish[:spanish_count])) <= 2
    for part in parts.values():
        pairs = zip(part.source.segments, part.target.segments, strict=True)
        assert set(pairs) <= set(zip(sources, targets, strict=True))
    assert "mixes languages" in inputs.warnings[0]


def test_swapped_sides_give_the_same_tagger(examples, example_tagger, caplog):
    sides = (examples / "es.txt", examples / "en.txt")
    tagger = tagferry.build(bitext=[sides], dictionary=[examples / "es.tsv"])
    sentences = [["Mi", "hermana", "compra", "pan", "en", "el", "mercado", "."]]
    actual, expected = (each.predict_marginals(sentences)[0] for each in (tagger, example_tagger))
    assert np.array_equal(actual, expected)
    assert tagger.info["summary"]["pairs_repaired"] == {SWAPPED: 393}
    (warning,) = [record for record in caplog.records if record.levelno == logging.WARNING]
    assert re.search(r"es\.txt and .*en\.txt: the sides are swapped", warning.getMessage())
    assert "es.txt" not in json.dumps(tagger.info)


def test_swapped_sides_with_a_spanish_source_are_exchanged(english, spanish, encipher):
    inputs = assign_models((encipher(english), spanish))
    assert (list_languages(inputs), inputs.bitexts[0].source.segments) == (["es"], spanish)


def test_links_are_swapped_with_their_sides(english, spanish, write_lines):
    inputs = assign_models((spanish, english), links=[write_lines("links", ["0-1"] * len(english))])
    assert inputs.bitexts[0].links[0] == [(1, 0)]


@pytest.mark.parametrize(
    "options",
    [
        {"source_model": "es"},
        {"language": "en"},
        {"has_fixed_pairing": True},
        {"stated_language": "es"},
    ],
)
def test_english_can_be_the_target(english, spanish, options):
    inputs = assign_models((spanish, english), **options)
    assert (list_languages(inputs), inputs.warnings) == (["es"], ())


def test_source_without_a_model_is_refused(english, spanish, encipher, write_lines):
    with pytest.raises(InputError, match=r"xx\.txt: the source is not in a .*`source_model`"):
        assign_models((write_lines("xx.txt", encipher(spanish)), encipher(english)))


def test_unusable_fixed_translations_are_skipped_with_a_warning(english, spanish, encipher):
    targets = encipher(english)
    bitexts = [(encipher(spanish), targets), (spanish[:8], targets[:8]), (targets, targets)]
    inputs = assign_models(*bitexts, (english, targets), has_fixed_pairing=True)
    assert list_languages(inputs) == ["en"]
    causes = ["has a model for", "the same text", "8 translations were left out"]
    assert all(cause in warning for cause, warning in zip(causes, inputs.warnings, strict=True))


def test_source_must_match_its_named_model(english, spanish, encipher, example_tagger):
    options = {"source_model": [example_tagger]}
    assert assign_models((spanish, encipher(english)), **options).source_taggers == (
        example_tagger,
    )
    assert (
        assign_models((encipher(english), spanish), **options).bitexts[0].source.segments == spanish
    )
    with pytest.raises(InputError, match="not in the language of `source_model`"):
        assign_models((english, encipher(spanish)), **options)


@pytest.mark.parametrize(
    "source",
    [
        ["Hello."],
        ["Nebuchadnezzar smote Jehoiachin."],
        [
            "Thou knowest whither thy kinsmen goeth, and wherefore they tarried yonder.",
            "Verily he spake unto them, saying, Hearken, ye that dwelleth betwixt the cedars.",
            "Whosoever smiteth thee shalt perish, for thine iniquities hath waxed grievous.",
        ],
        [
            "Anticoagulants inhibit thrombin in the pulmonary vasculature.",
            "Idiopathic thrombocytopenia with splenomegaly contraindicates heparin.",
            "Titrate intravenous norepinephrine if refractory hypotension persists.",
            "Centrifuge the lysate, and elute the plasmid from the agarose column.",
        ],
    ],
)
def test_short_archaic_or_technical_english_is_english(source, encipher):
    inputs = assign_models((source, encipher(source)))
    assert (list_languages(inputs), inputs.warnings) == (["en"], ())


@pytest.mark.parametrize("copy", [str, str.lower, lambda line: line.replace(".", " .")])
def test_same_text_on_both_sides_is_refused(english, copy):
    with pytest.raises(InputError, match="both sides hold the same text"):
        assign_models((english, list(map(copy, english))))


def read_news(shared, code):
    return list(read_lines(shared / f"bitext/ntrex/{code}.txt.gz"))[:300]


@pytest.mark.parametrize("code", PACKAGED_MODELS)
@pytest.mark.parametrize("target", ["gl", "uk", "sw"])
def test_real_source_is_recognized_on_either_side(shared, code, target):
    sides = read_news(shared, code), read_news(shared, target)
    inputs = assign_models(sides, sides[::-1])
    assert list_languages(inputs) == [code, code]
    assert len(inputs.warnings) == 1


def test_creole_is_a_target_and_not_a_source(shared):
    directory = shared / "bitext/mafand/en-pcm"
    english, creole = (
        list(read_lines(directory / f"{code}.txt.gz"))[:300] for code in ("en", "pcm")
    )
    inputs = assign_models((english, creole), (creole, english), (read_news(shared, "fr"), creole))
    assert [SWAPPED in bitext.repaired for bitext in inputs.bitexts] == [False, True, False]
