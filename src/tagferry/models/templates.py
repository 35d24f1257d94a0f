"""Feature templates. An attribute of a word type becomes a feature in each slot that uses it.

Model files store hashes of attributes. New ones may be appended, but a change to an existing one
needs a new model format version.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum


class Slot(IntEnum):
    """A position in the window around the token that is being tagged."""

    SELF = 0
    MEDIAL = 1
    """The token itself, where a capital letter is informative."""
    INITIAL = 2
    """The token itself, at the start of a sentence or a quotation."""
    PREVIOUS = 3
    NEXT = 4
    SECOND_PREVIOUS = 5
    SECOND_NEXT = 6


class Attribute(IntEnum):
    """A property of a word type."""

    BIAS = 0
    WORD = 1
    STRIPPED_WORD = 2
    """The word without diacritics."""
    SUFFIX1 = 3
    SUFFIX2 = 4
    SUFFIX3 = 5
    SUFFIX4 = 6
    SUFFIX5 = 7
    PREFIX1 = 8
    PREFIX2 = 9
    PREFIX3 = 10
    PREFIX4 = 11
    PREFIX5 = 12
    SHAPE = 13
    LENGTH = 14
    CAPITAL = 15
    DIGIT = 16
    HYPHEN = 17
    KIND = 18
    BOUNDARY = 19
    """Holds only for `BOUNDARY_WORD`."""
    CLUSTER = 20
    COARSE_CLUSTER = 21
    CASE_PROFILE = 22
    """Whether the word is capitalized, together with how often its type is."""
    CAPITALIZED_WORD = 23
    ENTRY = 24
    """The word's dictionary entry."""
    CAPITALIZED_ENTRY = 25


class WordKind(IntEnum):
    """The classes of characters that a word consists of."""

    WORD = 0
    WITH_DIGITS = 1
    NUMBER = 2
    SYMBOL = 3
    SIGN = 4
    """Punctuation to Unicode, but read out as a word: `%`, `&`."""
    PUNCTUATION = 5


type Templates = Mapping[Attribute, Sequence[Slot]]
ATTRIBUTE_COUNT = len(Attribute)
SLOT_COUNT = len(Slot)
BOUNDARY_WORD = ""
"""The word that pads both ends of a sentence."""
