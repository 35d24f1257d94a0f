"""Soft coupling of type and token constraints: a weight for every tag of every token."""

from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.tagset import TagSet
from tagferry.kernels.compile import kernel
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.kernels.simd import Width, load_row, make_width, reduce_sum, store
from tagferry.models.vocabulary import CasedTypes
from tagferry.supervision.training_corpus import TrainingCorpus

_FLOOR = 0.03
"""The weight that a tag keeps when nothing is projected for it."""
_MEAN_EXPONENT = 0.55


class ProjectedTags(NamedTuple):
    """The soft token constraints."""

    scores: FloatArray
    """Tokens × tags: the source tags that reach each token, by the strength of their links."""
    is_translated: BoolArray
    """Whether each token has a source sentence. If not, its lack of links is no evidence."""


def expand_to_labels(upos_scores: FloatArray, tagset: TagSet) -> FloatArray:
    """Give each label the score of its UPOS tag: a projected VERB allows every verb label."""
    return upos_scores if tagset.is_upos else upos_scores @ tagset.upos_matrix.T


def compute_projected_tag_scores(corpus: TrainingCorpus, weight: float) -> ProjectedTags:
    """Project the source's tags onto each token, and scale them by `weight`."""
    strengths = corpus.pairs.links.agreed * np.float32(weight)
    scores = corpus.project_tags(strengths, corpus.linked_tokens, len(corpus.text.ids))
    is_translated = corpus.is_translated[corpus.text.sentence_ids]
    return ProjectedTags(expand_to_labels(scores, corpus.tagset), is_translated)


def couple_constraints(
    type_probabilities: FloatArray, projected: ProjectedTags, cased_types: CasedTypes
) -> FloatArray:
    """Multiply the type constraints into `projected.scores`, in place, and return the result.

    The type probabilities already include a type's mean projection, so that is partly divided out:
    what counts most is how a token differs from the other tokens of its type.
    """
    token_scores, is_translated = projected
    sums = scatter_add_rows(token_scores, cased_types.ids, cased_types.size)
    counts = np.bincount(cased_types.ids[is_translated], minlength=cased_types.size)
    means = sums / np.maximum(counts, 1).astype(np.float32)[:, None]
    type_scores = ((type_probabilities + 1e-6) / (means + _FLOOR) ** _MEAN_EXPONENT).astype("f4")
    width = make_width(token_scores.shape[1])
    _multiply_rows(token_scores, type_scores, cased_types.ids, _FLOOR, width)
    token_scores[~is_translated] = type_probabilities[cased_types.ids[~is_translated]] + 1e-6
    return token_scores


@kernel
def _multiply_rows(
    token_scores: FloatArray, type_scores: FloatArray, ids: IntArray, floor: float, width: Width
) -> None:
    for token in range(len(token_scores)):
        own_scores = load_row(token_scores, token, width) + floor
        weights = own_scores * load_row(type_scores, ids[token], width)
        store(token_scores, token, weights / reduce_sum(weights))
