"""Fit the model behind the accuracy range that is shown before an audit.

    PYTHONPATH=benchmarks python training/expected_accuracy.py ../shared/data/suite.toml

It builds the languages whose gold is freely licensed under several amounts of evidence, and fits a
ridge regression to the log odds of their accuracy. Languages with other licenses only test it.
"""

import json
from pathlib import Path

import numpy as np
from network_examples import select_free_files
from simulation import SimulatedAnnotator, read_tagged_sentences
from suite import create_parser, map_languages, print_table, read_suite

import tagferry
from tagferry.formats.read import read_bitext
from tagferry.pipeline.build import prepare_build
from tagferry.review.expected_accuracy import AccuracyModel, compute_build_statistics
from tagferry.review.query_strategy import rank_queries
from tagferry.supervision.annotations import Annotations

OUTPUT = Path(tagferry.__file__).parent / "data" / "expected_accuracy.json"
MAX_PAIR_COUNT = 8000
RESIDUAL_QUANTILES = [0.07, 0.93]
L2 = 0.05


def read_last_pairs(language, count):
    """Return the last complete pairs of the language's last bitext, as `bitext` takes them."""
    bitext = read_bitext(*language.bitext[-1])
    pairs = zip(bitext.source.segments, bitext.target.words or bitext.target.segments, strict=True)
    return [tuple(map(list, zip(*list(filter(all, pairs))[-count:], strict=True)))]


def list_conditions(language):
    """Return the build options of each amount of evidence, and its numbers of type annotations."""
    random = np.random.default_rng(list(language.name.encode()))
    small = read_last_pairs(language, random.choice([10, 60, 400]))
    conditions = [({"bitext": small, "text": [], "dictionary": []}, [0])]
    if language.group == "field":
        conditions.append(({}, [0, 50, 200]))
    else:
        bitext = read_last_pairs(language, MAX_PAIR_COUNT)
        conditions.append(({"bitext": bitext}, [0, int(random.choice([30, 100, 300]))]))
    if language.pool:
        gold = read_tagged_sentences(language.pool)[: random.choice([20, 100, 500])]
        conditions.append(({"bitext": [], "text": [], "dictionary": [], "gold": [gold]}, [0]))
    return conditions


def measure_builds(language):
    """Return the statistics and the accuracy on dev of each of a language's builds."""
    rows = []
    for options, query_counts in list_conditions(language):
        try:
            build = prepare_build(tagferry.BuildConfig(**language.get_options(**options)))
        except tagferry.InputError as error:
            print(f"{language.name}: a build is left out: {error}", flush=True)
            continue
        annotations, marginals = Annotations(), None
        for count in query_counts if language.pool else [0]:
            if count:
                annotations = simulate_annotations(language, build.data, marginals, count)
            tagger = build.train(annotations)
            own_marginals = tagger.predict_corpus_marginals(build.data.corpus.text)
            marginals = own_marginals if marginals is None else marginals
            statistics = compute_build_statistics(build.data, own_marginals, annotations)
            rows.append((statistics, language.measure_accuracy(tagger) / 100))
    return rows


def simulate_annotations(language, data, marginals, count):
    annotator = SimulatedAnnotator(language)
    queries = rank_queries(data, marginals, Annotations(), count, set(), [], types_only=True)
    tags = {query.word: annotator.annotate_type(query.word) for query in queries}
    return Annotations({word: tagferry.UPOS.to_mask(own) for word, own in tags.items() if own})


def fit_model(rows):
    inputs = np.array([list(statistics.values()) for statistics, _ in rows])
    targets = np.array([np.log(accuracy / (1 - accuracy)) for _, accuracy in rows])
    weights = np.linalg.solve(inputs.T @ inputs + L2 * np.eye(inputs.shape[1]), inputs.T @ targets)
    low, high = np.quantile(targets - inputs @ weights, RESIDUAL_QUANTILES).round(4).tolist()
    return AccuracyModel(dict(zip(rows[0][0], weights.round(4).tolist(), strict=True)), low, high)


def main():
    arguments = create_parser(__doc__).parse_args()
    languages = read_suite(arguments.suite, arguments.only)
    free = {
        one.name: one for one in select_free_files(languages, arguments.suite.parent) if one.bitext
    }
    languages = [free.get(language.name, language) for language in languages]
    results = map_languages(measure_builds, languages, arguments.jobs)
    fitted = {
        language.name: rows
        for language, rows in zip(languages, results, strict=True)
        if language.name in free
    }
    model = fit_model([row for rows in fitted.values() for row in rows])
    OUTPUT.write_text(json.dumps(model._asdict(), indent=2) + "\n", "utf-8")
    print("Fitted on", *fitted)

    checks = {}
    for language, rows in zip(languages, results, strict=True):
        others = [row for name, own in fitted.items() if name != language.name for row in own]
        held_out = fit_model(others)
        for statistics, accuracy in rows:
            estimate = held_out.predict(statistics)
            check = estimate.low <= accuracy <= estimate.high, estimate.high - estimate.low
            for group in language.group, "all":
                checks.setdefault(group, []).append(check)
    print_table(
        ["Group", "Builds", "Held-out coverage", "Mean width"],
        [
            [group, len(own), *(100 * np.mean(own, axis=0)).tolist()]
            for group, own in checks.items()
        ],
    )


if __name__ == "__main__":
    main()
