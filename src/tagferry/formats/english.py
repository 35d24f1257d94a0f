"""Recognize a column of English glosses by the frequent words in it."""

import re
from collections.abc import Sequence

_COMMON_WORDS = frozenset(
    """
    a about after again all also always am an and animal any are arm as ask at back bad be because
    become before big bird black blood boat body bone book boy bread bring brother burn but buy by
    call can carry cat child cloth cold come cook cow cry cut day dead dog door down drink dry ear
    earth eat egg eye face fall far father few field find fire first fish five flower fly food foot
    for four friend from fruit girl give go goat good grass great green ground hair hand have he
    head hear heart heavy her here high him his hit hold horse hot house how i if in into is it
    kill kind know large leaf leg light like little live long look love make man many me meat milk
    money moon more mother mountain mouth much my name near new night no nose not now of off often
    old on one only open or other our out over people person place plant play put rain read red
    river road root run salt say sea see seed she short sing sister sit skin sky sleep small snake
    so some someone something speak stand star stone sun tail take that the their them then there
    they thing think this three throw time to today tongue tooth tree two type under up us used
    very village walk want wash water we what when where which white who why wife wind with woman
    wood word work write year yes you your
    """.split()  # noqa: SIM905
)


def is_common_english_word(word: str) -> bool:
    """Return whether a word is among the 250 or so that English glosses use most."""
    return word.lower() in _COMMON_WORDS


def compute_english_share(cells: Sequence[str]) -> float:
    """Return the share of cells with a frequent English word, or that word with a final s."""
    words = (re.findall(r"[^\W\d_]+", cell.lower()) for cell in cells)
    return sum(any(map(_is_distinctive, cell)) for cell in words) / max(len(cells), 1)


def _is_distinctive(word: str) -> bool:
    # Shorter words, such as "a" and "no", occur in many languages.
    if len(word) < 3:
        return word in ("to", "of")
    return word in _COMMON_WORDS or (len(word) > 3 and word.removesuffix("s") in _COMMON_WORDS)
