"""Part-of-speech taggers for languages with no treebank."""

import logging as _logging

from tagferry.errors import (
    DownloadError,
    InputError,
    MissingExtraError,
    ModelError,
    OutputError,
    TagferryError,
    WorkerError,
)

# These load on first use, so that `tagferry --help` does not wait for Numba.
lazy from tagferry.api import build, constrain
lazy from tagferry.core.corpus import Corpus, Layer
lazy from tagferry.core.tagset import UPOS, TagSet
lazy from tagferry.evaluation import Confusion, Estimate, Evaluation, Subset, TagScore, evaluate
lazy from tagferry.kernels.interner import Spans
lazy from tagferry.model_card import create_model_card
lazy from tagferry.models.hyperparameters import CrfHyperparameters
lazy from tagferry.models.templates import Attribute, Slot
lazy from tagferry.pipeline.batch import Outcome, build_all
lazy from tagferry.pipeline.config import BuildConfig
lazy from tagferry.review.audit import AccuracyEstimate
lazy from tagferry.review.concordance import Concordance, ConcordanceLine
lazy from tagferry.review.contradictions import Contradiction
lazy from tagferry.review.queries import Annotation, Change, Query
lazy from tagferry.review.session import ReviewSession
lazy from tagferry.streaming.run import tag_files
lazy from tagferry.supervision.hyperparameters import Hyperparameters
lazy from tagferry.supervision.network import Activations, CrossLingualNetwork, Features, TagScorer
lazy from tagferry.tagger import ScoredWord, Tagger, Word, load
lazy from tagferry.tokenization.chunks import TokenizedText
lazy from tagferry.tokenization.scanner import Scan
lazy from tagferry.tokenization.tokenizer import Tokenizer

__version__ = "0.2.0"
__all__ = [
    "UPOS",
    "AccuracyEstimate",
    "Activations",
    "Annotation",
    "Attribute",
    "BuildConfig",
    "Change",
    "Concordance",
    "ConcordanceLine",
    "Confusion",
    "Contradiction",
    "Corpus",
    "CrfHyperparameters",
    "CrossLingualNetwork",
    "DownloadError",
    "Estimate",
    "Evaluation",
    "Features",
    "Hyperparameters",
    "InputError",
    "Layer",
    "MissingExtraError",
    "ModelError",
    "Outcome",
    "OutputError",
    "Query",
    "ReviewSession",
    "Scan",
    "ScoredWord",
    "Slot",
    "Spans",
    "Subset",
    "TagScore",
    "TagScorer",
    "TagSet",
    "TagferryError",
    "Tagger",
    "TokenizedText",
    "Tokenizer",
    "Word",
    "WorkerError",
    "build",
    "build_all",
    "constrain",
    "create_model_card",
    "evaluate",
    "load",
    "tag_files",
]

# Without a handler, Python would print the warnings of a program that has not set up logging.
_logging.getLogger(__name__).addHandler(_logging.NullHandler())


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
