import itertools
import random
import re

import pytest

from tagferry.errors import InputError

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"


class EafBuilder:
    """Builds an ELAN file. Tiers are (name, attributes, annotations)."""

    def __init__(self):
        self.ids, self.slots, self.tiers, self.types = itertools.count(1), [], [], {}

    def add_slot(self, time):
        value = "" if time is None else f' TIME_VALUE="{time}"'
        self.slots.append(f'<TIME_SLOT TIME_SLOT_ID="ts{len(self.slots) + 1}"{value}/>')
        return f"ts{len(self.slots)}"

    def add_tier(self, name, constraint, parent, attributes, annotations):
        self.types[f"lt{constraint or ''}"] = constraint
        attributes += f' LINGUISTIC_TYPE_REF="lt{constraint or ""}"'
        attributes += f' PARENT_REF="{parent}"' if parent else ""
        ids, lines = [], []
        for tag, references, value in annotations:
            ids.append(f"a{next(self.ids)}")
            lines.append(
                f'<ANNOTATION><{tag} ANNOTATION_ID="{ids[-1]}" {references.format(*ids[-2:])}>'
                f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
            )
        self.tiers.append((f'<TIER TIER_ID="{name}" {attributes}>', lines))
        return ids

    def add_aligned(self, name, spans, attributes="", constraint=None, parent=None):
        def get_slot(time):
            return time if isinstance(time, str) else self.add_slot(time)

        annotations = [
            (
                "ALIGNABLE_ANNOTATION",
                f'TIME_SLOT_REF1="{get_slot(a)}" TIME_SLOT_REF2="{get_slot(b)}"',
                v,
            )
            for a, b, v in spans
        ]
        return self.add_tier(name, constraint, parent, attributes, annotations)

    def add_dependent(self, name, parent, parent_ids, values, attributes=""):
        """Add an association tier, or a subdivision tier if the values are lists."""
        is_divided = isinstance(values[0], list)
        annotations = [
            (
                "REF_ANNOTATION",
                f'ANNOTATION_REF="{ref}"' + ' PREVIOUS_ANNOTATION="{}"' * (n > 0),
                part,
            )
            for ref, value in zip(parent_ids, values, strict=False)
            for n, part in enumerate(value if is_divided else [value])
        ]
        constraint = SUBDIVISION if is_divided else ASSOCIATION
        return self.add_tier(name, constraint, parent, attributes, annotations)

    def format(self):
        tiers = ["\n    ".join([start, *lines]) + "\n  </TIER>" for start, lines in self.tiers]
        types = [
            f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="{name}"'
            + (f' CONSTRAINTS="{constraint}"/>' if constraint else "/>")
            for name, constraint in self.types.items()
        ]
        parts = [
            '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT VERSION="3.0" '
            'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
            'xsi:noNamespaceSchemaLocation="EAFv3.0.xsd">',
            '<HEADER><PROPERTY NAME="lastUsedAnnotationId">900</PROPERTY></HEADER>',
            f"<TIME_ORDER>{''.join(self.slots)}</TIME_ORDER>",
        ]
        return "\n  ".join(parts + tiers + types) + "\n</ANNOTATION_DOCUMENT>\n"


def build_glossed(names):
    """Return two speakers' glossed tiers. `names` has the tier names, with {} for the speaker."""
    builder = EafBuilder()
    for speaker, start in ("B", 2000), ("A", 0):
        ref, text, free, word, pos, morph, gloss, category = names.replace("{}", speaker).split()
        refs = builder.add_aligned(ref, [(start, start + 900, "1")], f'PARTICIPANT="{speaker}"')
        texts = builder.add_dependent(text, ref, refs, [f"{speaker}ka mata su."])
        builder.add_dependent(free, ref, refs, [f"{speaker} fue al agua."])
        words = builder.add_dependent(word, text, texts, [[f"{speaker}ka", "mata", "su."]])
        builder.add_dependent(pos, word, words, ["pn"])
        morphs = builder.add_dependent(morph, word, words[1:], [["ma", "-ta"]])
        builder.add_dependent(gloss, morph, morphs, ["go", "PST"])
        builder.add_dependent(category, morph, morphs, ["v", "sfx"])
    return builder


DORECO = "ref@{} tx@{} ft@{} wd@{} pos@{} mb@{} gl@{} ps@{}"
GLOSSED_WORDS = [
    word for s in "AB" for word in [(f"{s}ka", "", "pn"), ("mata", "go-PST", "v"), ("su", "", "")]
]


def build_utterances(names=("Juan", "Rosa"), translation="{} traducción"):
    builder = EafBuilder()
    for index, name in enumerate(names):
        spans = [(index * 1000, index * 1000 + 900, f"su li{index}"), (5000, 6000, "")]
        ids = builder.add_aligned(name, spans, f'PARTICIPANT="{name}"')
        if translation:
            builder.add_dependent(translation.format(name), name, ids, [f"agua {index}"])
    return builder


@pytest.mark.parametrize(
    "names",
    [
        DORECO,
        "{}_phrase-segnum-en {}_phrase-txt-qaa {}_phrase-gls-es {}_word-txt-qaa {}_word-pos-en "
        "{}_morph-txt-qaa {}_morph-gls-en {}_morph-msa-en",
        "id-{} Transcripción-{} Español-{} Palabras-{} Categoría-{} Morfemas-{} Glosa-{} cat-{}",
        "ref@{} zz@{} ft@{} yy@{} pos@{} xx@{} gl@{} ps@{}",
        "ref@{} notes@{} ft@{} wd@{} pos@{} mb@{} gl@{} ps@{}",
    ],
)
def test_tiers_of_several_speakers_are_found(read_content, list_words, names):
    document = read_content(build_glossed(names).format())
    assert list_words(document) == GLOSSED_WORDS
    translations = [list(sentence.translations.values()) for sentence in document.sentences]
    assert translations == [["A fue al agua."], ["B fue al agua."]]
    assert len(document.translation_languages) == 1


def test_text_tier_of_a_toolbox_import_holds_words(read_content, list_words):
    builder = EafBuilder()
    refs = builder.add_aligned("ref@A", [(0, 900, "001")])
    words = builder.add_dependent("tx@A", "ref@A", refs, [["#", "su", "li"]])
    builder.add_dependent("ge@A", "tx@A", words, ["#", "water", "flow"])
    assert list_words(read_content(builder.format())) == [("su", "water", ""), ("li", "flow", "")]


def test_glosses_and_labels_typed_as_one_line(read_content, list_words, render_label):
    builder = EafBuilder()
    ids = builder.add_aligned("Speaker 1", [(0, 900, "Su, mata."), (900, 1900, "ka li")])
    builder.add_dependent("gloss", "Speaker 1", ids, ["water go-PST", "dog"])
    builder.add_dependent("pos", "Speaker 1", ids, ["n ?"])
    document = read_content(builder.format())
    expected = [("Su", "water", "n"), ("mata", "go-PST", "")]
    assert list_words(document) == expected
    output = render_label(document, "X")
    assert output.count(b"VALUE>X<") == 3
    assert list_words(read_content(output)) == [*expected, ("ka", "", ""), ("li", "", "")]


def test_subdivisions_follow_previous_annotation(read_content, list_words):
    builder = build_glossed(DORECO)
    for _, lines in builder.tiers:
        random.Random(1).shuffle(lines)
    assert list_words(read_content(builder.format())) == GLOSSED_WORDS


def test_time_subdivision_with_unaligned_slots(read_content):
    builder = EafBuilder()
    slots = [builder.add_slot(time) for time in (0, None, None, 900, None, 2000)]
    builder.add_aligned("text", [(slots[0], slots[3], "a b c"), (slots[3], slots[5], "d e")])
    spans = list(zip(slots, slots[1:], "abcde", strict=False))
    builder.add_aligned("words", spans[::-1], "", "Time_Subdivision", "text")
    sentences = read_content(builder.format()).sentences
    assert [[word.form for word in s.words] for s in sentences] == [list("abc"), list("de")]


def test_independent_translation_tier_is_matched_by_overlap(read_content):
    builder = build_utterances(translation=None)
    spans = [(50, 1020, "uno"), (1020, 1500, "dos"), (1500, 1900, "tres"), (3000, 4000, "nada")]
    builder.add_aligned("Free Translation", spans, 'LANG_REF="spa"')
    sentences = read_content(builder.format()).sentences
    assert [sentence.translations for sentence in sentences] == [{"es": "uno"}, {"es": "dos tres"}]


def test_unclear_tiers_are_listed_and_then_named(read_content):
    builder = EafBuilder()
    ids = builder.add_aligned("uno", [(0, 900, "su li")])
    builder.add_aligned("dos", [(0, 900, "nods")])
    builder.add_dependent("tres", "uno", ids, ["agua"])
    with pytest.raises(InputError, match=r"(?s)`tiers=.*'uno' \(type 'lt'\): 'su li'.*under 'uno'"):
        read_content(builder.format())
    [sentence] = read_content(
        builder.format(), tiers={"text": "Uno", "translation": "t*"}
    ).sentences
    assert (sentence.text, sentence.translations) == ("su li", {"tres": "agua"})
    with pytest.raises(InputError, match=r"(?s)'cuatro' as the text tier.*'dos'"):
        read_content(builder.format(), tiers={"text": "cuatro"})


def test_cyclic_tiers_are_an_error(read_content):
    content = build_utterances().format().replace('"Juan" ', '"Juan" PARENT_REF="Juan" ', 1)
    with pytest.raises(InputError, match="its own ancestor"):
        read_content(content)


def load_with_pympi(content, directory):
    pympi = pytest.importorskip("pympi")
    (directory / "tagged.eaf").write_bytes(content)
    return pympi.Elan.Eaf(directory / "tagged.eaf")


def get_labels(eaf, tier):
    return [value for _, value, *_ in eaf.tiers[tier][1].values()]


def test_guesses_are_added_on_a_tier_of_their_own(read_content, render_label, list_words, tmp_path):
    content = build_glossed(DORECO).format()
    output = render_label(read_content(content), "<X>")
    added = r'\s*<TIER ANNOTATOR="tagferry".*?</TIER>|\s*<[^<]*ID="tagferry-pos"[^>]*>'
    added += r'|\s*<CONSTRAINT [^>]*>|<PROPERTY NAME="tagferry-guesses">.*?</PROPERTY>'
    assert re.sub(added, "", output.decode(), flags=re.S) == content.replace(">900<", ">904<")
    assert list_words(read_content(output)) == GLOSSED_WORDS
    eaf = load_with_pympi(output, tmp_path)
    assert get_labels(eaf, "tagferry-pos@A") == get_labels(eaf, "tagferry-pos@B") == ["<X>"] * 2
    assert eaf.get_parameters_for_tier("tagferry-pos@A")["PARENT_REF"] == "wd@A"


def test_utterances_get_a_word_tier(read_content, render_label, list_words, tmp_path):
    document = read_content(build_utterances().format())
    assert [(s.text, s.words) for s in document.sentences] == [("su li0", []), ("su li1", [])]
    output = render_label(document, "X")
    reread = read_content(output)
    assert list_words(reread) == [(form, "", "") for form in ("su", "li0", "su", "li1")]
    assert [s.translations for s in reread.sentences] == [
        s.translations for s in document.sentences
    ]
    assert render_label(reread, "Y") == render_label(document, "Y")
    eaf = load_with_pympi(output, tmp_path)
    assert get_labels(eaf, "tagferry-word@Rosa") == ["su", "li1"]
    assert get_labels(eaf, "tagferry-pos@Rosa") == ["X", "X"]


def test_a_partly_tokenized_file_keeps_the_linguists_words(read_content, render_label):
    builder = EafBuilder()
    ids = builder.add_aligned("tx", [(0, 900, "suli"), (900, 1900, "ka ma")])
    builder.add_dependent("wd", "tx", ids, [["su", "li"]])
    output = render_label(read_content(builder.format()), "X")
    reread = read_content(output)
    assert [[word.form for word in s.words] for s in reread.sentences] == [
        ["su", "li"],
        ["ka", "ma"],
    ]
    assert render_label(reread, "X") == output


def test_a_corrected_guess_is_assigned_and_never_replaced(read_content, render_label, list_words):
    first = render_label(read_content(build_utterances().format()), "X")
    corrected = first.replace(b"VALUE>X<", b"VALUE>IDEO<", 1)
    for label in "Y", "Z":
        corrected = render_label(read_content(corrected), label)
        assert [label for _, _, label in list_words(read_content(corrected))] == [
            "IDEO",
            "",
            "",
            "",
        ]
        assert corrected.count(f"VALUE>{label}<".encode()) == 3


def test_changing_the_annotator_accepts_all_guesses(read_content, render_label, list_words):
    first = render_label(read_content(build_utterances().format()), "X")
    accepted = first.replace(b'ANNOTATOR="tagferry"', b'ANNOTATOR="Ana"')
    assert [label for _, _, label in list_words(read_content(accepted))] == ["X"] * 4
    assert render_label(read_content(accepted), "Y") == accepted


def test_confirmed_labels_read_back_as_assigned(read_content, render_label, list_words):
    output = render_label(read_content(build_utterances().format()), "X", is_guess=False)
    assert [label for _, _, label in list_words(read_content(output))] == ["X"] * 4


def test_real_file_is_read_and_written(shared, read_content, render_label, list_words, tmp_path):
    document = read_content((shared / "samples" / "elan-teop-viv.eaf").read_bytes())
    assert len(list_words(document)) == 973
    assert all(gloss for _, gloss, _ in list_words(document))
    eaf = load_with_pympi(render_label(document, "X"), tmp_path)
    assert get_labels(eaf, "tagferry-pos@TP04") == ["X"] * 973
