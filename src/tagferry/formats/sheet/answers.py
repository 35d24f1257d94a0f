"""The `answer` cell: a list of labels, in any letter case and with any usual separator."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tagferry.core.tagset import UPOS_TAGS, TagSet

_SEPARATORS = r"\s,;/|+"
_NO_ANSWER = frozenset("-_?")


def parse_answer(answer: str, tagset: TagSet) -> tuple[int, list[str]]:
    """Return the tag mask of an answer, and its items that are not labels.

    With the user's own tag set, a UPOS tag stands for all labels of that tag.
    """
    mask, unknown = 0, []
    for item in _compile_item_pattern(tagset).findall(answer):
        labels = [label for label in tagset.labels if label.casefold() == item.casefold()]
        if item in labels or len(labels) == 1:
            mask |= tagset.to_mask([item] if item in labels else labels)
        elif item.upper() in UPOS_TAGS and (expanded := tagset.expand_upos([item.upper()])):
            mask |= expanded
        elif item not in _NO_ANSWER:
            unknown.append(item)
    return mask, unknown


def is_answer(cell: str, tagset: TagSet) -> bool:
    """Return whether a cell holds labels and nothing else."""
    mask, unknown = parse_answer(cell, tagset)
    return bool(mask) and not unknown


def format_answer(labels: Sequence[str], tagset: TagSet) -> str:
    """Return the cell that `parse_answer` reads as `labels`."""
    return get_label_separator(tagset).join(labels)


def get_label_separator(tagset: TagSet) -> str:
    """Return the string between the labels of an answer."""
    return ", " if any(" " in label for label in tagset.labels) else " "


@lru_cache(maxsize=8)
def _compile_item_pattern(tagset: TagSet) -> re.Pattern[str]:
    """Match the longest label, which may contain or be a separator, or else any other item."""
    labels = (
        (r"(?<!\S)" if re.match(f"[{_SEPARATORS}]", label) else "") + re.escape(label)
        for label in sorted(tagset.labels, key=len, reverse=True)
    )
    return re.compile(f"(?:{'|'.join(labels)})(?![^{_SEPARATORS}])|[^{_SEPARATORS}]+", re.I)
