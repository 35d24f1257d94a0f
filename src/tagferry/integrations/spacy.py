"""spaCy: the component `tagferry`, the tokenizer `tagferry.Tokenizer.v1`, and a pipeline of both.

spaCy imports this module for every pipeline, so the tagger is imported only when it is used.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

import tagferry
from tagferry.core.arrays import BoolArray
from tagferry.core.corpus import Corpus
from tagferry.errors import ModelError, require_extra

with require_extra("spacy"):
    import spacy
    from spacy.attrs import IS_SPACE, ORTH, POS, SENT_START, TAG
    from spacy.language import Language
    from spacy.parts_of_speech import IDS as POS_IDS
    from spacy.pipeline import Sentencizer
    from spacy.tokens import Doc
    from spacy.util import minibatch

_FILE_NAME = "tagferry.model"
_TOKENIZER_NAME = "tagferry.Tokenizer.v1"
_WORDS_KEY = "tagferry_words"
"""The key in `Doc.user_data` of each multiword token's index and words."""


class _ModelHolder:
    """Loads a model, and stores a copy of it in a saved pipeline."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._tagger: tagferry.Tagger | None = None

    @property
    def tagger(self) -> tagferry.Tagger:
        """The tagger. It is loaded on first use, as the path of a saved pipeline may be gone."""
        if self._tagger is None:
            self._tagger = tagferry.load(self._model)
        return self._tagger

    @tagger.setter
    def tagger(self, tagger: tagferry.Tagger) -> None:
        self._tagger = tagger

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the model into a directory."""
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path, _FILE_NAME))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model that `to_disk` saved."""
        self.tagger = tagferry.load(Path(path, _FILE_NAME))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the content of the model file."""
        with TemporaryDirectory() as directory:
            self.to_disk(directory)
            return Path(directory, _FILE_NAME).read_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the model that `to_bytes` returned."""
        with TemporaryDirectory() as directory:
            Path(directory, _FILE_NAME).write_bytes(content)
            return self.from_disk(directory)


class Tokenizer(_ModelHolder):
    """Creates a `Doc` with tagferry's tokens and sentences, whose text is the input unchanged."""

    def __init__(self, vocab: Any, model: str) -> None:
        super().__init__(model)
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        """Tokenize a text. A multiword token that is not its words concatenated is one token."""
        types, ids, _, starts, ends, offsets = self.tagger.tokenizer.scan_text(text)
        spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
        sentence_starts = set(offsets.tolist())
        tokens: list[str] = []
        spaces: list[bool] = []
        is_sent_start: list[bool] = []
        multiword_tokens: dict[int, list[str]] = {}
        position = 0
        for index, (start, end) in enumerate([*spans, (len(text), len(text))]):
            if start < position:
                words = multiword_tokens.setdefault(len(tokens) - 1, [types[ids[index - 1]]])
                words.append(types[ids[index]])
                continue
            if tokens and text[position:start].startswith(" "):
                spaces[-1], position = True, position + 1
            # White space belongs to the preceding sentence, or else to the first.
            for token, is_start in (text[position:start], False), (text[start:end], index > 0):
                if token:
                    is_sent_start.append(not tokens or (is_start and index in sentence_starts))
                    tokens.append(token)
                    spaces.append(False)
            position = end
        doc = Doc(self.vocab, tokens, spaces, sent_starts=is_sent_start)
        if multiword_tokens:
            doc.user_data[_WORDS_KEY] = list(multiword_tokens.items())
        return doc


class Component(_ModelHolder):
    """Sets `token.pos_`, and `token.tag_` if the model has its own tag set."""

    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._sentencizer = Sentencizer()

    def __call__(self, doc: Doc) -> Doc:
        """Tag one document."""
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        """Tag documents, a batch at a time."""
        for batch in minibatch(docs, batch_size):
            self._tag_docs(batch)
            yield from batch

    def _tag_docs(self, docs: list[Doc]) -> None:
        tagset, strings = self.tagger.tagset, docs[0].vocab.strings
        tokens = np.concatenate([doc.to_array([ORTH, IS_SPACE, SENT_START]) for doc in docs])
        doc_offsets = np.cumsum([0, *map(len, docs)]).tolist()
        hashes, ids = np.unique(tokens[:, 0], return_inverse=True)
        types = [" ".join(strings[key].split()) for key in hashes.tolist()]
        word_counts = 1 - tokens[:, 1].astype(np.int64)
        is_start = tokens[:, 2] == 1
        expansions: dict[int, list[str]] = {}
        for doc, start in zip(docs, doc_offsets, strict=False):
            is_start[start : start + len(doc)] |= self._guess_sentence_starts(doc)
            for index, words in doc.user_data.get(_WORDS_KEY, ()):
                expansions[start + index], word_counts[start + index] = words, len(words)
        first_words = np.cumsum(word_counts) - word_counts
        ids = ids.repeat(word_counts).astype(np.int32)
        for index, words in expansions.items():
            ids[first_words[index] : first_words[index] + len(words)] = range(
                len(types), len(types) + len(words)
            )
            types += words
        offsets = np.append(first_words[is_start], len(ids))
        tags = np.append(self.tagger.predict_corpus(Corpus(types, ids, offsets)), len(tagset))

        # A row for each label, and a last one for white space.
        rows = [[POS_IDS[upos or ""]] for upos in (*tagset.upos, "SPACE")]
        if not tagset.is_upos:
            for row, label in zip(rows, (*tagset.labels, "_SP"), strict=True):
                row.append(strings.add(label))
        values = np.array(rows, np.uint64)[tags[np.where(word_counts, first_words, -1)]]
        attributes = [POS, TAG][: values.shape[1]]
        for doc, start in zip(docs, doc_offsets, strict=False):
            doc.from_array(attributes, values[start : start + len(doc)])

    def _guess_sentence_starts(self, doc: Doc) -> BoolArray:
        """Split at sentence-final punctuation, unless the document has its own sentences."""
        if doc.has_annotation("SENT_START"):
            is_start = np.zeros(len(doc), bool)
            is_start[:1] = True
            return is_start
        return np.array(self._sentencizer.predict([doc])[0], bool)


def create_pipeline(model: tagferry.Tagger | str | os.PathLike[str]) -> Language:
    """Return a pipeline with the tokenizer, the sentences and the tags of a tagger or model."""
    tagger = model if isinstance(model, tagferry.Tagger) else tagferry.load(model)
    config = {"model": ""}  # A saved pipeline holds the model, so it needs no path.
    nlp = spacy.blank(
        "xx", config={"nlp": {"tokenizer": {"@tokenizers": _TOKENIZER_NAME} | config}}
    )
    nlp.tokenizer.tagger = nlp.add_pipe("tagferry", config=config).tagger = tagger
    return nlp


def make_component(nlp: Language, name: str, model: str) -> Component:
    """Create the component of `nlp.add_pipe("tagferry", config={"model": "wo.model"})`."""
    requirements = nlp.meta.setdefault("requirements", [])
    if not any(re.match(r"tagferry\b(?![-.])", requirement) for requirement in requirements):
        requirements.append(f"tagferry>={tagferry.__version__}")
    component = Component(model)
    # `spacy.load` passes the original path, which may be gone, before it calls `from_disk`.
    with suppress(ModelError):
        if Path(model).is_file():
            component.tagger = tagferry.load(model)
    return component


def make_tokenizer(model: str) -> Callable[[Language], Tokenizer]:
    """Return the tokenizer's factory, for `[nlp.tokenizer]` in a configuration."""
    return lambda nlp: Tokenizer(nlp.vocab, model)


Language.factory("tagferry", assigns=["token.pos", "token.tag"], func=make_component)
spacy.registry.tokenizers.register(_TOKENIZER_NAME, func=make_tokenizer)
