"""The audit: a random sample of tokens that measures accuracy, and is never trained on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import sqrt
from statistics import NormalDist

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.evaluation import Estimate
from tagferry.review.queries import Query
from tagferry.review.tagged_corpus import TaggedCorpus, create_token_query, find_tokens
from tagferry.supervision.training_corpus import TrainingCorpus

_Z_SCORE = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class AccuracyEstimate(Estimate):
    """An accuracy with its 95% confidence interval or, before an audit, the range to expect."""

    sample_size: int = 0
    """How many audited tokens it is based on. With 0, it is a prediction."""
    skipped_count: int = 0
    """How many more were skipped. The interval allows for any tags on those."""


def sample_audit_queries(
    corpus: TrainingCorpus, masks: Mapping[Query, int], seed: int
) -> Iterator[Query]:
    """Yield the tokens of the user's text, or else of all text, in a seeded random order.

    Tokens with a gold tag and those in `masks` are left out.
    """
    tokens: IntArray = np.arange(len(corpus.text.ids))
    if len(corpus.user_sentences):
        tokens = corpus.text.get_token_indexes(corpus.user_sentences)
    is_gold = np.zeros(len(corpus.text.ids), bool)
    is_gold[corpus.gold.tokens] = True
    seen = set(masks)
    for token in np.random.default_rng(seed).permutation(tokens[~is_gold[tokens]]):
        query = create_token_query(corpus, token, is_audit=True)
        if query in seen or replace(query, is_audit=False) in seen:
            continue
        seen.add(query)
        if not is_gold[find_tokens(corpus, query)].any():
            yield query


def estimate_accuracy(tagged: TaggedCorpus, masks: Mapping[Query, int]) -> AccuracyEstimate:
    """Score the tagger on the audited tokens of `masks` or, without any, predict its accuracy."""
    correct_count = sample_size = skipped_count = 0
    for query, mask in masks.items():
        if not query.is_audit or tagged.is_labeled[find_tokens(tagged.corpus, query)].any():
            continue
        skipped_count += not mask
        sample_size += bool(mask)
        correct_count += tagged.predict_label(query) in tagged.corpus.tagset.to_labels(mask)
    if not sample_size:
        expected = tagged.expected_accuracy
        return AccuracyEstimate(expected.value, expected.low, expected.high)
    # Skipped tokens are the hard ones, so leaving them out would bias the interval upward.
    total_count = sample_size + skipped_count
    low, _ = compute_wilson_interval(correct_count, total_count)
    _, high = compute_wilson_interval(correct_count + skipped_count, total_count)
    return AccuracyEstimate(correct_count / sample_size, low, high, sample_size, skipped_count)


def compute_wilson_interval(success_count: int, trial_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a binomial proportion."""
    variance = success_count * (trial_count - success_count) / trial_count
    center = success_count + _Z_SCORE**2 / 2
    radius = _Z_SCORE * sqrt(variance + _Z_SCORE**2 / 4)
    scale = trial_count + _Z_SCORE**2
    proportion = success_count / trial_count
    low, high = (center - radius) / scale, (center + radius) / scale
    return max(0.0, min(low, proportion)), min(1.0, max(high, proportion))
