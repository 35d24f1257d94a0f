"""The sheet and the report that a build writes."""

import logging

from tagferry.formats.sheet import write_sheet
from tagferry.pipeline.annotations import resolve_config_tagset
from tagferry.pipeline.build import PreparedBuild
from tagferry.pipeline.config import BuildConfig
from tagferry.review.profiles import Profiler
from tagferry.review.report import write_report
from tagferry.review.rounds import create_next_round, read_previous_round
from tagferry.review.tagged_corpus import TaggedCorpus
from tagferry.supervision.annotations import Annotations
from tagferry.tagger import Tagger

logger = logging.getLogger(__name__)


def validate_review_outputs(config: BuildConfig) -> None:
    """Raise before any long work if writing `config.review` would lose an annotation."""
    if config.review is not None:
        read_previous_round(config, resolve_config_tagset(config).get_tagset())


def write_review_outputs(prepared: PreparedBuild, annotations: Annotations, tagger: Tagger) -> None:
    """Write `config.review` and `config.report`, where they are given."""
    logger.info("Selecting words to review")
    tagged = TaggedCorpus(prepared, annotations, tagger, Profiler(prepared.data.corpus))
    sheet, profiles = create_next_round(tagged)
    if prepared.config.review is not None:
        write_sheet(sheet, prepared.config.review)
    if prepared.config.report is not None:
        write_report(prepared.config.report, tagged, sheet, profiles)
