"""The scores of word types, computed once for each type.

A type has one row of tag scores for each slot of the window. A token's scores are then the sum of
three or five rows, however many features the model has. Rows hold exact sums of the quantized
weights, in int16, as decoding is bound by memory traffic.
"""

import numpy as np

from tagferry.core.arrays import BoolArray, HashArray, IntArray
from tagferry.core.tagset import TagSet
from tagferry.kernels.compile import light_kernel
from tagferry.kernels.hash_table import find_key
from tagferry.kernels.interner import StringInterner
from tagferry.kernels.simd import Width, fill_row, load_row, make_width, prefetch, store
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.features import extract_attributes
from tagferry.models.spellings import SpellingEncoder
from tagferry.models.templates import ATTRIBUTE_COUNT, BOUNDARY_WORD, SLOT_COUNT, Slot
from tagferry.models.weights import SequenceModel

MEDIAL, INITIAL, PREVIOUS, NEXT, SECOND_PREVIOUS, SECOND_NEXT = range(SLOT_COUNT - 1)
"""The rows of a type. The first two each include the scores of `Slot.SELF`."""
FORBIDDEN_STEPS = np.iinfo(np.int16).min
"""The score of a tag that a type may not have. Sums of int8 weights stay above half of it."""
_BATCH_SIZE = 256


class ScoreCache:
    """The rows of up to `capacity` word types, by id. Id 0 is the sentence boundary.

    Rows are only ever appended, so a thread may read them while another one adds more.
    """

    def __init__(
        self, model: SequenceModel, constraints: DecodingConstraints, tagset: TagSet, capacity: int
    ) -> None:
        self._model, self._constraints, self._tagset = model, constraints or None, tagset
        has_wide_window = (model.slot_masks >> Slot.SECOND_PREVIOUS).any()
        slot_count = SLOT_COUNT if has_wide_window else Slot.SECOND_PREVIOUS
        self.rows = np.empty((capacity, slot_count - 1, model.tag_count), np.int16)
        self.precedes_initial = np.empty(capacity, np.bool_)
        self._interner = StringInterner(capacity)
        self._encoder = SpellingEncoder(model.lexicon.normalizer)
        self._lexicon_tables = *model.lexicon.vocabulary, *model.lexicon.dictionary.table
        weights = model.weights
        if weights[-SLOT_COUNT:].any():  # The kernel needs rows of zeros there.
            weights = np.pad(weights, [(0, SLOT_COUNT), (0, 0)])
        self._scoring_arguments = (
            *_plan_sums(model.slot_masks, slot_count),
            *model.features,
            weights,
            self.rows,
            make_width(model.tag_count),
        )
        self._allocate_scratch(_BATCH_SIZE)
        self.add_sentences([[BOUNDARY_WORD]], np.array([0, 1], np.int64))

    def add_sentences(self, sentences: list[list[str]], offsets: IntArray) -> IntArray | None:
        """Return the id of each word. After None (no capacity) or an error, discard the cache."""
        first_id = self._interner.count
        if not (interned := self._interner.intern_sentences(sentences, offsets)):
            return None
        new_words, ids = interned
        if new_words:
            self._compute_rows(new_words, first_id)
        return ids

    def _allocate_scratch(self, word_count: int) -> None:
        self._attributes = np.empty((word_count, ATTRIBUTE_COUNT), np.uint64)
        self._kinds = np.empty(word_count, np.uint8)
        self._precedes = np.empty(word_count, np.bool_)

    def _compute_rows(self, words: list[str], first_id: int) -> None:
        for text, stripped_start, shape_start, indexes in self._encoder.encode_words(words):
            if len(indexes) > len(self._kinds):
                self._allocate_scratch(len(indexes))
            extract_attributes(
                text, len(indexes), stripped_start, shape_start, *self._lexicon_tables,
                self._attributes, self._kinds, self._precedes,
            )  # fmt: skip
            _sum_weights(
                self._attributes, self._precedes, indexes, first_id, self.precedes_initial,
                *self._scoring_arguments,
            )  # fmt: skip
        if self._constraints:
            lexicon = self._model.lexicon
            allowed = self._constraints.compute_allowed_tags(words, lexicon, self._tagset)
            rows = self.rows[first_id : first_id + len(words), MEDIAL : INITIAL + 1]
            rows[~allowed] = FORBIDDEN_STEPS


def _plan_sums(slot_masks: IntArray, slot_count: int) -> tuple[IntArray, IntArray, IntArray]:
    """Return the attributes in use, the terms of all slots' sums, and each slot's first term.

    A term is an attribute, and the offset of the slot's weights from the attribute's first row.
    """
    masks = slot_masks.tolist()
    terms = [
        [
            (attribute, (mask & (1 << slot) - 1).bit_count())
            for attribute, mask in enumerate(masks)
            if mask >> slot & 1
        ]
        for slot in range(slot_count)
    ]
    return (
        np.flatnonzero(slot_masks).astype(np.uint32),
        np.array([term for slot in terms for term in slot], np.uint32).reshape(-1, 2),
        np.cumsum([0, *map(len, terms)], dtype=np.uint32),
    )


@light_kernel
def _sum_weights(
    attributes: HashArray,
    precedes: BoolArray,
    indexes: IntArray,
    first_id: int,
    precedes_initial: BoolArray,
    used_attributes: IntArray,
    terms: IntArray,
    term_offsets: IntArray,
    keys: HashArray,
    first_rows: IntArray,
    bucket_offsets: IntArray,
    weights: IntArray,
    rows: IntArray,
    width: Width,
) -> None:
    """Fill the rows of the ids `first_id + indexes`. `attributes` is overwritten."""
    zero_row = len(weights) - SLOT_COUNT  # The padding stands for the features that have no weight.
    for word in range(len(indexes)):
        for column in range(len(used_attributes)):
            attribute, row = used_attributes[column], zero_row
            if len(keys) and attributes[word, attribute]:
                index = find_key(keys, bucket_offsets, attributes[word, attribute])
                row += (first_rows[index, 0] - zero_row) * (index >= 0)  # Avoids a branch.
                prefetch(weights, row)
            attributes[word, attribute] = row
    for word in range(len(indexes)):
        word_id = first_id + indexes[word]
        precedes_initial[word_id] = precedes[word]
        own_scores = fill_row(0.0, width)
        for slot in range(len(term_offsets) - 1):
            scores = own_scores if slot - 1 <= INITIAL else fill_row(0.0, width)
            for term in range(term_offsets[slot], term_offsets[slot + 1]):
                first_row = attributes[word, terms[term, 0]]
                scores += load_row(weights, first_row + terms[term, 1], width)
            if slot:
                store(rows, (word_id, slot - 1), scores)
            else:
                own_scores = scores
