from unicodedata import normalize

import pytest

from tagferry.tokenization.normalization import (
    find_unfolded_index,
    fold_case,
    map_words,
    normalize_text,
    strip_diacritics,
)


def test_normalization_removes_invisible_differences():
    assert normalize_text("Ng’ombe “e\u0301” co\u00adop") == 'Ng\'ombe "é" coop'
    assert "\u200c" in normalize_text("می\u200cخواهم")


@pytest.mark.parametrize(
    "spellings",
    [
        ["k'i", "k\ua78ci", "K\ua78bI", "k\u02bci", "k\u2019i"],
        ["\u06a9\u06cc", "\u0643\u064a", "\u0643\u0640\u064a"],
        ["۱۹", "١٩"],
        ["și", "şi", normalize("NFD", "și"), normalize("NFD", "Şi")],
    ],
)
def test_look_alike_spellings_are_one_word_type(spellings):
    assert len(set(map(fold_case, spellings))) == 1


def test_case_folding_keeps_tone_marks():
    assert map_words(fold_case, ["İstanbul", "Ẹ́", "ʼYan"]) == ["istanbul", "ẹ́", "'yan"]


def test_strip_diacritics_removes_optional_marks_and_edge_joiners():
    words = ["ẹ́", "l'", "-ka", "ng'ombe", "-", "हिंदी"]
    assert map_words(strip_diacritics, words) == ["e", "l", "ka", "ng'ombe", "-", "हिंदी"]


def test_map_words_keeps_the_index_of_empty_words_and_words_with_nul():
    assert map_words(fold_case, ["", "A\0B", "\u200b", "C"]) == ["", "a\ufffdb", "", "c"]


def test_unfolded_index_includes_combining_marks():
    assert [find_unfolded_index("E\u0301te\u0301", length) for length in (1, 2, 3)] == [2, 3, 5]
