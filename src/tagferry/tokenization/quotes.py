"""Telling an apostrophe at a word's edge (Hausa `'yan`) from a quotation mark (`'yes'`).

An edge apostrophe is a quotation mark if it has a partner in its sentence.
"""

from collections.abc import Set

from tagferry.core.arrays import IntArray
from tagferry.kernels.compile import inner
from tagferry.tokenization.characters import QUOTES, compile_pattern
from tagferry.tokenization.normalization import fold_case

# The bits of a chunk's flags. The lower ones are those of `sentences`.
OPENS_QUOTATION, CLOSES_QUOTATION, MAY_BE_LETTER = 1 << 16, 1 << 17, 1 << 18

_match_opening = compile_pattern(
    rf"""[\p{{Ps}}\p{{Pi}}"„]*? ([{QUOTES}] \p{{L}} [\w{QUOTES}\-]*)"""
).match
_match_closing = compile_pattern(rf"(?r) (\w*) [{QUOTES}] [\p{{P}}--[{QUOTES}]]* $").match


def compute_quote_flags(chunk: str, apostrophe_words: Set[str]) -> int:
    """Return the flags for the apostrophes at the edges of a chunk."""
    if "'" not in chunk and "’" not in chunk and "‘" not in chunk:
        return 0
    flags = 0
    if opening := _match_opening(chunk):
        flags |= OPENS_QUOTATION * (fold_case(opening[1]) not in apostrophe_words)
        flags |= MAY_BE_LETTER * (not opening[1][1].isupper())
    if closing := _match_closing(chunk):
        flags |= CLOSES_QUOTATION * (fold_case(f"{closing[1]}'") not in apostrophe_words)
        flags |= MAY_BE_LETTER * bool(closing[1])
    return flags


@inner
def pair_quotes(flags: IntArray, is_sentence_start: IntArray) -> None:
    """Clear `MAY_BE_LETTER` for each chunk whose apostrophe has a partner in its sentence."""
    opening = -1
    for chunk in range(len(flags)):
        if is_sentence_start[chunk]:
            opening = -1
        if flags[chunk] & OPENS_QUOTATION:
            opening = chunk
        if flags[chunk] & CLOSES_QUOTATION and opening >= 0:
            flags[opening] &= ~MAY_BE_LETTER
            flags[chunk] &= ~MAY_BE_LETTER
            opening = -1
