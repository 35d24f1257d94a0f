"""Spelling adaptation: where it applies, what it costs, and what it gains.

    python benchmarks/spelling.py rules ../shared/data/suite.toml
    python benchmarks/spelling.py accuracy ../shared/data/suite.toml --only nt african

A language with no `text` in the suite gets the words of its `pool`, without their tags.
`accuracy` builds only the languages in which an input is respelled.
"""

import logging
from time import process_time

from suite import create_parser, map_languages, print_by_language, print_table, read_suite

from tagferry.formats.read import read_text
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import read_files
from tagferry.pipeline.spelling import adapt_spelling
from tagferry.supervision.hyperparameters import Hyperparameters


def get_texts(language):
    return language.text or [read_text(language.pool, BuildConfig()).words]


def measure_adaptation(language):
    """Return the number of inputs, the rules of each respelled one, and the CPU seconds."""
    inputs = read_files(BuildConfig(**language.get_options(text=get_texts(language))))
    start = process_time()
    respellings = adapt_spelling(inputs).respellings
    return len(inputs.bitexts) + len(inputs.dictionaries), respellings, process_time() - start


def measure_accuracy(language):
    return {
        name: language.score_build(
            text=get_texts(language),
            hyperparameters=Hyperparameters(spelling_adaptation=is_enabled),
        )
        for name, is_enabled in (("Without", False), ("With", True))
    }


def format_row(language, input_count, respellings, seconds):
    return (
        language.name,
        input_count,
        len(respellings),
        round(1000 * seconds),
        "<br>".join(respellings),
    )


def main():
    arguments = create_parser(__doc__, tables=["rules", "accuracy"]).parse_args()
    logging.disable()
    languages = [
        each for each in read_suite(arguments.suite, arguments.only) if each.text or each.pool
    ]
    results = map_languages(measure_adaptation, languages, arguments.jobs)
    if arguments.table == "rules":
        rows = [format_row(each, *result) for each, result in zip(languages, results, strict=True)]
        print_table(["Language", "Inputs", "Respelled", "CPU ms", "Rules"], rows)
    elif languages := [each for each, result in zip(languages, results, strict=True) if result[1]]:
        print_by_language(languages, map_languages(measure_accuracy, languages, arguments.jobs))


if __name__ == "__main__":
    main()
