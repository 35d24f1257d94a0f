"""The stage that turns bitexts into aligned sentence pairs with a tagged source side."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from tagferry.alignment.aligner import align_words
from tagferry.alignment.links import Links
from tagferry.alignment.pairs import SentencePairs
from tagferry.alignment.posteriors import MAX_SENTENCE_LENGTH
from tagferry.alignment.sentences import split_long_segments
from tagferry.alignment.subsampling import subsample_segments
from tagferry.alignment.vocabulary import drop_unused_types
from tagferry.core.arrays import BoolArray, FloatArray, IntArray, normalize_rows
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.records import Bitext
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.tokenization import Inputs
from tagferry.tagger import Tagger
from tagferry.validation.realignment import find_mismatched_segments, realign_segments
from tagferry.validation.segments import find_untranslated, format_names
from tagferry.validation.trial import TokenizedBitext

EMPTY = "a side is empty"
TOO_LONG = f"a side has over {MAX_SENTENCE_LENGTH} words"
UNTRANSLATED = "both sides are the same"
MISMATCHED = "the sides do not translate each other"
SUBSAMPLED = "the bitext was subsampled"
_MIN_UNCERTAINTY = 0.01


@dataclass(frozen=True)
class BitextReport:
    """What alignment found in one bitext."""

    bitext: Bitext
    """The bitext after any repair."""
    quality: FloatArray
    """Each segment's alignment quality, or NaN if it was not aligned."""
    moved: IntArray
    """The target segments that were paired with another source segment."""


@dataclass(frozen=True)
class AlignedCorpus:
    """The usable pairs of all bitexts, with source tags and word links."""

    pairs: SentencePairs
    reports: tuple[BitextReport, ...]
    """One for each bitext."""
    skipped: Counter[str]
    """How many pairs were left out, by reason."""
    warnings: tuple[str, ...]


def align_bitexts(config: BuildConfig, inputs: Inputs) -> AlignedCorpus:
    """Repair each bitext, tag its source side, and align the words of its usable pairs."""
    warnings: list[str] = []
    skipped: Counter[str] = Counter()
    realignments = [
        realign_segments(TokenizedBitext(bitext, target, tagger.tokenizer), warnings.append)
        for bitext, target, tagger in zip(
            inputs.bitexts, inputs.tokenized_targets, inputs.source_taggers, strict=True
        )
    ]
    bitexts = [realignment.tokenized for realignment in realignments]
    pairs = _align_pairs(config, bitexts, inputs.source_taggers, skipped, warnings.append)

    reports, is_mismatched = [], np.zeros(len(pairs), bool)
    for index, realignment in enumerate(realignments):
        own = np.flatnonzero(pairs.bitext_ids == index)
        segments, segment_count = pairs.segment_ids[own], len(realignment.tokenized.target)
        with np.errstate(invalid="ignore"):
            quality = np.bincount(segments, pairs.quality[own], segment_count)
            quality = quality / np.bincount(segments, minlength=segment_count)
        reports.append(BitextReport(realignment.tokenized.bitext, quality, realignment.moved))
        mismatched = find_mismatched_segments(realignment, quality, warnings.append)
        is_mismatched[own] = mismatched[segments]
    skipped += Counter({MISMATCHED: int(is_mismatched.sum())})
    pairs = pairs.select(np.flatnonzero(~is_mismatched))
    return AlignedCorpus(pairs, tuple(reports), skipped, tuple(warnings))


def _align_pairs(
    config: BuildConfig,
    bitexts: list[TokenizedBitext],
    taggers: tuple[Tagger, ...],
    skipped: Counter[str],
    warn: Callable[[str], None],
) -> SentencePairs:
    """Align the bitexts of each source tagger together, and count unusable pairs in `skipped`."""
    parts: list[SentencePairs] = []
    by_tagger: dict[Tagger, list[SentencePairs]] = {}
    reasons_by_bitext = [Counter(tokenized.bitext.skipped) for tokenized in bitexts]
    segments = _select_segments(config, bitexts, reasons_by_bitext, warn)
    for index, (tokenized, tagger) in enumerate(zip(bitexts, taggers, strict=True)):
        bitext, reasons = tokenized.bitext, reasons_by_bitext[index]
        pairs = _create_pairs(tokenized, index, segments[index], tagger, reasons)
        skipped += reasons
        if not len(pairs):
            _report_no_pairs(bitext, reasons, warn)
            continue
        if bitext.links is None:
            by_tagger.setdefault(tagger, []).append(pairs)
        else:
            positions = [bitext.links[segment] for segment in pairs.segment_ids.tolist()]
            links = Links.from_positions(pairs.source, pairs.target, positions)
            parts.append(_add_links(pairs, links))
    for tagger in list(by_tagger):
        pairs = SentencePairs.concatenate(by_tagger.pop(tagger))
        links = align_words(pairs.source, pairs.target, jobs=config.get_job_count())
        parts.append(_add_links(pairs, links))
    return SentencePairs.concatenate(parts)


def _select_segments(
    config: BuildConfig,
    bitexts: list[TokenizedBitext],
    reasons_by_bitext: list[Counter[str]],
    warn: Callable[[str], None],
) -> list[IntArray]:
    """Return the segments of each bitext to align, and count the others by reason."""
    usable = list(map(_find_usable_segments, bitexts, reasons_by_bitext, strict=True))
    max_count = config.hyperparameters.max_aligned_token_count
    targets = [tokenized.target for tokenized in bitexts]
    selected = subsample_segments(targets, usable, max_count, config.seed)
    for index, (before, after) in enumerate(zip(usable, selected, strict=True)):
        if len(after) < len(before):
            reasons_by_bitext[index][SUBSAMPLED] = len(before) - len(after)
            warn(
                f"{bitexts[index].bitext.target.name}: a build aligns up to {max_count:,} words, "
                f"so it uses a random {len(after):,} of the {len(before):,} pairs."
            )
    return selected


def _find_usable_segments(tokenized: TokenizedBitext, reasons: Counter[str]) -> IntArray:
    """Return the segments that have a translation, and count the others in `reasons`."""
    has_source = np.fromiter(map(bool, tokenized.bitext.source.segments), bool)
    is_empty = ~has_source | (tokenized.target.lengths == 0)
    return _exclude({EMPTY: is_empty, UNTRANSLATED: find_untranslated(tokenized.bitext)}, reasons)


def _exclude(flags_by_reason: dict[str, BoolArray], reasons: Counter[str]) -> IntArray:
    """Return the indexes that have no flag, and count the others by their first reason."""
    is_excluded = np.zeros(1, bool)
    for reason, flags in flags_by_reason.items():
        reasons += Counter({reason: int((flags & ~is_excluded).sum())})
        is_excluded = flags | is_excluded
    return np.flatnonzero(~is_excluded)


def _create_pairs(
    tokenized: TokenizedBitext,
    bitext_id: int,
    segments: IntArray,
    tagger: Tagger,
    reasons: Counter[str],
) -> SentencePairs:
    """Return the sentence pairs of some segments, with source tags but no links."""
    bitext = tokenized.bitext
    source = tokenized.tokenize_source(segments)
    kept = _exclude({EMPTY: source.lengths == 0}, reasons)
    segments = segments[kept]
    source, target = source.select(kept), drop_unused_types(tokenized.target.select(segments))
    segment_ids, kept = segments, np.arange(len(segments))
    if bitext.links is None:
        source, target, indexes = split_long_segments(source, target)
        segment_ids = segments[indexes]
        is_too_long = np.maximum(source.lengths, target.lengths) > MAX_SENTENCE_LENGTH
        kept = _exclude({TOO_LONG: is_too_long}, reasons)
    if not len(kept):
        return SentencePairs.create_empty()
    return replace(
        SentencePairs.create_empty(),
        source=source,
        target=target,
        source_tags=_tag_source(bitext, segments, source, tagger),
        bitext_ids=np.full(len(source), bitext_id),
        segment_ids=segment_ids,
        votes=np.ones(len(source)),
    ).select(kept)


def _tag_source(bitext: Bitext, segments: IntArray, source: Corpus, tagger: Tagger) -> FloatArray:
    """Return the UPOS probabilities of each token: those of the file if it has tags."""
    if (masks := bitext.source.tag_masks) is None:
        tags = tagger.predict_corpus_marginals(source)
        return tags if tagger.tagset.is_upos else tags @ tagger.tagset.upos_matrix
    allowed = UPOS.unpack_masks(chain.from_iterable(map(masks.__getitem__, segments.tolist())))
    return normalize_rows((allowed & ~allowed.all(axis=1, keepdims=True)).astype(np.float32))


def _report_no_pairs(bitext: Bitext, reasons: Counter[str], warn: Callable[[str], None]) -> None:
    counts = ", ".join(f"{reason}: {count:,}" for reason, count in reasons.items())
    problem = f"{format_names(bitext)}: there is no pair to learn from ({counts})."
    if not bitext.has_fixed_pairing:
        raise InputError(
            f"{problem} Give one sentence, verse or paragraph a line, "
            "with its translation on the same line of the other side."
        )
    warn(f"{problem} These translations were left out.")


def _add_links(pairs: SentencePairs, links: Links) -> SentencePairs:
    """Return the pairs of one source tagger with links, and votes that rise with its confidence."""
    uncertainty = 1 - float(pairs.source_tags.max(axis=1).mean())
    return replace(pairs, links=links, votes=pairs.votes / (uncertainty + _MIN_UNCERTAINTY))
