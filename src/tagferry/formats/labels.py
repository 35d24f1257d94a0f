"""Convert the part-of-speech labels of input files to tag masks."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache, reduce
from operator import or_

from tagferry.core.tagset import UPOS, UPOS_TAGS, TagSet
from tagferry.errors import InputError
from tagferry.formats.common_labels import get_upos_tags

TAG_MAP_REMEDY = "`tag_map` takes a file with a label and its tags on each line."

_LIST_SEPARATOR = re.compile(r"[,;/|+]| or | and | & ")
_NO_LABEL = ("", "-", "_")
_TAG_SEPARATOR = re.compile(r"[\s,;/|+]+")


def split_labels(labels: str | Iterable[str]) -> list[str]:
    """Return the labels in "n, v" or in a list. A dash or an underscore stands for none."""
    parts = _TAG_SEPARATOR.split(labels) if isinstance(labels, str) else labels
    return [str(part) for part in parts if part not in _NO_LABEL]


def has_tags(tag_masks: Iterable[Iterable[int]], tagset: TagSet) -> bool:
    """Return whether any word of these sentences is constrained."""
    full_mask = tagset.full_mask
    return any(mask != full_mask for masks in tag_masks for mask in masks)


def fold_label(label: str) -> str:
    """Normalize a label, so that letter case and a final period do not matter."""
    return unicodedata.normalize("NFC", label).casefold().strip(". ")


class Labels:
    """Converts the labels of one file to tag masks over a tag set.

    A label is looked up in this order: as written in the tag map, the tag set and UPOS; then with
    its case folded in the tag map and the tag set; then, for a dictionary, as a common label.
    """

    def __init__(
        self, name: str, tag_map: Mapping[str, Iterable[str]] = frozendict(), tagset: TagSet = UPOS
    ) -> None:
        self.name, self.tagset, self._tag_map = name, tagset, tag_map
        self.uses_xpos = not tagset.is_upos
        """Whether a file with both UPOS and XPOS is read by XPOS."""
        self.allows_unknown = False
        """Whether an unknown label in tagged text has the mask 0, instead of being an error."""
        own_masks = {label: 1 << index for label, index in tagset.indexes.items()}
        self._exact_masks = {tag: tagset.expand_upos([tag]) for tag in UPOS_TAGS} | own_masks
        mapped_masks = {
            label: reduce(or_, (self._exact_masks[tag] for tag in tags), 0)
            for label, tags in tag_map.items()
        }
        # A tag map gives a label of the user's own tag set its UPOS. It does not widen the label.
        priority = mapped_masks if tagset.is_upos else mapped_masks | own_masks
        self._exact_masks |= priority
        # Lower-case "verb" is a dictionary label, which covers AUX. Only "VERB" is the UPOS tag.
        self._folded_masks: dict[str, int] = {}
        for label, mask in priority.items():
            key = fold_label(label)
            self._folded_masks[key] = self._folded_masks.get(key, 0) | mask
        self._gold_masks: dict[str, int] = {}
        self.get_dictionary_mask = lru_cache(maxsize=10_000)(self._compute_dictionary_mask)

    def adapt_to(self, used_labels: Set[str]) -> Labels:
        """Return the converter for a file with these labels.

        In a file of UPOS tags, ADJ covers all adjectives, even if the tag set has a label ADJ.
        """
        tags = {tag for label in used_labels for tag in split_labels(label)}
        if not tags <= UPOS.indexes.keys() or tags <= self.tagset.indexes.keys():
            return self
        adapted = Labels(self.name, self._tag_map, self.tagset)
        for tag in tags - self._tag_map.keys():
            adapted._exact_masks[tag] = self.tagset.expand_upos([tag])
        return adapted

    def _get_declared_mask(self, label: str) -> int | None:
        """Return the mask that the tag map, the tag set or UPOS gives a label."""
        if label in self._exact_masks:
            return self._exact_masks[label]
        return self._folded_masks.get(fold_label(label))

    def get_gold_mask(self, label: str, line: int | None) -> int:
        """Return the mask of a word in tagged text. No label allows every tag."""
        if label not in self._gold_masks:
            self._gold_masks[label] = self._compute_gold_mask(label, line)
        return self._gold_masks[label]

    def _compute_gold_mask(self, label: str, line: int | None) -> int:
        if (mask := self._get_declared_mask(label)) is not None:
            return mask or self.tagset.full_mask
        mask = 0
        for tag in split_labels(label):
            masks = map(self._get_declared_mask, (tag, tag.upper()))
            if (tag_mask := next((m for m in masks if m is not None), None)) is None:
                if self.allows_unknown:
                    return 0
                raise self.create_unknown_label_error(tag, line)
            mask |= tag_mask
        return mask or self.tagset.full_mask

    def get_xpos_mask(self, xpos: str, upos: str, line: int | None) -> int:
        """Return the mask of a CoNLL-U word. Without XPOS, its UPOS is a partial label."""
        if not self.uses_xpos:
            return self.get_gold_mask(upos, line)
        if xpos:
            return self.get_gold_mask(xpos, line)
        if upos in UPOS.indexes:
            return self.tagset.expand_upos([upos]) or self.tagset.full_mask
        return self.get_gold_mask(upos, line)

    def _compute_dictionary_mask(self, label: str) -> int | None:
        """Return the mask of a dictionary's label: 0 if it has no tag, None if it is unknown."""
        if (mask := self._get_declared_mask(label)) is not None:
            return mask
        if tags := get_upos_tags(label):
            return self.tagset.expand_upos(tags)
        parts = _LIST_SEPARATOR.split(label)
        if len(parts) == 1:
            parts = label.split()
            # "NOUN VERB" and "n v" are lists, but "Noun prefix" is not.
            if len(parts) < 2 or not all(part.isupper() or len(part) < 6 for part in parts):
                return None
        masks = [self.get_dictionary_mask(part.strip()) for part in parts if part.strip()]
        known = [mask for mask in masks if mask is not None]
        return reduce(or_, known) if known and len(known) == len(masks) else None

    def is_known(self, label: str) -> bool:
        """Return whether a dictionary can use this label."""
        return self.get_dictionary_mask(label) is not None

    def is_declared(self, label: str) -> bool:
        """Return whether the tag map, the tag set or UPOS has this label."""
        return self._get_declared_mask(label) is not None

    def score_label(self, label: str) -> int:
        """Return the evidence that a cell is a label, from 4 for one of the tag set down to 0."""
        if label in self.tagset.indexes or fold_label(label) in self._folded_masks:
            return 4
        return 2 if label in UPOS.indexes else int(self.is_known(label))

    def create_unknown_label_error(self, label: str, line: int | None) -> InputError:
        """Create the error for a label that must be a tag."""
        problem = self.tagset.describe_unknown_label(label[:60])
        return InputError.at_line(
            self.name, line, f"{problem} Correct it, or map it: {TAG_MAP_REMEDY}"
        )
