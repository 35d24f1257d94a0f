"""Measure verse pairing across versification schemes.

A real Bible in English numbering is renumbered into each scheme, then paired with the English
Bible. The renumbering uses the package's own tables, so this measures the detection of schemes and
the length checks on real text, not the tables.

    python benchmarks/versification.py ../shared/data
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from tagferry.formats.bibles.pairing import pair_verses
from tagferry.formats.bibles.verses import Reference, Verse
from tagferry.formats.bibles.versification import (
    SCHEMES,
    Scheme,
    get_books,
    get_verse_counts,
    get_verse_mapping,
)
from tagferry.formats.bibles.vref import get_references
from tagferry.formats.files import read_lines


def renumber_bible(path: Path, scheme: Scheme) -> dict[Verse, set[Reference]]:
    """Return the verses of a vref file in `scheme`, each with its Original references."""
    texts = defaultdict(str, zip(get_references(), read_lines(path), strict=False))
    verses = {}
    for (book, chapter), count in get_verse_counts(scheme).items():
        for number in range(1, count + 1) if book in get_books()[:66] else ():
            reference = Reference(book, chapter, number)
            originals = get_verse_mapping(scheme, book).get(reference, (reference,))
            if text := " ".join(texts[original] for original in originals).strip():
                verses[Verse((reference,), text)] = set(originals)
    return verses


def collect_originals(verse: Verse, originals: dict[Reference, set[Reference]]) -> set[Reference]:
    """Return the Original references that a verse or bridge really covers."""
    return set().union(*(originals[reference] for reference in verse.references))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", default=["de", "sw"])
    parser.add_argument("--missing", type=float, default=0, help="the share of verses to delete")
    arguments = parser.parse_args()
    rng = random.Random(0)
    directory = arguments.data / "bitext" / "ebible"
    english = renumber_bible(directory / "en.txt.gz", "eng")
    english_originals = {verse.references[0]: originals for verse, originals in english.items()}
    print("language\tscheme\tverses\tpairs\twrong")
    for language in arguments.languages:
        for scheme in SCHEMES:
            target = renumber_bible(directory / f"{language}.txt.gz", scheme)
            originals = {verse.references[0]: originals for verse, originals in target.items()}
            verses = [verse for verse in target if rng.random() >= arguments.missing]
            pairs = pair_verses(list(english), verses).pairs
            wrong = [
                pair.source.references[0]
                for pair in pairs
                if collect_originals(pair.source, english_originals).isdisjoint(
                    collect_originals(pair.target, originals)
                )
            ]
            print(language, scheme, len(verses), len(pairs), len(wrong), *wrong[:5], sep="\t")


if __name__ == "__main__":
    main()
