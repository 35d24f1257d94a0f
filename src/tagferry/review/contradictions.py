"""Annotations that contradict each other, the gold tags, or strong projected evidence."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray
from tagferry.core.tagset import COARSE_TAGS, UPOS, UPOS_TAGS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.vocabulary import LOWER_CASE
from tagferry.review.queries import Annotation, Query
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import fold_case

_MIN_PROJECTION_WEIGHT = 5
_MIN_PROJECTION_SHARE = 0.85
_MIN_GOLD_COUNT = 3
_RELIABLE_COARSE_TAGS = ("NOUN", "NUM")
"""Other tags often differ in translation, so their projection needs the dictionary's support."""


class Contradiction(NamedTuple):
    """An annotation that may be a mistake."""

    annotation: Annotation
    message: str
    other: Annotation | None = None
    """The annotation that it contradicts, if any."""


def find_contradictions(corpus: TrainingCorpus, masks: Mapping[Query, int]) -> list[Contradiction]:
    """Return the contradictions between annotations, then those with the evidence."""
    annotations = [
        Annotation(q, corpus.tagset.to_labels(mask)) for q, mask in masks.items() if mask
    ]
    types = {one.query.word: one for one in annotations if one.query.sentence is None}
    tokens = [one for one in annotations if one.query.sentence is not None]
    return [*_compare_tokens(tokens, types), *_compare_with_evidence(corpus, types)]


def _compare_tokens(
    tokens: list[Annotation], types: Mapping[str, Annotation]
) -> Iterator[Contradiction]:
    by_context: dict[tuple[str, ...], Annotation] = {}
    for token in tokens:
        sentence, index = token.query.token
        word, allowed = token.query.word, set(token.tags)
        # An annotation in lower case covers a capitalized word only at the start of a sentence.
        word_type = types.get(word) or (types.get(fold_case(word)) if index == 0 else None)
        if word_type and allowed.isdisjoint(word_type.tags):
            yield Contradiction(token, "The annotation of the word excludes this tag.", word_type)
        context = tuple(["", *sentence, ""][index : index + 3])
        if allowed.isdisjoint((first := by_context.setdefault(context, token)).tags):
            yield Contradiction(token, "Between the same words, it has another tag.", first)


def _compare_with_evidence(
    corpus: TrainingCorpus, types: Mapping[str, Annotation]
) -> Iterator[Contradiction]:
    vocabulary, tagset = corpus.vocabulary, corpus.tagset
    cased_types = vocabulary.cased_types
    groups = 2 * cased_types.word_types + (cased_types.cases != LOWER_CASE)
    projections = scatter_add_rows(corpus.cased_type_projections, groups, 2 * len(vocabulary))
    gold_groups = groups[cased_types.ids[corpus.gold.tokens]]
    for word, annotation in types.items():
        if (type_id := vocabulary.indexes.get(fold_case(word))) is None:
            yield Contradiction(annotation, "This word does not occur in the text.")
            continue
        group = 2 * type_id + (word != fold_case(word))
        allowed = tagset.unpack_masks([tagset.to_mask(annotation.tags)])[0]
        is_excluded = ~(corpus.gold.allowed[gold_groups == group] & allowed).any(axis=1)
        if is_excluded.sum() >= max(_MIN_GOLD_COUNT, len(is_excluded) / 2):
            counts = f"{is_excluded.sum():,} of its {len(is_excluded):,} gold tags"
            yield Contradiction(annotation, f"This excludes {counts}.")
            continue
        projected, entry = projections[group], corpus.entries[type_id]
        tag = UPOS_TAGS[projected.argmax()]
        share = projected[UPOS.indexes[tag]] / max(projected.sum(), _MIN_PROJECTION_WEIGHT)
        annotated_tags = _to_coarse_tags(corpus, allowed)
        if share < _MIN_PROJECTION_SHARE or annotated_tags & {COARSE_TAGS[tag], None}:
            continue
        if COARSE_TAGS[tag] in _to_coarse_tags(corpus, entry) and not (entry & allowed).any():
            yield Contradiction(annotation, f"The dictionary and the translations both say {tag}.")
        elif COARSE_TAGS[tag] in _RELIABLE_COARSE_TAGS and not entry.any():
            yield Contradiction(annotation, f"Nearly all its translations are tagged {tag}.")


def _to_coarse_tags(corpus: TrainingCorpus, tag_row: BoolArray) -> set[str | None]:
    """Return the coarse tags of some labels, with None for a label whose UPOS is unknown."""
    return {COARSE_TAGS.get(corpus.tagset.upos[tag] or "") for tag in np.flatnonzero(tag_row)}
