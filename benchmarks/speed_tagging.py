"""The tables of speed.py that measure tagging."""

import csv
import json
import os
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from statistics import median

import glued
import peers
from suite import Language, read_suite
from timing import Comparison, measure_call, measure_tagferry
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

import tagferry
from tagferry import Tagger
from tagferry.formats.files import read_lines
from tagferry.formats.read import read_gold
lazy from tagferry.integrations.nltk import NltkTagger
lazy from tagferry.integrations.spacy import create_pipeline

CRFSUITE, RUSTLING = "python-crfsuite", "rustling"
_SAMPLE_SIZE = 1500
"""How many sentences the slowest peers tag."""
_PEERS = {
    CRFSUITE: (glued.train_tagger, glued.load_tagger),
    RUSTLING: (peers.train_rustling, peers.load_rustling),
    "spacy": (peers.train_spacy, peers.load_spacy),
    "udpipe": (peers.train_udpipe, peers.load_udpipe),
}


@dataclass
class Workload:
    """A model, the peers that were trained on its tags, and a text that none of them has seen."""

    language: Language
    bitext: list[tuple[Path, Path]]
    lines: list[str]
    directory: Path
    peer_directory: Path

    @cached_property
    def model(self):
        path = self.directory / f"{self.language.name}.model"
        tagger = self.language.build(bitext=self.bitext, output=path, jobs=None)
        for function in tagger.predict, tagger.predict_marginals:  # Compiles the kernels.
            function([["a"]])
        tagger.tag_texts(self.lines[:100])
        return path

    @cached_property
    def word_count(self):
        return sum(map(len, self.split_lines()))

    @cached_property
    def crfsuite_seconds(self):
        return self.measure(glued.predict, partial(self.load_peer, CRFSUITE), times=3)[0]

    def split_lines(self, count=None):
        return list(map(glued.split_words, self.lines[:count]))

    def load_tagger(self):
        return tagferry.load(self.model)

    def load_peer(self, name):
        """Load a peer. It is trained first, unless its model is in `peer_directory`."""
        train, load = _PEERS[name]
        if not (path := self.peer_directory / f"{self.language.name}.{name}").exists():
            lines = chain.from_iterable(read_lines(target) for _, target in self.bitext[1:])
            sentences = list(filter(None, map(glued.split_words, lines)))
            train(
                sentences, self.load_tagger().predict(sentences), temporary := path.with_stem("new")
            )
            temporary.rename(path)
        return load(path)

    def measure(self, function, load, *, is_raw=False, times=3, count=None, repeat=False):
        """Return the median seconds of a pass with a new model and new strings.

        With `repeat`, also those of a second pass, in which no word is new to the model.
        """

        def measure_passes(model):
            for _ in range(1 + repeat):
                data = self.lines[:count] if is_raw else self.split_lines(count)
                yield measure_call(function, model, data)[0]

        runs = [list(measure_passes(load())) for _ in range(times)]
        return list(map(median, zip(*runs, strict=True)))

    def compare(self, task, function, peer, peer_seconds, **options):
        first, second = self.measure(function, self.load_tagger, repeat=True, **options)
        note = (
            f"{self.word_count / first:,.0f} words/s; ratio {peer_seconds / second:.3g} if cached"
        )
        return Comparison(task, first, peer, peer_seconds, note)

    def describe_text(self):
        words = list(chain.from_iterable(self.split_lines()))
        unknown = 1 - self.load_tagger().knows(words).mean()
        return f"{len(words):,} words, {len(set(words)):,} types, {unknown:.0%} out of vocabulary"


def read_words_and_tags(path):
    gold = read_gold(path)
    labels = [[tagferry.UPOS.to_labels(mask)[0] for mask in masks] for masks in gold.tag_masks]
    return gold.words, labels


def format_accuracy(predicted, expected):
    matches = list(map(str.__eq__, chain(*predicted), chain(*expected), strict=True))
    return f"{100 * sum(matches) / len(matches):.1f}%"


@cache
def load_workload(settings, name):
    """Hold out a language's MAFAND news, or else use the words of its training treebank."""
    [language] = read_suite(settings.suite, [name])
    news = [sides for sides in language.bitext if "mafand" in sides[1].parts]
    if news:
        lines = list(filter(None, read_lines(news[0][1])))
    else:
        lines = read_gold(language.dev.with_name("train.conllu.gz")).segments
    bitext = [sides for sides in language.bitext if sides not in news]
    return Workload(language, bitext, lines, settings.directory, settings.peer_directory)


def train_peers(settings):
    for name in _PEERS:
        load_workload(settings, settings.news_language).load_peer(name)
    load_workload(settings, settings.dictionary_language).load_peer(CRFSUITE)
    return []


def predict_each(model, sentences):
    return [model.predict([words]) for words in sentences]


def tag_each(tagger, texts):
    return list(map(tagger.tag, texts))


def measure_library(settings):
    work = load_workload(settings, settings.news_language)
    print(f"{work.language.name}: {work.describe_text()}\n")
    load_rustling, crfsuite = partial(work.load_peer, RUSTLING), (CRFSUITE, work.crfsuite_seconds)
    [rustling] = work.measure(lambda model, text: model.predict(text), load_rustling)
    yield work.compare("`predict`", Tagger.predict, RUSTLING, rustling, times=5)
    yield work.compare("`predict`", Tagger.predict, *crfsuite)
    [rustling] = work.measure(predict_each, load_rustling)
    yield work.compare("`predict`, a sentence per call", predict_each, RUSTLING, rustling)
    yield work.compare("`tag`, a line per call", tag_each, *crfsuite, is_raw=True)
    yield work.compare("`tag_texts`", Tagger.tag_texts, *crfsuite, is_raw=True)
    words, tags = read_words_and_tags(work.language.dev)
    predictions = {
        "tagferry": work.load_tagger().predict(words),
        RUSTLING: load_rustling().predict(words),
        CRFSUITE: glued.predict(work.load_peer(CRFSUITE), words),
    }
    scores = (f"{name} {format_accuracy(result, tags)}" for name, result in predictions.items())
    print(f"Accuracy, with the peers trained on tagferry's tags: {', '.join(scores)}")

    work = load_workload(settings, settings.dictionary_language)
    print(f"{work.language.name}: {work.describe_text()}\n")
    task = "`predict`, with a large dictionary"
    yield work.compare(task, Tagger.predict, CRFSUITE, work.crfsuite_seconds, times=5)


def measure_integrations(settings):
    work = load_workload(settings, settings.news_language)
    crfsuite = CRFSUITE, work.crfsuite_seconds
    for task, function in {
        "`tag_texts` with confidences": partial(Tagger.tag_texts, confidence=True),
        "`tag_texts`, an Arrow column": lambda tagger, texts: tagger.tag_texts(pa.array(texts)),
    }.items():
        yield work.compare(task, function, *crfsuite, is_raw=True, times=1)
    [seconds] = work.measure(NltkTagger.tag_sents, lambda: NltkTagger(work.model), times=1)
    yield Comparison("NLTK `tag_sents`", seconds, *crfsuite)

    def measure_sample(function, load, **options):
        return work.measure(function, load, times=1, count=_SAMPLE_SIZE, **options)[0]

    def measure_peer(function, name):
        return name, measure_sample(function, partial(work.load_peer, name))

    note = f"{_SAMPLE_SIZE:,} sentences"
    seconds = measure_sample(Tagger.predict_marginals, work.load_tagger)
    peer = measure_peer(glued.predict_marginals, CRFSUITE)
    yield Comparison("`predict_marginals`", seconds, *peer, note)
    seconds = measure_sample(Tagger.predict, work.load_tagger)
    spacy = measure_peer(peers.predict_with_spacy, "spacy")
    yield Comparison("`predict`", seconds, *spacy, note)
    yield Comparison("`predict`", seconds, *measure_peer(peers.predict_with_udpipe, "udpipe"), note)
    seconds = measure_sample(
        peers.predict_with_spacy, lambda: peers.create_spacy_component(work.model)
    )
    yield Comparison("The spaCy component", seconds, *spacy, note)
    pipeline = partial(create_pipeline, work.model)
    seconds = measure_sample(lambda nlp, texts: list(nlp.pipe(texts)), pipeline, is_raw=True)
    yield Comparison("The spaCy pipeline, from raw text", seconds, *spacy, note)


def write_inputs(directory, texts):
    (directory / "large.txt").write_text("".join(f"{text}\n" for text in texts), "utf-8")
    with (directory / "large.jsonl").open("w", encoding="utf-8") as file:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        file.writelines(f'{{"id": {n}, "text": {encode(text)}}}\n' for n, text in enumerate(texts))
    with (directory / "large.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), directory / "large.parquet")
    os.sync()


def measure_files(settings):
    work, directory = load_workload(settings, settings.news_language), settings.directory
    repeats = -(-settings.word_count // work.word_count)
    write_inputs(directory, work.lines * repeats)
    crfsuite = CRFSUITE, repeats * work.crfsuite_seconds
    print(f"The text {repeats} times. {CRFSUITE}'s time is that of one pass, times {repeats}.\n")

    def measure_command(source, output, jobs=1):
        (directory / output).unlink(missing_ok=True)
        arguments = work.model, directory / source, "-o", directory / output, "--jobs", jobs
        return measure_tagferry("tag", *arguments, "-q")

    (directory / "small.txt").write_text(work.lines[0], "utf-8")
    measure_command("small.txt", "out.conllu")  # Compiles the kernels.
    for task, source, output in [
        ("`tagferry tag`, text to CoNLL-U", "large.txt", "out.conllu"),
        ("`tagferry tag --field`, JSON Lines", "large.jsonl", "out.jsonl"),
    ]:
        # Alternating, so that a machine whose speed drifts favors neither.
        runs = [[measure_command(source, output, jobs) for jobs in (1, 2)] for _ in range(3)]
        one, two = (median(seconds for seconds, _ in column) for column in zip(*runs, strict=True))
        yield Comparison(task, one, *crfsuite, f"{runs[0][0][1]:.0f} MB")
        yield Comparison("The same, `--jobs 2`", two, "itself on one core", one)
    for task, source, output in [
        ("`tagferry tag --field`, CSV", "large.csv", "out.csv"),
        ("`tagferry tag --field`, Parquet", "large.parquet", "out.parquet"),
        ("`tagferry tag`, CoNLL-U to CoNLL-U", "out.conllu", "again.conllu"),
    ]:
        seconds, peak = measure_command(source, output)
        yield Comparison(task, seconds, *crfsuite, f"{peak:.0f} MB")
