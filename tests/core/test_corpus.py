import numpy as np

from tagferry import Corpus


def test_layers_follow_their_words_through_concatenation_and_selection():
    glossed = Corpus.from_sentences([["a", "b"], ["c"]], gloss=[["A", ""], ["C"]])
    corpus = Corpus.concatenate([Corpus.from_sentences([["b", "d"]]), glossed])
    selected = corpus.select(np.array([2, 0, 1]))
    assert selected.to_sentences() == [["c"], ["b", "d"], ["a", "b"]]
    assert selected.get_layer("gloss").to_list() == ["C", "", "", "A", ""]
    assert selected.get_layer("absent").to_list() == [""] * 5
