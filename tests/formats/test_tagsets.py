"""Tag maps, tag set files, and tag sets that are inferred from tagged text."""

import pytest

from tagferry.core.tagset import MAX_TAG_COUNT, UPOS
from tagferry.errors import InputError
from tagferry.formats.read import ReadOptions, read_bitext, read_dictionary, read_gold, read_tag_map
from tagferry.formats.tagset_resolution import resolve_tagset

OWN_LABELS = {"n": "NOUN", "vi": "VERB", "vt": "VERB", "IDEO": None}


def get_upos(options):
    return dict(zip(options.tagset.labels, options.tagset.upos, strict=True))


def get_labels(masks, options):
    return [" ".join(options.tagset.to_labels(mask)) for mask in masks]


def format_conllu(*words):
    rows = (word.split("/") for word in words)
    return "".join(
        f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n"
        for number, (form, upos, xpos) in enumerate(rows, 1)
    )


def resolve_auto(gold, **options):
    warnings = []
    options = ReadOptions(tagset="auto", **options)
    return resolve_tagset(options, gold=[gold], warn=warnings.append), warnings


@pytest.mark.parametrize(
    "text",
    [
        "v irr\tAUX VERB\nideo\tadv\nsfx\t-\n",
        "# Ours\nv irr AUX,VERB\nideo ADV\nsfx -\n",
        "v irr = AUX, VERB\nideo = ADV\nsfx = -\n",
        "v irr -> AUX VERB\nideo -> ADV\nsfx -> -\n",
        "Our labels\n\nlabel,tags\nv irr,AUX,VERB\nideo,ADV\nsfx,-\n",
        "tags;label;note\nAUX VERB;v irr;sure\nADV;ideo;\n-;sfx;\n",
        "POS,Description,UPOS\nv irr,irregular verb,AUX VERB\nideo,adv,ADV\nsfx,suffix,-\n",
    ],
)
def test_every_layout_gives_the_same_tag_map(write_file, text):
    expected = {"v irr": ("AUX", "VERB"), "ideo": ("ADV",), "sfx": ()}
    assert read_tag_map(write_file("map", text)) == expected


def test_tag_map_with_an_unknown_tag(write_file):
    with pytest.raises(InputError, match="map:2: 'ADVB' is not a tag"):
        read_tag_map(write_file("map", "n\tNOUN\nideo\tADVB\n"))


@pytest.mark.parametrize(
    "text",
    [
        "n\tNOUN\nvi\tVERB\tno object\nvt\tVERB\nIDEO\n",
        "n NOUN\nvi VERB no object\nvt verb\nIDEO -\n",
        "n = NOUN\nvi = VERB = no object\nvt = VERB\nIDEO = ?\n",
        "Our tags\n\nDescription,Tag,UPOS\n,n,NOUN\nno object,vi,VERB\n,vt,VERB\n,IDEO,\n",
        "UPOS;Label;Notes\nNOUN;n;\nVERB;vi;no object\nVERB;vt;\n_;IDEO;\n",
    ],
)
def test_every_layout_gives_the_same_tagset(write_file, text):
    options = resolve_tagset(ReadOptions(tagset=write_file("tags", text)))
    assert get_upos(options) == OWN_LABELS | {"PUNCT": "PUNCT"}
    assert options.tagset.descriptions[:2] == ("", "no object")


def test_tagset_in_a_spreadsheet(write_workbook):
    path = write_workbook(Tags=[["Label", "UPOS"], ["n", "NOUN"], [".", "PUNCT"]])
    assert get_upos(resolve_tagset(ReadOptions(tagset=path))) == {"n": "NOUN", ".": "PUNCT"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n\tNOUN\nv\tVREB\n", "tags:2: 'VREB' is not a tag. Did you mean VERB"),
        ("n\tNOUN\nv\tVERB AUX\n", "tags:2: a label has one UPOS tag"),
        ("n\tNOUN\nn\tVERB\n", "tags:2: 'n' is listed twice"),
        ("".join(f"n{number}\tNOUN\n" for number in range(129)), "tags: .* this one has 129"),
    ],
)
def test_invalid_tagset_file(write_file, text, message):
    with pytest.raises(InputError, match=message):
        resolve_tagset(ReadOptions(tagset=write_file("tags", text)))


def test_own_label_names_itself_and_other_labels_expand():
    options = resolve_tagset(ReadOptions(tagset=OWN_LABELS, tag_map={"ideophone": "IDEO"}))
    forms = {"a": "vi", "b": "VERB", "c": "verb", "d": "N", "e": "ideophone", "f": "ADV"}
    entries = read_dictionary(forms, options).entries
    assert get_labels(entries.values(), options) == ["vi", "vi vt", "vi vt", "n", "IDEO"]


def test_upos_dictionary_expands_a_tag_that_is_also_an_own_label():
    options = resolve_tagset(ReadOptions(tagset={"ADJ": "ADJ", "CMPR": "ADJ", "N": "NOUN"}))
    for other_label, expected in ("NOUN", ["ADJ CMPR", "N"]), ("N", ["ADJ", "N"]):
        entries = read_dictionary({"a": "ADJ", "b": other_label}, options).entries
        assert get_labels(entries.values(), options) == expected


def test_auto_takes_xpos_with_its_most_frequent_upos(write_file):
    words = "a/NOUN/NN b/NOUN/NN c/PROPN/NN d/VERB/VI e/VERB/VT f/ADP/P g/VERB/_ ./PUNCT/_"
    options, _ = resolve_auto(write_file("gold", format_conllu(*words.split())))
    expected = {"NN": "NOUN", "P": "ADP", "VI": "VERB", "VT": "VERB", "PUNCT": "PUNCT"}
    assert get_upos(options) == expected
    [masks] = read_gold("gold", options).tag_masks
    assert get_labels(masks, options)[2:] == ["NN", "VI", "VT", "P", "VI VT", "PUNCT"]


def test_auto_infers_upos_from_the_tag_map_the_words_and_the_label():
    labels = {
        "a": "n",
        "b": "v",
        "c": "zz",
        "d": "yy",
        "e": "sfx",
        "f": "n,v",
        "!": "mark",
        "g": None,
    }
    options, warnings = resolve_auto([labels.items()], tag_map={"zz": "ADV", "sfx": "-"})
    assert get_upos(options) == {"mark": "PUNCT", "n": "NOUN", "v": "VERB", "yy": None, "zz": "ADV"}
    assert "only 5 tagged words" in warnings[0]


def test_auto_adds_upos_tags_to_an_annotation_that_has_only_begun(write_file):
    options, warnings = resolve_auto(write_file("gold", "dog\tn\nruns\tv\n"))
    assert options.tagset.labels[:4] == ("n", "v", "ADJ", "ADV")
    assert "NOUN" not in options.tagset.labels
    assert "only the labels 'n', 'v'" in warnings[0]


def test_auto_keeps_the_most_frequent_labels():
    gold = [[(f"w{number}", f"n{number}") for number in (*range(140), *range(20, 140))]]
    options, warnings = resolve_auto(gold)
    assert len(options.tagset) == MAX_TAG_COUNT
    assert {f"n{number}" for number in range(20, 140)} <= set(options.tagset.labels)
    assert "140 labels, and the limit is 128" in warnings[0]
    [masks] = read_gold(gold, options).tag_masks
    assert masks[9] == options.tagset.expand_upos(["NOUN"])


def test_auto_is_upos_without_other_labels(write_file):
    assert resolve_auto(write_file("gold", format_conllu("a/NOUN/_")))[0].tagset is UPOS
    with pytest.raises(InputError, match="takes the labels from tagged text"):
        resolve_tagset(ReadOptions(tagset="auto"))


def test_auto_is_the_default_only_for_interlinear_text(write_file):
    path = write_file("a.conllu", format_conllu("a/NOUN/NN", "b/VERB/VB"))
    assert resolve_tagset(ReadOptions(), gold=[path]).tagset is UPOS
    assert resolve_tagset(ReadOptions(), interlinear=[path]).tagset.labels[:2] == ("NN", "VB")


def test_source_tags_are_upos_with_any_tagset(write_file):
    options = resolve_tagset(ReadOptions(tagset=OWN_LABELS))
    bitext = read_bitext(write_file("en", format_conllu("a/VERB/n")), ["b"], options)
    assert bitext.source.tag_masks == [[UPOS.to_mask(["VERB"])]]
