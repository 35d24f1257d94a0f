"""The part-of-speech labels that dictionaries commonly use, and their UPOS tags.

The table covers Wiktionary, UniMorph, the Multi-Dictionary Formatter and the 58 standard categories
of FieldWorks (GOLDEtic.xml in liblcm): their ids, and their names and abbreviations in English,
French, Indonesian, Portuguese, Russian and Spanish.
"""

import re
import unicodedata
from functools import lru_cache

from tagferry.core.tagset import UPOS_TAGS

# Dictionaries do not distinguish auxiliaries from verbs, nor one kind of conjunction from the
# other. Letter case, diacritics, spaces, periods and inner hyphens are ignored.
_LABELS_BY_TAGS = {
    "ADJ": "a, adjective, adjectif, adjetivo, adjectivo, adjektiva, adnominal, adj noun, adj verb, "
    "прил, прилагательное",
    "ADJ DET": "prenoun, pren, prenome",
    "ADJ DET PRON": "quant, quantifier, quantificateur, quantificador, квантиф, квантификатор, "
    "pro-adjective, pro-adj, pro-adjetivo",
    "ADJ NUM": "ordinal, ordinal number, ordinal numeral, ordnum, num.ord, numeral ordinal, "
    "пор.числ, порядковое числительное",
    "ADJ ADV NUM": "multiplicative numeral, multipnum, num.mult, nummulti, numeral multiplicatif, "
    "numeral multiplicativo, кратн.числ, кратное числительное, distributive numeral, distrnum, "
    "num.distr, numeral distributif, numeral distributivo, разд.числ, разделительное числительное",
    "ADJ AUX VERB": "participle, ptcp, participe, participio, v.ptcp, прич, причастие",
    "ADP": "prep, preposition, post, postp, postposition, adpos, adposition, ambiposition, "
    "circumpos, preposicion, preposicao, postposicion, posposicion, posposicao, adposicion, "
    "adposicao, прилог, послелог, предл, предлог",
    "ADP ADV PART": "verbal particle, verbprt, partic.verb, prtverb, particule verbale, "
    "particula verbal, гл.част, глагольная частица",
    "ADV": "adverb, adverbe, adverbio, adverbia, нареч, наречие, pro-adverb, pro-adv",
    "ADV AUX PART": "preverb",
    "ADV DET PRON": "pro-form, proforme, proforma, местоименное слово, interrog, interrogative, "
    "interrogatif, interrogativo, interrogative pro-form, prointerrog, proforma interrogativa, "
    "вопросительное местоименное слово",
    "AUX": "auxiliary, auxiliary verb, auxiliaire, auxiliar, verbo auxiliar, modal, modal verb",
    "AUX VERB": "v, vb, vd, vi, vt, vtr, vintr, v.bi-tr, verb, verba, verbe, verbo, гл, глагол, "
    "дитр.гл, дитранзитивный глагол, переходный глагол, непереходный глагол, converb, v.cvb, "
    "cop, v.cop, copula, copula verb, copulative, copulative verb, verbe copulatif, "
    "verbo copulativo, гл.-связ, глагол-связка",
    "AUX NOUN VERB": "v.msdr, ger, gerund, gerundif, gerundio",
    "AUX PART PRON VERB": "existential marker, existmrkr, marq.exist, marcexist, "
    "marqueur existentiel, marcador existencial, экз.марк",
    "CCONJ": "coordinating conjunction, coordinating connective, coordconn, conn.coord, conjcoor, "
    "connecteur coordonnant, conectivo coordenativo, соч.союз, сочинительный союз, "
    "correlative connective, correlconn, conn.correl, concorr, connecteur correlatif, "
    "conjuncao correlativa, парн.союз, парный союз",
    "CCONJ SCONJ": "conj, conjunction, conn, connective, conjonction, conjuncion, conjuncao, "
    "connecteur, conectivo, союз",
    "DET": "determiner, determinant, determinante, опр, определитель, art, article, articulo, "
    "artigo, арт, артикль, def, indf, art.def, art.indef, artindf, опр.арт, неопр.арт, "
    "определенный артикль, неопределенный артикль",
    "DET PRON": "dem, demonstrative, demonstratif, demostrativo, demonstrativo, указат, "
    "указательное слово, poss, possessive, possessif, posesivo, possessivo, possessive pronoun, "
    "pron.poss, pronom possessif, pronombre posesivo, pronome possessivo, прит.мест, "
    "притяжательное местоимение",
    "INTJ": "interj, interjection, excl, exclamation, interjeccion, interjeicao, межд, междометие",
    "NOUN": "n, nn, nm, nf, nom, nominal, nomina, nombre, nome, sus, subs, subst, substantive, "
    "substantif, substantiv, sustantivo, substantivo, verbal noun, имя, сущ, существительное, "
    "classifier, clf, counter, clasif, clasificador, classificateur, classificador, penggolong, "
    "сч.сл, классификатор, noun classifier, nclf, clfnom, classificateur nominal, "
    "classificador nominal",
    "NOUN NUM": "partitive numeral, partnum, num.fract, numpar, numeral fractionnaire, "
    "numeral partitivo, дробн.числ, дробное числительное",
    "NUM": "numeral, number, numero, числ, числительное, cardinal, cardinal numeral, cardnum, "
    "num.card, numcar, numeral cardinal, кол.числ, количественное числительное",
    "PART": "particle, prt, ptcl, partic, particule, particula, част, частица, nominal particle, "
    "nomprt, partic.nom, prtnom, particule nominale, particula nominal, ном.част, "
    "номинативная частица, q, question particle, partic.interr, particule interrogative, "
    "marcador interrogativo, вопросительная частица",
    "PART PRON": "expl, expletive, expletif, expletivo, форм.сл, формальное слово",
    "PRON": "pro, pronoun, pronom, pronombre, pronome, pronomina, мест, местоимение, pers, "
    "pron.pers, pronpes, личн.мест, личное местоимение, pron.int, indfpro, pron.indef, pronindf, "
    "неопр.мест, неопределенное местоимение, emph, pron.emph, pronenf, эмф.мест, "
    "эмфатическое местоимение, refl, pro.refl, pron.refl, возвр.мест, возвратное местоимение, "
    "recp, pron.rec, pronrecp, взаимн.мест, взаимное местоимение, relpro, pron.rel, относ.мест, "
    "относительное местоимение",
    "PRON SCONJ": "rel",  # A relativizer in English, and a relative pronoun in Spanish.
    "PROPN": "name, proper noun, proper name, nprop, npr, nom propre, nombre propio, nome proprio, "
    "собств, имя собственное",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction, subordinating connective, subordconn, conn.subord, "
    "consub, connecteur subordonnant, conectivo subordenativo, подч.союз, подчинительный союз, "
    "comp, complementizer, compltr, conjcom, complementeur, complementizador, изъясн.союз, "
    "изъяснительный союз, adverbializer, advlizer, advlizr, adverbialisateur, adverbializador, "
    "relativizer, relativis, reltvzr, relativiseur, relativizador, отн.союз, относительный союз",
    "SYM": "symbol",
}
# Words that narrow a label without changing its tags, as in "transitive verb" or "n. f.".
_QUALIFIER = re.compile(
    r"\b((in|di|bi)?tr(ans(iti(ve|f|vo))?)?|i|t|m|f|masc(uline?)?|fem(inine?)?|neut(er)?|pl(ural)?"
    r"|sg|common|count|mass|(ir)?regular|stative|personal|pessoal|personnel|reflechi"
    r"|(reflex|relat|interrogat)i(ve|f|vo)|(in)?defini(te|do)?|independente?"
    r"|emphati(c|que)|enfatico|recipro(cal|que|co)|demonstrative(?= )|possessive(?= )|cl(ass)?)\b"
)
# Parentheses and digits hold details, such as a noun class: "n (9/10)", "n 5/6", "Verbo2".
_DETAIL = re.compile(r"(?<=.)\(.*\)| - .*|\d+[ab]?(/\d+)*|[._()]|(?<=[\w.])-(?=\w)")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_DIACRITIC = re.compile("[\u0300-\u036f]")


def _normalize_label(label: str) -> str:
    """Return a label's words, without letter case, diacritics and details."""
    decomposed = unicodedata.normalize("NFD", _CAMEL_CASE_BOUNDARY.sub(" ", label).casefold())
    return " ".join(_DETAIL.sub(" ", _DIACRITIC.sub("", decomposed)).split())


_TAGS_BY_LABEL = frozendict(
    {tag.lower(): (tag,) for tag in UPOS_TAGS}
    | {
        _normalize_label(label).replace(" ", ""): tuple(tags.split())
        for tags, labels in _LABELS_BY_TAGS.items()
        for label in labels.split(", ")
    }
)


@lru_cache(maxsize=10_000)
def get_upos_tags(label: str) -> tuple[str, ...]:
    """Return the UPOS tags that a common label allows, or () for an unknown label."""
    words = _normalize_label(label)
    exact = _TAGS_BY_LABEL.get(words.replace(" ", ""))
    return exact or _TAGS_BY_LABEL.get(_QUALIFIER.sub("", words).replace(" ", ""), ())
