"""Greedy selection of spelling rules, if cross-validation shows that two orthographies differ."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from math import comb

from tagferry.tokenization.spelling_evidence import (
    Candidate,
    IndexedVocabulary,
    find_candidates,
)
from tagferry.tokenization.spelling_rules import (
    BOUNDARY,
    Respeller,
    SpellingRule,
    apply_rules,
    apply_rules_to_unknown,
)

_MAX_PASSES = 3
_COUNTEREXAMPLE_COST = 2
_CHARACTER_COST = 1.5
_MIN_SCORE = 1.5
_FOLD_COUNT = 3
_MAX_P_VALUE = 0.001
_MAX_VARIANTS = 20
"""How many spellings of a word each application of the lexical rules may add."""


def has_strong_rule(
    keys: Sequence[str], corpus: IndexedVocabulary, *, ignore_affixes: bool = False
) -> bool:
    """Return whether samples of two vocabularies suggest that their orthographies differ."""
    candidates = find_candidates(keys, corpus, ignore_affixes=ignore_affixes)
    return any(each.is_strong and _compute_score(each, set()) >= 0 for each in candidates)


def train_respeller(
    keys: Sequence[str], corpus: IndexedVocabulary, *, ignore_affixes: bool = False
) -> Respeller | None:
    """Learn to write `keys` as `corpus` does. Return None if they share one orthography.

    `keys` are distinct, and in descending order of frequency. Set `ignore_affixes` for a
    dictionary, whose citation forms lack the corpus's inflections.
    """
    passes: list[tuple[SpellingRule, ...]] = []
    lexical_rules: dict[SpellingRule, None] = {}
    # After each pass, words that differed in two substrings may be minimal pairs.
    while len(passes) < _MAX_PASSES:
        candidates = find_candidates(keys, corpus, ignore_affixes=ignore_affixes)
        if not passes and _compute_p_value(*_cross_validate(candidates)) > _MAX_P_VALUE:
            return None
        selected = _select_candidates(candidates)
        lexical_rules |= dict.fromkeys(_collect_rules(selected, is_regular=False))
        if not (rules := _collect_rules(selected, is_regular=True)):
            break
        passes.append(rules)
        keys = list(dict.fromkeys(apply_rules_to_unknown(rules, keys, corpus.keys)))
    if not passes and not lexical_rules:
        return None
    known = set(keys)
    missing = [key for key in corpus.indexed if key not in known]
    variants = _generate_variants(list(lexical_rules), missing)
    variants = {old: new for old, new in variants.items() if old not in corpus.keys}
    return Respeller(tuple(passes), tuple(lexical_rules), variants, corpus.keys)


def _collect_rules(
    candidates: Iterable[Candidate], *, is_regular: bool
) -> tuple[SpellingRule, ...]:
    rules = (rule for each in candidates if each.is_regular == is_regular for rule in each.rules)
    return tuple(dict.fromkeys(rules))


def _select_candidates(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Select regular rules, then lexical ones, each for the examples that no earlier rule has."""
    selected: list[Candidate] = []
    covered: set[int] = set()
    candidates = sorted(candidates, key=lambda candidate: candidate.rules)
    while candidates := [
        each for each in candidates if _compute_score(each, covered) >= _MIN_SCORE
    ]:
        selected.append(
            max(candidates, key=lambda each: (each.is_regular, _compute_score(each, covered)))
        )
        covered |= selected[-1].examples
    return selected


def _compute_score(candidate: Candidate, covered: Set[int]) -> float:
    """Return the number of examples outside `covered`, less the costs of the rule."""
    # There are more long rules than short ones, and so more that have examples by chance.
    cost = _CHARACTER_COST * sum(map(len, chain.from_iterable(candidate.rules)))
    cost += _COUNTEREXAMPLE_COST * len(candidate.counterexamples)
    return len(candidate.examples - covered) - cost


def _cross_validate(candidates: Sequence[Candidate]) -> tuple[int, int]:
    """Return how many held-out words of the corpus are examples, and how many counterexamples."""
    candidates = [candidate for candidate in candidates if candidate.is_strong]
    words = {word for each in candidates for word in each.examples | each.counterexamples}
    examples: set[int] = set()
    counterexamples: set[int] = set()
    by_rules = {candidate.rules: candidate for candidate in candidates}
    for fold in range(_FOLD_COUNT):
        held_out = {word for word in words if word % _FOLD_COUNT == fold}
        for selected in _select_candidates(each.remove_words(held_out) for each in candidates):
            examples |= by_rules[selected.rules].examples & held_out
            counterexamples |= by_rules[selected.rules].counterexamples & held_out
    return len(examples - counterexamples), len(counterexamples)


def _compute_p_value(success_count: int, failure_count: int) -> float:
    """Return the p-value of a one-sided sign test."""
    trial_count = success_count + failure_count
    tail: float = (
        sum(comb(trial_count, count) for count in range(failure_count + 1)) / 2**trial_count
    )
    return tail


def _generate_variants(rules: Sequence[SpellingRule], keys: Sequence[str]) -> dict[str, str]:
    """Map to each of `keys` the spellings that the rules turn into it.

    The rules apply at one position, at two, or at all. Fewer edits win, and then the earlier key.
    """
    inverses = [rule.invert() for rule in rules]
    patterns = {re.compile(rule.to_pattern()): rule.new for rule in inverses}
    once = {key: _edit_once(patterns, [key]) for key in keys}
    twice = {key: _edit_once(patterns, edited) for key, edited in once.items()}
    everywhere = {
        key: [edited] for key, edited in zip(keys, apply_rules(inverses, keys), strict=True)
    }
    variants: dict[str, str] = {}
    for edits in once, twice, everywhere:
        for key, spellings in edits.items():
            for spelling in spellings:
                variants.setdefault(spelling, key)
    return {old: new for old, new in variants.items() if old != new}


def _edit_once(patterns: Mapping[re.Pattern[str], str], keys: Sequence[str]) -> list[str]:
    """Return the results of replacing one match of one pattern in one of the keys."""
    padded = [f"{BOUNDARY}{key}{BOUNDARY}" for key in keys]
    return [
        (key[: match.start()] + new + key[match.end() :]).strip(BOUNDARY)
        for key in padded
        for pattern, new in patterns.items()
        for match in pattern.finditer(key)
    ][:_MAX_VARIANTS]
