"""Scoring a tagger against gold tags, given the gold words."""

import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from typing import Any

import numpy as np

from tagferry import __version__
from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import intern_strings
from tagferry.core.tagset import COARSE_TAGS, TagSet
from tagferry.errors import InputError
from tagferry.formats.files import StrPath
from tagferry.formats.option_validation import validate_read_options
from tagferry.formats.options import ReadOptions, TagMapInput
from tagferry.formats.read import GoldInput, read_gold
from tagferry.tagger import Tagger, load

_RESAMPLE_COUNT = 1000
_CONFIDENCE_LEVEL = 0.95
_CALIBRATION_BIN_COUNT = 10
_CONFUSION_COUNT = 10
_EXAMPLE_COUNT = 5
_OTHER_LABEL = "(not in the tag set)"
TRAINING_DATA_WARNING = (
    "the model was trained on this gold, so these figures overstate its accuracy on new text. "
    "Score it on other sentences, or build with `cross_validate=5`."
)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Estimate:
    """A proportion between 0 and 1, with its confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Subset:
    """The size and accuracy of a subset of the scored words. An empty one has no accuracy."""

    words: int
    accuracy: float | None


@dataclass(frozen=True)
class TagScore:
    """A tag's counts in the gold and in the predictions, with its precision and recall."""

    gold: int
    predicted: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Confusion:
    """One cell of the confusion matrix, with its most frequent words."""

    gold: str
    predicted: str
    count: int
    examples: list[str]


@dataclass(frozen=True)
class Evaluation:
    """A tagger's scores. `dataclasses.asdict` makes it ready for JSON."""

    sentences: int
    words: int
    """The words that are scored."""
    unscored: int
    """The words that have no gold tag, or several. They serve only as context."""
    accuracy: Estimate
    coarse_accuracy: Estimate
    """On the 12 tags of Petrov, Das and McDonald (2012)."""
    known: Subset
    """The words that were in the text that the tagger was built from."""
    unknown: Subset
    """The out-of-vocabulary words."""
    confident_half: Subset
    calibration_error: float
    """The mean gap between the chosen tags' probability and their accuracy, over equal bins."""
    tags: dict[str, TagScore]
    confusions: list[Confusion]
    settings: dict[str, Any]
    is_training_data: bool
    """Whether the model was trained on this gold, in which case the scores are not held out."""


def evaluate(
    tagger: Tagger | StrPath,
    gold: GoldInput,
    *,
    seed: int = 0,
    encoding: str | Mapping[StrPath, str] | None = None,
    tag_map: TagMapInput | None = None,
    columns: Mapping[str, str | int] = frozendict(),
    tiers: Mapping[str, str] = frozendict(),
) -> Evaluation:
    """Score a tagger or a model file on a gold file, or on sentences of (word, tag) pairs."""
    if seed < 0:
        raise InputError(f"`seed` is {seed}, and must be at least 0.")
    tagger = tagger if isinstance(tagger, Tagger) else load(tagger)
    tagset = tagger.tagset
    options = ReadOptions(
        encoding=encoding, tag_map=tag_map, columns=columns, tiers=tiers, tagset=tagset
    )
    validate_read_options(options)
    text = read_gold(gold, options, allow_unknown_labels=True)
    corpus = text.to_corpus()
    allowed = tagset.unpack_masks(chain.from_iterable(text.tag_masks or []))
    # A gold label outside the tag set has an empty row, and counts as an error.
    scored = np.flatnonzero(allowed.sum(axis=1) <= 1)
    if not len(scored):
        problem = "no word in it has a single tag, so nothing can be scored."
        raise InputError.at_line(text.name, None, f"{problem} Give each word one tag.")
    checksum = compute_lines_checksum(text.segments)
    is_training_data = any(
        (entry["role"], entry["sha256"]) == ("gold", checksum) for entry in tagger.info["inputs"]
    )
    if is_training_data:
        logger.warning("%s: %s", text.name, TRAINING_DATA_WARNING)

    labels = (*tagset.labels, _OTHER_LABEL)
    expected = np.where(allowed.any(axis=1), allowed.argmax(axis=1), len(tagset))[scored]
    predicted = tagger.predict_corpus(corpus)[scored].astype(np.intp)
    confidence = tagger.predict_corpus_marginals(corpus)[scored, predicted]
    is_correct = expected == predicted
    type_ids, sentence_ids = corpus.ids[scored], corpus.sentence_ids[scored]
    is_known = tagger.knows(corpus.types)[type_ids]
    most_confident = np.argsort(-confidence, kind="stable")[: (len(scored) + 1) // 2]
    coarse = _index_coarse_tags(tagset)
    words = np.array(corpus.types, object)[type_ids]
    return Evaluation(
        sentences=len(corpus),
        words=len(scored),
        unscored=len(allowed) - len(scored),
        accuracy=bootstrap_accuracy(is_correct, sentence_ids, seed),
        coarse_accuracy=bootstrap_accuracy(
            coarse[expected] == coarse[predicted], sentence_ids, seed
        ),
        known=_score_subset(is_correct[is_known]),
        unknown=_score_subset(is_correct[~is_known]),
        confident_half=_score_subset(is_correct[most_confident]),
        calibration_error=_compute_calibration_error(is_correct, confidence),
        tags=_score_tags(expected, predicted, labels),
        confusions=_list_confusions(expected, predicted, words.tolist(), labels),
        settings={
            "tagferry": __version__,
            "model": tagger.info["settings"],
            "tag_count": len(tagset),
            "resamples": _RESAMPLE_COUNT,
            "confidence_level": _CONFIDENCE_LEVEL,
            "seed": seed,
            "calibration_bins": _CALIBRATION_BIN_COUNT,
        },
        is_training_data=is_training_data,
    )


def compute_lines_checksum(lines: list[str]) -> str:
    """Return the checksum by which a model records an input."""
    digest = hashlib.sha256()
    for index, batch in enumerate(batched(lines, 10_000, strict=False)):
        digest.update(b"\n" * bool(index) + "\n".join(batch).encode(errors="surrogatepass"))
    return digest.hexdigest()


def bootstrap_accuracy(is_correct: BoolArray, sentence_ids: IntArray, seed: int) -> Estimate:
    """Estimate accuracy by resampling whole sentences, since errors within one are correlated."""
    counts = np.column_stack([np.bincount(sentence_ids, is_correct), np.bincount(sentence_ids)])
    # Sentences with the same two counts are interchangeable, so it is enough to draw how many
    # there are of each kind. The cost then does not grow with the text.
    kinds, sizes = np.unique(counts[counts[:, 1] > 0], axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    draws = random.multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLE_COUNT)
    correct_counts, word_counts = (draws @ kinds).T
    tail = (1 - _CONFIDENCE_LEVEL) / 2
    low, high = np.quantile(correct_counts / word_counts, [tail, 1 - tail]).tolist()
    return Estimate(float(is_correct.mean()), low, high)


def _index_coarse_tags(tagset: TagSet) -> IntArray:
    """A label whose UPOS is unknown is a coarse tag of its own."""
    pairs = zip((*tagset.labels, _OTHER_LABEL), (*tagset.upos, None), strict=True)
    return intern_strings(COARSE_TAGS[tag] if tag else f"?{label}" for label, tag in pairs)[1]


def _score_subset(is_correct: BoolArray) -> Subset:
    return Subset(len(is_correct), _divide_counts(int(is_correct.sum()), len(is_correct)))


def _divide_counts(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _compute_calibration_error(is_correct: BoolArray, confidence: FloatArray) -> float:
    bins = np.minimum((confidence * _CALIBRATION_BIN_COUNT).astype(int), _CALIBRATION_BIN_COUNT - 1)
    return float(np.abs(np.bincount(bins, confidence - is_correct)).sum() / len(is_correct))


def _score_tags(
    expected: IntArray, predicted: IntArray, labels: Sequence[str]
) -> dict[str, TagScore]:
    counts = (
        np.bincount(tags, minlength=len(labels)).tolist()
        for tags in (expected, predicted, expected[expected == predicted])
    )
    return {
        label: TagScore(gold, chosen, _divide_counts(hits, chosen), _divide_counts(hits, gold))
        for label, gold, chosen, hits in zip(labels, *counts, strict=True)
        if gold or chosen
    }


def _list_confusions(
    expected: IntArray, predicted: IntArray, words: list[str], labels: Sequence[str]
) -> list[Confusion]:
    cells: dict[tuple[str, str], Counter[str]] = {}
    for index in np.flatnonzero(expected != predicted).tolist():
        cell = labels[expected[index]], labels[predicted[index]]
        cells.setdefault(cell, Counter())[words[index]] += 1
    largest = sorted(cells.items(), key=lambda item: -item[1].total())[:_CONFUSION_COUNT]
    return [
        Confusion(*cell, counts.total(), [word for word, _ in counts.most_common(_EXAMPLE_COUNT)])
        for cell, counts in largest
    ]
