"""The ranked queries of one tagger, from which the answered ones drop out."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from tagferry.review.queries import Query
from tagferry.review.query_strategy import rank_queries
from tagferry.review.tagged_corpus import TaggedCorpus, create_token_query, find_tokens
from tagferry.tokenization.normalization import fold_case

_MIN_RANKING_LENGTH = 100


class QueryQueue:
    """Ranks queries when it is created, so that selecting the next one takes no time."""

    def __init__(self, tagged: TaggedCorpus, masks: Mapping[Query, int]) -> None:
        self.tagged = tagged
        _ = tagged.tags  # A token query shows these, and must not wait for them.
        self._rank(_MIN_RANKING_LENGTH, masks)

    def select(self, count: int, masks: Mapping[Query, int]) -> list[Query]:
        """Return the `count` best queries that are not in `masks`, or all if there are fewer."""
        ranking, ranked_without = self._ranking
        queries = _remove_asked(ranking, masks, count)
        # A query whose annotation was removed is missing from the ranking.
        if len(queries) < count or not ranked_without <= masks.keys():
            queries = _remove_asked(self._rank(count + _MIN_RANKING_LENGTH, masks), masks, count)
        return queries

    def _rank(self, count: int, masks: Mapping[Query, int]) -> list[Query]:
        tagged, corpus = self.tagged, self.tagged.corpus
        tokens = [find_tokens(corpus, query) for query in masks if query.sentence is not None]
        excluded = _collect_asked_words(masks), np.concatenate([np.zeros(0, np.int64), *tokens])
        ranked = rank_queries(
            tagged.build.data, tagged.marginals, tagged.annotations, count, *excluded
        )
        queries = (
            Query(word) if token is None else create_token_query(corpus, token)
            for word, token in ranked
        )
        # A repeated sentence gives equal queries.
        self._ranking = list(dict.fromkeys(queries)), frozenset(masks)
        return self._ranking[0]


def _collect_asked_words(masks: Mapping[Query, int]) -> set[str]:
    return {fold_case(query.word) for query in masks if query.sentence is None}


def _remove_asked(ranking: list[Query], masks: Mapping[Query, int], count: int) -> list[Query]:
    asked_words = _collect_asked_words(masks)

    def is_new(query: Query) -> bool:
        if query.sentence is None:
            return fold_case(query.word) not in asked_words
        return query not in masks and replace(query, is_audit=True) not in masks

    return list(islice(filter(is_new, ranking), count))
