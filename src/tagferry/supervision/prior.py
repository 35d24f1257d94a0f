"""The soft constraints that follow from the evidence alone, before any gold or annotation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, normalize_rows
from tagferry.core.tagset import UPOS, TagSet
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.templates import WordKind
from tagferry.models.vocabulary import CasedTypes, Vocabulary
from tagferry.supervision.context_features import ContextSample, extract_context_features
from tagferry.supervision.coupling import expand_to_labels
from tagferry.supervision.distillation import Encode, TeacherPredictions, predict_with_teacher
from tagferry.supervision.glosses.model import GlossEvidence
from tagferry.supervision.hyperparameters import Hyperparameters
from tagferry.supervision.network import CrossLingualNetwork
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.supervision.type_features import extract_type_features

_PUNCTUATION_ODDS = 10
_GLOSS_FLOOR, _PRIOR_FLOOR = 0.02, 0.003
_MAX_CONTEXT_TOKEN_COUNT = 30_000
_FULL_CONTEXT_TYPE_COUNT = 300
"""A sample with fewer cased types is too small for its statistics, and counts in proportion."""
_UNSCORED_TOKEN_WEIGHT = 0.3
"""How much a cased type's mean score shrinks, per log count of its tokens that have none."""


class TokenResiduals(NamedTuple):
    """How the UPOS scores of some tokens differ from the mean of their cased type."""

    tokens: IntArray
    scores: FloatArray


@dataclass(frozen=True)
class TypePrior:
    """What the evidence says about each cased type, in UPOS, and how its tokens differ."""

    probabilities: FloatArray
    summary_features: FloatArray
    """The few type features from which label propagation learns its corrections."""
    teacher: TeacherPredictions | None
    residuals: tuple[TokenResiduals, ...] = ()

    def blend_tokens(self, weights: FloatArray, cased_types: CasedTypes, tagset: TagSet) -> None:
        """Multiply each token's tag weights by the evidence of its context, gloss and encoding."""
        for tokens, scores in self.residuals:
            factors = np.exp(expand_to_labels(scores, tagset))
            weights[tokens] = normalize_rows(weights[tokens] * factors)
        if self.teacher:
            self.teacher.blend_tokens(weights, cased_types, tagset)


def compute_type_prior(
    corpus: TrainingCorpus,
    network: CrossLingualNetwork,
    glosses: GlossEvidence | None,
    encode: Encode | None,
    hyperparameters: Hyperparameters,
    seed: int,
) -> TypePrior:
    """Score the cased types, then add the evidence of glosses, context and the teacher."""
    features, cased_types = extract_type_features(corpus), corpus.vocabulary.cased_types
    probabilities = network.type_scorer.predict(features.values)
    probabilities = _constrain_by_word_kind(probabilities, corpus.vocabulary)
    residuals = []
    if weight := hyperparameters.context_weight:
        sentences = corpus.sample_relevant_sentences(_MAX_CONTEXT_TOKEN_COUNT, seed)
        sample = ContextSample.from_sentences(corpus, features, sentences)
        context = extract_context_features(sample, probabilities[sample.type_indexes])
        odds = (network.context_scorer.predict(context) + 1e-3) / (context.tag_features[0] + 1e-3)
        scores = weight * min(1, sample.cased_types.size / _FULL_CONTEXT_TYPE_COUNT) * np.log(odds)
        residuals.append(_add_token_scores(probabilities, cased_types, sample.tokens, scores))
    if glosses and glosses.probabilities.any():
        tokens = np.flatnonzero(glosses.probabilities.any(axis=1)[glosses.layer.ids])
        scores = np.log1p(glosses.probabilities / _GLOSS_FLOOR) * hyperparameters.gloss_weight
        probabilities[cased_types.ids[tokens]] += _PRIOR_FLOOR
        residuals.append(
            _add_token_scores(probabilities, cased_types, tokens, scores[glosses.layer.ids[tokens]])
        )
    teacher = None
    if encode is not None:
        teacher = predict_with_teacher(corpus, encode, probabilities, seed)
        probabilities = teacher.blend_types(probabilities, cased_types)
    summary = [
        features.get_global_features("frequency"),
        *map(features.get_tag_feature, ["cased_projected", "backward"]),
    ]
    return TypePrior(probabilities, np.hstack(summary), teacher, tuple(residuals))


def _constrain_by_word_kind(probabilities: FloatArray, vocabulary: Vocabulary) -> FloatArray:
    """Favor PUNCT for punctuation, and rule it out for words: particles often align to periods."""
    kinds = vocabulary.features.kinds[vocabulary.cased_types.word_types]
    probabilities[kinds == WordKind.PUNCTUATION, UPOS.indexes["PUNCT"]] += _PUNCTUATION_ODDS
    probabilities[kinds <= WordKind.NUMBER, UPOS.indexes["PUNCT"]] = 0
    return normalize_rows(probabilities)


def _add_token_scores(
    probabilities: FloatArray, cased_types: CasedTypes, tokens: IntArray, scores: FloatArray
) -> TokenResiduals:
    """Add each cased type's mean score to its log probabilities, in place, and return the rest."""
    types, ids, counts = np.unique(cased_types.ids[tokens], return_inverse=True, return_counts=True)
    unscored = _UNSCORED_TOKEN_WEIGHT * np.log1p(cased_types.counts[types] - counts)
    means = scatter_add_rows(scores, ids, len(types)) / (counts + unscored)[:, None].astype("f4")
    probabilities[types] = normalize_rows(probabilities[types] * np.exp(means))
    return TokenResiduals(tokens, scores - means[ids])
