"""Accuracy by source language, on the `field` corpora that have two translations.

    python benchmarks/source_languages.py ../shared/data/suite.toml

No build names a source model: the language of each translation is recognized.
"""

import logging

from suite import create_parser, map_languages, print_by_language, read_suite

SOURCE_LANGUAGES = ("es", "fr", "id", "pt", "ru")


def find_other_translation(language):
    """Return the path of a corpus's translation into another language than English, or None."""
    paths = (language.dev.with_name(f"{code}.txt.gz") for code in SOURCE_LANGUAGES)
    return next((path for path in paths if path.exists()), None)


def measure_language(language):
    english = language.bitext[0]
    other = (find_other_translation(language), english[1])
    return {
        "English alone": language.score_build(bitext=[english]),
        "The other alone": language.score_build(bitext=[other]),
        "Both": language.score_build(bitext=[english, other]),
    }


def main():
    parser = create_parser(__doc__)
    parser.set_defaults(only=["field"])
    arguments = parser.parse_args()
    logging.disable()
    languages = list(filter(find_other_translation, read_suite(arguments.suite, arguments.only)))
    print_by_language(languages, map_languages(measure_language, languages, arguments.jobs))


if __name__ == "__main__":
    main()
