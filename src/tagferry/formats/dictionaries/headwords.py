"""Headwords as dictionaries print them: with alternatives, homograph numbers and remarks."""

import re
from collections.abc import Sequence

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
_NOTATION = re.compile(rf"[,;/~(1-9{_RAISED_DIGITS}]")
_REMARK = re.compile(r"(?<=\S) +\([^()]*\)(?!\w)")
_ALTERNATIVE_SEPARATOR = re.compile(r" *[,;/~] *")
_RAISED_NUMBER = re.compile(rf"(?<=[^\d\s{_RAISED_DIGITS}]{{2}}) ?[{_RAISED_DIGITS}]{{1,2}}$")
_TONE_NUMBER = re.compile(rf"[{_RAISED_DIGITS}]\w")
_PLAIN_NUMBER = re.compile(r"(\D{2,}?)( ?)[1-9]")
_MIN_TONAL_WORD_COUNT = 20
_MAX_ENDING_LENGTH = 3
_MIN_LIST_SHARE = 0.002


def parse_headwords(cells: Sequence[str]) -> dict[str, list[str]]:
    """Return the forms of each cell that is more than one plain form.

    "perro, perra" is two forms, and "banco²", "banco (2)" and "perro (m.)" are one each. Digits
    are kept where the list uses them for tones.
    """
    marked = set(filter(_NOTATION.search, cells))
    has_tones = _has_tone_numbers(marked, len(cells))
    lists = {cell: _split_alternatives(_REMARK.sub("", cell)) for cell in marked}
    has_lists = sum(len(parts) > 1 for parts in lists.values()) >= _MIN_LIST_SHARE * len(cells)
    forms = {}
    for cell, parts in lists.items():
        # Where lists are rare, unrelated words are a phrase, as in "ready, set, go".
        if not has_lists and any(part[:3] != parts[0][:3] for part in parts):
            continue
        if not has_tones:
            parts = [_strip_homograph_number(part, marked) for part in parts]
        if parts != [cell]:
            forms[cell] = parts
    return forms


def _has_tone_numbers(marked: set[str], word_count: int) -> bool:
    raised = [cell for cell in marked if any(digit in cell for digit in _RAISED_DIGITS)]
    numbered_count = sum(cell[-1].isdigit() for cell in marked)
    return 4 * sum(bool(_TONE_NUMBER.search(cell)) for cell in raised) > max(len(raised), 1) or (
        word_count >= _MIN_TONAL_WORD_COUNT and 2 * numbered_count > word_count
    )


def _strip_homograph_number(form: str, marked: set[str]) -> str:
    # A plain digit may be part of the word, as in "mp3", unless it counts up from 1.
    match = _PLAIN_NUMBER.fullmatch(form)
    if match and {f"{match[1]}{match[2]}1", f"{match[1]}{match[2]}2"} <= marked:
        return match[1]
    return _RAISED_NUMBER.sub("", form)


def _split_alternatives(cell: str) -> list[str]:
    """Split a list of single words. A phrase with a comma, "1,000" and "km/h" stay whole."""
    first, *others = _ALTERNATIVE_SEPARATOR.split(cell)
    if not all(
        part and " " not in part and part.lstrip("-")[:1].isalpha() for part in (first, *others)
    ):
        return [cell]
    if " " not in cell and len(first) <= 2:
        return [cell]
    return [first, *(part for part in others if not _is_ending(part, first))]


def _is_ending(part: str, word: str) -> bool:
    """Return whether a part only replaces the end of a word, as in "bueno, na" and "amigo/a"."""
    if part.startswith("-"):
        return True
    is_short = len(part) <= _MAX_ENDING_LENGTH and len(part) + 1 < len(word)
    return is_short and word[:-1].endswith(part[:-1])
