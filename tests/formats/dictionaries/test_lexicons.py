"""LIFT, Toolbox and UniMorph."""

import pytest

from tagferry.core.tagset import UPOS
from tagferry.formats.read import read_dictionary


@pytest.fixture
def read_lexicon(tmp_path):
    def read(text):
        (tmp_path / "words").write_text(text, "utf-8")
        return read_dictionary(tmp_path / "words")

    return read


def get_tags(dictionary):
    return {form: " ".join(UPOS.to_labels(mask)) for form, mask in dictionary.entries.items()}


def get_examples(dictionary):
    assert all(bitext.has_fixed_pairing for bitext in dictionary.examples)
    return [
        (bitext.source.language, bitext.source.segments, bitext.target.segments)
        for bitext in dictionary.examples
    ]


def create_form(text, language="sw", tag="form"):
    return f'<{tag} lang="{language}"><text>{text}</text></{tag}>'


def create_entry(forms, content, attributes=""):
    return f"<entry {attributes}><lexical-unit>{forms}</lexical-unit>{content}</entry>"


def test_lift_forms_and_categories(read_lexicon):
    noun = '<sense><grammatical-info value="Noun"/></sense>'
    entries = [
        create_entry(
            create_form("tabu") + create_form("ˈtabu", "sw-fonipa"),
            f"<citation>{create_form('kitabu')}{create_form('book', 'en')}</citation>"
            f"<variant>{create_form('chuo')}</variant>"
            '<sense><subsense><grammatical-info value="Adverb"/></subsense>'
            f'<reversal><grammatical-info value="Verb"/></reversal></sense>{noun}',
        ),
        create_entry(create_form("ki"), f'<trait name="morph-type" value="prefix"/>{noun}'),
        create_entry(create_form("zamani"), noun, 'dateDeleted="2020-01-01T00:00:00Z"'),
    ]
    dictionary = read_lexicon(f"<lift>{''.join(entries)}</lift>")
    assert get_tags(dictionary) == dict.fromkeys(["tabu", "kitabu", "chuo"], "ADV NOUN")
    assert dictionary.unmapped == {"prefix": 1}


def test_lift_examples_and_glosses_without_categories(read_lexicon):
    sense = f"""<sense>{create_form("livre", "fr", "gloss")}{create_form("book", "en", "gloss")}
        <example>{create_form("ˈsoma", "sw-fonipa")}{create_form("Soma <span>kitabu</span>.")}
        <translation type="Literal translation">{create_form("Read book.", "en")}</translation>
        <translation>{create_form("Read a book.", "en")}{create_form("Lis.", "fr-CD")}</translation>
        </example><example>{create_form("Untranslated.")}</example></sense>"""
    dictionary = read_lexicon(f"<lift>{create_entry(create_form('kitabu'), sense)}</lift>")
    assert get_examples(dictionary) == [
        ("en", ["Read a book."], ["Soma kitabu."]),
        ("fr", ["Lis."], ["Soma kitabu."]),
    ]
    assert (dictionary.entries, dictionary.glosses) == ({}, {"kitabu": ["book"]})
    assert dictionary.layout == "LIFT, glosses in en, examples translated in en and fr-CD"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            r"\lx mtu \ps n \pl watu \se kiutu \ps adv",
            {"mtu": "NOUN", "watu": "NOUN", "kiutu": "ADV"},
        ),
        (r"\lx na \ps adv \ps prep \va n'", {"na": "ADP ADV", "n'": "ADP ADV"}),
        (
            r"\lx tama \ps n \pl tamara \ps adj \pdl short \pdv tam",
            {"tama": "ADJ NOUN", "tamara": "NOUN", "tam": "ADJ"},
        ),
        (
            r"\lx a \sn 1 \ps n \se b \ps adv \sn 2 \ps adj",
            {"a": "ADJ NOUN", "b": "ADV"},
        ),
        (
            r"\lx a \ps n \sn 1 \se b \sn 1 \ps adv \sn 2 \ps adj",
            {"a": "NOUN", "b": "ADJ ADV"},
        ),
        (r"\lx -na \ps n \lx ki- \ps n \lx -tabu \lc kitabu \ps n", {"kitabu": "NOUN"}),
        (r"\lx a \pn sustantivo \lx b \ps adv \pn nombre", {"a": "NOUN", "b": "ADV"}),
    ],
)
def test_toolbox_forms_get_their_own_part_of_speech(read_lexicon, fields, expected):
    assert get_tags(read_lexicon(fields.replace(" \\", "\n\\"))) == expected


def test_toolbox_examples_and_glosses_without_parts_of_speech(read_lexicon):
    fields = (
        "\\lx mtu \\ge person ; human_being \\gn personne \\xv Mtu |fv{mmoja}\nalikuja. "
        "\\xe One person came. \\xf Une personne est venue. \\xg person one came "
        "\\xv \\xe No sentence. \\xv Untranslated. \\lx -ni \\ge LOC \\xv Nyumbani. \\xe At home."
    )
    dictionary = read_lexicon(fields.replace(" \\", "\n\\"))
    assert get_examples(dictionary) == [
        ("en", ["One person came.", "At home."], ["Mtu mmoja alikuja.", "Nyumbani."]),
        (None, ["Une personne est venue."], ["Mtu mmoja alikuja."]),
    ]
    assert dictionary.examples[0].target.locations == ["line 4", "line 14"]
    assert dictionary.glosses == {"mtu": ["person", "human being"]}


def test_unimorph_lemmas_and_forms(read_lexicon):
    text = "ver\tvisto\tV;V.PTCP;PST\nver\tveo\tV;IND;1;SG\n\nalto\taltas\tFEM;ADJ;PL\n"
    expected = {"ver": "AUX VERB", "veo": "AUX VERB", "visto": "ADJ AUX VERB"}
    assert get_tags(read_lexicon(text)) == expected | {"alto": "ADJ", "altas": "ADJ"}


@pytest.mark.parametrize(
    ("name", "entry_count", "example_counts"),
    [
        ("lift-sango-small.lift", 1, []),
        ("toolbox-bamadaba-head.txt", 183, [76]),
        ("unimorph-bul.tsv", 245, []),
    ],
)
def test_published_lexicons(shared, name, entry_count, example_counts):
    dictionary = read_dictionary(shared / "samples" / name)
    assert len(dictionary.entries) == entry_count
    assert [len(bitext.target.segments) for bitext in dictionary.examples] == example_counts
