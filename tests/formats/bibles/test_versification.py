import random
from functools import cache

import pytest

from tagferry.formats.bibles.pairing import pair_verses
from tagferry.formats.bibles.verses import Reference, Verse
from tagferry.formats.bibles.versification import (
    SCHEMES,
    get_books,
    get_verse_counts,
    get_verse_mapping,
)

BOOKS = ("EXO", "1SA", "1KI", "JOB", "PSA", "PRO", "SNG", "JER", "DAN", "JON", "MRK", "ROM", "2CO")


@cache
def generate_bible(scheme):
    """Each verse's text names its Original references, and has a length that depends on them."""
    verses = []
    for (book, chapter), count in get_verse_counts(scheme).items():
        for number in range(1, count + 1 if book in BOOKS else 0):
            reference = Reference(book, chapter, number)
            originals = get_verse_mapping(scheme, book).get(reference, [reference])
            names = [f"{original}|" for original in originals] or [f"{scheme} {reference}|"]
            text = "".join(name + " " * random.Random(name).randint(20, 250) for name in names)
            verses.append(Verse((reference,), text))
    return verses


def get_originals(verse):
    return {name.strip() for name in verse.text.split("|")}


@pytest.mark.parametrize(
    ("scheme", "reference", "expected"),
    [
        ("eng", ("MAL", 4, 6), "MAL 3:24"),
        ("eng", ("1SA", 20, 42), "1SA 20:42, 1SA 21:1"),
        ("eng", ("2CO", 13, 14), "2CO 13:13"),
        ("lxx", ("PSA", 22, 1), "PSA 23:1"),
        ("lxx", ("JER", 38, 31), "JER 31:31"),
        ("lxx", ("1KI", 20, 1), "1KI 21:1"),
        ("vul", ("MRK", 8, 39), "MRK 9:1"),
        ("vul", ("EXO", 40, 13), "EXO 40:13, EXO 40:14, EXO 40:15"),
        ("rsc", ("PSA", 50, 3), "PSA 51:3"),
        ("rsc", ("ROM", 14, 24), "ROM 16:25"),
        ("rso", ("PRO", 13, 14), ""),
    ],
)
def test_known_mappings(scheme, reference, expected):
    originals = get_verse_mapping(scheme, reference[0])[Reference(*reference)]
    assert ", ".join(map(str, originals)) == expected


@pytest.mark.parametrize("scheme", SCHEMES)
def test_mappings_agree_with_the_verse_counts(scheme):
    for book in get_books()[:66]:
        for reference, originals in get_verse_mapping(scheme, book).items():
            assert not originals or reference.verse <= get_verse_counts(scheme)[reference[:2]]
            for original in originals:
                assert original.verse <= get_verse_counts("org").get(original[:2], 100), reference


@pytest.mark.parametrize("scheme", SCHEMES[1:])
def test_every_scheme_is_detected_and_paired_with_english(scheme):
    english = generate_bible("eng")
    pairs = pair_verses(english, generate_bible(scheme)).pairs
    assert [pair for pair in pairs if get_originals(pair[0]) != get_originals(pair[1])] == []
    assert len(pairs) > 0.95 * len(english)


def test_schemes_may_be_mixed_within_a_book():
    def select(scheme, chapters):
        verses = generate_bible(scheme)
        return [v for v in verses if v.references[0][0] == "PSA" and v.references[0][1] in chapters]

    english = select("eng", range(1, 151))
    pairs = pair_verses(english, select("eng", range(1, 60)) + select("org", range(60, 151))).pairs
    assert all(get_originals(source) == get_originals(target) for source, target in pairs)
    assert len(pairs) >= len(english) - 1
