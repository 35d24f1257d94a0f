"""Shrinking the vocabulary of a corpus to the types that occur in it."""

from dataclasses import replace
from itertools import compress

import numpy as np

from tagferry.core.corpus import Corpus


def drop_unused_types(corpus: Corpus) -> Corpus:
    """Return the same sentences and layers, without the types that `Corpus.select` left behind."""
    is_used = corpus.counts > 0
    if is_used.all():
        return corpus
    ids = (np.cumsum(is_used, dtype=np.int32) - 1)[corpus.ids]
    return replace(corpus, types=list(compress(corpus.types, is_used.tolist())), ids=ids)
