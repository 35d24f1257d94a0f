"""The content of an interlinear file, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(slots=True)
class Word:
    """A word as the linguist split it. An empty string is no value."""

    form: str
    gloss: str = ""
    label: str = ""
    """The part of speech that the linguist assigned to the word. It is never a guess."""
    stem_label: str = ""
    """The part of speech that follows from the categories of the word's morphemes."""

    @property
    def known_label(self) -> str:
        """The assigned part of speech, else the one that follows from the morphemes."""
        return self.label or self.stem_label


@dataclass(slots=True)
class Sentence:
    """A sentence or an utterance."""

    location: str
    """Where the user finds it, for messages."""
    text: str
    words: list[Word] = field(default_factory=list)
    """Empty if the file does not split this sentence into words."""
    translations: dict[str, str] = field(default_factory=dict)
    """Free translations, by the keys of `Document.translation_languages`."""


class TaggedWord(NamedTuple):
    """A word with the label to write."""

    form: str
    label: str
    is_guess: bool = True
    """False for a label that a person confirmed, which is written as an assigned label."""


@dataclass
class Document:
    """An interlinear file that has been read."""

    name: str
    """The file as the user named it, for messages."""
    sentences: list[Sentence]
    layout: str
    """The format, and the tiers that were read in each role."""
    translation_languages: Mapping[str, str | None]
    """The language code of each translation tier, or None where the file states none."""
    language: str | None
    """The language code of the text, if the file states one."""
    warnings: tuple[str, ...] = field(default=(), kw_only=True)


class WritableDocument(Document, ABC):
    """A document that can add labels to the file that it was read from."""

    @abstractmethod
    def render(self, tagged: Sequence[Sequence[TaggedWord]]) -> bytes:
        """Return the file with labels added, earlier guesses replaced, and no other change.

        `tagged` has the words of each of `sentences`. Those of a sentence that the file does not
        split are added to the file. A word's assigned label is never replaced.
        """
