"""From the text of a gloss to UPOS probabilities."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np
import regex

from tagferry.core.arrays import BoolArray, FloatArray, normalize_rows
from tagferry.core.tagset import UPOS, TagSet
from tagferry.supervision.glosses.leipzig import LabelClass, classify_label, create_upos_row

_MAX_GLOSS_LENGTH = 200
_SENSE_SEPARATOR = regex.compile(r"[,;/]")
_MORPHEME_SEPARATOR = regex.compile(r"[-=~<>+]")
_ELEMENT = regex.compile(r"\p{N}[\p{L}\p{N}]*|\p{L}(?:(?<!\p{Ll})\p{Lu}|[^\p{Lu}\W_])*")
_REMARK = regex.compile(r"\(\p{Ll}[^()]*\)|['’]s\b")
_HEAD_WEIGHTS = create_upos_row(
    {"VERB": 4, "AUX": 3, "NOUN": 2, "PROPN": 2, "ADJ": 1, "ADV": 1, "NUM": 1}, 0.3
)
"""How likely a word of each class is to be the head of a phrase such as `go.down` or `old.man`."""
_UNKNOWN_WORD = create_upos_row({"NOUN": 3, "VERB": 3, "ADJ": 2, "ADV": 2}, 1)
_UNKNOWN_NAME = create_upos_row({"PROPN": 0.9, "NOUN": 0.1})
_STEM_FLOOR = create_upos_row({"NOUN": 0.05, "VERB": 0.05}, 0.005)
"""What a translation leaves to other classes, which the stem's affixes may select."""
_PADDING = ","
"""The context of a citation form. At the start of a sentence, a noun looks like an imperative."""


class SourceTagger(Protocol):
    """What the analysis needs of a `Tagger` for the language of the glosses."""

    @property
    def tagset(self) -> TagSet: ...
    def knows(self, words: Sequence[str]) -> BoolArray: ...
    def predict_marginals(self, sentences: Iterable[Sequence[str]]) -> list[FloatArray]: ...


class Gloss(NamedTuple):
    """The parts of a gloss."""

    phrases: list[tuple[str, ...]]
    """The words of each lexical sense or stem."""
    labels: list[LabelClass]


def parse_gloss(gloss: str) -> Gloss:
    """Split a gloss such as `go.down-PST.3SG` or `boat, ship` into phrases and labels."""
    phrases, labels = [], []
    for sense in _SENSE_SEPARATOR.split(_REMARK.sub(" ", gloss[:_MAX_GLOSS_LENGTH])):
        for morpheme in _MORPHEME_SEPARATOR.split(sense):
            elements = [(text, classify_label(text)) for text in _ELEMENT.findall(morpheme)]
            labels += [label for _, label in elements if label]
            if words := tuple(text for text, label in elements if not label):
                phrases.append(words)
    return Gloss(phrases, labels)


def analyze_glosses(glosses: Sequence[str], taggers: Sequence[SourceTagger]) -> FloatArray:
    """Return each gloss's UPOS probabilities, or a row of zeros if it has no word and no label."""
    parsed = list(map(parse_gloss, glosses))
    phrases = list(dict.fromkeys(chain.from_iterable(gloss.phrases for gloss in parsed)))
    by_phrase = dict(zip(phrases, _tag_phrases(phrases, taggers), strict=True))
    rows = np.zeros((len(glosses), len(UPOS)), np.float32)
    for row, gloss in zip(rows, parsed, strict=True):
        if gloss.phrases:
            row[:] = np.mean([by_phrase[phrase] for phrase in gloss.phrases], axis=0)
            if gloss.labels:
                row[:] = (row + _STEM_FLOOR) * np.max([x.affixed for x in gloss.labels], axis=0)
        elif gloss.labels:
            row[:] = min(gloss.labels, key=lambda label: label.rank).standalone
    rows[:, UPOS.indexes["PUNCT"]] = 0
    return normalize_rows(rows)


def _tag_phrases(phrases: Sequence[tuple[str, ...]], taggers: Sequence[SourceTagger]) -> FloatArray:
    """Tag the head of each phrase, with the first tagger that knows its longest word."""
    longest = [max(phrase, key=len) for phrase in phrases]
    is_name = np.array([word.istitle() for word in longest], bool)
    rows = np.where(is_name[:, None], _UNKNOWN_NAME, _UNKNOWN_WORD)
    is_pending = np.ones(len(phrases), bool)
    for tagger in taggers:
        indexes = np.flatnonzero(is_pending & tagger.knows(longest)).tolist()
        is_pending[indexes] = False
        marginals = tagger.predict_marginals(
            [_PADDING, *phrases[index], _PADDING] for index in indexes
        )
        for index, words in zip(indexes, marginals, strict=True):
            tags = words[1:-1] @ tagger.tagset.upos_matrix
            rows[index] = (tags @ _HEAD_WEIGHTS) ** 2 @ tags
    return normalize_rows(rows)
