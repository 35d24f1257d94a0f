from dataclasses import replace
from math import comb

import numpy as np
import pytest

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.review.audit import compute_wilson_interval, estimate_accuracy, sample_audit_queries
from tagferry.review.session import ReviewSession, get_tagged_corpus


@pytest.mark.parametrize("sample_size", [50, 200])
def test_the_exact_coverage_of_the_interval_is_at_least_90_percent(sample_size):
    intervals = [compute_wilson_interval(k, sample_size) for k in range(sample_size + 1)]
    for accuracy in np.linspace(0.2, 0.99, 159):
        coverage = sum(
            comb(sample_size, k) * accuracy**k * (1 - accuracy) ** (sample_size - k)
            for k, (low, high) in enumerate(intervals)
            if low <= accuracy <= high
        )
        assert coverage >= 0.9


def test_the_interval_holds_the_accuracy_on_the_users_text(session, example_tagger):
    """A tagger that was trained on more data stands in for the annotator."""
    tagged = get_tagged_corpus(session)
    truth = {
        query: UPOS.to_mask([example_tagger.predict([query.sentence])[0][query.index]])
        for query in session.select_audit_queries(10_000)
    }
    assert len(truth) == tagged.corpus.text.lengths[tagged.corpus.user_sentences].sum()
    accuracy, covered_count = estimate_accuracy(tagged, truth).value, 0
    assert accuracy < 1
    for seed in range(20):
        queries = list(sample_audit_queries(tagged.corpus, {}, seed))[:100]
        estimate = estimate_accuracy(tagged, {query: truth[query] for query in queries})
        covered_count += estimate.low <= accuracy <= estimate.high
    assert covered_count >= 18


def test_the_estimate_is_predicted_then_measured_and_allows_for_skips(session):
    predicted = session.estimate_accuracy()
    assert predicted.sample_size == 0 and 0 <= predicted.low < predicted.high <= 1
    for index, query in enumerate(session.select_audit_queries(20)):
        label = "SYM" if index < 5 else get_tagged_corpus(session).predict_label(query)
        session.add_annotation(query, [label])
    measured = session.estimate_accuracy()
    assert (measured.value, measured.sample_size) == (0.75, 20)
    assert (measured.low, measured.high) == pytest.approx((0.5313, 0.8881), abs=1e-4)
    for query in session.select_audit_queries(10):
        session.add_annotation(query, [])
    widened = session.estimate_accuracy()
    assert widened.low < measured.low < widened.value < measured.high < widened.high
    with pytest.raises(InputError, match="one tag"):
        session.add_annotation(query, ["NOUN", "VERB"])


def test_an_audited_token_is_never_trained_on(session, project):
    first, second, third = session.select_audit_queries(3)
    session.add_annotation(first, ["SYM"])
    session.add_annotation(replace(first, is_audit=False), ["X"])
    session.add_annotation(replace(second, is_audit=False), ["X"])
    assert session.select_audit_queries(1) == [third]
    session.train()

    session.add_annotation(second, ["SYM"])
    assert session.estimate_accuracy().sample_size == 1  # The current tagger has seen the second.
    assert session.train().info["summary"]["token_annotations"] == 0
    assert session.estimate_accuracy().sample_size == 2
    assert session.list_annotations() == [(first, ("X",)), (second, ("SYM",))]
    assert (project / "tokens.conllu").read_text() == ""
    selected = {replace(q, is_audit=True) for q in session.select_queries(2000) if q.sentence}
    assert not selected & {first, second}


def test_gold_tokens_are_not_audited(options, project):
    gold = [[("Ana", "PROPN"), ("canta", None), ("bien", "ADV")]]
    text = [["Ana", "canta", "bien"]] * 2
    session = ReviewSession(project, **options | {"gold": [gold], "text": [text]})
    assert [query.word for query in session.select_audit_queries(10)] == ["canta"]
