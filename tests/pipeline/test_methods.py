"""Every way of building, on the example."""

import numpy as np
import pytest

import tagferry

SENTENCE = ["Mi", "hermana", "vive", "en", "una", "casa", "."]
TAGS = ["NOUN", "VERB", "ADP", "DET", "NOUN", "PUNCT"]


def obvious_tags(tagger):
    return tagger.predict([SENTENCE])[0][1:]


@pytest.mark.parametrize("model", ["crf", "hmm"])
@pytest.mark.parametrize("kind", ["given", "projected", "union"])
@pytest.mark.parametrize("constraints", ["type", "token", "coupled"])
def test_the_whole_family_learns(example_options, constraints, kind, model):
    options = {"constraints": constraints, "type_dictionary": kind, "model": model}
    tagger = tagferry.build(**example_options, method="paper", **options)
    assert np.mean(np.equal(obvious_tags(tagger), TAGS)) > 0.8
    assert tagger.predict_marginals([SENTENCE])[0].sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert options.items() <= tagger.info["settings"].items()


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"method": "paper", "model": "hmm"}])
def test_a_dictionary_and_text_suffice(examples, options):
    tagger = tagferry.build(dictionary=[examples / "es.tsv"], text=[examples / "es.txt"], **options)
    assert np.mean(np.equal(obvious_tags(tagger), TAGS)) > 0.8


@pytest.mark.parametrize("method", ["default", "paper"])
def test_constraints_come_back_as_gold(example_options, method, tmp_path):
    first, second = tmp_path / "first.conllu", tmp_path / "second.conllu"
    tagferry.constrain(**example_options, method=method, output=first)
    tagferry.constrain(gold=[first], method=method, output=second)
    assert "Allowed=" in first.read_text("utf-8") and first.read_bytes() == second.read_bytes()
    assert obvious_tags(tagferry.build(gold=[first], method=method)) == TAGS


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_model_does_not_depend_on_jobs(example_options, method):
    taggers = [tagferry.build(**example_options, method=method, jobs=jobs) for jobs in (1, 3)]
    one, three = (tagger.predict_marginals([SENTENCE, ["Zorros", "7"]]) for tagger in taggers)
    assert np.array_equal(np.vstack(one), np.vstack(three))
