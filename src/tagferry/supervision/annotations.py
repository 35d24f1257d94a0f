"""A person's type and token annotations, as constraints on a training corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray
from tagferry.core.tagset import UPOS
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.lexicon import Lexicon
from tagferry.models.vocabulary import MEDIAL_CAPITAL
from tagferry.supervision.training_corpus import TokenLabels, TrainingCorpus
from tagferry.tokenization.normalization import fold_case, normalize_text


class TokenAnnotation(NamedTuple):
    """The tags of word `position` in every sentence that consists of `words`."""

    words: Sequence[str]
    position: int
    mask: int


@dataclass(frozen=True)
class Annotations:
    """Tag masks that a person gave to word types and to tokens."""

    types: Mapping[str, int] = frozendict()
    """By normalized spelling."""
    tokens: Sequence[TokenAnnotation] = ()


def collect_token_labels(corpus: TrainingCorpus, annotations: Annotations) -> TokenLabels:
    """Return the gold tags together with the token annotations, which take precedence."""
    masks = {
        token: mask
        for words, position, mask in annotations.tokens
        for token in (corpus.text.offsets[corpus.find_sentences(words)] + position).tolist()
    }
    tokens = np.concatenate([np.array(list(masks), np.int64), corpus.gold.tokens])
    allowed = np.concatenate([corpus.tagset.unpack_masks(masks.values()), corpus.gold.allowed])
    tokens, firsts = np.unique(tokens, return_index=True)
    return TokenLabels(tokens, allowed[firsts])


def widen_type_masks(annotations: Annotations) -> dict[str, int]:
    """Return the type annotations, each with the tags that its annotated tokens were given too."""
    masks = dict(annotations.types)
    for words, position, mask in annotations.tokens:
        word = normalize_text(words[position])
        key = word if word in masks or position else fold_case(word)
        if key in masks and not masks[key] & mask:
            masks[key] |= mask
    return masks


def derive_word_masks(
    corpus: TrainingCorpus, type_annotations: Mapping[str, int]
) -> dict[str, tuple[int, int]]:
    """Return the medial and initial tag masks of each spelling that an annotation covers.

    An annotation of `rosa` covers a sentence-initial `Rosa`, but not a medial one, which is a name.
    If the corpus uses that name, an initial `Rosa` may be either.
    """
    if not type_annotations:
        return {}
    tagset, indexes = corpus.tagset, corpus.vocabulary.indexes
    name_mask = tagset.expand_upos(["PROPN"])
    lower, upper = corpus.vocabulary.case_counts
    is_name = _find_names(corpus)

    common, capitalized = {}, {}
    for word, mask in type_annotations.items():
        index = indexes.get(folded := fold_case(word))
        # A capital that the corpus has only in initial position is not part of the word.
        is_lower_case = index is not None and lower[index] > 20 * upper[index]
        if word == folded or (
            is_lower_case and folded not in type_annotations and mask != name_mask
        ):
            common[folded] = mask
        else:
            capitalized[word] = mask

    masks = {}
    for word, mask in common.items():
        or_name = name_mask if word in indexes and is_name[indexes[word]] else 0
        for spelling in _capitalize_word(word):
            masks[spelling] = (tagset.full_mask, mask | or_name)
        if len(word) > 1:
            masks[word.upper()] = (mask | name_mask, mask | name_mask)
    for word, mask in capitalized.items():
        index = indexes.get(fold_case(word))
        is_also_common = index is not None and lower[index] > upper[index] / 4
        default = tagset.full_mask if is_also_common else 0
        masks[word] = (mask, mask | common.get(fold_case(word), default))
    return masks | {word: (mask, mask) for word, mask in common.items()}


def compute_allowed_by_cased_type(
    corpus: TrainingCorpus, word_masks: Mapping[str, tuple[int, int]]
) -> BoolArray:
    """Return the tags that the type annotations allow each cased type."""
    vocabulary, cased_types = corpus.vocabulary, corpus.vocabulary.cased_types
    if not word_masks:
        return np.ones((cased_types.size, len(corpus.tagset)), bool)
    by_spelling = DecodingConstraints(word_masks).compute_allowed_tags(
        corpus.text.types, Lexicon.create_empty(), corpus.tagset
    )
    # A cased type follows its most frequent spelling: `Rosa`, not `ROSA`.
    spellings = np.argsort(corpus.text.counts, kind="stable")
    most_frequent = np.zeros((len(vocabulary), 2), np.intp)
    is_capitalized = vocabulary.is_capitalized[spellings].view(np.uint8)
    most_frequent[vocabulary.folded_ids[spellings], is_capitalized] = spellings
    chosen = most_frequent[cased_types.word_types, np.minimum(cased_types.cases, 1)]
    return by_spelling[chosen, cased_types.is_initial.view(np.uint8)]


def _capitalize_word(word: str) -> set[str]:
    """Return a word as it is written at the start of a sentence: `'Yan`, and Turkish `İki`."""
    first = next((index for index, letter in enumerate(word) if letter.isalpha()), 0)
    capitals = {word[first].title(), word[first].replace("i", "İ")} - {word[first]}
    return {word[:first] + capital + word[first + 1 :] for capital in capitals}


def _find_names(corpus: TrainingCorpus) -> BoolArray:
    """Return whether each word type, where it has a medial capital, mostly translates a name."""
    cased_types, projected = corpus.vocabulary.cased_types, corpus.cased_type_projections
    is_named = projected[:, UPOS.indexes["PROPN"]] >= projected.sum(axis=1) / 2
    is_name = np.zeros(len(corpus.vocabulary), bool)
    is_name[cased_types.word_types[is_named & (cased_types.cases == MEDIAL_CAPITAL)]] = True
    return is_name
