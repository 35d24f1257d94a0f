"""Accuracy with a little supervision, simulated from each language's `pool`.

    python benchmarks/annotations.py TABLE ../shared/data/suite.toml

review      by the number of queries that a ReviewSession asks; --plot draws it
gold        the first 1,000 words of `pool`, and all of it, as gold with and without the bitext
own-labels  the first 1,000 words of `pool` with `tagset="auto"`, scored on XPOS

A language with no `text` of its own gets the untagged words of `pool`. A query that `pool` cannot
answer is skipped, and counts as asked.
"""

from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from simulation import SimulatedAnnotator, read_tagged_sentences, write_gold_sample
from suite import (
    compute_means,
    create_parser,
    group_scores,
    map_languages,
    print_by_language,
    read_suite,
)

import tagferry

ROUND_SIZES = [25, 25, 50, 100, 150, 150, 250, 250]
SAMPLE_WORD_COUNT = 1000
XPOS_LANGUAGES = "am ar bej br cop et fa gub gun myv naq or pay ruc th ur vi xav xnr"


def simulate_review(language):
    """The corpus of `nt` holds the sentences of dev, so those languages stop at 200 queries."""
    annotator, scores = SimulatedAnnotator(language), {}
    sizes = ROUND_SIZES[:4] if language.text else ROUND_SIZES
    with TemporaryDirectory() as directory:
        pool_text = Path(directory, "pool.conllu")
        write_untagged_copy(language.pool, pool_text)
        options = language.get_options(text=language.text or [pool_text])
        session = tagferry.ReviewSession(Path(directory, "project"), **options)
        scores["0"] = language.measure_accuracy(session.train())
        for size, total in zip(sizes, accumulate(sizes), strict=True):
            for query in session.select_queries(size):
                session.add_annotation(query, annotator.answer_query(query))
            scores[str(total)] = language.measure_accuracy(session.train())
    return scores


def write_untagged_copy(gold, path):
    with path.open("w", encoding="utf-8") as file:
        for words in read_tagged_sentences(gold):
            for number, (word, _) in enumerate(words, 1):
                print(number, word, *"________", sep="\t", file=file)
            print(file=file)


def score_gold(language):
    with TemporaryDirectory() as directory:
        sample = write_gold_sample(language, SAMPLE_WORD_COUNT, Path(directory, "sample.conllu"))
        scores = {}
        for name, gold in ("1,000 words", sample), ("All of pool", language.pool):
            scores[f"{name}, alone"] = language.measure_accuracy(
                tagferry.build(gold=[gold], jobs=1)
            )
            scores[f"{name}, with the bitext"] = language.score_build(gold=[gold])
    return scores


def score_own_labels(language):
    """A label that the sample lacks counts as an error, and a word with no XPOS is not scored."""
    with TemporaryDirectory() as directory:
        sample = write_gold_sample(language, SAMPLE_WORD_COUNT, Path(directory, "sample.conllu"))
        return {"XPOS": language.score_build(gold=[sample], tagset="auto")}


def plot_curves(languages, scores, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.8), layout="tight")
    axes = figure.subplots()
    for color, (group, members) in enumerate(group_scores(languages, scores).items()):
        means = compute_means(members)
        counts = list(map(int, means))
        for curve in members.values():
            axes.plot(counts, curve.values(), color=f"C{color}", alpha=0.15, linewidth=1)
        label = f"{group} (mean of {len(members)})"
        axes.plot(counts, means.values(), f"C{color}o-", linewidth=2.5, label=label)
    axes.set_xscale("function", functions=(lambda x: abs(x) ** 0.5, lambda x: x**2))
    axes.set(xlabel="Queries (answers simulated from gold)", ylabel="Accuracy (%)")
    axes.set(xticks=[0, 25, 50, 100, 200, 500, 1000], xlim=(0, 1030))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main():
    tables = {"review": simulate_review, "gold": score_gold, "own-labels": score_own_labels}
    parser = create_parser(__doc__, tables=tables)
    parser.add_argument("--plot", type=Path, help="an image file for the review table")
    arguments = parser.parse_args()
    languages = [
        language
        for language in read_suite(arguments.suite, arguments.only)
        if language.pool
        and (arguments.table != "own-labels" or language.name in XPOS_LANGUAGES.split())
    ]
    scores = map_languages(tables[arguments.table], languages, arguments.jobs)
    for group in dict.fromkeys(language.group for language in languages):
        members = [
            (one, own) for one, own in zip(languages, scores, strict=True) if one.group == group
        ]
        print_by_language(*zip(*members, strict=True))
    if arguments.plot:
        plot_curves(languages, scores, arguments.plot)


if __name__ == "__main__":
    main()
