"""How time and memory grow, and how long every other command and reader takes.

    python benchmarks/growth.py TABLE ../shared/data/suite.toml [--only LANGUAGE]

size         builds from up to two million pairs, and `tag` on 10 and 100 million words
subsampling  accuracy when `max_aligned_token_count` is a fraction of the suite's bitext
commands     the other commands, and the readers on large files

Large inputs are made by repeating real text. In each copy some rare words are respelled, so that
the vocabulary keeps growing: to about three times its size in ten copies, as in Heaps' law.
"""

import json
import logging
import os
import random
from collections import Counter
from itertools import chain
from pathlib import Path
from string import ascii_lowercase
from tempfile import TemporaryDirectory

from suite import create_parser, map_languages, print_by_language, print_table, read_suite
from timing import format_input_options, measure_python, measure_tagferry

import tagferry
from tagferry.formats.files import read_lines
from tagferry.formats.read import read_bitext

RESPELLED_FRACTION = 0.3
PAIR_COUNTS = (40_000, 400_000, 1_000_000, 2_000_000)
TAGGED_MILLIONS = (10, 100)
SUBSAMPLING_DIVISORS = (2, 6)


def write_copies(lines, copy_count, path):
    """Write `copy_count` copies of a text, and return the number of distinct words."""
    counts = Counter(chain.from_iterable(map(str.split, lines)))
    rare = [word for word, count in counts.items() if count < 4]
    respelled_count = int(RESPELLED_FRACTION * len(rare))
    with path.open("w", encoding="utf-8") as file:
        for copy in range(copy_count):
            selected = random.Random(copy).sample(rare, respelled_count if copy else 0)
            prefix = ascii_lowercase[copy % 26] + ascii_lowercase[copy // 26]
            spellings = {word: prefix + word for word in selected}
            file.writelines(
                " ".join([spellings.get(word, word) for word in line.split()]) + "\n"
                for line in lines
            )
    return len(counts) + (copy_count - 1) * respelled_count


def read_sides(language):
    """Return the source and the target segments of all of a language's bitexts."""
    bitexts = [read_bitext(*sides) for sides in language.bitext]
    sources = [segment for bitext in bitexts for segment in bitext.source.segments]
    return sources, [segment for bitext in bitexts for segment in bitext.target.segments]


def measure_sizes(language, _, directory):
    model, paths = directory / "model", [directory / "source.txt", directory / "target.txt"]
    sources, targets = read_sides(language)
    for pair_count in PAIR_COUNTS:
        copy_count = -(-pair_count // len(targets))
        write_copies(sources, copy_count, paths[0])
        type_count = write_copies(targets, copy_count, paths[1])
        options = format_input_options([paths], language.dictionary)
        measured = measure_tagferry(
            "build", *options, "-qo", model, times=3 if copy_count == 1 else 1
        )
        accuracy = language.measure_accuracy(tagferry.load(model))
        size = f"{copy_count * len(targets):,} pairs, {type_count:,} spellings"
        yield f"`build`, {size} (accuracy {accuracy:.1f})", *measured
    word_count = sum(len(line.split()) for line in targets) * 1.15  # With punctuation.
    language.build(output=model)
    for millions in TAGGED_MILLIONS:
        type_count = write_copies(targets, round(millions * 1e6 / word_count), paths[1])
        for jobs in "12":
            name = f"`tag --jobs {jobs}`, about {millions} million words, {type_count:,} spellings"
            yield name, *measure_tagferry("tag", model, paths[1], "--jobs", jobs, "-o", os.devnull)


def measure_subsampling(language):
    tagger = language.build()
    scores = {"All": language.measure_accuracy(tagger)}
    for divisor in SUBSAMPLING_DIVISORS:
        max_count = tagger.info["summary"]["words"] // divisor
        hyperparameters = tagferry.Hyperparameters(max_aligned_token_count=max_count)
        scores[f"1/{divisor}"] = language.score_build(hyperparameters=hyperparameters)
    return scores


def measure_reader(call, *paths):
    return measure_python(
        "-c", f"import sys; from tagferry.formats.read import *; {call}(*sys.argv[1:])", *paths
    )


def measure_commands(language, data, directory):
    model, text, tagged = directory / "model", directory / "text.txt", directory / "tagged.conllu"
    options = [*format_input_options(language.bitext, language.dictionary), "-q"]
    review = "--review", directory / "sheet.csv", "--report", directory / "report.html"
    write_copies(read_lines(language.bitext[0][1]), 1, text)
    for name, arguments in {
        "`--help`": ["--help"],
        "`build`": ["build", *options, "-o", model],
        "`build --review --report`": ["build", *options, *review, "-o", model],
        "`build --method paper`": [
            "build",
            *options,
            "--method",
            "paper",
            "-o",
            directory / "paper",
        ],
        "`constrain`": ["constrain", *options, "-o", directory / "allowed.conllu"],
        "`info`": ["info", model],
        "`tag`, a Bible": ["tag", model, text, "-o", tagged],
        "`tag --confidence`": ["tag", model, text, "--confidence"],
        "`tag` to JSON Lines": ["tag", model, text, "--output-format", "jsonl"],
        "`tag`, CoNLL-U in": ["tag", model, tagged],
        "`evaluate`, dev": ["evaluate", model, language.dev],
        "`evaluate`, a Bible": ["evaluate", model, tagged],
    }.items():
        yield name, *measure_tagferry(*arguments)

    samples, extract, books = data / "samples", directory / "kaikki.jsonl", directory / "usfm"
    entries = list(map(json.loads, read_lines(samples / "kaikki-es-en.jsonl")))
    block = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries).encode()
    extract.write_bytes(block * (10**9 // len(block)))
    yield (
        "Reading a 1 GB Wiktionary extract (a sample, repeated)",
        *measure_reader("read_dictionary", extract),
    )
    books.mkdir()
    mark = (samples / "usfm_MRK_eng-web.usfm").read_text("utf-8")
    for book in list(dict.fromkeys(line[:3] for line in read_lines(samples / "vref.txt")))[:66]:
        (books / f"{book}.usfm").write_text(mark.replace("\\id MRK", f"\\id {book}"), "utf-8")
    yield "Reading USFM (Mark as each of 66 books)", *measure_reader("read_text", books)
    yield (
        "Reading an OSIS New Testament",
        *measure_reader("read_text", samples / "osis_swa-swahili.xml"),
    )
    yield "Reading 1.5 MB of TMX", *measure_reader("read_pairs", samples / "tico19.en-id.tmx")
    yield "Reading 1.4 MB of LIFT", *measure_reader("read_dictionary", samples / "lift-Sena.lift")
    yield (
        "Reading a word list of 966,000 lines",
        *measure_reader("read_dictionary", data / "dict/tr.tsv.gz"),
    )


def main():
    tables = {"size": measure_sizes, "commands": measure_commands}
    parser = create_parser(__doc__, tables=[*tables, "subsampling"])
    parser.set_defaults(only=["da"])
    arguments = parser.parse_args()
    logging.disable()
    languages = read_suite(arguments.suite, arguments.only)
    if arguments.table == "subsampling":
        print_by_language(languages, map_languages(measure_subsampling, languages, arguments.jobs))
        return
    for language in languages:
        with TemporaryDirectory() as directory:
            rows = tables[arguments.table](language, arguments.suite.parent, Path(directory))
            cells = ([name, f"{seconds:.2f}", f"{peak:.0f}"] for name, seconds, peak in rows)
            print_table([language.name, "Seconds", "Peak MB"], cells)


if __name__ == "__main__":
    main()
