"""What the readers return, whatever the format of the file.

Tag masks refer to the tag set of the `ReadOptions` that the file was read with. Those of a bitext's
source side are always UPOS.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from typing import overload

from tagferry.core.corpus import Corpus


@dataclass(frozen=True)
class NumberedLocations(Sequence[str]):
    """Locations such as "line 12", formatted on demand so that a large text stores no strings."""

    unit: str
    numbers: Sequence[int]

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> NumberedLocations: ...
    def __getitem__(self, index: int | slice) -> str | NumberedLocations:
        if isinstance(index, slice):
            return NumberedLocations(self.unit, self.numbers[index])
        return f"{self.unit} {self.numbers[index]}"


@dataclass(frozen=True)
class Text:
    """A sequence of segments (sentences, lines or verses) in one language."""

    name: str
    """The file as the user named it, for messages."""
    segments: list[str]
    """Unnormalized text without line feeds. An empty string is a missing segment."""
    words: list[list[str]] | None = None
    """Each segment's syntactic words, where the file is tokenized."""
    tag_masks: list[list[int]] | None = None
    """Each word's allowed tags (the full mask if it has none), where the file has any tags."""
    locations: Sequence[str] | None = None
    """Where each segment is ("MRK 1:4", "line 12"), unless segment n is on line n."""
    layers: Mapping[str, list[list[str]]] = frozendict()
    """Further values for each word, by the layer names of `core.corpus`."""
    language: str | None = None
    """The language code that the file states, if any."""
    layout: str = ""
    """The format and the columns or tiers that it was read as, for the summary of a build."""

    def get_location(self, index: int) -> str:
        """Return where the user finds a segment in the file."""
        return self.locations[index] if self.locations else f"line {index + 1}"

    def to_corpus(self) -> Corpus:
        """Intern the words and layers of a tokenized text."""
        return Corpus.from_sentences(self.words or [], **self.layers)


@dataclass(frozen=True)
class Bitext:
    """Two texts of the same length, whose segments translate each other."""

    source: Text
    target: Text
    skipped: Counter[str] = field(default_factory=Counter)
    """How many segments the reader dropped, by reason ("verse missing on one side")."""
    repaired: Counter[str] = field(default_factory=Counter)
    """How many segments the reader paired anew, by reason ("numbered differently")."""
    links: list[list[tuple[int, int]]] | None = None
    """Each pair's (source word, target word) links, where another aligner made them."""
    has_fixed_pairing: bool = False
    """Whether each translation is attached to its sentence, so the sides cannot be shifted."""


@dataclass(frozen=True)
class Dictionary:
    """The tags that a dictionary gives each form, and its other evidence."""

    name: str
    entries: dict[str, int]
    """Tag masks by form, spelled as in the file."""
    unmapped: Counter[str] = field(default_factory=Counter)
    """Labels that map to no tag, with their counts."""
    glosses: Mapping[str, list[str]] = frozendict()
    """The glosses of each form that has any."""
    examples: tuple[Bitext, ...] = ()
    """Example sentences, as one bitext for each language of translation."""
    layout: str = ""
    """The format and the columns that it was read as, for the summary of a build."""


@cache
def is_sentence_type(kind: type) -> bool:
    """Return whether a type can hold words in order. A string, a mapping and a set cannot."""
    return issubclass(kind, Iterable) and not issubclass(kind, str | Mapping | Set)
