"""Features from the word alignments and the dictionary."""

import numpy as np

from tagferry.core.arrays import normalize_rows, sum_each_row
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.supervision.features.statistics import (
    NamedFeatures,
    TypeStatistics,
    scale_frequencies,
)

_MIN_LINK_WEIGHT = 0.02


def compute_dictionary_features(statistics: TypeStatistics) -> NamedFeatures:
    """Describe each entry, and the dictionary's recall and precision for each tag."""
    entries, projected = statistics.entries, statistics.projected
    has_entry = entries.any(axis=1)[:, None]
    weights = np.sqrt(statistics.text.counts, dtype="f4") * (has_entry & statistics.is_common)[:, 0]
    agreement = weights @ (projected * entries) + 0.01
    return {
        "entry_share": normalize_rows(entries),
        "dictionary_recall": has_entry * (agreement / (weights @ projected + 0.1)),
        "dictionary_precision": entries * (agreement / (weights @ entries + 0.1)),
    }


def compute_unaligned_source_features(statistics: TypeStatistics) -> NamedFeatures:
    """Project the tags of unaligned source tokens onto the target tokens near their position.

    So German `des`, which is linked to `of`, receives the tag of the `the` beside it.
    """
    corpus, text, size = statistics.corpus, statistics.text, statistics.size
    source, links, tags = corpus.pairs.source, corpus.pairs.links, corpus.pairs.source_tags
    agreed, sentence_ids = links.agreed, text.sentence_ids
    unaligned_source = (1 - np.bincount(links.source, agreed, len(source.ids))).clip(0)
    unaligned_target = (1 - np.bincount(corpus.linked_tokens, agreed, len(text.ids))).clip(0)
    previous = np.maximum(links.source - 1, 0)
    link_weights = agreed * corpus.link_weights * unaligned_source[previous]
    used = np.flatnonzero(link_weights > _MIN_LINK_WEIGHT)
    counts = {}
    for name, step in ("linked", 0), ("before", -1), ("after", 1):
        tokens = (corpus.linked_tokens[used] + step).clip(0, len(text.ids) - 1)
        weights = link_weights[used] * (unaligned_target[tokens] if step else 1)
        counts[name] = scatter_add_rows(
            tags, text.ids[tokens], size, row_indexes=previous[used], weights=weights
        )
    sentences = corpus.pair_sentences[source.sentence_ids]
    by_sentence = scatter_add_rows(tags, sentences, len(text), weights=unaligned_source)
    by_sentence /= np.bincount(sentence_ids, unaligned_target, len(text))[:, None] + 1
    weights = unaligned_target * corpus.sentence_weights[sentence_ids]
    counts["sentence"] = scatter_add_rows(
        by_sentence, text.ids, size, row_indexes=sentence_ids, weights=weights
    )
    return {f"unaligned_{name}": statistics.compute_rates(rows) for name, rows in counts.items()}


def compute_translation_features(statistics: TypeStatistics) -> tuple[NamedFeatures, NamedFeatures]:
    """Return tag and global features on how consistently each word type is translated.

    A function word with no counterpart is linked to many source words, and covers none of them.
    """
    corpus, size = statistics.corpus, statistics.size
    source, links = corpus.pairs.source, corpus.pairs.links
    weights = links.agreed * corpus.link_weights
    used = np.flatnonzero(weights > _MIN_LINK_WEIGHT)
    linked_types, linked_sources = statistics.linked_types[used], links.source[used]
    weights = weights[used]
    keys = linked_types.astype(np.int64) * len(source.types) + source.ids[linked_sources]
    keys, pair_ids = np.unique(keys, return_inverse=True)
    target_types, source_types = np.divmod(keys, max(len(source.types), 1))
    counts = np.bincount(pair_ids, weights)
    source_weights = corpus.sentence_weights[corpus.pair_sentences][source.sentence_ids]
    source_counts = np.bincount(source.ids, source_weights, len(source.types))
    own_counts = source_counts[source_types]
    dice = 2 * counts / (own_counts + statistics.translated_counts[target_types] + 1)
    by_dice = scatter_add_rows(
        corpus.pairs.source_tags,
        linked_types,
        size,
        row_indexes=linked_sources,
        weights=weights * dice[pair_ids],
    )
    totals = np.bincount(target_types, counts, size) + 0.3
    by_pair = {
        "translation_concentration": counts / totals[target_types],
        "source_coverage": counts / (own_counts + 0.3),
        "source_frequency": scale_frequencies(source_counts)[source_types],
    }
    return {"projected_by_dice": np.sqrt(statistics.compute_rates(by_dice))}, {
        name: np.bincount(target_types, counts * values, size) / totals
        for name, values in by_pair.items()
    }


def compute_alignment_rates(statistics: TypeStatistics) -> NamedFeatures:
    """Return how much evidence each word type has, and how often it is aligned."""
    link_counts = sum_each_row(statistics.projected_counts)
    return {
        "translated_count": np.log1p(statistics.translated_counts) / 5,
        "frequency": scale_frequencies(statistics.text.counts),
        "link_count": np.log1p(link_counts) / 5,
        "agreed_rate": link_counts / (statistics.translated_counts + 0.3),
        "forward_rate": sum_each_row(statistics.forward),
        "backward_rate": sum_each_row(statistics.backward),
    }
