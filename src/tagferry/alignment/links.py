"""The word links that alignment yields."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray
from tagferry.core.corpus import Corpus


class Links(NamedTuple):
    """Links between tokens, which are indexed through their whole corpus, in target order."""

    source: IntArray
    target: IntArray
    forward: FloatArray
    """The probability that this source token generates the target token."""
    backward: FloatArray
    """The probability that this target token generates the source token."""

    @classmethod
    def from_positions(
        cls, source: Corpus, target: Corpus, positions: Sequence[Sequence[tuple[int, int]]]
    ) -> Links:
        """Create links of probability 1 from each pair's (source, target) word positions."""
        tokens = sorted(
            {
                (target.offsets[pair] + target_position, source.offsets[pair] + source_position)
                for pair, links in enumerate(positions)
                for source_position, target_position in links
            }
        )
        targets, sources = np.array(tokens, np.int32).reshape(-1, 2).T.copy()
        ones = np.ones(len(tokens), np.float32)
        return cls(sources, targets, ones, ones)

    @property
    def probability(self) -> FloatArray:
        """The mean of both directions."""
        return (self.forward + self.backward) / np.float32(2)

    @property
    def agreed(self) -> FloatArray:
        """The product of both directions."""
        return self.forward * self.backward

    def select(self, indexes: IntArray) -> Links:
        """Return some of the links."""
        return Links._make(column[indexes] for column in self)

    def compute_quality(self, source: Corpus, target: Corpus) -> FloatArray:
        """Return, for each pair, the fraction of its tokens that both directions link alike."""
        agreed = np.bincount(target.sentence_ids[self.target], self.agreed, len(target))
        return np.minimum(2 * agreed / (source.lengths + target.lengths), 1)
