"""A tagger behind NLTK's interface."""

from collections.abc import Iterable, Sequence

from tagferry.errors import require_extra
from tagferry.formats.options import StrPath
from tagferry.tagger import Tagger, load

with require_extra("nltk"):
    from nltk.tag.api import TaggerI


class NltkTagger(TaggerI):  # type: ignore[misc]
    """Wraps a tagger or a model file. NLTK adds `accuracy`, `confusion` and its other scores."""

    def __init__(self, tagger: Tagger | StrPath) -> None:
        self.tagger = tagger if isinstance(tagger, Tagger) else load(tagger)

    def tag(self, tokens: Sequence[str]) -> list[tuple[str, str]]:
        """Return each word of a sentence with its tag."""
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        """As `tag`, for many sentences in one batch."""
        listed = list(sentences)
        return list(map(list, map(zip, listed, self.tagger.predict(listed), strict=True)))
