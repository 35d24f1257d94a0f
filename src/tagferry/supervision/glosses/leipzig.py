"""What grammatical labels say about a word's class.

The labels are those of the Leipzig Glossing Rules, and other common abbreviations. The weights are
model-written estimates, from how Universal Dependencies defines its tags.
"""

import re
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray
from tagferry.core.tagset import UPOS


class LabelClass(NamedTuple):
    """Labels that are the same evidence."""

    rank: int
    """In a gloss with no lexical part, the class of lowest rank decides."""
    standalone: FloatArray
    """The UPOS probabilities of a word whose whole gloss is such a label."""
    affixed: FloatArray
    """The factor on each UPOS tag of a lexical stem that carries such a label."""


type _Weights = dict[str, float]
_VERBAL: _Weights = {"VERB": 25, "AUX": 15}
_NOMINAL: _Weights = {"NOUN": 4, "PROPN": 4, "PRON": 3}
_CLASSES: tuple[tuple[str, _Weights, _Weights], ...] = (
    ("INTERJ INTJ EXCL EXCLAM HES HESIT FILL FILLER IDEO IDPH ONOM", {"INTJ": 8, "ADV": 1}, {}),
    ("PN NAME TOPN", {"PROPN": 1}, {"PROPN": 12}),
    ("AUX COP EXIST EXST", {"AUX": 8, "VERB": 2, "PART": 1}, _VERBAL),
    ("DEM PROX DIST MED ANA ANAPH", {"DET": 5, "PRON": 5, "ADV": 1}, {"DET": 3, "PRON": 3}),
    ("PRO PRON", {"PRON": 1}, {"PRON": 12}),
    ("CONJ COORD CNJ DISJ", {"CCONJ": 8, "SCONJ": 2}, {}),
    ("COMP COMPZ SUB SUBORD SBRD PURP CONC CSL REAS TEMP", {"SCONJ": 8, "PART": 1}, {"VERB": 4}),
    ("REL RELZ", {"SCONJ": 4, "PRON": 4, "PART": 1}, {"VERB": 4}),
    ("ART DEF INDF INDEF DET SPEC", {"DET": 8, "PRON": 1}, _NOMINAL),
    ("COND CVB CONV SEQ DS SS", {"SCONJ": 6, "PART": 2, "AUX": 2}, _VERBAL),
    ("NMLZ NMZ NOMZ NMLZR AGT", {"SCONJ": 4, "PART": 4, "NOUN": 1}, {"NOUN": 6, "VERB": 3}),
    ("ADVZ ADVZR ADV", {"PART": 3, "ADV": 3, "SCONJ": 1}, {"ADV": 8}),
    ("ADJZ ADJ ATTR ATR", {"PART": 3, "ADP": 2, "SCONJ": 1}, {"ADJ": 4}),
    (
        "PST PAST PRS PRES FUT NPST NFUT AOR PFV IPFV IMPF IPF PF PRF PERF PROG CONT DUR HAB "
        "COMPL INCH INCEP ITER RES STAT IND IRR REAL SBJV SUBJ OPT IMP JUSS HORT POT DES DESID "
        "INF PTCP GER PASS ANTIP CAUS APPL MID TR INTR FV TAM ASP",
        {"AUX": 6, "PART": 3, "VERB": 1, "ADV": 0.5},
        _VERBAL,
    ),
    ("REFL RECP RECIP LOG", {"PRON": 8, "PART": 1}, {"VERB": 4, "PRON": 4}),
    ("1 2 3 INCL", {"PRON": 8, "DET": 1, "AUX": 0.5}, {}),
    ("POSS", {"PRON": 4, "ADP": 3, "DET": 2, "PART": 1}, {"NOUN": 6, "PRON": 3, "DET": 3}),
    ("SBJ OBJ", {"PRON": 5, "ADP": 3, "PART": 1}, {"VERB": 2}),
    ("NEG PROH", {"PART": 6, "ADV": 2, "AUX": 2}, {"VERB": 4, "AUX": 4}),
    (
        "NOM ACC ERG ABS DAT GEN LOC ALL ABL INS INST INSTR COM COMIT BEN OBL ESS LAT EL ELAT ILL "
        "INE INESS PERL SIM ASSOC PREP POSTP ADP",
        {"ADP": 8, "PART": 1.5, "SCONJ": 0.5},
        _NOMINAL,
    ),
    ("CLF CL CLASS", {"NOUN": 5, "PART": 2, "DET": 1}, {"NUM": 3, "NOUN": 2}),
    (
        "TOP FOC EMPH EMP Q INT INTERR QUOT EVID EV REP HSY MIR DECL ASRT AFF PTCL PRT PTC PART "
        "DM DISC ADD RESTR CONTR VOC HON LNK LINK",
        {"PART": 8, "ADV": 1.5, "AUX": 1, "SCONJ": 0.5},
        {},
    ),
    ("SG PL DU PAUC COLL M F N AUG DIM", {"DET": 3, "PART": 3, "PRON": 2}, {"NOUN": 1.5}),
)
_FUNCTION_WORD: _Weights = {
    "PART": 3, "ADP": 2, "AUX": 2, "PRON": 2, "SCONJ": 2, "DET": 1, "ADV": 1, "CCONJ": 1,
}  # fmt: skip
_HOMOGRAPH = re.compile(
    "add|all|art|com|cont|des|dim|disc|du|el|fill|filler|ill|link|log|mid|name|nom|part|pass|past|"
    "pro|real|rep|sim|sub|top|class|[nmfq]",
    re.IGNORECASE,
)
"""Labels that are also words of a source language, and so count only in capitals."""
_PERSON = re.compile(r"[123](?:sg|pl|du|s|p|d)?[a-z]{0,4}", re.IGNORECASE)


def create_upos_row(weights: _Weights, default: float = 0) -> FloatArray:
    """Return a row with a column for each UPOS tag."""
    return np.array([weights.get(tag, default) for tag in UPOS.labels], np.float32)


def _create_class(rank: int, standalone: _Weights, affixed: _Weights) -> LabelClass:
    row = create_upos_row(standalone)
    return LabelClass(rank, row / row.sum(), create_upos_row(affixed, 1))


_CLASS_BY_LABEL = frozendict(
    {
        label: _create_class(rank, standalone, affixed)
        for rank, (labels, standalone, affixed) in enumerate(_CLASSES)
        for label in labels.split()
    }
)
_OTHER_LABEL = _create_class(len(_CLASSES), _FUNCTION_WORD, {})


def classify_label(element: str) -> LabelClass | None:
    """Return the class of one element of a gloss, or None if it is lexical."""
    if _PERSON.fullmatch(element):
        return _CLASS_BY_LABEL[element[0]]
    if element[0].isdigit() or (element.isupper() and element != "I"):
        return _CLASS_BY_LABEL.get(element.strip("0123456789"), _OTHER_LABEL)
    return None if _HOMOGRAPH.fullmatch(element) else _CLASS_BY_LABEL.get(element.upper())
