import numpy as np

from tagferry.tokenization.classifier import (
    SEPARATOR,
    BoundaryClassifier,
    extract_features,
    train_weights,
)


def test_features_do_not_reach_beyond_a_separator():
    def extract(before, after):
        units = [SEPARATOR, before, SEPARATOR, "a", "-", SEPARATOR, after, SEPARATOR]
        return extract_features(units, np.ones(len(units), bool), np.array([4])).tolist()

    assert extract("x", "y") == extract("1", "Z")


def test_features_are_those_that_stored_models_were_trained_with():
    units = [SEPARATOR, "Nord", "-", "7", "我", SEPARATOR]
    features = extract_features(units, np.array([1, 1, 0, 1, 1, 1], bool), np.array([2, 3, 4]))
    assert features.sum(axis=1).tolist() == [2624457, 2963783, 2059844]


def test_training_reaches_the_minimum_of_a_grid_search():
    rng = np.random.default_rng(0)
    features = np.column_stack([2 * rng.integers(2, size=40), np.ones(40, int)]).astype(np.int32)
    is_error = rng.random(40) < np.where(features[:, 0], 0.8, 0.2)
    labels = np.where(is_error, 1, -1)

    def compute_loss(weights):
        margins = labels * (weights[..., features].sum(axis=-1) - 1)
        return (weights**2).sum(axis=-1) / 2 + 0.1 * np.maximum(1 - margins, 0).sum(axis=-1)

    grid = np.stack(np.meshgrid(*[np.linspace(-2, 2, 41)] * 3), axis=-1)
    trained = train_weights(features, is_error)
    weights = np.array([trained.get(feature, 0) / 200 for feature in range(3)])
    assert compute_loss(weights) <= compute_loss(grid).min() + 0.02
    assert BoundaryClassifier(trained).predict_errors(features).tolist() == list(features[:, 0] > 0)
