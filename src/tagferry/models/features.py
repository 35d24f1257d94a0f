"""Feature extraction. Every attribute depends on one word type, so each is computed once."""

import sys
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, HashArray, IntArray
from tagferry.kernels.compile import inner, light_kernel
from tagferry.kernels.hash_table import EMPTY_HASH, find_bucket, find_key, hash_string, mix
from tagferry.kernels.simd import prefetch
from tagferry.models.lexicon import STRIPPED_SEED, Lexicon
from tagferry.models.templates import ATTRIBUTE_COUNT, Attribute, WordKind
from tagferry.tokenization.normalization import (
    Normalizer,
    join_words,
    lower_case,
    strip_diacritics,
    to_code_points,
)

_MAX_AFFIX_LENGTH = 5
_MAX_SHAPE_LENGTH = 5
_MAX_WORD_LENGTH = 12
# Character classes. Those of letters compare greater than all others.
_UPPER, _DIGIT, _HYPHEN, _COMMA, _SIGN, _SYMBOL, _CURRENCY = map(ord, "A0-,%+$")
# The attributes that come from the lexicon hold these values until it has been searched.
_FOLDED_KEY, _STRIPPED_KEY, _CAPITAL = map(
    int, (Attribute.CLUSTER, Attribute.COARSE_CLUSTER, Attribute.CASE_PROFILE)
)
_UNCLASSIFIED = 255
_CLASS_CACHE = np.full(sys.maxunicode + 1, _UNCLASSIFIED, np.uint8)


class WordFeatures(NamedTuple):
    """The features of some word types."""

    attributes: HashArray
    """The hash of each attribute of each word, or 0 if the word lacks it."""
    kinds: IntArray
    """The `WordKind` of each word."""
    precedes_initial: BoolArray
    """Whether the next word starts a sentence or a quotation."""


def extract_features(words: Sequence[str], lexicon: Lexicon) -> WordFeatures:
    """Compute every attribute of some word types."""
    text, stripped_start, shape_start = encode_spellings(words, lexicon.normalizer)
    features = WordFeatures(
        np.empty((len(words), ATTRIBUTE_COUNT), np.uint64),
        np.empty(len(words), np.uint8),
        np.empty(len(words), np.bool_),
    )
    arrays: tuple[Any, ...] = *lexicon.vocabulary, *lexicon.dictionary.table, *features
    extract_attributes(text, len(words), stripped_start, shape_start, *arrays)
    return features


def encode_spellings(words: Sequence[str], normalizer: Normalizer) -> tuple[IntArray, int, int]:
    """Return the `text`, `stripped_start` and `shape_start` of `extract_attributes`."""
    normalized = normalizer.normalize_text(join_words(words))
    folded = lower_case(normalized)
    spellings = to_code_points(folded + strip_diacritics(folded))
    text = np.concatenate([spellings, _classify_characters(to_code_points(normalized))])
    return text, len(folded), len(spellings)


def _classify_characters(code_points: IntArray) -> IntArray:
    while (classes := _CLASS_CACHE.take(code_points)).max(initial=0) == _UNCLASSIFIED:
        for code_point in set(code_points[classes == _UNCLASSIFIED].tolist()):
            _CLASS_CACHE[code_point] = ord(classify_character(chr(code_point)))
    return classes


def classify_character(character: str) -> str:
    """Return the character that stands for its class in a word's shape."""
    category = unicodedata.category(character)
    if character in "\0'":
        return character
    if character in '"`´«»‹›¿¡「『—':  # Unicode calls ` and ´ symbols, but writers quote with them.
        return '"'
    if character in ".!?:…。！？：؟।።":
        return "."
    if character in "%‰&@#§":
        return "%"
    if category == "Lo":
        script = unicodedata.name(character, "x")[0].lower()  # Scripts mix, as in Japanese.
        return "x" if script == "a" else script
    by_category = {"Lu": "A", "Lt": "A", "Pd": "-", "Sc": "$"}
    by_group = {"L": "a", "M": "a", "N": "0", "P": ",", "S": "+"}
    return by_category.get(category) or by_group.get(category[0], "a")


@inner
def _set_attribute(out: HashArray, attribute: Attribute, value: Any) -> None:
    out[attribute.value] = mix(mix(EMPTY_HASH, attribute.value), value)


@inner
def _find_word(keys: HashArray, buckets: IntArray, folded: np.uint64, stripped: np.uint64) -> int:
    index = find_key(keys, buckets, folded)
    return index if index >= 0 else find_key(keys, buckets, stripped)


@inner
def _extract_shape(classes: IntArray, start: int, out: HashArray) -> tuple[int, int]:
    """Set the attributes that depend on character classes. Return the word's kind and its end."""
    shape, shape_length, previous, repeats = EMPTY_HASH, 0, 0, 0
    letter = digit = hyphen = symbol = sign = False
    end = start
    while classes[end]:
        current = classes[end]
        repeats = repeats + 1 if current == previous else 0
        if shape_length < _MAX_SHAPE_LENGTH and repeats <= (current == _UPPER):
            shape, shape_length = mix(shape, current), shape_length + 1
        letter |= current >= _UPPER
        digit |= current == _DIGIT
        hyphen |= current == _HYPHEN
        symbol |= current in (_SYMBOL, _CURRENCY)
        sign |= current == _SIGN
        previous, end = current, end + 1
    if letter:
        kind = WordKind.WITH_DIGITS if digit else WordKind.WORD
    elif digit:
        kind = WordKind.NUMBER
    else:
        kind = WordKind.SYMBOL if symbol else WordKind.SIGN if sign else WordKind.PUNCTUATION
    _set_attribute(out, Attribute.SHAPE, shape)
    _set_attribute(out, Attribute.KIND, np.uint64(kind.value))
    _set_attribute(out, Attribute.DIGIT, np.uint64(digit))
    _set_attribute(out, Attribute.HYPHEN, np.uint64(hyphen))
    return kind.value, end


@light_kernel
def extract_attributes(
    text: IntArray,
    word_count: int,
    stripped_start: int,
    shape_start: int,
    vocabulary_keys: HashArray,
    vocabulary: IntArray,
    vocabulary_buckets: IntArray,
    entry_keys: HashArray,
    entries: IntArray,
    entry_buckets: IntArray,
    attributes: HashArray,
    kinds: IntArray,
    precedes_initial: BoolArray,
) -> None:
    """Fill the three arrays of `WordFeatures`.

    `text` holds all words folded, from `stripped_start` without diacritics, and from `shape_start`
    as character classes.
    """
    start = 0
    for word in range(word_count):
        out = attributes[word]
        for attribute in range(ATTRIBUTE_COUNT):
            out[attribute] = 0
        folded, end = hash_string(text, start, EMPTY_HASH)
        stripped, stripped_end = hash_string(text, stripped_start, STRIPPED_SEED)
        kind, shape_end = _extract_shape(text, shape_start, out)
        capital = np.uint64(text[shape_start] == _UPPER)
        kinds[word] = kind
        precedes_initial[word] = kind == WordKind.PUNCTUATION.value and text[shape_start] != _COMMA

        prefix = suffix = EMPTY_HASH
        for size in range(min(_MAX_AFFIX_LENGTH, end - start)):
            prefix, suffix = mix(prefix, text[start + size]), mix(suffix, text[end - 1 - size])
            out[Attribute.PREFIX1.value + size] = mix(prefix, 1)
            out[Attribute.SUFFIX1.value + size] = mix(suffix, 2)
        _set_attribute(out, Attribute.BIAS, EMPTY_HASH)
        _set_attribute(out, Attribute.WORD, folded)
        _set_attribute(out, Attribute.STRIPPED_WORD, stripped)
        _set_attribute(out, Attribute.LENGTH, np.uint64(min(end - start, _MAX_WORD_LENGTH)))
        _set_attribute(out, Attribute.CAPITAL, capital)
        if start == end:
            _set_attribute(out, Attribute.BOUNDARY, EMPTY_HASH)
        if capital:
            _set_attribute(out, Attribute.CAPITALIZED_WORD, folded)
        out[_FOLDED_KEY], out[_STRIPPED_KEY], out[_CAPITAL] = folded, stripped, capital
        for key in folded, stripped:
            prefetch(vocabulary_buckets, find_bucket(vocabulary_buckets, key))
            prefetch(entry_buckets, find_bucket(entry_buckets, key))
        start, stripped_start, shape_start = end + 1, stripped_end + 1, shape_end + 1

    # A large dictionary is not in the processor's cache, so its keys are requested in advance.
    for word in range(word_count):
        for key in attributes[word, _FOLDED_KEY], attributes[word, _STRIPPED_KEY]:
            prefetch(vocabulary_keys, vocabulary_buckets[find_bucket(vocabulary_buckets, key)])
            prefetch(entry_keys, entry_buckets[find_bucket(entry_buckets, key)])
    for word in range(word_count):
        out = attributes[word]
        folded, stripped, capital = out[_FOLDED_KEY], out[_STRIPPED_KEY], out[_CAPITAL]
        index = _find_word(vocabulary_keys, vocabulary_buckets, folded, stripped)
        cluster = coarse_cluster = case_profile = 0
        if index >= 0:
            cluster, coarse_cluster = vocabulary[index, 0], vocabulary[index, 1]
            case_profile = vocabulary[index, 2]
        _set_attribute(out, Attribute.CLUSTER, np.uint64(cluster))
        _set_attribute(out, Attribute.COARSE_CLUSTER, np.uint64(coarse_cluster))
        _set_attribute(out, Attribute.CASE_PROFILE, np.uint64(2 * case_profile) + capital)

        index = _find_word(entry_keys, entry_buckets, folded, stripped)
        entry = np.uint64(0)
        if index >= 0:
            for column in range(entries.shape[1]):
                entry = mix(entry, 0) + np.uint64(entries[index, column])
        _set_attribute(out, Attribute.ENTRY, entry)
        if capital:
            _set_attribute(out, Attribute.CAPITALIZED_ENTRY, entry)
