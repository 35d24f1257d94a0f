"""Character classes by Unicode property, as fragments of `regex` patterns in version 1 syntax."""

import regex

from tagferry.tokenization.normalization import APOSTROPHES

QUOTES = "'’‘"
"""The apostrophes that may be quotation marks. The others are letters in Unicode."""
TSHEG = "\u0f0b"
"""The Tibetan syllable delimiter."""
ETHIOPIC_STOP = "\u1361\u1361"
"""Two Ethiopic word spaces: the usual way to type the full stop U+1362."""

LETTER = r"[\p{L}\p{M}\p{Cf}\p{Word_Break=ALetter}\p{Word_Break=Hebrew_Letter}]"
"""A word character other than a digit. It includes tone letters and Armenian emphasis marks."""
UNSPACED = r"[[\p{lb=SA}\p{lb=ID}\p{lb=CJ}\p{lb=AK}\p{Han}\p{Hiragana}\p{Katakana}]&&[\p{L}\p{Nl}]]"
"""A letter of a script that writes no space between words."""
HYPHEN = r"[\-\u2010\u2011]"
CLITIC_JOINER = rf"[{HYPHEN}{APOSTROPHES}\ua78c]"
OPENER = r"""[\p{Ps}\p{Pi}"¿¡]"""
CLOSER = r"""[\p{Pe}\p{Pf}\p{Pi}"'\p{Cf}]"""
STOP = r"[\p{Sentence_Terminal}…\u037e[\p{Terminal_Punctuation}&&\p{Tibetan}]]"
"""Punctuation that may end a sentence."""


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """Compile a verbose pattern that may nest and intersect character classes."""
    return regex.compile(pattern, regex.V1 | regex.VERBOSE)


find_unspaced = compile_pattern(UNSPACED).search
match_plain_chunk = compile_pattern(
    rf"""([{OPENER}--[{QUOTES}]]?) ([{LETTER}--{UNSPACED}]++)
    ([\p{{Terminal_Punctuation}}\p{{Pe}}\p{{Pf}}"--[{QUOTES}]]?)
    ([\p{{Pe}}\p{{Pf}}"--[{QUOTES}]]?)"""
).fullmatch
"""Matches one word of a spaced script, with at most one mark before it and two after it."""
