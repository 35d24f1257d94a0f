"""What a review session asks about, and what it records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from tagferry.errors import InputError
from tagferry.tokenization.normalization import normalize_text


@dataclass(frozen=True)
class Query:
    """A word type, or the token `sentence[index]`. Its sentence's words identify a token."""

    word: str
    sentence: list[str] | None = None
    index: int | None = None
    is_audit: bool = False
    """Whether the token's annotation measures the tagger, and so is never trained on."""

    def __post_init__(self) -> None:
        if self.sentence is None:
            object.__setattr__(self, "word", normalize_text(self.word).strip())
            if not self.word or self.index is not None or self.is_audit:
                raise InputError("a query without `sentence` needs a `word`, and nothing else.")
            return
        object.__setattr__(self, "sentence", list(self.sentence))
        if self.index is None or not 0 <= self.index < len(self.sentence):
            raise InputError(f"`index` is {self.index}, which is outside `sentence`.")
        if self.sentence[self.index] != self.word:
            raise InputError(f"`word` is {self.word!r}, but the token at `index` differs.")

    def __hash__(self) -> int:
        return hash((self.word, tuple(self.sentence or ()), self.index, self.is_audit))

    @classmethod
    def from_token(cls, sentence: Sequence[str], index: int, *, is_audit: bool = False) -> Self:
        """Create the query for `sentence[index]`."""
        return cls(sentence[index], list(sentence), index, is_audit)

    @property
    def token(self) -> tuple[list[str], int]:
        """The sentence and the index of a token query."""
        if self.sentence is None or self.index is None:
            raise InputError(f"the query for {self.word!r} is about a word type, not a token.")
        return self.sentence, self.index


class Annotation(NamedTuple):
    """The tags that the user gave. They are empty if the query was skipped."""

    query: Query
    tags: tuple[str, ...]


class Change(NamedTuple):
    """One edit, which `ReviewSession.undo` can revert. None stands for no annotation."""

    query: Query
    before: tuple[str, ...] | None
    after: tuple[str, ...] | None
