"""Choosing the tagger of each bitext's source side, by its language or by `source_model`."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple, cast

import numpy as np

from tagferry.errors import InputError
from tagferry.formats.files import StrPath
from tagferry.formats.records import Bitext
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import RawInputs
from tagferry.serialization.packaged import PACKAGED_MODELS
from tagferry.tagger import Tagger, load
from tagferry.validation.languages import (
    CERTAIN_SCORE,
    MIN_SCORE,
    MIN_TYPE_COUNT,
    Coverage,
    classify_segments,
    find_minority_languages,
    identify_language,
    measure_coverage,
    sample_segments,
)
from tagferry.validation.segments import format_names, select_segments
from tagferry.validation.sides import (
    create_language_error,
    is_english_text,
    is_ruled_out,
    is_swapped,
    swap_sides,
    validate_sides_differ,
)
lazy from tagferry.formats.language_codes import get_primary_language, to_alpha3

logger = logging.getLogger(__name__)

_ENGLISH = "en"
_MIN_LANGUAGE_PAIR_COUNT = 20
"""With fewer pairs in a source language, the aligner learns nothing of it."""

type _Model = StrPath | Tagger


class _Assignment(NamedTuple):
    bitext: Bitext
    tagger: Tagger


def assign_source_models(config: BuildConfig, inputs: RawInputs) -> RawInputs:
    """Return the inputs with a source tagger for each bitext, and any swapped sides exchanged.

    A bitext whose source mixes languages becomes one bitext for each. An unusable one is an error,
    unless it is part of another input (`has_fixed_pairing`): then it is left out with a warning.
    """
    warnings = list(inputs.warnings)
    given_count = len(config.bitext) + len(config.pairs)
    named = list(config.source_model) * (given_count if len(config.source_model) == 1 else 1)
    load_model = cast(Callable[[_Model], Tagger], cache(_load_model))
    selector = _ModelSelector(config, load_model, warnings.append)
    assignments = []
    for bitext, model in zip_longest(inputs.bitexts, named):
        try:
            assignments += selector.assign_models(bitext, model)
        except InputError as error:
            if not bitext.has_fixed_pairing:
                raise
            warnings.append(f"{error} These translations were left out.")
    assignments = _drop_rare_languages(assignments, warnings.append)
    return replace(
        inputs,
        bitexts=tuple(bitext for bitext, _ in assignments),
        source_taggers=tuple(tagger for _, tagger in assignments),
        warnings=tuple(warnings),
    )


def _load_model(model: _Model) -> Tagger:
    return model if isinstance(model, Tagger) else load(model)


@dataclass(frozen=True)
class _Candidates:
    """Taggers in order of preference. Each is loaded only when an iteration reaches it."""

    models: Sequence[_Model]
    load_model: Callable[[_Model], Tagger]

    def __iter__(self) -> Iterator[Tagger]:
        return map(self.load_model, dict.fromkeys(self.models))


@dataclass(frozen=True)
class _ModelSelector:
    config: BuildConfig
    load_model: Callable[[_Model], Tagger]
    warn: Callable[[str], None]

    def assign_models(self, bitext: Bitext, named: _Model | None) -> list[_Assignment]:
        """Return a bitext, or its parts in different languages, each with its source tagger."""
        validate_sides_differ(bitext)
        if bitext.source.tag_masks is not None:
            return [_Assignment(bitext, self.load_model(named or _ENGLISH))]
        if named is not None:
            return [self._validate_named_model(bitext, self.load_model(named))]
        sample, candidates = sample_segments(bitext.source.segments), self._list_candidates(bitext)
        coverage = identify_language(sample, candidates)
        if not bitext.has_fixed_pairing and self._should_swap(bitext, coverage, candidates):
            bitext = swap_sides(bitext, self.warn)
            sample = sample_segments(bitext.source.segments)
            coverage = identify_language(sample, candidates)
        if minorities := find_minority_languages(sample, coverage, candidates):
            return self._split_by_language(bitext, [coverage.tagger, *minorities])
        if coverage.score < CERTAIN_SCORE:
            coverage = self._resolve_uncertain_language(bitext, sample, coverage, candidates)
        elif coverage.is_english:
            self._check_target_is_not_english(bitext)
        if not coverage.is_english:
            name = self._get_name(coverage.tagger)
            logger.info("Tagging %s with the source model %s", bitext.source.name, name)
        return [_Assignment(bitext, coverage.tagger)]

    def _list_candidates(self, bitext: Bitext) -> _Candidates:
        """Prefer the user's models, then the language that the file states, and then English."""
        stated = _find_packaged_model(bitext.source.language)
        models = [*self.config.source_model, stated or _ENGLISH, *PACKAGED_MODELS]
        return _Candidates(models, self.load_model)

    def _should_swap(self, bitext: Bitext, source: Coverage, candidates: _Candidates) -> bool:
        sample = sample_segments(bitext.target.segments)
        if is_swapped(source, sample, candidates):
            return True
        # A file of pairs that states its languages was read with the intended side as the source.
        if source.score < CERTAIN_SCORE or self.config.source_side or bitext.source.language:
            return False
        # Both sides may have a model. The target is then `language`, or else it is not English.
        if target_model := _find_packaged_model(self.config.language):
            return (
                source.tagger is self.load_model(target_model)
                and (target := identify_language(sample, candidates)).score >= CERTAIN_SCORE
                and target.tagger is not source.tagger
            )
        return not source.is_english and is_english_text(sample, self.load_model(_ENGLISH))

    def _resolve_uncertain_language(
        self, bitext: Bitext, sample: list[str], best: Coverage, candidates: _Candidates
    ) -> Coverage:
        """Return the coverage of the tagger to use where none is a certain match."""
        preferred = measure_coverage(sample, next(iter(candidates)))
        if self.config.source_model and best.score < MIN_SCORE and not is_ruled_out(preferred):
            return preferred
        if best.type_count < MIN_TYPE_COUNT and not bitext.has_fixed_pairing:
            return preferred
        if best.score < MIN_SCORE:
            expected = f"a language that tagferry has a model for ({', '.join(PACKAGED_MODELS)})"
            raise create_language_error(bitext.source, best, expected)
        self.warn(
            f"{bitext.source.name}: the source is tagged with the closest model, "
            f"{self._get_name(best.tagger)}, which knows only {best.long_fraction:.0%} of its long "
            "words. If it is in another language, give a tagger for that as `source_model`."
        )
        return best

    def _validate_named_model(self, bitext: Bitext, tagger: Tagger) -> _Assignment:
        sample = sample_segments(bitext.source.segments)
        coverage = measure_coverage(sample, tagger)
        # Every language's tagger knows some English words.
        is_foreign = is_ruled_out(coverage) or (
            not coverage.is_english
            and coverage.score < CERTAIN_SCORE
            and coverage.type_count >= MIN_TYPE_COUNT
            and is_english_text(sample, self.load_model(_ENGLISH))
        )
        if is_swapped(coverage, sample_segments(bitext.target.segments), [tagger]):
            return _Assignment(swap_sides(bitext, self.warn), tagger)
        if is_foreign:
            raise create_language_error(bitext.source, coverage, "the language of `source_model`")
        return _Assignment(bitext, tagger)

    def _check_target_is_not_english(self, bitext: Bitext) -> None:
        sample = sample_segments(bitext.target.segments)
        target = measure_coverage(sample, self.load_model(_ENGLISH))
        if target.type_count >= 5 * MIN_TYPE_COUNT and target.fraction > 0.87:
            names = format_names(bitext)
            self.warn(f"{names}: the target looks like English too. Check that it is meant to.")

    def _split_by_language(self, bitext: Bitext, taggers: list[Tagger]) -> list[_Assignment]:
        languages = classify_segments(bitext.source.segments, taggers)
        assignments: list[_Assignment] = []
        counts = []
        for language, tagger in enumerate(taggers):
            indexes = np.flatnonzero(languages == language)
            part = Bitext(
                select_segments(bitext.source, indexes),
                select_segments(bitext.target, indexes),
                links=bitext.links and [bitext.links[index] for index in indexes.tolist()],
                has_fixed_pairing=bitext.has_fixed_pairing,
            )
            if not assignments:
                part = replace(part, skipped=bitext.skipped, repaired=bitext.repaired)
            if pair_count := _count_pairs(part):
                assignments.append(_Assignment(part, tagger))
                counts.append(f"{pair_count:,} with {self._get_name(tagger)}")
        self.warn(
            f"{bitext.source.name}: the source mixes languages, so each segment is tagged with the "
            f"model that knows it best: {', '.join(counts)}."
        )
        return assignments

    def _get_name(self, tagger: Tagger) -> str:
        if any(self.load_model(model) is tagger for model in self.config.source_model):
            return "`source_model`"
        return next(repr(code) for code in PACKAGED_MODELS if self.load_model(code) is tagger)


def _find_packaged_model(language: str | None) -> str | None:
    """Return the name of the packaged model for a language tag, such as "es" for "spa-MX"."""
    if language is None or language in PACKAGED_MODELS:
        return language
    alpha3 = get_primary_language(language)
    return next((code for code in PACKAGED_MODELS if to_alpha3(code) == alpha3), None)


def _count_pairs(bitext: Bitext) -> int:
    return sum(map(all, zip(bitext.source.segments, bitext.target.segments, strict=True)))


def _drop_rare_languages(
    assignments: list[_Assignment], warn: Callable[[str], None]
) -> list[_Assignment]:
    """Leave out a few stray translations into one language, where another language has many."""
    if not any(bitext.has_fixed_pairing for bitext, _ in assignments):
        return assignments
    pair_counts: Counter[Tagger] = Counter()
    for bitext, tagger in assignments:
        pair_counts[tagger] += _count_pairs(bitext)
    min_count = min(_MIN_LANGUAGE_PAIR_COUNT, pair_counts.total() / 10)
    kept = []
    for bitext, tagger in assignments:
        if bitext.has_fixed_pairing and pair_counts[tagger] < min_count:
            warn(
                f"{bitext.source.name}: {_count_pairs(bitext)} translations were left out, as "
                f"aligning takes at least {_MIN_LANGUAGE_PAIR_COUNT} in their language."
            )
        else:
            kept.append(_Assignment(bitext, tagger))
    return kept
