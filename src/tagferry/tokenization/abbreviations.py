"""Learning abbreviations from raw text, from a tokenized sample and from word lists."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from math import exp, log

import numpy as np

from tagferry.core.corpus import Corpus
from tagferry.tokenization.characters import OPENER, compile_pattern
from tagferry.tokenization.normalization import fold_case, map_words
from tagferry.tokenization.rules import ORDINAL, TokenizerRules
from tagferry.tokenization.sample import Sentence

_MAX_LENGTH = 6
_MAX_OPTIONAL_STOP_LENGTH = 4
_MAX_TITLE_LENGTH = 3
_MIN_TITLE_COUNT = 4
_MIN_COUNT = 2
_MIN_PUNKT_SCORE = 0.3
_MIN_STOP_SHARE = 0.15
_MAX_P_VALUE = 1e-4
_match_candidate = compile_pattern(
    rf"{OPENER}? ( (?:\p{{L}}\p{{M}}*){{1,{_MAX_LENGTH}}} | \d{{1,2}} ) (\.?) [,;]?"
).fullmatch
_is_abbreviation = compile_pattern(r"(?:[\p{L}\p{M}]{1,12}\.){1,4}").fullmatch


def learn_abbreviations(rules: TokenizerRules, chunks: Corpus) -> TokenizerRules:
    """Add the short words that have a full stop inside segments, and seldom at their ends.

    Such a word is an abbreviation if it passes Punkt's test, that it nearly always has the stop
    (Kiss and Strunk 2006). Where the stop is optional (`Bw` and `Bw.`), it is one if an ordinary
    word with as many stops would almost surely have ended some segment, or if it is short and
    mostly has both a capital and the stop.
    """
    ends = chunks.offsets[1:][chunks.lengths > 0] - 1
    final_counts = np.bincount(chunks.ids[ends], minlength=len(chunks.types))
    has_stop = np.array([chunk[-1] == "." for chunk in chunks.types], bool)
    stop_count = int(chunks.counts[has_stop].sum())
    if not stop_count:
        return rules
    inner_share = 1 - final_counts[has_stop].sum() / stop_count
    stop_share = min(stop_count / len(chunks.ids), 0.5)

    inner: Counter[str] = Counter()
    final: Counter[str] = Counter()
    bare: Counter[str] = Counter()
    indexes = [index for index, chunk in enumerate(chunks.types) if len(chunk) <= _MAX_LENGTH + 3]
    capitalized: Counter[str] = Counter()
    for index, chunk, count, final_count in zip(
        indexes,
        map_words(fold_case, [chunks.types[index] for index in indexes]),
        chunks.counts[indexes].tolist(),
        final_counts[indexes].tolist(),
        strict=True,
    ):
        if chunk.isalpha():
            bare[f"{chunk}."] += count
        elif match := _match_candidate(chunk):
            word = _get_key(match[1])
            if match[2]:
                inner[word] += count - final_count
                final[word] += final_count
                capitalized[word] += count * chunks.types[index].istitle()
            else:
                bare[word] += count

    def is_abbreviation(word: str, count: int) -> bool:
        # A title often ends a segment too, in text that a naive sentence splitter has segmented.
        if (
            len(word) <= _MAX_TITLE_LENGTH + 1
            and count >= max(_MIN_TITLE_COUNT, final[word] / 3)
            and capitalized[word] > (count + final[word] + bare[word]) / 2
        ):
            return True
        if count < _MIN_COUNT or count < 6 * final[word]:
            return False
        is_short = len(word) <= _MAX_OPTIONAL_STOP_LENGTH + 1
        if is_short and inner_share ** (count - 10 * final[word]) < _MAX_P_VALUE:
            return word == ORDINAL or count >= _MIN_STOP_SHARE * (count + bare[word])
        score = _compute_punkt_score(len(word) - 1, count, bare[word], stop_share)
        return word != ORDINAL and score >= _MIN_PUNKT_SCORE

    words = {word for word, count in inner.items() if is_abbreviation(word, count)}
    return replace(
        rules,
        abbreviations=rules.abbreviations | (words - {ORDINAL}),
        split_abbreviations=rules.split_abbreviations | (words & {ORDINAL}),
    )


def add_listed_abbreviations(rules: TokenizerRules, words: Iterable[str]) -> TokenizerRules:
    """Add the words of a dictionary or of annotations that end with a full stop.

    A word that is listed without the stop too (`no.` and `no`) is left out: it may end a sentence.
    """
    listed = list(words)
    candidates = {fold_case(word) for word in listed if word[-1:] == "." and _is_abbreviation(word)}
    if not candidates:
        return rules
    bare = {f"{word}." for word in map_words(fold_case, listed)}
    return replace(rules, abbreviations=rules.abbreviations | (candidates - bare))


def add_sample_abbreviations(rules: TokenizerRules, sentences: list[Sentence]) -> TokenizerRules:
    """Add a sample's abbreviations, and split the stop off those that the sample splits."""
    whole: Counter[str] = Counter()
    split: Counter[str] = Counter()
    final: Counter[str] = Counter()
    for tokens in sentences:
        for index, (token, following) in enumerate(pairwise(tokens), 2):
            form = token.form
            if following.form == ".":
                (split if index < len(tokens) else final)[_get_key(form)] += 1
            elif form[-1] == "." and (_is_abbreviation(form) or _get_key(form[:-1]) == ORDINAL):
                whole[_get_key(form[:-1])] += 1
    split[ORDINAL] += whole.pop(ORDINAL, 0)  # The boundary classifier decides on its stop.
    known = rules.abbreviations | {word for word in whole if whole[word] > final[word]}
    known |= {
        word
        for word, count in split.items()
        if count >= _MIN_TITLE_COUNT * (final[word] + 1) and len(word) <= _MAX_TITLE_LENGTH + 1
        if word == ORDINAL or _is_abbreviation(word)
    }
    # An abbreviation that the sample lacks is treated as most of those that it has.
    splits_most = sum(word in split for word in known) > sum(word in whole for word in known)
    detached = {
        word for word in known if split[word] > whole[word] or (splits_most and not whole[word])
    }
    return replace(
        rules,
        abbreviations=frozenset(known - detached),
        split_abbreviations=rules.split_abbreviations | detached,
    )


def _get_key(word: str) -> str:
    """Return the entry that a word has among the abbreviations, given the word without its stop."""
    return ORDINAL if len(word) <= 2 and word.isdecimal() else f"{fold_case(word)}."


def _compute_punkt_score(length: int, stop_count: int, bare_count: int, stop_share: float) -> float:
    """Return the log-likelihood ratio that a stop follows the word 99% of the time, scaled down
    for its length and for each occurrence with no stop.
    """
    ratio = stop_count * log(0.99 / stop_share) + bare_count * log(0.01 / (1 - stop_share))
    return 2 * ratio * exp(-length - bare_count * log(length))
