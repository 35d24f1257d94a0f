"""All the features of each cased type. Their order is that of the network's weights."""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, normalize_rows
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import WordKind
from tagferry.models.vocabulary import CASE_COUNT
from tagferry.supervision.features import distribution, projection, spelling
from tagferry.supervision.features.statistics import (
    NamedFeatures,
    TypeStatistics,
    compute_log_lift,
    smooth_rows,
)
from tagferry.supervision.network import Features
from tagferry.supervision.training_corpus import TrainingCorpus

_CAPITAL_SHARE_BINS = [0.01, 0.3, 0.7]
_CLITIC_MARKS = ("=", "-")


class TypeFeatures(NamedTuple):
    """The input of the type scorer, with the name of each feature."""

    values: Features
    tag_feature_names: list[str]
    global_feature_names: list[str]

    def get_tag_feature(self, name: str) -> FloatArray:
        """Return cased types × tags."""
        return self.values.tag_features[self.tag_feature_names.index(name), :]

    def get_global_features(self, *names: str) -> FloatArray:
        """Return cased types × `names`."""
        return self.values.global_features[:, list(map(self.global_feature_names.index, names))]


def extract_type_features(corpus: TrainingCorpus) -> TypeFeatures:
    """Compute the features of every cased type."""
    statistics, cased_types = TypeStatistics(corpus), corpus.vocabulary.cased_types
    by_dice, consistency = projection.compute_translation_features(statistics)
    by_spelling = spelling.compute_spelling_features(statistics)
    by_word_type = {
        "projected": statistics.projected,
        "backward": statistics.backward,
        "entry": statistics.entries,
        "forward": statistics.forward,
        **projection.compute_dictionary_features(statistics),
        **projection.compute_unaligned_source_features(statistics),
        **by_dice,
        **by_spelling,
        **distribution.compute_neighbor_features(statistics, by_spelling["same_suffix"]),
    }
    tag_names = ["cased_projected", *by_word_type, "same_case", "case_lift"]
    tag_features = np.empty((len(tag_names), cased_types.size, len(UPOS)), np.float32)
    tag_features[0], tag_features[-2], tag_features[-1] = _compute_case_features(statistics)
    for rows, out in zip(by_word_type.values(), tag_features[1:], strict=False):
        np.take(rows.astype("f4", copy=False), cased_types.word_types, 0, out, mode="clip")

    columns = {
        **projection.compute_alignment_rates(statistics),
        **_compute_shape_features(statistics),
        **consistency,
        "name_match_rate": spelling.compute_name_match_rates(statistics),
        **distribution.compute_position_features(statistics),
        **_compute_orthography_features(statistics),
    }
    stacked = np.array(list(columns.values()), np.float32).T[cased_types.word_types]
    global_features = np.hstack([stacked, np.eye(CASE_COUNT, dtype=np.float32)[cased_types.cases]])
    global_names = [*columns, "lower_case", "medial_capital", "initial_capital"]
    return TypeFeatures(Features(tag_features, global_features), tag_names, global_names)


def _compute_case_features(statistics: TypeStatistics) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each cased type's own projections, and what its letter case means in this language."""
    cased_types = statistics.vocabulary.cased_types
    projected = smooth_rows(statistics.corpus.cased_type_projections, 0.3)
    profiles = np.digitize(statistics.capital_share, _CAPITAL_SHARE_BINS)[cased_types.word_types]
    groups = profiles * CASE_COUNT + cased_types.cases
    counts = scatter_add_rows(projected, groups, (len(_CAPITAL_SHARE_BINS) + 1) * CASE_COUNT)
    base_rates = normalize_rows(counts.sum(axis=0, keepdims=True) + 0.01)
    by_group = normalize_rows(counts + 2 * base_rates)
    return projected, by_group[groups], compute_log_lift(by_group, base_rates)[groups]


def _compute_shape_features(statistics: TypeStatistics) -> NamedFeatures:
    lengths = np.fromiter(map(len, statistics.text.types), np.float32).clip(1, 30)
    kinds = statistics.vocabulary.features.kinds
    return {
        "length": np.log(lengths / np.average(lengths, weights=statistics.text.counts)),
        "capital_share": statistics.capital_share,
        "has_entry": statistics.entries.any(axis=1).astype(np.float32),
        **{kind.name: np.equal(kinds, kind) * 1.0 for kind in WordKind if kind != WordKind.WORD},
    }


def _compute_orthography_features(statistics: TypeStatistics) -> NamedFeatures:
    vocabulary, words = statistics.vocabulary, statistics.text.types
    is_word = np.equal(vocabulary.features.kinds, WordKind.WORD).astype(np.float32)
    capital_share = np.average(vocabulary.is_capitalized, weights=vocabulary.text.counts)
    return {
        "is_enclitic": is_word * [word.startswith(_CLITIC_MARKS) for word in words],
        "is_proclitic": is_word * [word.endswith(_CLITIC_MARKS) for word in words],
        "script_has_capitals": np.full(len(words), min(30 * capital_share, 1)),
    }
