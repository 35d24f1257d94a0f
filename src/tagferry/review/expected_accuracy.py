"""The accuracy to expect from a build's evidence, before any audit.

A linear model predicts the log odds of a correct tag from a few statistics of the build.
`training/expected_accuracy.py` fits it, and the width of its range, on the benchmark suite.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray
from tagferry.evaluation import Estimate
from tagferry.pipeline.training_data import TrainingData
from tagferry.review.query_strategy import compute_domain_weights
from tagferry.supervision.annotations import Annotations, collect_token_labels
from tagferry.tokenization.normalization import fold_case


class AccuracyModel(NamedTuple):
    """Coefficients by the name of the statistic, and the range of the residuals in log odds."""

    coefficients: dict[str, float]
    low_residual: float
    high_residual: float

    def predict(self, statistics: dict[str, float]) -> Estimate:
        """Return the expected accuracy with its range."""
        score = sum(self.coefficients[name] * value for name, value in statistics.items())
        log_odds = score + np.array([0, self.low_residual, self.high_residual])
        return Estimate(*(1 / (1 + np.exp(-log_odds))).tolist())


def predict_accuracy_range(
    data: TrainingData, marginals: FloatArray, annotations: Annotations
) -> Estimate:
    """Return the range that holds the accuracy of about 8 in 10 builds with such evidence."""
    return _load_accuracy_model().predict(compute_build_statistics(data, marginals, annotations))


def compute_build_statistics(
    data: TrainingData, marginals: FloatArray, annotations: Annotations
) -> dict[str, float]:
    """Measure the evidence of a build. `marginals` are the tagger's, for the training corpus."""
    corpus, vocabulary = data.corpus, data.corpus.vocabulary
    folded = vocabulary.folded
    weights = compute_domain_weights(corpus)[folded.sentence_ids]

    def compute_mean(values: FloatArray | BoolArray) -> float:
        return float(np.average(values, weights=weights))

    # A token is covered by the labels of other tokens only, as one in new text would be.
    labeled_tokens = collect_token_labels(corpus, annotations).tokens
    label_counts = np.bincount(folded.ids[labeled_tokens], minlength=len(vocabulary))
    annotated_words = set(map(fold_case, annotations.types)) & vocabulary.indexes.keys()
    label_counts[[vocabulary.indexes[word] for word in annotated_words]] += 1
    other_labels = label_counts[folded.ids]
    other_labels[labeled_tokens] -= 1
    coverage = compute_mean(other_labels > 0)
    confidence = compute_mean(marginals.max(axis=1)) if data.prior else 0.0
    # Small samples have few repeated types, so much of new text will be out of vocabulary.
    link_counts = np.bincount(folded.ids[corpus.linked_tokens], minlength=len(vocabulary))
    evidence_size = len(corpus.pairs.target.ids) + 10 * len(labeled_tokens)
    return {
        "bias": 1.0,
        "label_coverage": coverage,
        "confidence": confidence,
        "unlabeled_confidence": confidence * (1 - coverage),
        "has_no_prior": float(data.prior is None),
        "link_coverage": compute_mean(link_counts[folded.ids] > 1) * (1 - coverage),
        "dictionary_coverage": compute_mean(corpus.entries.any(axis=1)[folded.ids])
        * (1 - coverage),
        "singleton_share": compute_mean(folded.counts[folded.ids] == 1),
        "alignment_quality": float(corpus.pairs.quality.mean()) if len(corpus.pairs) else 0.0,
        "evidence_scarcity": float(1 / np.log(evidence_size + 20)),
    }


@cache
def _load_accuracy_model() -> AccuracyModel:
    path = files("tagferry") / "data" / "expected_accuracy.json"
    return AccuracyModel(**json.loads(path.read_text("utf-8")))
