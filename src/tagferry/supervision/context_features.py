"""The features of tokens in their sentences, computed from the type scorer's predictions.

They describe a sample of the corpus: the user's own text, where there is any. So the word order and
the affixes that they reflect are those of the text to be tagged, not those of a Bible.
"""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import (
    BoolArray,
    FloatArray,
    HashArray,
    IntArray,
    lengths_to_offsets,
    normalize_rows,
    sum_each_row,
)
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import Attribute
from tagferry.models.vocabulary import CasedTypes
from tagferry.supervision.coupling import ProjectedTags, couple_constraints
from tagferry.supervision.features.distribution import BOUNDARY_TAGS
from tagferry.supervision.features.statistics import (
    PREFIXES,
    SUFFIXES,
    NamedFeatures,
    compute_log_lift,
    estimate_by_affix,
)
from tagferry.supervision.network import Features
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.supervision.type_features import TypeFeatures

_GLOBAL_FEATURES = (
    "link_count", "frequency", "agreed_rate", "length",
    "medial_capital", "initial_capital", "translated_count",
)  # fmt: skip
_LOG_FLOOR = 0.003


class ContextSample(NamedTuple):
    """Some sentences of a training corpus, with their cased types renumbered."""

    tokens: IntArray
    """The index of each token in the corpus."""
    offsets: IntArray
    projected: FloatArray
    """The UPOS tags that are projected onto each token."""
    is_translated: BoolArray
    cased_types: CasedTypes
    type_indexes: IntArray
    """The index of each of `cased_types` in the corpus's."""
    attributes: HashArray
    global_features: FloatArray

    @classmethod
    def from_sentences(
        cls, corpus: TrainingCorpus, features: TypeFeatures, sentences: IntArray
    ) -> ContextSample:
        """Collect all that does not depend on the network's weights."""
        text, all_types = corpus.text, corpus.vocabulary.cased_types
        tokens = text.get_token_indexes(sentences)
        types, ids, counts = np.unique(
            all_types.ids[tokens], return_inverse=True, return_counts=True
        )
        # The tokens outside the sample share one more row.
        rows = np.full(len(text.ids), len(tokens), np.int32)
        rows[tokens] = np.arange(len(tokens))
        strengths = corpus.pairs.links.agreed
        word_types = all_types.word_types[types]
        return cls(
            tokens,
            lengths_to_offsets(text.lengths[sentences]),
            corpus.project_tags(strengths, rows[corpus.linked_tokens], len(tokens) + 1)[:-1],
            corpus.is_translated[text.sentence_ids[tokens]],
            CasedTypes(word_types, all_types.cases[types], counts, ids.astype(np.int32)),
            types,
            corpus.vocabulary.features.attributes[word_types],
            features.get_global_features(*_GLOBAL_FEATURES)[types],
        )

    def find_neighbors(self, step: int) -> IntArray:
        """Return each token's neighbor at a distance of `step`, or -1 outside its sentence."""
        lengths, indexes = np.diff(self.offsets), np.arange(len(self.tokens)) + step
        starts, ends = self.offsets[:-1].repeat(lengths), self.offsets[1:].repeat(lengths)
        return np.where((starts <= indexes) & (indexes < ends), indexes, -1)

    def average_by_type(self, rows: FloatArray) -> FloatArray:
        """Replace each token's row with the mean of its cased type."""
        types = self.cased_types
        means = scatter_add_rows(rows, types.ids, types.size) / types.counts[:, None].astype("f4")
        rows_by_token: FloatArray = means.take(types.ids, axis=0)
        return rows_by_token


def extract_context_features(sample: ContextSample, type_probabilities: FloatArray) -> Features:
    """Compute the features of each token. The first one is its probabilities without context."""
    ids, counts = sample.cased_types.ids, sample.cased_types.counts.astype(np.float32)
    projected = ProjectedTags(sample.projected.copy(), sample.is_translated)
    own = couple_constraints(type_probabilities, projected, sample.cased_types)
    confidence = own.max(axis=1)
    votes = own * (confidence / np.sqrt(counts[ids]))[:, None]
    padded = np.vstack([own, BOUNDARY_TAGS])
    previous, following = sample.find_neighbors(-1), sample.find_neighbors(1)
    tag_features = {
        "own": own,
        "tags-1": padded[previous],
        "tags+1": padded[following],
        "log_own": np.log(own + _LOG_FLOOR) / 3,
        "type": type_probabilities[ids],
        "projected": sample.projected,
    }
    for step in -1, 1, -2, 2:
        tag_features |= _compute_neighbor_features(sample, padded, votes, step)
    tag_features |= _compute_affix_features(sample, type_probabilities)
    base_rates = np.log(own.mean(axis=0) + _LOG_FLOOR) / 3
    tag_features["base_rates"] = np.broadcast_to(base_rates, own.shape)

    by_type = sample.global_features[ids]
    frequencies = np.append(by_type[:, _GLOBAL_FEATURES.index("frequency")], 0)
    global_features = [
        *by_type.T,
        confidence,
        np.log(counts[ids]) / 5,
        sample.is_translated,
        sum_each_row(sample.projected),
        frequencies[previous],
        frequencies[following],
    ]
    return Features(
        np.array(list(tag_features.values()), np.float32), np.array(global_features, np.float32).T
    )


def _compute_neighbor_features(
    sample: ContextSample, padded: FloatArray, votes: FloatArray, step: int
) -> NamedFeatures:
    """Return the tags that are usual at `step` from the neighbor's tag, and from its word type."""
    types, neighbors = sample.cased_types, sample.find_neighbors(step)
    base_rates = normalize_rows(votes.sum(axis=0, keepdims=True) + 0.01)
    tags = padded[neighbors]
    bigrams = tags.T @ votes + base_rates
    by_tag = tags @ compute_log_lift(bigrams, base_rates)
    features = {f"tags{step:+}": tags, f"tag_lift{step:+}": by_tag}
    if abs(step) > 1:
        return features
    words = np.unique(np.append(types.word_types[types.ids], -1), return_inverse=True)[1][neighbors]
    pairs = np.unique(words * types.size + types.ids, return_inverse=True)[1]
    # The tokens of a cased type do not vote for themselves.
    others = scatter_add_rows(votes, words, int(words.max()) + 1)[words]
    others -= scatter_add_rows(votes, pairs, int(pairs.max()) + 1)[pairs]
    by_word = compute_log_lift(others.clip(0) + 2 * tags @ normalize_rows(bigrams), base_rates)
    return features | {
        f"mean_tag_lift{step:+}": sample.average_by_type(by_tag),
        f"word_lift{step:+}": by_word,
        f"mean_word_lift{step:+}": sample.average_by_type(by_word),
    }


def _compute_affix_features(sample: ContextSample, type_probabilities: FloatArray) -> NamedFeatures:
    votes = type_probabilities * type_probabilities.max(axis=1, keepdims=True)
    base_rates, ids = normalize_rows(votes.sum(axis=0, keepdims=True)), sample.cased_types.ids
    features = {}
    for name, affixes in ("suffix", SUFFIXES), ("prefix", (*PREFIXES, Attribute.PREFIX4)):
        estimate = estimate_by_affix(sample.attributes, affixes, votes, base_rates)
        features[name] = estimate[ids]
        features[f"{name}_lift"] = compute_log_lift(estimate, base_rates + 0.001)[ids]
    return features
