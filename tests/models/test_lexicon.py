import numpy as np
from numpy.testing import assert_array_equal

from tagferry.models.features import extract_features
from tagferry.models.lexicon import Lexicon, TagDictionary
from tagferry.models.templates import Attribute


def test_dictionary_returns_entries_and_distinguishes_them_as_features(tag_count):
    words = [f"w{index}" for index in range(tag_count)]
    entries = np.eye(tag_count, dtype=bool)
    dictionary = TagDictionary.from_entries(words, entries)
    assert_array_equal(dictionary.look_up([*words, "absent"]), [*entries, [False] * tag_count])
    assert dictionary.get_inventory().all()
    lexicon = Lexicon.create_empty()._replace(dictionary=dictionary)
    features = extract_features([*words, "absent"], lexicon).attributes[:, Attribute.ENTRY]
    assert len(set(features)) == tag_count + 1


def test_dictionary_merges_case_variants_and_falls_back_on_stripped_spelling():
    dictionary = TagDictionary.from_entries(["Él", "él", "sí", "si"], np.eye(4, dtype=bool))
    assert dictionary.look_up(["ÉL", "el", "sí", "sì"]).astype(int).tolist() == [
        [1, 1, 0, 0],
        [1, 1, 0, 0],
        [0, 0, 1, 0],
        [0, 0, 1, 1],
    ]
