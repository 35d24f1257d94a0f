"""Fitting a `TagScorer` by AdamW. Backpropagation is written out, as the model is so small."""

import numpy as np

from tagferry.core.arrays import softmax
from tagferry.core.tagset import UPOS
from tagferry.supervision.network import SHARED_FEATURE_COUNT, Features, TagScorer

BATCH_SIZE = 128
SUMMARY_SIZE = 16
LEARNING_RATE, WEIGHT_DECAY, WARMUP_SHARE = 0.008, 0.08, 0.1
FEATURE_DROPOUT, SUMMARY_DROPOUT = 0.07, 0.35


def list_weight_shapes(features, hidden_size):
    """Return the shape of each array of a `TagScorer`."""
    global_count, tag_count = features.global_features.shape[1], len(UPOS)
    return TagScorer(
        summary_weights=(global_count + SHARED_FEATURE_COUNT * tag_count, SUMMARY_SIZE),
        summary_bias=(SUMMARY_SIZE,),
        tag_feature_weights=(len(features.tag_features), hidden_size),
        shared_weights=(global_count + SUMMARY_SIZE, hidden_size),
        tag_bias=(tag_count, hidden_size),
        output_weights=(hidden_size,),
        skip_weights=(global_count + SUMMARY_SIZE, tag_count),
    )


def compute_gradient(scorer, features, targets, summary_mask):
    """Return the gradient of the mean cross-entropy."""
    inputs, shared, hidden, scores = scorer.compute_activations(features, summary_mask)
    errors = (softmax(scores) - targets) / len(targets)
    by_output = errors.ravel() @ hidden.reshape(errors.size, -1)
    # The factor `output_weights` is applied after the sums, where the arrays are small.
    by_hidden = np.multiply(hidden > 0, errors[:, :, None], out=hidden)
    by_row = np.ones(len(UPOS), hidden.dtype) @ by_hidden * scorer.output_weights
    by_shared = by_row @ scorer.shared_weights.T + errors @ scorer.skip_weights.T
    by_summary = by_shared[:, -SUMMARY_SIZE:] * (shared[:, -SUMMARY_SIZE:] > 0) * summary_mask
    tag_inputs = features.tag_features.reshape(-1, errors.size)
    return TagScorer(
        summary_weights=inputs.T @ by_summary,
        summary_bias=by_summary.sum(axis=0),
        tag_feature_weights=tag_inputs @ by_hidden.reshape(errors.size, -1) * scorer.output_weights,
        shared_weights=shared.T @ by_row,
        tag_bias=by_hidden.sum(axis=0) * scorer.output_weights,
        output_weights=by_output,
        skip_weights=shared.T @ errors,
    )


def fit_scorer(features, targets, sampling_weights, *, hidden_size, step_count, seed=0):
    """Train on rows that are drawn in proportion to `sampling_weights`."""
    random = np.random.default_rng(seed)
    shapes = list_weight_shapes(features, hidden_size)
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights = 0.1 * random.standard_normal(ends[-1], np.float32)
    scorer = TagScorer(*map(np.reshape, np.split(weights, ends[:-1]), shapes, strict=True))
    momentum, variance = np.zeros_like(weights), np.zeros_like(weights)

    def draw_dropout_mask(shape, rate):
        return (random.random(shape, np.float32) > rate) / np.float32(1 - rate)

    by_row = np.ascontiguousarray(features.tag_features.swapaxes(0, 1))
    probabilities = sampling_weights / sampling_weights.sum()
    batches = random.choice(len(targets), (step_count, BATCH_SIZE), p=probabilities)
    for step, rows in enumerate(batches, 1):
        tag_features, global_features = by_row[rows].swapaxes(0, 1), features.global_features[rows]
        tag_mask = draw_dropout_mask((len(tag_features), BATCH_SIZE, 1), FEATURE_DROPOUT)
        batch = Features(
            np.multiply(tag_features, tag_mask, order="C"),
            global_features * draw_dropout_mask(global_features.shape, FEATURE_DROPOUT),
        )
        summary_mask = draw_dropout_mask((BATCH_SIZE, SUMMARY_SIZE), SUMMARY_DROPOUT)
        parts = compute_gradient(scorer, batch, targets[rows], summary_mask)
        gradient = np.concatenate(parts, axis=None)
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient * gradient - variance)
        progress = step / step_count
        rate = LEARNING_RATE * min(progress / WARMUP_SHARE, (1 - progress) / (1 - WARMUP_SHARE))
        weights -= rate * (momentum / (np.sqrt(variance) + 1e-8) + WEIGHT_DECAY * weights)
    return scorer
