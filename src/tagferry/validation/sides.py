"""Deciding which side of a bitext is the source, and which language it is in."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress

from tagferry.errors import InputError
from tagferry.formats.records import Bitext, Text
from tagferry.tagger import Tagger
from tagferry.tokenization.normalization import fold_case
from tagferry.validation.languages import (
    CERTAIN_SCORE,
    MIN_SCORE,
    MIN_TYPE_COUNT,
    Coverage,
    identify_language,
    measure_coverage,
)
from tagferry.validation.segments import format_names, sample_evenly

SWAPPED = "the sides were swapped"
_MIN_SWAP_TYPE_COUNT = 5
_MIN_COMPARISON_TYPE_COUNT = 100
_MIN_ENGLISH_FRACTION, _MIN_ENGLISH_MARKER_FRACTION = 0.83, 0.07
"""English reaches at least one of these, and an English-based creole neither."""
_MIN_NAMED_MODEL_SCORE, _MIN_JUDGING_VOCABULARY = 0.05, 500
"""A tagger that was built from little text knows little even of its own language."""
_COPY_SAMPLE_SIZE = 80


def validate_sides_differ(bitext: Bitext) -> None:
    """Raise `InputError` if both sides hold the same text, letter case and punctuation aside."""
    sources, targets = bitext.source.segments, bitext.target.segments
    sample = sample_evenly(list(compress(range(len(targets)), targets)), _COPY_SAMPLE_SIZE)
    pairs = [(sources[index], targets[index]) for index in sample if sources[index]]
    if sum(_extract_letters(a) == _extract_letters(b) for a, b in pairs) > 0.9 * len(pairs):
        raise InputError(
            f"{format_names(bitext)}: both sides hold the same text. Give the source first, "
            "and then its translation into the language that is to be tagged."
        )


def _extract_letters(segment: str) -> str:
    return "".join(filter(str.isalnum, fold_case(segment[:300])))[:100]


def is_swapped(source: Coverage, target_sample: list[str], taggers: Iterable[Tagger]) -> bool:
    """Return whether the target side matches one of `taggers` far better than the source does."""
    if source.score >= CERTAIN_SCORE:
        # A creole looks much like its lexifier, but less so than the lexifier itself.
        target = measure_coverage(target_sample, source.tagger)
        margin = max(0.08, 0.4 * (1 - source.fraction))
        return (
            min(source.type_count, target.type_count) >= _MIN_COMPARISON_TYPE_COUNT
            and target.fraction > source.fraction + margin
        )
    target = identify_language(target_sample, taggers)
    return target.type_count >= _MIN_SWAP_TYPE_COUNT and target.score > max(
        min(2 * source.score, source.score + 0.2), _get_min_score(target.tagger)
    )


def is_english_text(sample: list[str], english_tagger: Tagger) -> bool:
    """Return whether a sample is English, and not merely an English-based creole."""
    coverage = measure_coverage(sample, english_tagger)
    return coverage.type_count >= _MIN_SWAP_TYPE_COUNT and (
        coverage.fraction >= _MIN_ENGLISH_FRACTION
        or coverage.marker_fraction >= _MIN_ENGLISH_MARKER_FRACTION
    )


def is_ruled_out(coverage: Coverage) -> bool:
    """Return whether a text cannot be in the language of a model that the user named for it."""
    return coverage.type_count >= MIN_TYPE_COUNT and coverage.score < _get_min_score(
        coverage.tagger
    )


def _get_min_score(tagger: Tagger) -> float:
    vocabulary_size = tagger.info.get("summary", {}).get("vocabulary", 0)
    if tagger.tokenizer.rules.english and vocabulary_size > 20 * _MIN_JUDGING_VOCABULARY:
        return MIN_SCORE
    return _MIN_NAMED_MODEL_SCORE if vocabulary_size > _MIN_JUDGING_VOCABULARY else 0


def swap_sides(bitext: Bitext, warn: Callable[[str], None]) -> Bitext:
    """Exchange the sides and their links, with a warning."""
    warn(
        f"{format_names(bitext)}: the sides are swapped, as the second is the one that a source "
        "model can tag. It is used as the source. To keep the order, name `source_model`."
    )
    links = bitext.links and [[(b, a) for a, b in pair_links] for pair_links in bitext.links]
    repaired = bitext.repaired.copy()
    repaired[SWAPPED] = len(bitext.source.segments)
    return replace(
        bitext, source=bitext.target, target=bitext.source, links=links, repaired=repaired
    )


def create_language_error(text: Text, coverage: Coverage, expected: str) -> InputError:
    """Create the error for a source that is not in the `expected` language."""
    first = next(index for index, segment in enumerate(text.segments) if segment)
    return InputError(
        f"{text.name}: the source is not in {expected}: only {coverage.long_fraction:.0%} of its "
        f"long words are known ({text.get_location(first)} starts {text.segments[first][:40]!r}). "
        "Give a tagger for its language as `source_model`, or give the source as tagged CoNLL-U."
    )
