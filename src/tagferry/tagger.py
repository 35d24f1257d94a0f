"""A trained tagger."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple, overload

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import Corpus, split_by_offsets
from tagferry.core.tagset import TagSet
from tagferry.errors import InputError
from tagferry.formats.options import StrPath
from tagferry.formats.records import is_sentence_type
from tagferry.formats.text_columns import (
    Column,
    TaggedTexts,
    batch_texts,
    convert_from_arrow,
    create_word_column,
    is_column,
)
from tagferry.kernels.interner import measure_lists
from tagferry.kernels.lists import NO_CONFIDENCES, group_labels, group_words
from tagferry.models.decoder import Decoder, ScoredTokens
from tagferry.models.inference import FORBIDDEN
from tagferry.serialization.model_file import load_state, save_state
from tagferry.serialization.packaged import resolve_model_path
from tagferry.serialization.state import TaggerState
lazy from tagferry.tokenization.scanner import Scan
lazy from tagferry.tokenization.tokenizer import Tokenizer

ENGLISH = "en"
"""The name of the English model inside the package."""


class Word(NamedTuple):
    """A tagged word. `start` and `end` are its offsets in the text, in code points.

    The words of a multiword token that is not their concatenation all have the token's offsets.
    """

    text: str
    start: int
    end: int
    tag: str


class ScoredWord(NamedTuple):
    """A `Word` with the marginal probability of its tag."""

    text: str
    start: int
    end: int
    tag: str
    confidence: float


class Tagger:
    """A part-of-speech tagger. Threads may share one, and it can be pickled.

    `build` and `load` create one.
    """

    def __init__(self, state: TaggerState) -> None:
        self._state = state
        self._decoder = Decoder(state.model, state.constraints, state.tagset)
        self._labels = list(state.tagset.labels)

    def __reduce__(self) -> tuple[type[Tagger], tuple[TaggerState]]:
        return Tagger, (self._state,)

    @property
    def tagset(self) -> TagSet:
        """The labels that it predicts, each with its UPOS tag."""
        return self._state.tagset

    @property
    def tags(self) -> tuple[str, ...]:
        """The labels, in the order of the columns of `predict_marginals`."""
        return self._state.tagset.labels

    @property
    def info(self) -> dict[str, Any]:
        """The settings and inputs that made this tagger, and the summary of its build."""
        return self._state.info

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer that the build trained."""
        return Tokenizer(self._state.tokenizer_rules)

    def save(self, path: StrPath) -> None:
        """Write the model file atomically."""
        save_state(self._state, path)

    def tag(self, text: str) -> list[list[Word]]:
        """Split running text into sentences of words, and tag them."""
        if not isinstance(text, str):
            raise InputError(
                f"`tag` takes one string, not {type(text).__name__}. Use `tag_texts` for several, "
                "or `predict` for sentences that are already split into words."
            )
        scan = self.tokenizer.scan_text(text)
        return self._create_words(Word, scan, *self._decode_scan(scan, confidence=False))

    @overload
    def tag_texts[Library: Column](
        self, texts: Library, *, confidence: bool = False
    ) -> Library: ...
    @overload
    def tag_texts(
        self, texts: Iterable[str | None], *, confidence: bool = False
    ) -> list[list[list[Any]] | None]: ...
    def tag_texts(self, texts: Any, *, confidence: bool = False) -> Any:
        """Return for each text what `tag` returns, or None for a missing one (None, NaN).

        With `confidence`, each word is a `ScoredWord`. A pandas or Polars Series or an Arrow array
        gives one of the same library, in which each word is a struct of those fields.
        """
        if is_column(texts):
            return convert_from_arrow(list(self._tag_to_arrow(texts, confidence)), like=texts)
        results = TaggedTexts(has_confidence=confidence)
        for batch, is_missing in batch_texts(texts):
            scan, text_offsets = self.tokenizer.scan_texts(batch)
            decoded = self._decode_scan(scan, confidence=confidence)
            sentences = self._create_words(ScoredWord if confidence else Word, scan, *decoded)
            results += [
                None if missing else tagged
                for tagged, missing in zip(
                    split_by_offsets(sentences, text_offsets), is_missing, strict=True
                )
            ]
        return results

    def predict(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Return the best tag for each word of each sentence."""
        scored, offsets = self._score_sentences(sentences)
        return group_labels(self._labels, self._decoder.find_best_tags(scored, offsets), offsets)

    def predict_marginals(self, sentences: Iterable[Sequence[str]]) -> list[FloatArray]:
        """Return for each sentence an array of words × `tags` with each tag's probability."""
        scored, offsets = self._score_sentences(sentences)
        marginals = self._decoder.compute_marginals(scored, offsets)
        return [marginals[start:end] for start, end in pairwise(offsets.tolist())]

    def predict_corpus(self, corpus: Corpus, allowed: BoolArray | None = None) -> IntArray:
        """Return the index of each token's tag. `allowed` is tokens × tags, and limits them."""
        return self._decoder.find_best_tags(self._score_corpus(corpus, allowed), corpus.offsets)

    def predict_corpus_marginals(
        self, corpus: Corpus, allowed: BoolArray | None = None
    ) -> FloatArray:
        """As `predict_corpus`, but return a row of probabilities per token."""
        return self._decoder.compute_marginals(self._score_corpus(corpus, allowed), corpus.offsets)

    def knows(self, words: Sequence[str]) -> BoolArray:
        """Return whether each word was in the text of the build, in any letter case."""
        if isinstance(words, str):
            raise InputError(f"`knows` takes a list of words, as in [{words!r}].")
        return self._state.model.lexicon.contains(words)

    def _score_corpus(self, corpus: Corpus, allowed: BoolArray | None) -> ScoredTokens:
        glosses, lexicon = self._state.glosses, self._state.model.lexicon
        token_scores = None
        if glosses:
            token_scores = glosses.compute_token_scores(corpus, lexicon, _load_packaged)
        if allowed is not None:
            penalties = ~allowed * np.float32(FORBIDDEN)
            token_scores = penalties if token_scores is None else token_scores + penalties
        return self._decoder.score_corpus(corpus, token_scores)

    def _score_sentences(self, sentences: Iterable[Any]) -> tuple[ScoredTokens, IntArray]:
        try:
            lists = list(sentences)
            while (offsets := measure_lists(lists)) is None:
                if not all(map(is_sentence_type, set(map(type, lists)))):
                    raise TypeError("a sentence is not a sequence")
                lists = list(map(list, lists))
            return self._decoder.score_sentences(lists, offsets), offsets
        except TypeError as error:
            raise InputError(
                f'each sentence must be a list of strings, as in [["Hello", "!"]], but {error}. '
                "For text that is not split into words, use `tag` or `tag_texts`."
            ) from error

    def _decode_scan(self, scan: Scan, *, confidence: bool) -> tuple[IntArray, FloatArray]:
        scored = self._decoder.score_shared_types(scan.types, scan.ids)
        tags = self._decoder.find_best_tags(scored, scan.offsets)
        if not confidence:
            return tags, NO_CONFIDENCES
        return tags, select_confidences(self._decoder.compute_marginals(scored, scan.offsets), tags)

    def _create_words(
        self, word_type: type[Any], scan: Scan, tags: IntArray, confidences: FloatArray
    ) -> list[list[Any]]:
        types, ids, _, starts, ends, offsets = scan
        return group_words(
            word_type, types, ids, starts, ends, self._labels, tags, confidences, offsets
        )

    def _tag_to_arrow(self, texts: Column, confidence: bool) -> Iterator[Any]:
        for batch, is_missing in batch_texts(texts):
            scan, text_offsets = self.tokenizer.scan_texts(batch)
            tags, confidences = self._decode_scan(scan, confidence=confidence)
            words, spans = scan.to_tokenized_text()
            yield create_word_column(
                words, *spans, self._labels, tags, confidences if confidence else None,
                text_offsets, is_missing,
            )  # fmt: skip


def select_confidences(marginals: FloatArray, tags: IntArray) -> FloatArray:
    """Return the probability of each token's tag."""
    confidences: FloatArray = marginals[np.arange(len(tags)), tags].clip(0, 1)
    return confidences


def load(path: StrPath) -> Tagger:
    """Read a model file, a packaged model by its language code, or an `hf://` name."""
    return Tagger(load_state(resolve_model_path(path)))


_load_packaged = cache(load)
"""Loads the source models that tag glosses, once each."""
