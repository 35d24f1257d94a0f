"""Bounding the size of very large bitexts by uniform sampling.

A uniform sample keeps the distribution of words and tags. Preferring the pairs with rare words
gains nothing on real text, and fills the sample with lists of names and with noise.
"""

from collections.abc import Sequence

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.core.corpus import Corpus


def subsample_segments(
    targets: Sequence[Corpus], segments: Sequence[IntArray], max_token_count: int, seed: int
) -> list[IntArray]:
    """Return a subset of each target's `segments`, with about `max_token_count` tokens in all.

    The bitexts share the budget equally, and what a small one leaves goes to the larger ones.
    """
    sizes = [int(target.lengths[own].sum()) for target, own in zip(targets, segments, strict=True)]
    selected, generator = list(segments), np.random.default_rng(seed)
    for rank, index in enumerate(np.argsort(sizes, kind="stable").tolist()):
        budget = min(sizes[index], max_token_count // (len(sizes) - rank))
        if budget < sizes[index]:
            order = generator.permutation(segments[index])
            count = np.searchsorted(targets[index].lengths[order].cumsum(), budget, side="right")
            selected[index] = np.sort(order[: max(int(count), 1)])
        max_token_count -= budget
    return selected
