"""Token and type constraints after Täckström, Das, Petrov, McDonald and Nivre (2013)."""

from typing import Literal

import numpy as np

from tagferry.core.arrays import BoolArray, normalize_rows
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.constraints import look_up_strict_entries
from tagferry.models.lexicon import Lexicon, TagDictionary
from tagferry.supervision.training_corpus import TrainingCorpus

_MIN_LINK_PROBABILITY = 0.9
_MIN_TAG_SHARE = 0.2


def compute_paper_constraints(
    corpus: TrainingCorpus,
    constraints: Literal["type", "token", "coupled"],
    type_dictionary: Literal["given", "projected", "union"],
) -> tuple[BoolArray, TagDictionary]:
    """Return each token's allowed tags, and the dictionary that they conform to."""
    tagset, projected = corpus.tagset, _project_hard_tags(corpus)
    dictionary = TagDictionary.create_empty(len(tagset))
    if constraints != "token":
        dictionary = _select_dictionary(corpus, projected, type_dictionary)
    if constraints == "type":
        projected[:] = False
    inventory = dictionary.get_inventory()
    inventory |= ~inventory.any() | (tagset.upos_matrix[:, UPOS.indexes["PUNCT"]] > 0)
    lexicon = Lexicon(corpus.vocabulary.table, dictionary)
    entries = look_up_strict_entries(corpus.text.types, lexicon, tagset)[corpus.text.ids]
    return couple_hard_constraints(projected, entries, inventory), dictionary


def couple_hard_constraints(
    projected: BoolArray, entries: BoolArray, inventory: BoolArray
) -> BoolArray:
    """Return the allowed tags of tokens, from their projected tags and their entries.

    `inventory` holds every tag that occurs in the dictionary.
    """
    has_entry = entries.any(axis=1, keepdims=True)
    agreed = projected & np.where(has_entry, entries, inventory)
    return np.where(agreed.any(axis=1, keepdims=True), agreed, entries | ~has_entry)


def _project_hard_tags(corpus: TrainingCorpus) -> BoolArray:
    """Return for each token the tags of the source tokens that it is confidently linked to."""
    links = corpus.pairs.links
    is_confident = links.probability > _MIN_LINK_PROBABILITY
    tags = corpus.pairs.source_tags.argmax(axis=1)[links.source[is_confident]]
    counts = scatter_add_rows(
        corpus.tagset.upos_matrix.T,
        corpus.linked_tokens[is_confident],
        len(corpus.text.ids),
        row_indexes=tags,
    )
    return counts > 0


def _select_dictionary(
    corpus: TrainingCorpus, projected: BoolArray, kind: Literal["given", "projected", "union"]
) -> TagDictionary:
    """Return the given dictionary, the one that the projections imply, or their union."""
    if kind == "given":
        return corpus.dictionary
    folded = corpus.vocabulary.folded
    counts = scatter_add_rows(projected, folded.ids, len(folded.types))
    entries = normalize_rows(counts) >= _MIN_TAG_SHARE - 1e-6
    if kind == "union":
        entries |= corpus.entries
    listed = np.flatnonzero(entries.any(axis=1))
    implied = TagDictionary.from_entries([folded.types[index] for index in listed], entries[listed])
    if kind == "union":
        return implied._replace(table=implied.table.merge(corpus.dictionary.table))
    return implied
