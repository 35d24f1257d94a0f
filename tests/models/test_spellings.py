import random

import pytest

from tagferry.models.features import encode_spellings
from tagferry.models.spellings import SpellingEncoder
from tagferry.tokenization.normalization import DEFAULT_NORMALIZER

CONTEXT_DEPENDENT = (
    "aZéẸ'-’‐\0 Σσİıßǅ\u0301\u0323\u00ad\u0345\u212b\u0958क्\u093c\u09c7\u09be한\u1112\u1161\u11ab"
    "\u05b8\u05bc\u064e\u0651\u0653ای\u0e48\u0e38\u0f71\u0f72が\u3099😀\ud800\uf900\ufb2a1.,"
)


def split_spellings(text, stripped_start, shape_start, word_count):
    """Return each word's three spellings."""
    sections = (
        "".join(map(chr, text[start:][: 20 * word_count + 500].clip(max=0x10FFFF).tolist()))
        for start in (0, stripped_start, shape_start)
    )
    return list(zip(*(section.split("\0")[:word_count] for section in sections), strict=True))


def assert_matches_general_path(words):
    actual = {}
    for *spellings, indexes in SpellingEncoder(DEFAULT_NORMALIZER).encode_words(words):
        assert actual.keys().isdisjoint(indexes)
        actual |= zip(indexes, split_spellings(*spellings, len(indexes)), strict=True)
    expected = split_spellings(*encode_spellings(words, DEFAULT_NORMALIZER), len(words))
    assert actual == dict(enumerate(expected))


@pytest.mark.parametrize("seed", range(3))
def test_table_agrees_with_normalization_in_any_context(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices(CONTEXT_DEPENDENT, k=rng.randrange(5))) for _ in range(2000)]
    assert_matches_general_path([*words, "a" * 64, "한" * 64, "B" * 65])


def test_table_agrees_with_normalization_on_all_alphabets():
    characters = list(map(chr, [*range(0x3100), *range(0xFB00, 0x10000)]))
    assert_matches_general_path([f"e{character}a" for character in characters])
