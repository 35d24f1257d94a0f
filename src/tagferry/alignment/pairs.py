"""Aligned sentence pairs with a tagged source side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagferry.alignment.links import Links
from tagferry.core.arrays import FloatArray, IntArray, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import UPOS


@dataclass(frozen=True)
class SentencePairs:
    """Sentence pairs of any number of bitexts. Those of one bitext are adjacent and in order."""

    source: Corpus
    target: Corpus
    source_tags: FloatArray
    """The probability of each UPOS tag for each source token."""
    links: Links
    bitext_ids: IntArray
    """The index of each pair's bitext."""
    segment_ids: IntArray
    """The index of each pair's segment in that bitext. A long segment has several pairs."""
    votes: FloatArray
    """The weight of each pair against others with the same target."""

    @classmethod
    def create_empty(cls) -> SentencePairs:
        """Create a set of no pairs."""
        corpus, ids = Corpus.from_sentences([]), np.zeros(0, np.int64)
        tags = np.zeros((0, len(UPOS)), np.float32)
        links = Links.from_positions(corpus, corpus, [])
        return cls(corpus, corpus, tags, links, ids, ids, np.zeros(0))

    @classmethod
    def concatenate(cls, parts: Sequence[SentencePairs]) -> SentencePairs:
        """Concatenate several sets of pairs."""
        if len(parts) <= 1:
            return parts[0] if parts else cls.create_empty()
        source_starts = lengths_to_offsets(np.array([len(part.source.ids) for part in parts]))
        target_starts = lengths_to_offsets(np.array([len(part.target.ids) for part in parts]))
        links = [
            part.links._replace(
                source=part.links.source + int(source_starts[index]),
                target=part.links.target + int(target_starts[index]),
            )
            for index, part in enumerate(parts)
        ]
        return cls(
            Corpus.concatenate([part.source for part in parts]),
            Corpus.concatenate([part.target for part in parts]),
            np.concatenate([part.source_tags for part in parts]),
            Links(*map(np.concatenate, zip(*links, strict=True))),
            np.concatenate([part.bitext_ids for part in parts]),
            np.concatenate([part.segment_ids for part in parts]),
            np.concatenate([part.votes for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.target)

    @cached_property
    def quality(self) -> FloatArray:
        """Each pair's alignment quality, from 0 to 1."""
        return self.links.compute_quality(self.source, self.target)

    def select(self, indexes: IntArray) -> SentencePairs:
        """Return some of the pairs. `indexes` must be in ascending order."""
        if len(indexes) == len(self):
            return self
        source, target = self.source.select(indexes), self.target.select(indexes)
        new_indexes = np.full(len(self), -1, np.int32)
        new_indexes[indexes] = np.arange(len(indexes))
        link_pairs = new_indexes[self.target.sentence_ids[self.links.target]]
        kept = np.flatnonzero(link_pairs >= 0)
        links, link_pairs = self.links.select(kept), link_pairs[kept]
        source_moves, target_moves = (
            (new.offsets[:-1] - old.offsets[indexes]).astype(np.int32)[link_pairs]
            for new, old in ((source, self.source), (target, self.target))
        )
        return SentencePairs(
            source,
            target,
            self.source_tags.take(self.source.get_token_indexes(indexes), axis=0),
            links._replace(source=links.source + source_moves, target=links.target + target_moves),
            self.bitext_ids[indexes],
            self.segment_ids[indexes],
            self.votes[indexes],
        )
