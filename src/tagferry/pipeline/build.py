"""The stages of a build, joined. Each is immutable, and a function of the ones before it."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tagferry.pipeline.alignment import AlignedCorpus, align_bitexts
from tagferry.pipeline.annotations import check_annotated_words, read_annotations
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.cross_validation import cross_validate
from tagferry.pipeline.downloads import add_downloads
from tagferry.pipeline.lattice import build_lattice
from tagferry.pipeline.reading import describe_inputs, read_files
from tagferry.pipeline.source_models import assign_source_models
from tagferry.pipeline.spelling import adapt_spelling
from tagferry.pipeline.tokenization import Inputs, tokenize_inputs
from tagferry.pipeline.training import train_tagger
from tagferry.pipeline.training_data import TrainingData, prepare_training_data
from tagferry.supervision.annotations import Annotations
from tagferry.tagger import Tagger

logger = logging.getLogger(__name__)


class PreparedBuild(NamedTuple):
    """The stages that annotations do not change."""

    config: BuildConfig
    inputs: Inputs
    aligned: AlignedCorpus
    data: TrainingData

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings of all stages. They name files, so no model records them."""
        return self.inputs.warnings + self.aligned.warnings + self.data.warnings

    def train(self, annotations: Annotations) -> Tagger:
        """Run the last two stages."""
        logger.info("Building the lattice")
        lattice = build_lattice(self.config, self.data, annotations)
        logger.info("Training")
        return train_tagger(self.config, self.data, lattice)

    def train_and_validate(self, annotations: Annotations) -> Tagger:
        """As `train`, and add the accuracy of `config.cross_validate` to the summary."""
        tagger = self.train(annotations)
        if fold_count := self.config.cross_validate:
            estimate = cross_validate(
                self.config, self.inputs, self.aligned, annotations, fold_count
            )
            tagger.info["summary"]["cross_validation"] = vars(estimate)
        return tagger


def read_inputs(config: BuildConfig) -> Inputs:
    """Read, download and tokenize all that `config` names."""
    logger.info("Reading")
    raw_inputs = add_downloads(config, read_files(config))
    raw_inputs = assign_source_models(config, raw_inputs)
    for description in describe_inputs(raw_inputs):
        logger.info("%s", description)
    if config.method == "paper" or not config.hyperparameters.spelling_adaptation:
        return tokenize_inputs(config, raw_inputs)
    inputs = tokenize_inputs(config, adapt_spelling(raw_inputs))
    # Checks, messages and checksums refer to the bitexts as the user wrote them.
    return replace(inputs, bitexts=raw_inputs.bitexts)


def prepare_build(config: BuildConfig, inputs: Inputs | None = None) -> PreparedBuild:
    """Run the stages up to the training data, and log their warnings."""
    inputs = inputs or read_inputs(config)
    _log_warnings(inputs.warnings)
    logger.info("Tagging the source and aligning")
    aligned = align_bitexts(config, inputs)
    _log_warnings(aligned.warnings)
    logger.info("Projecting the tags")
    data = prepare_training_data(config, inputs, aligned)
    _log_warnings(data.warnings)
    return PreparedBuild(config, inputs, aligned, data)


def prepare_annotated_build(config: BuildConfig) -> tuple[PreparedBuild, Annotations]:
    """As `prepare_build`, and also read the annotations of `config.corrections`."""
    inputs = read_inputs(config)
    annotations = read_annotations(config, inputs.tagset)
    prepared = prepare_build(config, inputs)
    _log_warnings(check_annotated_words(prepared.data.corpus, annotations))
    return prepared, annotations


def run_build(config: BuildConfig) -> Tagger:
    """Run all stages. This writes no file."""
    prepared, annotations = prepare_annotated_build(config)
    return prepared.train_and_validate(annotations)


def _log_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        logger.warning("%s", warning)
