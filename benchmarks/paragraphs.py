"""Accuracy when a language's bitexts are aligned by paragraph, and not by sentence.

python benchmarks/paragraphs.py ../shared/data/suite.toml [--only LANGUAGE...]
"""

import logging
from itertools import batched

from checks import read_pairs, split_sides
from suite import create_parser, map_languages, print_by_language, read_suite

PARAGRAPH_SIZES = (1, 15)


def join_pairs(pairs, size):
    """Return the two sides, with each `size` consecutive segments joined into one."""
    return [list(map(" ".join, batched(side, size, strict=False))) for side in split_sides(pairs)]


def measure_language(language):
    bitexts = [read_pairs(sides, None) for sides in language.bitext]
    return {
        f"{size} a line": language.score_build(
            bitext=[join_pairs(pairs, size) for pairs in bitexts]
        )
        for size in PARAGRAPH_SIZES
    }


def main():
    parser = create_parser(__doc__)
    parser.set_defaults(only=["yo"])
    arguments = parser.parse_args()
    logging.disable()
    languages = read_suite(arguments.suite, arguments.only)
    print_by_language(languages, map_languages(measure_language, languages, arguments.jobs))


if __name__ == "__main__":
    main()
