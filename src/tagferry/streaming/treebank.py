"""Tag a block of CoNLL-U, and change nothing but its tag columns and confidences."""

from collections.abc import Callable

import numpy as np

from tagferry.core.arrays import BoolArray
from tagferry.core.corpus import Layer
from tagferry.core.tagset import TagSet
from tagferry.formats.corpora.conllu.parser import MISC, UPOS, XPOS, ConlluBlock
from tagferry.formats.corpora.conllu.writer import get_tag_pairs, replace_cells
from tagferry.formats.labels import Labels
from tagferry.kernels.strings import Column, StringColumn, select_strings
from tagferry.streaming.tagged_words import TaggedWords

_CONFIDENCE = "Confidence="


def compute_allowed_tags(block: ConlluBlock, tagset: TagSet) -> BoolArray:
    """Return words × tags, as limited by the tags of a block. An unknown tag limits nothing."""
    labels = Labels("", tagset=tagset)
    labels.allows_unknown = True

    def unpack_layer(layer: Layer, get_mask: Callable[[str], int]) -> BoolArray:
        masks = (get_mask(label) or tagset.full_mask for label in layer.types)
        rows: BoolArray = tagset.unpack_masks(masks)[layer.ids]
        return rows

    allowed = unpack_layer(block.read_labels(), lambda upos: labels.get_xpos_mask("", upos, 0))
    if tagset.is_upos:
        return allowed
    xpos = block.read_optional_column(XPOS)
    by_xpos = unpack_layer(xpos, lambda label: labels.get_gold_mask(label, 0))
    return np.where(by_xpos.all(axis=1, keepdims=True), allowed, by_xpos)


def fill_tags(block: ConlluBlock, tagged: TaggedWords, *, keep_tags: bool) -> bytes:
    """Return a block with the predicted tags in all its words, or only in the blank cells."""
    columns: dict[int, list[Column]] = {}
    upos, xpos = zip(*get_tag_pairs(tagged.tagset), strict=True)
    is_predicted = np.ones(len(tagged.tags), bool)
    for index, values in ({UPOS: upos} | ({} if tagged.tagset.is_upos else {XPOS: xpos})).items():
        # A label without a UPOS tag leaves that cell as it is.
        is_predicted = np.array([value != "_" for value in values])[tagged.tags]
        types, ids = block.read_column(index)
        if keep_tags:
            is_predicted &= np.array([cell.strip() in ("", "_") for cell in types], bool)[ids]
        ids = np.where(is_predicted, tagged.tags, ids + len(values))
        columns[index] = [select_strings([*values, *types], ids)]
    if confidences := tagged.format_confidences(""):
        columns[MISC] = _format_misc(block.misc, confidences[-1], is_predicted)
    return replace_cells(block, columns)


def _format_misc(misc: Layer, confidences: Column, is_predicted: BoolArray) -> list[Column]:
    """Return the cells of MISC, in which each predicted word has a new confidence."""
    assert isinstance(confidences, StringColumn)
    prefixes = [*misc.types, *map(_format_confidence_prefix, misc.types)]
    table, ids = confidences
    starts = table.starts[ids]
    numbers = table._replace(starts=starts, ends=np.where(is_predicted, table.ends[ids], starts))
    return [
        select_strings(prefixes, misc.ids + is_predicted * len(misc.types)),
        numbers.to_column(),
    ]


def _format_confidence_prefix(misc: str) -> str:
    items = [item for item in misc.split("|") if item not in ("", "_")]
    return "|".join([*(item for item in items if not item.startswith(_CONFIDENCE)), _CONFIDENCE])
