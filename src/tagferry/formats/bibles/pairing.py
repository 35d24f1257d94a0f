"""Pair the verses of two Bibles by reference, however each bridges and numbers them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import log
from operator import sub
from statistics import fmean, median
from typing import NamedTuple

from tagferry.formats.bibles.verses import Chapter, Reference, Verse, join_verses
from tagferry.formats.bibles.versification import VerseMapping, detect_mappings, find_last_verses

MISSING = "verse missing on one side"
REPEATED = "verse number repeated"
RENUMBERED = "numbered differently"
BRIDGED = "bridged verses joined"

# A pair's length error is the distance of its log length ratio from the Bible's median.
_UNRELATED_LENGTH_ERROR = 0.28  # Translations are mostly below this, and unrelated verses above.
_MAX_EXCESS_ERROR = 0.15
_MIN_SHIFTED_ERROR_RATIO = 1.5
_MIN_PAIR_COUNT = 5


class VersePair(NamedTuple):
    """Verses of the two sides that cover the same passage."""

    source: Verse
    target: Verse

    @property
    def is_renumbered(self) -> bool:
        """Whether the two sides number the passage differently."""
        return self.source.references != self.target.references


class Pairing(NamedTuple):
    """The pairs, with counts by reason of the verses skipped and of the pairs repaired."""

    pairs: list[VersePair]
    skipped: Counter[str]
    repaired: Counter[str]


class _VerseIndex:
    """One Bible's verses, indexed by their references in the common numbering."""

    def __init__(self, verses: list[Verse], mapping: VerseMapping) -> None:
        verses = list(dict.fromkeys(verses))
        self.verses: dict[Reference, list[Verse]] = defaultdict(list)
        self.bridges: dict[Reference, set[Reference]] = defaultdict(set)
        """The references that share a verse with each reference, where there are several."""
        self.unmatched_count = 0
        for verse in verses:
            common = [
                new for reference in verse.references for new in mapping.get(reference, [reference])
            ]
            self.unmatched_count += not common
            for reference in common:
                self.verses[reference].append(verse)
                if len(common) > 1:
                    self.bridges[reference].update(common)
        counts = Counter(_iterate_references(verses))
        self.repeated = {reference for reference, count in counts.items() if count > 1}

    def get_passage(self, references: Iterable[Reference]) -> Verse:
        """Join the verses that cover `references`, in this Bible's own order."""
        verses = {verse for reference in references for verse in self.verses[reference]}
        return join_verses(sorted(verses))


def pair_verses(source: list[Verse], target: list[Verse]) -> Pairing:
    """Pair verses that have text. Those that cannot be paired reliably are skipped."""
    last_verses = (find_last_verses(_iterate_references(side)) for side in (source, target))
    source_mapping, target_mapping = detect_mappings(*last_verses)
    sources, targets = _VerseIndex(source, source_mapping), _VerseIndex(target, target_mapping)
    skipped = Counter({MISSING: sources.unmatched_count + targets.unmatched_count})
    shared = sources.verses.keys() & targets.verses.keys()
    chapters: dict[Chapter, list[VersePair]] = defaultdict(list)
    for passage in _find_passages(sources, targets):
        if not shared.issuperset(passage):
            skipped[MISSING] += len(passage)
            continue
        pair = VersePair(sources.get_passage(passage), targets.get_passage(passage))
        if sources.repeated.isdisjoint(pair.source.references) and targets.repeated.isdisjoint(
            pair.target.references
        ):
            chapters[passage[0][:2]].append(pair)
        else:
            skipped[REPEATED] += len(passage)

    for chapter in _find_misnumbered_chapters(chapters, _find_uncertain_chapters(sources, targets)):
        skipped[RENUMBERED] += sum(len(pair.source.references) for pair in chapters.pop(chapter))
    pairs = [pair for chapter_pairs in chapters.values() for pair in chapter_pairs]
    repaired = Counter(
        RENUMBERED if pair.is_renumbered else BRIDGED
        for pair in pairs
        if pair.is_renumbered or len(pair.source.references) > 1
    )
    return Pairing(pairs, +skipped, repaired)


def _iterate_references(verses: Iterable[Verse]) -> Iterator[Reference]:
    return (reference for verse in verses for reference in verse.references)


def _find_passages(sources: _VerseIndex, targets: _VerseIndex) -> Iterator[list[Reference]]:
    """Yield the smallest sets of references that split no bridge on either side."""
    visited: set[Reference] = set()
    for start in sources.verses | targets.verses:
        if start not in sources.bridges and start not in targets.bridges:
            yield [start]
        elif start not in visited:
            passage = [start]
            visited.add(start)
            for reference in passage:  # A breadth-first search: the list is its own queue.
                linked = sources.bridges[reference] | targets.bridges[reference]
                passage += linked - visited
                visited |= linked
            yield sorted(passage)


def _find_uncertain_chapters(sources: _VerseIndex, targets: _VerseIndex) -> set[Chapter]:
    """Return the chapters that still end differently: a verse is missing, or no scheme fits."""
    source_ends, target_ends = find_last_verses(sources.verses), find_last_verses(targets.verses)
    shared = {chapter for chapter in source_ends.keys() & target_ends.keys() if chapter[1]}
    unequal = {chapter for chapter in shared if source_ends[chapter] != target_ends[chapter]}
    # Where most chapters of a book differ, the others may agree by chance.
    totals, differing = (Counter(book for book, _ in chapters) for chapters in (shared, unequal))
    return unequal | {
        chapter for chapter in shared if differing[chapter[0]] > totals[chapter[0]] / 2
    }


def _find_misnumbered_chapters(
    chapters: dict[Chapter, list[VersePair]], uncertain: set[Chapter]
) -> list[Chapter]:
    """Return uncertain chapters that lengths do not confirm, and renumbered ones they refute."""
    ratios = [
        _compute_log_length(target) - _compute_log_length(source)
        for pairs in chapters.values()
        for source, target in pairs
    ]
    median_ratio = median(ratios) if ratios else 0.0
    misnumbered = []
    for chapter, pairs in chapters.items():
        if chapter in uncertain:
            if not _is_confirmed_by_lengths(pairs, median_ratio):
                misnumbered.append(chapter)
        elif _is_refuted_by_lengths([pair for pair in pairs if pair.is_renumbered], median_ratio):
            misnumbered.append(chapter)
    return misnumbered


def _is_confirmed_by_lengths(pairs: list[VersePair], median_ratio: float) -> bool:
    """Return whether lengths match up to the last verse, and better than if shifted by one."""
    if len(pairs) < _MIN_PAIR_COUNT:
        return False
    errors, *shifted_errors = _compute_length_errors(pairs, median_ratio)
    if min(map(fmean, shifted_errors)) <= fmean(errors) * _MIN_SHIFTED_ERROR_RATIO:
        return False
    # An offset persists to the end of its chapter, so every suffix of the chapter is tested.
    baselines = (*shifted_errors, [_UNRELATED_LENGTH_ERROR] * len(errors))
    return all(
        max(accumulate(map(sub, errors[::-1], baseline[::-1], strict=False))) < _MAX_EXCESS_ERROR
        for baseline in baselines
    )


def _is_refuted_by_lengths(pairs: list[VersePair], median_ratio: float) -> bool:
    """Return whether lengths match much better if one side is shifted by a verse."""
    if len(pairs) < _MIN_PAIR_COUNT:
        return False
    errors, *shifted_errors = _compute_length_errors(pairs, median_ratio)
    return min(map(fmean, shifted_errors)) * _MIN_SHIFTED_ERROR_RATIO < fmean(errors)


def _compute_length_errors(pairs: list[VersePair], median_ratio: float) -> list[list[float]]:
    """Return the length errors of the pairs as they are, and shifted by a verse either way."""
    sources = [_compute_log_length(pair.source) + median_ratio for pair in pairs]
    targets = [_compute_log_length(pair.target) for pair in pairs]
    shifts = (sources, targets), (sources[1:], targets[:-1]), (sources[:-1], targets[1:])
    return [list(map(abs, map(sub, *sides, strict=True))) for sides in shifts]


def _compute_log_length(verse: Verse) -> float:
    return log(len(verse.text) + 10)  # The constant smooths the ratios of very short verses.
