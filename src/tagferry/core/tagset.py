"""A tag set: the labels that a model predicts, and subsets of them as bit masks.

Bit n of a *tag mask* stands for label n. A mask is a Python `int`, so it holds any number of
labels. Array code works on *tag rows* instead, which have one column per label.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, reduce
from operator import or_

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray
from tagferry.errors import InputError

MIN_TAG_COUNT, MAX_TAG_COUNT = 2, 128
UPOS_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
COARSE_TAGS = frozendict(
    {tag: tag for tag in UPOS_TAGS}
    | {"AUX": "VERB", "CCONJ": "CONJ", "INTJ": "X", "PART": "PRT"}
    | {"PROPN": "NOUN", "PUNCT": ".", "SCONJ": "CONJ", "SYM": "."}
)
"""The 12 tags of Petrov, Das and McDonald (2012), by UPOS tag."""


@dataclass(frozen=True)
class TagSet:
    """An ordered set of labels. The three tuples are parallel."""

    labels: tuple[str, ...]
    upos: tuple[str | None, ...]
    """The UPOS tag of each label, or None where it is unknown."""
    descriptions: tuple[str, ...]

    def __post_init__(self) -> None:
        if not MIN_TAG_COUNT <= len(self.labels) <= MAX_TAG_COUNT:
            raise InputError(
                f"a tag set has {MIN_TAG_COUNT} to {MAX_TAG_COUNT} labels, "
                f"but this one has {len(self.labels)}."
            )
        if not len(set(self.labels)) == len(self) == len(self.upos) == len(self.descriptions):
            raise InputError("a tag set needs distinct labels, each with one UPOS and description.")
        for tag in self.upos:
            if tag is not None and tag not in UPOS_TAGS:
                raise InputError(UPOS.describe_unknown_label(tag))

    @classmethod
    def from_mapping(
        cls, upos: Mapping[str, str | None], descriptions: Mapping[str, str] = frozendict()
    ) -> TagSet:
        """Create a tag set from each label's UPOS tag and optional description."""
        described = tuple(descriptions.get(label, "") for label in upos)
        return cls(tuple(upos), tuple(upos.values()), described)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def indexes(self) -> Mapping[str, int]:
        """The index of each label."""
        return frozendict({label: index for index, label in enumerate(self.labels)})

    @property
    def is_upos(self) -> bool:
        """Whether the labels are the 17 tags of Universal Dependencies."""
        return self.labels == self.upos == UPOS_TAGS

    @property
    def full_mask(self) -> int:
        """The mask of all labels, which leaves a word unconstrained."""
        return (1 << len(self.labels)) - 1

    @cached_property
    def upos_matrix(self) -> FloatArray:
        """Labels × UPOS tags, with 1 where the label is a kind of that tag."""
        return np.array([[own == tag for tag in UPOS_TAGS] for own in self.upos], np.float32)

    def to_mask(self, labels: Iterable[str]) -> int:
        """Return the mask of some labels."""
        return reduce(or_, (1 << self.indexes[label] for label in labels), 0)

    def to_labels(self, mask: int) -> tuple[str, ...]:
        """Return the labels of a mask, in the order of the tag set."""
        return tuple(label for index, label in enumerate(self.labels) if mask >> index & 1)

    def expand_upos(self, tags: Iterable[str]) -> int:
        """Return the mask of the labels whose UPOS is one of `tags`. It may be 0."""
        selected = set(tags)
        return sum(1 << index for index, tag in enumerate(self.upos) if tag in selected)

    def unpack_masks(self, masks: Iterable[int]) -> BoolArray:
        """Convert tag masks to tag rows."""
        distinct: dict[int, int] = {}
        ids = np.fromiter((distinct.setdefault(mask, len(distinct)) for mask in masks), np.intp)
        rows = [[mask >> index & 1 for index in range(len(self))] for mask in distinct]
        return np.array(rows, bool).reshape(-1, len(self))[ids]

    def pack_masks(self, rows: BoolArray) -> list[int]:
        """Convert tag rows to tag masks."""
        bits = np.array([1 << index for index in range(len(self))], object)
        masks: list[int] = (rows @ (bits.astype(np.int64) if len(self) < 64 else bits)).tolist()
        return masks

    def describe_unknown_label(self, label: str) -> str:
        """Return a message that says `label` is not in the tag set, and names the nearest."""
        by_upper_case = {known.upper(): known for known in self.labels}
        nearest = by_upper_case[get_close_matches(label.upper(), by_upper_case, n=1, cutoff=0)[0]]
        listing = " ".join(self.labels)
        return f"{label!r} is not a tag. Did you mean {nearest}? The tags are {listing}."


UPOS = TagSet.from_mapping({tag: tag for tag in UPOS_TAGS})
"""The 17 tags of Universal Dependencies, the default tag set."""
