"""One round of the sheet: the earlier rows, followed by the next words to annotate."""

from pathlib import Path

import numpy as np

from tagferry.core.tagset import TagSet
from tagferry.errors import InputError, OutputError
from tagferry.formats.files import StrPath, get_suffix
from tagferry.formats.sheet import Row, Sheet
from tagferry.formats.sheet.answers import format_answer
from tagferry.formats.sheet.hints import HINT_COLUMNS, get_notes, update_hints
from tagferry.formats.sheet.merging import find_lost_content
from tagferry.formats.sheet.reading import SAVE_AS_UTF8, WORKBOOK_SUFFIXES
from tagferry.formats.sheet.word_cells import REPLACEMENT_CHARACTER
from tagferry.pipeline.annotations import read_corrections
from tagferry.pipeline.config import BuildConfig
from tagferry.review.profiles import Profile, Snippet
from tagferry.review.query_strategy import rank_queries
from tagferry.review.tagged_corpus import TaggedCorpus
from tagferry.tokenization.normalization import fold_case


def read_previous_round(config: BuildConfig, tagset: TagSet) -> Sheet:
    """Return the merged `corrections`. Raises if writing them to `review` would lose anything."""
    sheet = read_corrections(config.corrections, tagset)
    if config.review is None:
        return sheet
    if get_suffix(config.review) in WORKBOOK_SUFFIXES:
        raise OutputError(f"{config.review}: the sheet is written as CSV. End its name with .csv.")
    for row in sheet.rows:
        for column, note in get_notes(sheet, row).items():
            if REPLACEMENT_CHARACTER in note:
                problem = f"the text in the column {column!r} is not UTF-8, and would be corrupted."
                raise sheet.create_error(row, f"{problem} {SAVE_AS_UTF8}.")
    if Path(config.review).is_file() and Path(config.review).stat().st_size:
        _validate_overwrite(config.review, sheet)
    return sheet


def create_next_round(tagged: TaggedCorpus) -> tuple[Sheet, dict[str, Profile]]:
    """Return the previous rows with the next `review_size` words, and the profile of each word."""
    config, data = tagged.build.config, tagged.build.data
    # Read again, because the user may have kept answering during the build.
    sheet = read_previous_round(config, data.tagset)
    asked_words = {fold_case(row.word) for row in sheet.rows}
    evidence = data, tagged.marginals, tagged.annotations
    no_tokens = np.zeros(0, np.int64)
    queries = rank_queries(*evidence, config.review_size, asked_words, no_tokens, types_only=True)
    sheet.rows += [Row(query.word) for query in queries]
    profiles = tagged.compute_profiles([row.word for row in sheet.rows])
    for row in sheet.rows:
        profile = profiles.get(row.word)
        update_hints(sheet, row, _format_hints(profile, data.tagset) if profile else {})
    return sheet, profiles


def _validate_overwrite(path: StrPath, replacement: Sheet) -> None:
    try:
        lost = find_lost_content(read_corrections([path], replacement.tagset), replacement)
    except InputError as error:
        raise OutputError(
            f"{path}: this file may hold answers, so it is not overwritten. Choose another name "
            f"for `review`, or correct this error in it: {error}"
        ) from None
    if lost:
        word, cell = lost[0]
        example = f"{cell!r} for {word!r}" if cell else f"the cleared answer for {word!r}"
        raise OutputError(
            f"{path}: overwriting it would lose answers or notes, such as {example}. Add this file "
            "to `corrections`, which merges all its sheets, or choose another name for `review`."
        )


def _format_hints(profile: Profile, tagset: TagSet) -> dict[str, str]:
    hints = [
        ", ".join(f"{label} {share:.0%}" for label, share in profile.tags),
        ", ".join(dict.fromkeys([*profile.glosses, *profile.translations])),
        format_answer(profile.dictionary, tagset),
        str(profile.count),
    ]
    for example in profile.examples:
        hints += [_format_snippet(example.text), _format_snippet(example.translation)]
    return dict(zip(HINT_COLUMNS, hints, strict=False))


def _format_snippet(snippet: Snippet | None) -> str:
    if snippet is None:
        return ""
    return f"{snippet.before}[{snippet.word}]{snippet.after}" if snippet.word else snippet.before
