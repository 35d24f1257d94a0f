"""Reading the annotations that a build is given."""

from collections.abc import Sequence

from tagferry.core.tagset import TagSet
from tagferry.formats.files import StrPath
from tagferry.formats.sheet import Sheet, read_sheet
from tagferry.formats.sheet.merging import merge_sheets
from tagferry.formats.tagset_resolution import resolve_tagset
from tagferry.pipeline.config import BuildConfig
from tagferry.supervision.annotations import Annotations
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import fold_case, normalize_text

_MAX_LISTED_WORDS = 5


def resolve_config_tagset(config: BuildConfig) -> BuildConfig:
    """Return `config` with its `TagSet`, ahead of the build, which reports any warnings."""
    gold, interlinear = config.gold, config.interlinear
    return resolve_tagset(config, gold=gold, interlinear=interlinear, warn=lambda _: None)


def read_annotations(config: BuildConfig, tagset: TagSet) -> Annotations:
    """Read the type annotations of the sheets in `config.corrections`."""
    return Annotations(read_corrections(config.corrections, tagset).to_masks())


def read_corrections(paths: Sequence[StrPath], tagset: TagSet) -> Sheet:
    """Read sheets, normalize their words, and merge them. No paths give an empty sheet."""
    sheets = [read_sheet(path, tagset) for path in paths]
    for sheet in sheets:
        for row in sheet.rows:
            row.word = normalize_text(row.word).strip()
        sheet.to_masks()  # Normalization may have given one word two answers.
    return merge_sheets(sheets) if sheets else Sheet(tagset=tagset)


def check_annotated_words(corpus: TrainingCorpus, annotations: Annotations) -> list[str]:
    """Return a warning about annotated words that the corpus lacks, as they may be mistyped."""
    known = corpus.vocabulary.indexes
    if not (unseen := [word for word in annotations.types if fold_case(word) not in known]):
        return []
    listing = ", ".join(map(repr, unseen[:_MAX_LISTED_WORDS]))
    return [
        f"the text lacks {len(unseen)} of the answered words, such as {listing}. "
        "Their answers apply, but check their spelling."
    ]
