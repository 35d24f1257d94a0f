"""Repairing or dropping the spans of a bitext whose sides do not translate each other.

Segment lengths and low alignment quality only nominate a span. A trial alignment decides.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tagferry.alignment.drift import MAX_SHIFT, estimate_drift, find_low_quality_runs, find_runs
from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.errors import InputError
from tagferry.formats.records import Text
from tagferry.validation.segments import find_untranslated, select_segments
from tagferry.validation.trial import Alternative, TokenizedBitext, compare_pairings, sample_spans

SHIFTED = "the sides had drifted apart"
_MIN_SHIFT_RATIO, _MIN_SHIFT_Z_SCORE = 1.15, 3.0
"""How much better than the given pairs a shift must align to be applied."""
_MIN_CONTROL_RATIO = 0.67
"""A span of low quality is mismatched if random pairs reach this fraction of its quality."""
_MIN_WHOLE_CONTROL_RATIO = 0.93
"""The same where most of the bitext is in doubt, so that no other pairs show what is normal."""
_MAX_MISMATCHED_QUALITY, _MIN_WHOLE_PAIR_COUNT = 0.35, 200
"""A bitext of this size and a lower mean quality is tested whatever its lengths suggest."""
_MIN_JUDGED_PAIR_COUNT = 40
"""With fewer pairs, the aligner learns too little to tell correct ones from mismatched ones."""
_MAX_LISTED_SPANS = 5


class Realignment(NamedTuple):
    """A bitext after its shifts are repaired."""

    tokenized: TokenizedBitext
    moved: IntArray
    """The target segments that were paired with another source segment."""
    is_unexplained: BoolArray | None
    """Whether each segment's length matches under no shift. None if the pairing is not checked."""


def realign_segments(tokenized: TokenizedBitext, warn: Callable[[str], None]) -> Realignment:
    """Apply each shift that the lengths suggest and that improves the word alignment."""
    bitext = tokenized.bitext
    if bitext.has_fixed_pairing or bitext.links is not None:
        return Realignment(tokenized, np.zeros(0, np.int64), None)
    source_lengths, target_lengths = (
        np.fromiter(map(len, text.segments), np.int64) for text in (bitext.source, bitext.target)
    )
    # An untranslated pair matches perfectly, and is no evidence about its neighbors.
    target_lengths[find_untranslated(bitext)] = 0
    shifts, is_unexplained = estimate_drift(source_lengths, target_lengths)
    present = np.flatnonzero(target_lengths)
    if shifts.any():
        shifts = _verify_shifts(tokenized, shifts, present[~is_unexplained[present]])
    moved = np.flatnonzero(shifts)
    if len(moved):
        warn(
            f"{bitext.target.name}: the sides drift apart, as after a dropped or added line. "
            f"{len(moved):,} pairs were realigned: "
            f"{_format_spans(bitext.target, _find_spans(shifts, present))}."
        )
        source = select_segments(bitext.source, np.arange(len(shifts)) + shifts)
        repaired = bitext.repaired + Counter({SHIFTED: len(moved)})
        tokenized = replace(tokenized, bitext=replace(bitext, source=source, repaired=repaired))
    return Realignment(tokenized, moved, is_unexplained)


def _verify_shifts(tokenized: TokenizedBitext, shifts: IntArray, segments: IntArray) -> IntArray:
    """Return `shifts` with 0 in each span that a trial alignment does not confirm."""
    verified = np.zeros_like(shifts)
    sources = segments + shifts[segments]
    is_inside = (sources >= 0) & (sources < len(shifts))
    spans = _find_spans(shifts, segments)
    alternatives = [
        Alternative(sample, sample + shifts[sample])
        for sample in sample_spans(
            [span[is_inside[np.searchsorted(segments, span)]] for span in spans]
        )
    ]
    if not alternatives:
        return verified
    comparisons = compare_pairings(tokenized, alternatives, segments[shifts[segments] == 0])
    for span, comparison in zip(spans, comparisons, strict=True):
        if comparison.ratio > _MIN_SHIFT_RATIO and comparison.z_score > _MIN_SHIFT_Z_SCORE:
            verified[span] = shifts[span]
    return verified


def find_mismatched_segments(
    realignment: Realignment, quality: FloatArray, warn: Callable[[str], None]
) -> BoolArray:
    """Flag the spans that align no better than random pairs. Raise `InputError` if most do.

    `quality` is each segment's alignment quality, or NaN if it was not aligned.
    """
    tokenized, _, is_unexplained = realignment
    aligned = np.flatnonzero(~np.isnan(quality))
    is_mismatched = np.zeros(len(quality), bool)
    if is_unexplained is None or len(aligned) < _MIN_JUDGED_PAIR_COUNT:
        return is_mismatched
    is_suspect = np.zeros(len(quality), bool)
    is_suspect[aligned] = find_low_quality_runs(quality[aligned], is_unexplained[aligned])
    is_doubtful = (is_suspect | is_unexplained)[aligned]
    # Where nearly all pairs are mismatched, none has a low quality relative to the rest.
    if len(aligned) >= _MIN_WHOLE_PAIR_COUNT and quality[aligned].mean() < _MAX_MISMATCHED_QUALITY:
        is_doubtful[:] = True
    if is_doubtful.mean() > 0.5:
        doubtful = aligned[is_doubtful]
        is_mismatched = _test_spans(tokenized, [doubtful], aligned, _MIN_WHOLE_CONTROL_RATIO)
    if not is_mismatched.any() and (spans := _find_spans(is_suspect, aligned)):
        is_mismatched = _test_spans(tokenized, spans, aligned, _MIN_CONTROL_RATIO)

    source, target = tokenized.bitext.source, tokenized.bitext.target
    spans, count = _find_spans(is_mismatched, aligned), int(is_mismatched.sum())
    if count > len(aligned) / 2:
        max_length = max(map(len, spans))
        start = next(span[0] for span in spans if len(span) >= max_length / 10)
        raise InputError(
            f"{target.name}: from about {target.get_location(start)} on, it does not translate "
            f"{source.name}: {count:,} of {len(aligned):,} pairs align no better than random "
            f"pairs, and no shift of up to {MAX_SHIFT} lines explains it. Check that the files "
            "belong together, and look there for lines that were dropped, added or reordered."
        )
    if count:
        warn(
            f"{target.name}: {count:,} pairs do not translate each other, "
            f"and were left out: {_format_spans(target, spans)}."
        )
    return is_mismatched


def _test_spans(
    tokenized: TokenizedBitext, spans: list[IntArray], aligned: IntArray, min_ratio: float
) -> BoolArray:
    """Flag the segments of each span whose control reaches `min_ratio` of its quality."""
    context = np.setdiff1d(aligned, np.concatenate(spans), assume_unique=True)
    source = tokenized.bitext.source
    controls = [_create_control(source, sample, aligned) for sample in sample_spans(spans)]
    is_mismatched = np.zeros(len(tokenized.target), bool)
    for span, comparison in zip(spans, compare_pairings(tokenized, controls, context), strict=True):
        is_mismatched[span] = comparison.ratio > min_ratio
    return is_mismatched


def _create_control(source: Text, segments: IntArray, aligned: IntArray) -> Alternative:
    """Mismatch some pairs on purpose: give each target the source that is next in length."""
    texts = np.array([source.segments[index] for index in segments.tolist()], object)
    order = np.argsort(list(map(len, texts)), kind="stable")
    targets, texts = segments[order], texts[order]
    # A repeated source is replaced by one from the other half of the bitext.
    distant = aligned[np.searchsorted(aligned, targets) - len(aligned) // 2]
    return Alternative(targets, np.where(texts == np.roll(texts, 1), distant, np.roll(targets, 1)))


def _find_spans(values: IntArray | BoolArray, segments: IntArray) -> list[IntArray]:
    """Group `segments` into the runs that have one nonzero value."""
    return [segments[start:end] for start, end in find_runs(values[segments])]


def _format_spans(text: Text, spans: Sequence[IntArray]) -> str:
    """Return the locations of the longest spans."""
    longest = sorted(spans, key=len, reverse=True)[:_MAX_LISTED_SPANS]
    listing = ", ".join(
        f"{text.get_location(span[0])} to {text.get_location(span[-1])}"
        for span in sorted(longest, key=lambda span: span[0])
    )
    other_count = len(spans) - len(longest)
    return f"{listing}, and {other_count} shorter" if other_count else listing
