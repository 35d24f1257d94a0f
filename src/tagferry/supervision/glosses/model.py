"""What a tagger keeps of its build's glosses, and how it scores the glosses of new text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tagferry.core.arrays import FloatArray, HashArray, normalize_rows
from tagferry.core.corpus import GLOSS_LAYER, Corpus, Layer
from tagferry.core.tagset import TagSet
from tagferry.kernels.hash_table import EMPTY_HASH, StaticHashTable, hash_strings
from tagferry.kernels.scatter import scatter_add_rows
from tagferry.models.lexicon import Lexicon
from tagferry.supervision.glosses.analysis import SourceTagger, analyze_glosses
from tagferry.tokenization.normalization import join_words, to_code_points

_QUANTIZATION_LEVELS = 255
_SCORE_FLOOR = 0.02
_KNOWN_WORD_WEIGHT, _NEW_WORD_WEIGHT = 0.3, 1.2
"""The CRF has already learned from the glosses of the words in its vocabulary."""
_ANALYSIS_COUNT = 0.5
"""The pseudo-count of a gloss's analysis, against the tokens that have that gloss."""
_UPOS_COUNT = 20
"""The pseudo-count, for each UPOS tag, of the labels that are a kind of it."""


@dataclass(frozen=True)
class GlossEvidence:
    """The analyzed glosses of a training corpus."""

    layer: Layer
    probabilities: FloatArray
    """The UPOS probabilities of each of `layer.types`, or zeros."""
    languages: tuple[str, ...]
    """The packaged source models that analyzed them, in order of precedence."""


@dataclass(frozen=True)
class GlossModel:
    """The probability of each label given a gloss. It holds hashes, and no gloss in the clear."""

    table: StaticHashTable
    """For each gloss of the build, its label probabilities, quantized to 8 bits."""
    label_matrix: FloatArray
    """UPOS tags × labels: how the analysis of any other gloss maps to this language's labels."""
    languages: tuple[str, ...]

    def compute_token_scores(
        self, corpus: Corpus, lexicon: Lexicon, load_tagger: Callable[[str], SourceTagger]
    ) -> FloatArray | None:
        """Return tokens × tags to add to the CRF's scores, or None if `corpus` has no glosses."""
        if GLOSS_LAYER not in corpus.layers:
            return None
        glosses, ids = corpus.layers[GLOSS_LAYER]
        indexes = self.table.find_indexes(_hash_glosses(glosses))
        rows = np.zeros((len(glosses), self.label_matrix.shape[1]), np.float32)
        rows[indexes >= 0] = self.table.values[indexes[indexes >= 0]] / _QUANTIZATION_LEVELS
        if unseen := [index for index in np.flatnonzero(indexes < 0).tolist() if glosses[index]]:
            taggers = list(map(load_tagger, self.languages))
            analyses = analyze_glosses([glosses[index] for index in unseen], taggers)
            rows[unseen] = analyses @ self.label_matrix
        weights = np.where(lexicon.contains(corpus.types), _KNOWN_WORD_WEIGHT, _NEW_WORD_WEIGHT)
        scores: FloatArray = np.log1p(rows / _SCORE_FLOOR)[ids]
        scores *= weights[corpus.ids, None]
        return scores


def train_gloss_model(
    evidence: GlossEvidence, lattice: FloatArray, token_weights: FloatArray, tagset: TagSet
) -> GlossModel:
    """Average the lattice by gloss, so that gold tags and annotations count too."""
    glosses, ids = evidence.layer
    tokens = np.flatnonzero(evidence.probabilities.any(axis=1)[ids])
    rows = normalize_rows(lattice[tokens])
    weights = token_weights[tokens] * rows.max(axis=1)
    counts = scatter_add_rows(rows, ids[tokens], len(glosses), weights=weights)
    # A frequent gloss has its own row, and says little about the rare ones.
    shares = counts / np.sqrt(counts.sum(axis=1, keepdims=True) + 1)
    by_upos = _UPOS_COUNT * normalize_rows(tagset.upos_matrix.T)
    label_matrix = normalize_rows((evidence.probabilities**2).T @ shares + by_upos)
    seen = np.flatnonzero(counts.any(axis=1))
    smoothed = counts[seen] + _ANALYSIS_COUNT * evidence.probabilities[seen] @ label_matrix
    values = np.rint(normalize_rows(smoothed) * _QUANTIZATION_LEVELS).astype(np.int32)
    table = StaticHashTable.from_keys(_hash_glosses(glosses)[seen], values)
    return GlossModel(table, label_matrix.astype(np.float32), evidence.languages)


def _hash_glosses(glosses: Sequence[str]) -> HashArray:
    """Letter case is kept, since it tells a label from a word."""
    return hash_strings(to_code_points(join_words(glosses)), len(glosses), EMPTY_HASH)
