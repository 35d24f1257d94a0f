"""The stage that gives every tag of every token a weight."""

from dataclasses import dataclass

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, normalize_rows
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.lexicon import TagDictionary
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.training_data import TrainingData
from tagferry.supervision.annotations import (
    Annotations,
    collect_token_labels,
    compute_allowed_by_cased_type,
    derive_word_masks,
    widen_type_masks,
)
from tagferry.supervision.coupling import compute_projected_tag_scores, couple_constraints
from tagferry.supervision.label_propagation import propagate_labels
from tagferry.supervision.paper import compute_paper_constraints

_MIN_RELATIVE_WEIGHT = 0.1
_ANNOTATION_FLOOR = 0.5


@dataclass(frozen=True)
class Lattice:
    """The tags that the evidence and the annotations leave possible."""

    weights: FloatArray
    """Tokens × tags."""
    is_labeled: BoolArray
    """Whether each sentence has a gold or annotated token."""
    label_count: int
    """How many tokens are gold or annotated."""
    labeled_weights: FloatArray
    """For the tokens of those sentences, 1 for each tag that the gold and annotations allow."""
    dictionary: TagDictionary
    constraints: DecodingConstraints
    annotations: Annotations

    def get_allowed_tags(self) -> BoolArray:
        """Return, for each token, the tags with at least a tenth of its largest weight."""
        threshold = _MIN_RELATIVE_WEIGHT * self.weights.max(axis=1, keepdims=True)
        allowed: BoolArray = self.weights >= threshold
        return allowed


def build_lattice(config: BuildConfig, data: TrainingData, annotations: Annotations) -> Lattice:
    """Couple the evidence. Type annotations overrule it, and token labels overrule those."""
    corpus, dictionary = data.corpus, data.corpus.dictionary
    cased_types = corpus.vocabulary.cased_types
    labels = collect_token_labels(corpus, annotations)
    word_masks = derive_word_masks(corpus, widen_type_masks(annotations))
    allowed = compute_allowed_by_cased_type(corpus, word_masks)
    if config.method == "paper":
        hard, dictionary = compute_paper_constraints(
            corpus, config.constraints, config.type_dictionary
        )
        weights = hard.astype(np.float32)
    elif data.prior is None:
        weights = np.ones((len(corpus.text.ids), len(data.tagset)), np.float32)
    else:
        type_probabilities = propagate_labels(corpus, data.prior, labels, allowed, config.seed)
        token_weight = config.hyperparameters.token_evidence_weight
        token_scores = compute_projected_tag_scores(corpus, token_weight)
        weights = couple_constraints(type_probabilities, token_scores, cased_types)
        data.prior.blend_tokens(weights, cased_types, data.tagset)

    # Within a type annotation of several tags, the other evidence still counts.
    annotated = np.flatnonzero(~allowed.all(axis=1)[cased_types.ids])
    masks = allowed[cased_types.ids[annotated]]
    weights[annotated] = normalize_rows(masks * (weights[annotated] + _ANNOTATION_FLOOR))
    weights[labels.tokens] = labels.allowed
    is_labeled = np.zeros(len(corpus.text), bool)
    is_labeled[corpus.text.sentence_ids[labels.tokens]] = True
    tokens = corpus.text.get_token_indexes(np.flatnonzero(is_labeled))
    labeled_weights = allowed[cased_types.ids[tokens]].astype(np.float32)
    labeled_weights[np.searchsorted(tokens, labels.tokens)] = labels.allowed
    constraints = DecodingConstraints(word_masks, enforce_dictionary=config.method == "paper")
    return Lattice(
        weights,
        is_labeled,
        len(labels.tokens),
        labeled_weights,
        dictionary,
        constraints,
        annotations,
    )
