import random
from itertools import chain

import numpy as np
import pytest

from tagferry.core.corpus import compute_sentence_offsets, intern_strings
from tagferry.kernels.interner import Spans, StringInterner, intern_spans, measure_lists
from tagferry.tokenization.normalization import to_code_points

ALPHABETS = ["ab", "a\0\x01\x7f\x80", "aẹ語😀\ud800"]


def intern_sentences(interner, sentences):
    return interner.intern_sentences(sentences, measure_lists(sentences))


def generate_sentences(alphabet):
    rng = random.Random(0)
    return [
        ["".join(rng.choices(alphabet, k=rng.randrange(26))) for _ in range(length)]
        for length in rng.choices(range(20), k=1000)
    ]


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_words_get_the_ids_of_a_dict(alphabet):
    sentences = generate_sentences(alphabet)
    types, expected = intern_strings(chain(*sentences))
    interner = StringInterner(len(types))
    first_words, first_ids = intern_sentences(interner, sentences[:9])
    last_words, last_ids = intern_sentences(interner, sentences[9:])
    assert ([*first_ids, *last_ids], first_words + last_words) == (expected.tolist(), types)
    assert intern_sentences(interner, [["beyond the capacity"]]) is None


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_spans_get_the_ids_of_a_dict(alphabet):
    words = list(chain(*generate_sentences(alphabet)))
    text, offsets = "".join(words), compute_sentence_offsets(words)
    types, ids = intern_spans(text, to_code_points(text), Spans(offsets[:-1], offsets[1:]))
    expected_types, expected_ids = intern_strings(words)
    assert types == expected_types
    assert np.array_equal(ids, expected_ids)


def test_strings_with_the_same_bytes_in_memory_are_distinct():
    words = ["中", "-N", "\U0001f600", "\uf600\x01", "\0\xf6\x01\0"]
    assert intern_sentences(StringInterner(5), [words])[0] == words


def test_other_objects_are_refused():
    assert measure_lists([["a"], ("b",)]) is None
    for word in None, 1, b"a", ["a"]:
        with pytest.raises(TypeError, match="not a string"):
            intern_sentences(StringInterner(5), [["a", word]])
