"""How often the checks on inputs raise a false alarm, and how often they catch a mistake.

    python benchmarks/checks.py ../shared/data/suite.toml [--pairs 1500] [--only LANGUAGE...]

Each language's inputs are built up to the training corpus: as they are, reordered, and with an
injected mistake. The bitext rows use the last bitext of the language that has 400 pairs. With
`--pairs`, only that many consecutive pairs of each bitext are used.
"""

import logging
import random
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from suite import create_parser, map_languages, print_table, read_suite

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.read import read_bitext, read_dictionary
from tagferry.pipeline.alignment import MISMATCHED, align_bitexts
from tagferry.pipeline.build import read_inputs
from tagferry.pipeline.config import BuildConfig
from tagferry.tokenization.normalization import fold_case
from tagferry.validation.dictionaries import DictionaryChecker
from tagferry.validation.realignment import SHIFTED
from tagferry.validation.sides import SWAPPED

MIN_PAIR_COUNT = 400
OTHER_DICTIONARY_COUNT = 3
FUNCTION_WORDS = UPOS.to_mask(["ADP", "CCONJ", "DET", "PART", "PRON", "SCONJ"])


class Outcome(NamedTuple):
    """What the checks did to one input."""

    is_refused: bool = False
    is_swapped: bool = False
    shifted_count: int = 0
    dropped_count: int = 0
    pair_count: int = 0


def check_bitexts(bitexts):
    """Return the outcome of some bitexts, and their aligned pairs unless they were refused."""
    config = BuildConfig(bitext=bitexts, jobs=1)
    try:
        aligned = align_bitexts(config, read_inputs(config))
    except InputError:
        return Outcome(is_refused=True), None
    repaired = [report.bitext.repaired for report in aligned.reports]
    return Outcome(
        is_swapped=any(SWAPPED in counts for counts in repaired),
        shifted_count=sum(counts[SHIFTED] for counts in repaired),
        dropped_count=aligned.skipped[MISMATCHED],
        pair_count=len(aligned.pairs) + aligned.skipped[MISMATCHED],
    ), aligned.pairs


def check_pairs(pairs):
    return check_bitexts([split_sides(pairs)])[0]


def split_sides(pairs):
    return tuple(map(list, zip(*pairs, strict=True)))


def read_pairs(sides, max_count):
    bitext = read_bitext(*sides)
    sources, targets = bitext.source.segments, bitext.target.segments
    pairs = [pair for pair in zip(sources, targets, strict=True) if all(pair)]
    return pairs[-max_count:] if max_count else pairs


def shift_targets(pairs, start, count):
    """Drop `count` target lines at `start`."""
    sources, targets = split_sides(pairs)
    return list(zip(sources, targets[:start] + targets[start + count :], strict=False))


def check_reordered_bitexts(pairs):
    shuffled = random.Random(0).sample(pairs, len(pairs))
    yield "Shuffled", check_pairs(shuffled)
    yield "Sorted by source length", check_pairs(sorted(shuffled, key=lambda pair: len(pair[0])))
    yield "Sorted by target length", check_pairs(sorted(shuffled, key=lambda pair: len(pair[1])))
    yield "Sorted alphabetically", check_pairs(sorted(pairs))


def inject_bitext_mistakes(pairs):
    """Yield each mistake, and whether it was caught."""
    sources, targets = split_sides(pairs)
    middle = len(pairs) // 2
    yield "Sides swapped: swapped back", check_bitexts([(targets, sources)])[0].is_swapped
    for count in 1, 5:
        outcome = check_pairs(shift_targets(pairs, middle, count))
        yield f"{count} target lines dropped: 90% realigned", outcome.shifted_count > 0.9 * middle
    unrelated = random.Random(0).sample(targets, len(targets))
    yield "Target lines shuffled: refused", check_bitexts([(sources, unrelated)])[0].is_refused
    outcome = check_bitexts(
        [(sources, targets[:middle] + unrelated[:100] + targets[middle + 100 :])]
    )[0]
    yield "100 unrelated lines: 80% left out", outcome.dropped_count >= 80
    outcome = check_bitexts([(targets, [line[::-1] for line in sources])])[0]
    yield "Source in a language with no model: refused", outcome.is_refused


def split_dictionary(entries):
    """Yield parts of a dictionary, as users have them."""
    forms = sorted(entries)
    yield "Dictionary, whole", entries
    yield "Dictionary, first tenth", {form: entries[form] for form in forms[: len(forms) // 10]}
    for name, tags in {
        "verbs": UPOS.to_mask(["VERB"]),
        "nouns": UPOS.to_mask(["NOUN"]),
        "function words": FUNCTION_WORDS,
    }.items():
        yield (
            f"Dictionary, {name}",
            {form: mask & tags for form, mask in entries.items() if mask & tags},
        )


def check_dictionary(checker, entries):
    return Outcome(is_refused=checker.describe_mismatch(entries) is not None)


def measure_language(language, max_pair_count, dictionary_paths):
    """Return the outcomes of the correct inputs, and whether each mistake was caught."""
    bitexts = [read_pairs(sides, max_pair_count) for sides in language.bitext]
    outcome, aligned = check_bitexts(
        list(map(split_sides, bitexts)) if max_pair_count else language.bitext
    )
    correct, mistakes = [("The suite's bitexts", outcome)], []
    if candidates := [pairs for pairs in bitexts if len(pairs) >= MIN_PAIR_COUNT]:
        correct += check_reordered_bitexts(candidates[-1])
        mistakes += inject_bitext_mistakes(candidates[-1])
    if aligned is None:
        return correct, mistakes
    text = aligned.target.rename_types(map(fold_case, aligned.target.types))
    checker = DictionaryChecker(text, aligned, UPOS)
    for path in language.dictionary:
        for name, entries in split_dictionary(read_dictionary(path).entries):
            correct.append((name, check_dictionary(checker, entries)))
    others = [path for path in dictionary_paths if path not in language.dictionary]
    for path in random.Random(language.name).sample(others, OTHER_DICTIONARY_COUNT):
        entries = read_dictionary(path).entries
        is_refused = check_dictionary(checker, entries).is_refused
        mistakes.append(("Another language's dictionary: refused", is_refused))
        is_harmless = text.counts[[word in entries for word in text.types]].sum() < 0.02 * len(
            text.ids
        )
        name = "The same: refused, or it lists under 2% of the tokens"
        mistakes.append((name, is_refused or is_harmless))
    return correct, mistakes


def group_by_input(languages, results):
    groups = defaultdict(list)
    for language, rows in zip(languages, results, strict=True):
        for name, value in rows:
            groups[name].append((language.name, value))
    return groups.items()


def summarize_outcomes(name, rows):
    outcomes = [outcome for _, outcome in rows]
    pair_count = max(sum(outcome.pair_count for outcome in outcomes), 1)
    changed = [language for language, outcome in rows if any(outcome[:4])]
    return [
        name,
        len(rows),
        sum(outcome.is_refused for outcome in outcomes),
        sum(outcome.is_swapped for outcome in outcomes),
        f"{100 * sum(outcome.shifted_count for outcome in outcomes) / pair_count:.2f}",
        f"{100 * sum(outcome.dropped_count for outcome in outcomes) / pair_count:.2f}",
        " ".join(changed),
    ]


def main():
    parser = create_parser(__doc__)
    parser.add_argument("--pairs", type=int, help="pairs of each bitext; all by default")
    parser.set_defaults(only=[])
    arguments = parser.parse_args()
    logging.disable()
    languages = read_suite(arguments.suite, arguments.only)
    paths = [path for language in read_suite(arguments.suite, []) for path in language.dictionary]
    measure = partial(measure_language, max_pair_count=arguments.pairs, dictionary_paths=paths)
    correct, mistakes = zip(*map_languages(measure, languages, arguments.jobs), strict=True)
    print_table(
        ["Correct input", "Tried", "Refused", "Swapped", "% realigned", "% left out", "Changed"],
        [summarize_outcomes(*group) for group in group_by_input(languages, correct)],
    )
    print_table(
        ["Mistake", "Tried", "% caught", "Missed"],
        [
            [
                name,
                len(rows),
                100 * sum(is_caught for _, is_caught in rows) / len(rows),
                " ".join(dict.fromkeys(language for language, is_caught in rows if not is_caught)),
            ]
            for name, rows in group_by_input(languages, mistakes)
        ],
    )


if __name__ == "__main__":
    main()
