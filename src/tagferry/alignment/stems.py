"""Stemming by truncation, so that the forms of one word share the aligner's parameters."""

import numpy as np

from tagferry.alignment.vocabulary import drop_unused_types
from tagferry.core.corpus import Corpus
from tagferry.tokenization.normalization import fold_case, map_words, strip_diacritics

MAX_STEM_COUNT = 1 << 16
SOURCE_STEM = slice(6)
TARGET_STEMS = (slice(5), slice(-5, None))
"""The root is at the start of a Turkish word, and at the end of a Zulu one."""
_MAX_ACCENTED_LENGTH = 3


def stem_corpus(corpus: Corpus, stems: tuple[slice, ...]) -> list[Corpus]:
    """Return the corpus with each word folded and truncated, once for each slice of `stems`.

    Short words keep their diacritics (`e`, `è`). The rarest stems share the empty string if there
    are more than `MAX_STEM_COUNT`.
    """
    words = drop_unused_types(corpus)
    folded = map_words(fold_case, words.types)
    stripped = map_words(strip_diacritics, folded)
    return [
        _merge_rarest_types(
            words.rename_types(
                plain[stem] if len(plain) > _MAX_ACCENTED_LENGTH else word
                for word, plain in zip(folded, stripped, strict=True)
            )
        )
        for stem in stems
    ]


def _merge_rarest_types(corpus: Corpus) -> Corpus:
    if len(corpus.types) <= MAX_STEM_COUNT:
        return corpus
    names = np.array(corpus.types, object)
    names[np.argsort(-corpus.counts, kind="stable")[MAX_STEM_COUNT - 1 :]] = ""
    return corpus.rename_types(names.tolist())
