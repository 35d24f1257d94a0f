"""The cross-lingual network, which maps features that hold no spelling to UPOS probabilities.

`training/network.py` trains it.
"""

from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray, softmax
from tagferry.formats.files import StrPath

SHARED_FEATURE_COUNT = 4
"""How many tag features, the first ones, are also inputs to the scores of all other tags."""
_BATCH_SIZE = 128
"""Small batches stay in the processor's cache."""


class Features(NamedTuple):
    """The input of a `TagScorer`. Each row is a cased type or a token."""

    tag_features: FloatArray
    """Features × rows × UPOS tags: what each kind of evidence says for each tag."""
    global_features: FloatArray
    """Rows × the features that do not depend on the tag."""

    def select(self, rows: IntArray | slice) -> Features:
        """Return some of the rows."""
        return Features(self.tag_features[:, rows], self.global_features[rows])


class Activations(NamedTuple):
    """The layers of one forward pass."""

    summary_inputs: FloatArray
    shared: FloatArray
    """The global features, followed by the summary."""
    hidden: FloatArray
    scores: FloatArray


class TagScorer(NamedTuple):
    """One hidden layer scores every tag, from its own features and a summary of the whole row."""

    summary_weights: FloatArray
    summary_bias: FloatArray
    tag_feature_weights: FloatArray
    shared_weights: FloatArray
    tag_bias: FloatArray
    output_weights: FloatArray
    skip_weights: FloatArray

    def compute_activations(
        self, features: Features, summary_mask: FloatArray | float = 1.0
    ) -> Activations:
        """Run the forward pass. `summary_mask` is the dropout mask in training."""
        tag_features, global_features = features
        inputs = np.hstack([global_features, *tag_features[:SHARED_FEATURE_COUNT]])
        summary = np.maximum(inputs @ self.summary_weights + self.summary_bias, 0) * summary_mask
        shared = np.hstack([global_features, summary])
        flat = tag_features.reshape(len(tag_features), -1).T @ self.tag_feature_weights
        hidden = flat.reshape(-1, *self.tag_bias.shape)
        hidden += self.tag_bias
        hidden += (shared @ self.shared_weights)[:, None]
        scores = (np.maximum(flat, 0, out=flat) @ self.output_weights).reshape(len(shared), -1)
        return Activations(inputs, shared, hidden, scores + shared @ self.skip_weights)

    def predict(self, features: Features) -> FloatArray:
        """Return each row's probability of each UPOS tag."""
        starts = range(0, len(features.global_features), _BATCH_SIZE)
        batches = (features.select(slice(start, start + _BATCH_SIZE)) for start in starts)
        return softmax(np.vstack([self.compute_activations(batch).scores for batch in batches]))


class CrossLingualNetwork(NamedTuple):
    """Two scorers that are the same for all languages."""

    type_scorer: TagScorer
    """Scores cased types, from all the evidence about them."""
    context_scorer: TagScorer
    """Scores tokens, from the first scorer's predictions for their sentence and corpus."""

    @classmethod
    def load(cls, path: StrPath) -> CrossLingualNetwork:
        """Read the weights from an `.npz` file."""
        with Path(path).open("rb") as file, np.load(file) as arrays:
            scorers = [
                TagScorer(*(arrays[f"{scorer}.{name}"].astype("f4") for name in TagScorer._fields))
                for scorer in cls._fields
            ]
        return cls(*scorers)

    def save(self, path: StrPath) -> None:
        """Write the weights to an `.npz` file, in half precision."""
        arrays = {
            f"{scorer_name}.{name}": weights.astype(np.float16)
            for scorer_name, scorer in self._asdict().items()
            for name, weights in scorer._asdict().items()
        }
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_packaged_network() -> CrossLingualNetwork:
    """Return the network inside the package."""
    return CrossLingualNetwork.load(str(files("tagferry") / "data" / "network.npz"))
