import pytest

from tagferry.formats.common_labels import get_upos_tags

# Each standard category of FieldWorks: English name, abbreviation, and a tag that it must allow.
FIELDWORKS_CATEGORIES = """
Adjective adj ADJ; Adposition adp ADP; Postposition post ADP; Preposition prep ADP; Adverb adv ADV;
Classifier clf NOUN; Noun classifier nclf NOUN; Connective conn CCONJ;
Coordinating connective coordconn CCONJ; Correlative connective correlconn CCONJ;
Subordinating connective subordconn SCONJ; Adverbializer advlizer SCONJ; Complementizer comp SCONJ;
Relativizer rel SCONJ; Determiner det DET; Article art DET; Definite article def DET;
Indefinite article indf DET; Demonstrative dem DET; Quantifier quant DET; Numeral num NUM;
Cardinal numeral cardnum NUM; Distributive numeral distrnum NUM;
Multiplicative numeral multipnum ADV; Ordinal numeral ordnum ADJ; Partitive numeral partnum NUM;
Existential marker existmrkr VERB; Expletive expl PRON; Interjection interj INTJ; Noun n NOUN;
Nominal nom NOUN; Gerund ger VERB; Proper Noun nprop PROPN; Substantive subs NOUN;
Participle ptcp VERB; Particle prt PART; Nominal particle nomprt PART; Question particle q PART;
Verbal particle verbprt PART; Prenoun prenoun ADJ; Preverb preverb ADV; Pro-form pro-form PRON;
Interrogative pro-form interrog PRON; Pro-adjective pro-adj ADJ; Pro-adverb pro-adv ADV;
Pronoun pro PRON; Indefinite pronoun indfpro PRON; Personal pronoun pers PRON;
Emphatic pronoun emph PRON; Possessive pronoun poss PRON; Reflexive pronoun refl PRON;
Reciprocal pronoun recp PRON; Relative pronoun relpro PRON; Verb v VERB; Copulative verb cop AUX;
Ditransitive verb vd VERB; Intransitive verb vi VERB; Transitive verb vt VERB
"""


def test_every_fieldworks_category_is_mapped_by_name_id_and_abbreviation():
    rows = [row.strip().rsplit(" ", 2) for row in FIELDWORKS_CATEGORIES.split(";")]
    assert len(rows) == 58
    for name, abbreviation, tag in rows:
        for label in (name, name.title().replace(" ", ""), abbreviation):
            assert tag in get_upos_tags(label), label


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Copulative", "AUX VERB"),
        ("InterrogativeProform", "ADV DET PRON"),
        ("Pronom réfléchi", "PRON"),
        ("Artículo indefinido", "DET"),
        ("Verbo bitransitivo", "AUX VERB"),
        ("Определённый артикль", "DET"),
        ("гл.-связ", "AUX VERB"),
        ("n. f.", "NOUN"),
        ("n (9/10)", "NOUN"),
        ("Demonstrativo1", "DET PRON"),
        ("Irregular Verb - li", "AUX VERB"),
        ("adj_noun", "ADJ"),
        ("sconj", "SCONJ"),
    ],
)
def test_labels_in_other_languages_and_with_details(label, expected):
    assert get_upos_tags(label) == tuple(expected.split())


@pytest.mark.parametrize("label", ["", "pos", "ideophone", "suffix", "-v", "Noun prefix", "n v"])
def test_unknown_labels_have_no_tags(label):
    assert get_upos_tags(label) == ()
