import pytest

from tagferry.errors import InputError
from tagferry.formats.read import read_pairs

PAIRS = [("a b.", "x"), ("c", "y z")]


@pytest.mark.parametrize(
    "links",
    ["1-0 0-0\n\n", "1-0\t0-0\n\n", "0\t1-0 0-0\n1\t\n", "1\t1-0 0-0\n2\n", "a\t1-0 0-0\nb\t"],
)
def test_links_index_the_words_between_spaces(write_file, links):
    bitext = read_pairs(PAIRS, links=write_file("links", links))
    assert bitext.source.words == [["a", "b."], ["c"]]
    assert bitext.links == [[(1, 0), (0, 0)], []]


@pytest.mark.parametrize(
    ("links", "target_words"),
    [
        ("0-0 1-1", ["10\u00a0000", "francs"]),
        ("0-0 1-2", ["10", "000", "francs"]),
        ("0-0 2-1", ["10", "000", "francs"]),
    ],
)
def test_no_break_space_splits_words_only_if_the_links_show_it(write_file, links, target_words):
    pairs = [("10\u00a0000 francs", "10\u00a0000 francs")]
    assert read_pairs(pairs, links=write_file("links", links)).target.words == [target_words]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ("0-0\n1-0\n", "links:2: link 1-0 is outside a pair of 1 and 2 words"),
        ("0:0\n\n", "links:1: '0:0' is not a link"),
        ("0-0\n", "1 lines of links for 2 pairs"),
        ("\n\n", "no links"),
    ],
)
def test_invalid_links(write_file, links, message):
    with pytest.raises(InputError, match=message):
        read_pairs(PAIRS, links=write_file("links", links))
