"""A trained sequence model, and the index of its features."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, HashArray, IntArray, sum_each_row
from tagferry.kernels.hash_table import StaticHashTable
from tagferry.models.lexicon import Lexicon
from tagferry.models.templates import ATTRIBUTE_COUNT, SLOT_COUNT, Templates


@dataclass(frozen=True)
class SequenceModel:
    """A linear-chain model. The CRF and the HMM differ only in how they are trained."""

    lexicon: Lexicon
    slot_masks: IntArray
    """For each attribute, the slots in which it is a feature, as a bit mask."""
    features: StaticHashTable
    """For each attribute hash, its first row of `weights`. The rows of its other slots follow."""
    weights: IntArray
    """Features × tags, with int8 quantization: a quarter of the size and of the memory traffic."""
    scale: float
    """The value of one quantization step."""
    transitions: FloatArray

    @property
    def tag_count(self) -> int:
        """The size of the tag set."""
        return len(self.transitions)


class FeatureIndex(NamedTuple):
    """The features of a training vocabulary, each with a row of the weight matrix."""

    slot_masks: IntArray
    table: StaticHashTable
    size: int
    rows: IntArray
    """Each word's feature rows, or -1, ordered by slot."""
    slot_offsets: IntArray
    """Where each slot's columns start in `rows`."""

    @classmethod
    def from_attributes(cls, attributes: HashArray, templates: Templates) -> FeatureIndex:
        """Index the features that `templates` derive from some words' attributes."""
        slot_masks = np.zeros(ATTRIBUTE_COUNT, np.int32)
        keys, first_rows, size = [], [], 0
        for attribute, slots in templates.items():
            slot_masks[attribute] = sum(1 << slot for slot in slots)
            values = np.sort(attributes[:, attribute])
            keys.append(values[values != np.concatenate([np.zeros(1, np.uint64), values[:-1]])])
            first_rows.append(size + len(slots) * np.arange(len(keys[-1])))
            size += len(slots) * len(keys[-1])
        all_keys = np.concatenate(keys)
        order = np.argsort(all_keys)
        table = StaticHashTable.from_sorted(
            all_keys[order], np.concatenate(first_rows)[order, None]
        )
        by_slot: list[list[IntArray]] = [[] for _ in range(SLOT_COUNT)]
        for attribute, slots in templates.items():
            indexes = table.find_indexes(attributes[:, attribute])
            for rank, slot in enumerate(sorted(slots)):
                by_slot[slot].append(np.where(indexes < 0, -1, table.values[indexes, 0] + rank))
        rows = np.stack([column for columns in by_slot for column in columns], axis=1)
        slot_offsets = np.cumsum([0, *map(len, by_slot)])
        return cls(slot_masks, table, size, rows.astype(np.int32, copy=False), slot_offsets)

    def count_features(self, word_counts: IntArray) -> FloatArray:
        """Return each feature's frequency, given the frequencies of the first words."""
        rows = self.rows[: len(word_counts)]
        counts = np.bincount(rows.ravel() + 1, word_counts.repeat(rows.shape[1]), self.size + 1)
        return counts[1:].astype(np.float32)

    def create_model(
        self,
        lexicon: Lexicon,
        weights: FloatArray,
        transitions: FloatArray,
        pruning_threshold: float = 0.0,
    ) -> SequenceModel:
        """Quantize trained weights, and pack them into a model."""
        # Adding a constant to a row changes no probability, and centering gives finer steps.
        centered = weights - sum_each_row(weights)[:, None] / weights.shape[1]
        scale = max(float(centered.max()), -float(centered.min()), 1e-6) / 127
        if pruning_threshold:
            centered[np.abs(centered).max(axis=1) < pruning_threshold] = 0
        table, quantized = self._prune_zero_features(np.rint(centered / scale).astype(np.int8))
        # Padding rows let a reader check the bounds of all slots with one comparison.
        quantized = np.pad(quantized, [(0, SLOT_COUNT), (0, 0)])
        transitions = np.ascontiguousarray(transitions, np.float32)
        return SequenceModel(lexicon, self.slot_masks, table, quantized, scale, transitions)

    def _prune_zero_features(self, weights: IntArray) -> tuple[StaticHashTable, IntArray]:
        first_rows = self.table.values[:, 0]
        starts = np.sort(first_rows)
        is_nonzero = np.bitwise_or.reduceat(weights.ravel(), starts * weights.shape[1]) != 0
        kept_rows = is_nonzero.repeat(np.diff(starts, append=len(weights)))
        kept = kept_rows[first_rows]
        new_first_rows = (np.cumsum(kept_rows) - 1)[first_rows[kept], None]
        table = StaticHashTable.from_sorted(self.table.keys[kept], new_first_rows)
        return table, weights[kept_rows]
