"""Speed beside other tools, as ratios in one run. Run it on an idle machine with two cores or more.

    python benchmarks/speed.py ../shared/data/suite.toml [TABLE]... [--peers DIR] [--baseline DIR]

library       `predict`, `tag` and `tag_texts`, on news that the model was not built on
files         `tagferry tag` on 10 million words, in each format
startup       start-up and first-use compilation, beside the checkout given as --baseline
build         a whole build beside the glued baseline, and training on English EWT
integrations  confidences, Arrow, NLTK and spaCy
commands      the other commands
align         the aligner beside eflomal, with the accuracy of the resulting taggers (on request)
peers         only train the peers' models into --peers (on request)

It needs python-crfsuite, rustling, eflomal, pyarrow, spaCy, NLTK and ufal.udpipe.
"""

import argparse
import logging
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import glued
import peers
import speed_tagging
from speed_tagging import CRFSUITE, RUSTLING, format_accuracy, load_workload, read_words_and_tags
from suite import print_table, read_suite
from timing import Comparison, format_input_options, measure_call, measure_tagferry

import tagferry
from tagferry.alignment.aligner import align_words
from tagferry.alignment.posteriors import MAX_SENTENCE_LENGTH

_ROOT = Path(__file__).parent.parent
_EXAMPLE_OPTIONS = format_input_options(
    [(_ROOT / "examples/en.txt", _ROOT / "examples/es.txt")], [_ROOT / "examples/es.tsv"]
)


@dataclass(frozen=True)
class Settings:
    """The command's options, and a temporary directory."""

    suite: Path
    directory: Path
    peer_directory: Path
    baseline: Path | None
    news_language: str
    dictionary_language: str
    build_languages: tuple[str, ...]
    word_count: int


def measure_startup(settings):
    checkouts = [_ROOT, settings.baseline] if settings.baseline else [_ROOT]
    commands = {
        "`tagferry tag`, 5 sentences": ("tag", "en", _ROOT / "examples/new.txt", "-q"),
        "`tagferry build`, the example": (
            "build",
            *_EXAMPLE_OPTIONS,
            "-qo",
            settings.directory / "m",
        ),
    }
    for task, arguments in commands.items():
        environments = [
            {"PYTHONPATH": str(root / "src"), "NUMBA_CACHE_DIR": mkdtemp(dir=settings.directory)}
            for root in checkouts
        ]
        runs = [
            [measure_tagferry(*arguments, environment=variables)[0] for variables in environments]
            for _ in range(6)
        ]
        rows = {f"{task}, compiling": runs[0], task: map(median, zip(*runs[1:], strict=True))}
        for name, (seconds, *baseline) in rows.items():
            yield Comparison(name, seconds, "the baseline checkout", *baseline)


def measure_builds(settings):
    directory, model = settings.directory, settings.directory / "built.model"
    treebank = settings.suite.parent / "gold/en/train.conllu.gz"
    test, test_tags = read_words_and_tags(treebank.with_name("test.conllu.gz"))
    measure_tagferry("build", *_EXAMPLE_OPTIONS, "-qo", model)  # Compiles the kernels.
    arguments = "build", "--gold", treebank, "--language", "en", "-qo", model
    seconds, _ = measure_tagferry(*arguments, times=3)
    accuracy = format_accuracy(tagferry.load(model).predict(test), test_tags)
    for name, train, predict in [
        (CRFSUITE, glued.train_tagger, glued.predict),
        (RUSTLING, peers.train_rustling, lambda tagger, sentences: tagger.predict(sentences)),
    ]:
        peer_seconds, peer = measure_call(train, *read_words_and_tags(treebank), directory / name)
        note = f"{accuracy} against {format_accuracy(predict(peer, test), test_tags)}"
        yield Comparison("`tagferry build --gold` on EWT", seconds, name, peer_seconds, note)

    for language in read_suite(settings.suite, settings.build_languages):
        options = format_input_options(language.bitext, language.dictionary)
        seconds, peak = measure_tagferry("build", *options, "-qo", model, times=3)
        peer_seconds, baseline = measure_call(
            glued.build_tagger, language.bitext, directory / CRFSUITE, directory / "glued"
        )
        words, tags = read_words_and_tags(language.dev)
        # The timed build has the packaged network, which may have been trained on this language.
        predictions = language.build(jobs=None).predict(words), glued.predict(baseline, words)
        note = " against ".join(format_accuracy(predicted, tags) for predicted in predictions)
        task = f"`tagferry build`, {language.name}"
        yield Comparison(task, seconds, "glued baseline", peer_seconds, f"{note}; {peak:.0f} MB")


def measure_commands(settings):
    work, directory = load_workload(settings, settings.news_language), settings.directory
    inputs = format_input_options(work.bitext, work.language.dictionary)
    for task, arguments in {
        "`tagferry --help`": ["--help"],
        "`tagferry info`": ["info", work.model],
        "`tagferry evaluate`": ["evaluate", work.model, work.language.dev, "-q"],
        "`tagferry build`": ["build", *inputs, "-qo", directory / "m"],
        "`tagferry build --review --report`": [
            *("build", *inputs, "-qo", directory / "m"),
            *("--review", directory / "sheet.csv", "--report", directory / "report.html"),
        ],
        "`tagferry constrain`": ["constrain", *inputs, "-qo", directory / "allowed.conllu"],
    }.items():
        # The first run may compile kernels.
        seconds, peak = min(measure_tagferry(*arguments) for _ in range(2))
        yield Comparison(task, seconds, note=f"{work.language.name}; {peak:.0f} MB")


def measure_alignment(settings):
    links_path = settings.directory / "links"
    for language in read_suite(settings.suite, settings.build_languages):
        pairs = zip(*glued.read_pairs(language.bitext), strict=True)
        usable = [pair for pair in pairs if max(map(len, pair)) <= MAX_SENTENCE_LENGTH]
        sides = tuple(map(list, zip(*usable, strict=True)))

        def align_sides(sides):
            return align_words(*map(tagferry.Corpus.from_sentences, sides), jobs=2)

        align_sides([side[:10] for side in sides])  # Compiles the kernels.
        seconds, _ = measure_call(align_sides, sides)
        peer_seconds, links = measure_call(glued.align_words, *sides)
        links_path.write_text("".join(f"{' '.join(f'{i}-{j}' for i, j in own)}\n" for own in links))
        scores = [language.score_build(bitext=[sides], links=given) for given in ([], [links_path])]
        note = " against ".join(f"{score:.1f}%" for score in scores)
        yield Comparison(f"Aligning {language.name}", seconds, "eflomal", peer_seconds, note)


_DEFAULT_TABLES = {
    "library": speed_tagging.measure_library,
    "files": speed_tagging.measure_files,
    "startup": measure_startup,
    "build": measure_builds,
    "integrations": speed_tagging.measure_integrations,
    "commands": measure_commands,
}
_TABLES = _DEFAULT_TABLES | {"align": measure_alignment, "peers": speed_tagging.train_peers}


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", type=Path)
    parser.add_argument("tables", nargs="*", choices=list(_TABLES), metavar="TABLE")
    parser.add_argument("--peers", type=Path, help="a directory that keeps the peers' models")
    parser.add_argument("--baseline", type=Path, help="an older checkout, for startup")
    parser.add_argument("--news", default="sw", help="a language with MAFAND news")
    parser.add_argument("--dictionary", default="ru", help="one with news or a training treebank")
    parser.add_argument("--only", nargs="+", default=["da"], help="languages for build and align")
    parser.add_argument("--words", type=int, default=10_000_000, help="the word count for files")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    logging.disable()
    status = 0
    with TemporaryDirectory() as directory:
        settings = Settings(
            arguments.suite,
            Path(directory),
            arguments.peers or Path(directory, "peers"),
            arguments.baseline,
            arguments.news,
            arguments.dictionary,
            tuple(arguments.only),
            arguments.words,
        )
        settings.peer_directory.mkdir(parents=True, exist_ok=True)
        for name in arguments.tables or _DEFAULT_TABLES:
            print(f"## {name}\n", flush=True)
            start = time.perf_counter()
            rows = []
            try:
                rows.extend(row.format_cells() for row in _TABLES[name](settings))
            except Exception:  # A missing peer must not cost the other tables.
                traceback.print_exc()
                status = 1
            print_table(["", "tagferry", "Beside", "Its time", "Ratio", ""], rows)
            print(f"({time.perf_counter() - start:.0f} s)\n", flush=True)
    return status


if __name__ == "__main__":
    raise SystemExit(main())
