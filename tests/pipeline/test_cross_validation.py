import random

import pytest

import tagferry


def create_gold(choose_tag):
    """Return sentences of one unique word each, so that only its suffix can generalize."""
    generator = random.Random(0)
    words = [
        "".join(generator.choices("bcdfghklm", k=7)) + generator.choice("ao") for _ in range(200)
    ]
    return [[(word, choose_tag(word, generator))] for word in words]


def test_estimate_is_at_chance_where_tags_can_only_be_memorized():
    gold = create_gold(lambda _, generator: generator.choice(["NOUN", "VERB"]))
    tagger = tagferry.build(gold=[gold, gold[::-1]], cross_validate=4)
    estimate = tagger.info["summary"]["cross_validation"]
    assert estimate["low"] < 0.5 < estimate["high"] < 0.65
    assert tagferry.evaluate(tagger, gold).accuracy.value > 0.95


def test_estimate_is_high_where_tags_generalize():
    gold = create_gold(lambda word, _: "NOUN" if word.endswith("a") else "VERB")
    assert (
        tagferry.build(gold=[gold], cross_validate=4).info["summary"]["cross_validation"]["low"]
        > 0.9
    )


def test_too_little_gold_is_rejected(example_options):
    with pytest.raises(tagferry.InputError, match="only 0 sentences have a gold tag"):
        tagferry.build(**example_options, cross_validate=5)
