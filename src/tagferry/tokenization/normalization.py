"""Text normalization. Each function works on one word or on many, joined by NUL.

Model files hold hashes of normalized words, and store the table of look-alike characters that they
were built with. That table may grow; any other change here needs a new model format version.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from unicodedata import normalize

import numpy as np

from tagferry.core.arrays import IntArray

APOSTROPHES = "'’‘ʼʻ"
LOOK_ALIKES = frozendict(
    dict.fromkeys(APOSTROPHES[1:], "'")
    | dict.fromkeys("\ua78b\ua78c\u02b9\u02bd\u055a\u05f3\u00b4\u2032\uff07", "'")
    | dict.fromkeys("“”„‟\u05f4", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff\u061c\u0640", "")
    # Persian yeh, kaf and digits as the Arabic ones.
    | dict(zip("\u06cc\u06a9۰۱۲۳۴۵۶۷۸۹", "\u064a\u0643٠١٢٣٤٥٦٧٨٩", strict=True))
    # A comma below as a cedilla (Romanian), and the two schwas.
    | dict(zip("ȘșȚț\u0326Ǝǝ", "ŞşŢţ\u0327Əə", strict=True))
)
"""The replacement of each non-ASCII character that readers cannot tell from it."""

# Marks that writers often omit: accents, tones and stress, Hebrew points and Arabic vowels.
# The vowel signs of Indic scripts are mandatory, and stay.
_OPTIONAL_MARK = re.compile("[\u0300-\u036f\u1dc0-\u1dff\u0591-\u05bd\u064b-\u0652]")
_EDGE_JOINER = re.compile(r"['-](?:(?<=\w.)(?![^\0])|(?<![^\0].)(?=\w))")


class Normalizer:
    """Removes the differences that no reader sees: normal form, look-alikes, invisible marks."""

    def __init__(self, look_alikes: Mapping[str, str]) -> None:
        self.look_alikes = frozendict(look_alikes)
        self._pattern = re.compile(
            f"[{re.escape(''.join(look_alikes))}]" if look_alikes else "(?!)"
        )

    def normalize_text(self, text: str) -> str:
        """Return the text in NFC, with look-alike characters replaced."""
        if text.isascii():
            return text
        return normalize("NFC", self._pattern.sub(lambda match: self.look_alikes[match[0]], text))

    def fold_case(self, text: str) -> str:
        """Return the normalized text in lower case. Words that fold alike are one word type."""
        return lower_case(self.normalize_text(text))


DEFAULT_NORMALIZER = Normalizer(LOOK_ALIKES)
normalize_text, fold_case = DEFAULT_NORMALIZER.normalize_text, DEFAULT_NORMALIZER.fold_case


def lower_case(text: str) -> str:
    """Return the text in lower case, without the second dot that Python gives Turkish İ."""
    return text.replace("İ", "i").lower()


def find_unfolded_index(word: str, folded_length: int) -> int:
    """Return the length of the longest start of a word that folds to `folded_length` characters."""
    for index in range(len(word)):
        if len(fold_case(word[: index + 1])) > folded_length:
            return index
    return len(word)


def strip_diacritics(folded: str) -> str:
    """Remove the optional marks of a folded word, and a hyphen or an apostrophe at its edge."""
    return _EDGE_JOINER.sub("", _OPTIONAL_MARK.sub("", normalize("NFD", folded)))


def join_words(words: Sequence[str]) -> str:
    """Return the words as one string, each followed by NUL."""
    text = "\0".join([*words, ""])
    if text.count("\0") == len(words):
        return text
    return join_words([word.replace("\0", "\ufffd") for word in words])


def map_words(transform: Callable[[str], str], words: Sequence[str]) -> list[str]:
    """Transform many words in one call, which is several times faster than a loop."""
    return transform(join_words(words)).split("\0")[:-1]


def to_code_points(text: str) -> IntArray:
    """Return the text as an array that a kernel can read."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.dtype("<u4"))
