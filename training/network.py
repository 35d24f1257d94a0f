"""Train the cross-lingual network in the package, and the held-out copies that benchmarks use.

    PYTHONPATH=benchmarks python training/network.py ../shared/data/suite.toml

It reads only the gold, bitext and dictionaries that SOURCES.tsv marks as CC BY, CC BY-SA, CC0 or
public domain, and prints them for data/NOTICE.md.
"""

from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from held_out import FOLD_BY_LANGUAGE, FOLDS, HELD_OUT_DIRECTORY
from network_examples import create_examples, select_free_files
from network_optimizer import fit_scorer
from suite import create_parser, map_languages, read_suite

import tagferry
from tagferry.core.arrays import normalize_rows
from tagferry.core.tagset import UPOS
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.supervision.context_features import extract_context_features
from tagferry.supervision.network import CrossLingualNetwork, Features

LARGE_FAMILIES = "Germanic", "Italic", "Balto-Slavic"
LARGE_FAMILY_WEIGHT = 0.5
CONDITION_WEIGHTS = {"nt": 2.5, "field": 2.5, "testament": 1, "small": 0.7, "large": 2}
FULL_GOLD_SIZE = 5000
"""An example with fewer gold tokens counts less."""
TYPE_COUNT_EXPONENT, TOKEN_COUNT_EXPONENT = 0.65, -0.2
"""A frequent type counts for more than a rare one, but less than in proportion."""
CONTEXT_TOKEN_COUNT = 3000
ONE_HOT = np.eye(len(UPOS), dtype=np.float32)


def compute_example_weights(examples):
    """Balance the languages, so that neither many builds nor many relatives dominate."""
    counts = Counter(example.language for example in examples)
    families = dict(chain.from_iterable(fold.items() for fold in FOLDS.values()))
    common = {code for family in LARGE_FAMILIES for code in families[family].split()}
    return [
        CONDITION_WEIGHTS[example.condition]
        * (LARGE_FAMILY_WEIGHT if example.language in common else 1)
        * min(1, np.count_nonzero(example.tags >= 0) / FULL_GOLD_SIZE) ** 0.5
        / counts[example.language] ** 0.7
        for example in examples
    ]


def fit_to_parts(examples, parts, **options):
    """Fit a scorer to each example's features, targets and relative row weights."""
    features, targets, row_weights = zip(*parts, strict=True)
    tag_features, global_features = zip(*features, strict=True)
    weights = [
        weight * rows / rows.sum(dtype=float)
        for weight, rows in zip(compute_example_weights(examples), row_weights, strict=True)
    ]
    merged = Features(np.hstack(tag_features), np.vstack(global_features))
    return fit_scorer(merged, np.vstack(targets), np.hstack(weights, dtype=float), **options)


def create_type_part(example):
    types, is_tagged = example.sample.cased_types, example.tags >= 0
    counts = scatter_add_rows(ONE_HOT[example.tags[is_tagged]], types.ids[is_tagged], types.size)
    return example.type_features, normalize_rows(counts), counts.sum(axis=1) ** TYPE_COUNT_EXPONENT


def create_context_part(example, type_scorer):
    sample = example.sample
    features = extract_context_features(sample, type_scorer.predict(example.type_features))
    tokens = np.random.default_rng(0).permutation(np.flatnonzero(example.tags >= 0))
    tokens = tokens[: CONTEXT_TOKEN_COUNT * (3 if example.is_real else 1)]
    counts = sample.cased_types.counts[sample.cased_types.ids[tokens]]
    return features.select(tokens), ONE_HOT[example.tags[tokens]], counts**TOKEN_COUNT_EXPONENT


def train_network(examples):
    """Fit the type scorer, and then the context scorer on its predictions."""
    parts = list(map(create_type_part, examples))
    type_scorer = fit_to_parts(examples, parts, hidden_size=48, step_count=14_000)
    # The builds of one language share their gold, so a third of the simulated ones is enough.
    examples = [example for n, example in enumerate(examples) if example.is_real or n % 3 == 0]
    parts = [create_context_part(example, type_scorer) for example in examples]
    context_scorer = fit_to_parts(examples, parts, hidden_size=32, step_count=4000)
    return CrossLingualNetwork(type_scorer, context_scorer)


def write_networks(examples):
    """Train and save each fold's copy, and then the packaged network."""
    paths = {fold: HELD_OUT_DIRECTORY / f"{fold}.npz" for fold in FOLDS}
    paths[None] = Path(tagferry.__file__).parent / "data" / "network.npz"
    for fold, path in paths.items():
        kept = [example for example in examples if FOLD_BY_LANGUAGE[example.language] != fold]
        train_network(kept).save(path)


def main():
    parser = create_parser(__doc__)
    parser.set_defaults(only=[])
    arguments = parser.parse_args()
    suite = arguments.suite.resolve()
    languages = select_free_files(read_suite(suite, arguments.only), suite.parent)
    for language in languages:
        print(language.dev, *(target for _, target in language.bitext), *language.dictionary)
    write_networks(
        [*chain.from_iterable(map_languages(create_examples, languages, arguments.jobs))]
    )


if __name__ == "__main__":
    main()
