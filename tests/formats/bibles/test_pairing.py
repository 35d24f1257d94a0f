import random
from itertools import pairwise, starmap

import pytest

from tagferry.formats.bibles.pairing import BRIDGED, MISSING, RENUMBERED, REPEATED, pair_verses
from tagferry.formats.bibles.verses import Reference, Verse


def create_chapter(texts, book="MRK", number=1):
    return [Verse((Reference(book, number, n),), text) for n, text in enumerate(texts, 1) if text]


def generate_texts(count, seed=0):
    """Distinct texts, as varied in length as verses are."""
    rng = random.Random(seed)
    return [f"{seed}.{n} " + "x" * rng.randint(20, 250) for n in range(count)]


def get_texts(pairing):
    return [(pair.source.text, pair.target.text) for pair in pairing.pairs]


def test_verses_pair_by_number_not_by_position():
    pairing = pair_verses(create_chapter(["A", "B", "C"]), create_chapter(["a", "", "c"])[::-1])
    assert get_texts(pairing) == [("A", "a"), ("C", "c")]
    assert (pairing.skipped, pairing.repaired) == ({MISSING: 1}, {})


def test_bridge_over_a_missing_verse_is_skipped():
    bridge = Verse((Reference("MRK", 1, 1), Reference("MRK", 1, 2)), "a b")
    pairing = pair_verses(create_chapter(["A", "", "C"]), [bridge, *create_chapter(["", "", "c"])])
    assert get_texts(pairing) == [("C", "c")]
    assert pairing.skipped == {MISSING: 2}


def test_repeated_number_is_skipped_unless_the_text_is_the_same():
    pairing = pair_verses(
        create_chapter(["A", "B"]), create_chapter(["a", "b"]) + create_chapter(["other", "b"])
    )
    assert get_texts(pairing) == [("B", "b")]
    assert pairing.skipped == {REPEATED: 1}


@pytest.mark.parametrize("seed", range(10))
def test_random_bridges_are_paired_without_loss(seed):
    rng = random.Random(seed)

    def generate_bridges():
        cuts = [1, *sorted(rng.sample(range(2, 31), 20)), 31]
        spans = starmap(range, pairwise(cuts))
        return [
            Verse(tuple(Reference("MRK", 1, n) for n in s), " ".join(map(str, s))) for s in spans
        ]

    pairing = pair_verses(generate_bridges(), generate_bridges())
    assert all(source == target for source, target in get_texts(pairing))
    assert " ".join(text for text, _ in get_texts(pairing)) == " ".join(map(str, range(1, 31)))
    assert pairing.repaired == {BRIDGED: sum(" " in text for text, _ in get_texts(pairing))}


@pytest.mark.parametrize("order", [1, -1])
def test_english_and_original_numbering_are_reconciled(order):
    malachi, psalm = generate_texts(24), generate_texts(8, seed=1)
    english = create_chapter(psalm, "PSA", 3) + create_chapter(malachi[:18], "MAL", 3)
    english += create_chapter(malachi[18:], "MAL", 4)
    original = create_chapter(["A title", *psalm], "PSA", 3) + create_chapter(malachi, "MAL", 3)
    pairing = pair_verses(*[english, original][::order])
    assert get_texts(pairing) == [(text, text) for text in psalm + malachi]
    assert (pairing.skipped, pairing.repaired) == ({MISSING: 1}, {RENUMBERED: 14})


def test_chapter_with_a_missing_last_verse_is_kept():
    psalm = generate_texts(8)
    pairing = pair_verses(create_chapter(psalm, "PSA", 3), create_chapter(psalm[:-1], "PSA", 3))
    assert get_texts(pairing) == [(text, text) for text in psalm[:-1]]


@pytest.mark.parametrize("first", [generate_texts(20), [f"Verse {n:02}" for n in range(20)]])
def test_chapter_with_an_unknown_offset_is_skipped(first):
    second = generate_texts(30, seed=1)
    shifted = create_chapter(first[:9] + first[10:])
    pairing = pair_verses(
        *(one + create_chapter(second, number=2) for one in (create_chapter(first), shifted))
    )
    assert get_texts(pairing) == [(text, text) for text in second]
    assert pairing.skipped == {MISSING: 1, RENUMBERED: 19}


def test_shifted_chapters_are_skipped_even_where_their_lengths_agree():
    psalms = [generate_texts(length, seed) for seed, length in enumerate([20, 14, 14, 25, 11])]

    def create_book(texts):
        return [
            verse for n, one in enumerate(texts, 113) for verse in create_chapter(one, "PSA", n)
        ]

    assert pair_verses(create_book(psalms), create_book(psalms[1:])).pairs == []
