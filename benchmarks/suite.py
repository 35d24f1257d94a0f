"""What the accuracy benchmarks share: the suite, held-out builds, and Markdown tables."""

import argparse
import logging
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from held_out import load_held_out_network

import tagferry
from tagferry.formats.files import read_lines

GROUPS = ("nt", "field", "african", "scarce", "paper8", "paper7", "other")
"""The groups that are reported, in order."""
NEW_TESTAMENT_VERSE_COUNT = 7957


@dataclass(frozen=True)
class Language:
    """One table of the suite."""

    name: str
    group: str
    bitext: Sequence[tuple[Path, Path]]
    dictionary: Sequence[Path]
    text: Sequence[Path]
    dev: Path
    pool: Path | None

    def get_options(self, **options: Any) -> dict[str, Any]:
        """Return the keywords of a build on one core, with a held-out network."""
        inputs = {"bitext": self.bitext, "dictionary": self.dictionary, "text": self.text}
        return inputs | {"network": load_held_out_network(self.name), "jobs": 1} | options

    def build(self, **options: Any) -> tagferry.Tagger:
        """Build the suite's tagger, with some options replaced."""
        return tagferry.build(**self.get_options(**options))

    def measure_accuracy(self, tagger: tagferry.Tagger) -> float:
        """Return the accuracy on dev, in percent."""
        return 100 * tagferry.evaluate(tagger, self.dev).accuracy.value

    def score_build(self, **options: Any) -> float:
        """Return the accuracy of a build."""
        return self.measure_accuracy(self.build(**options))

    def slice_bitext(self, part: slice, index: int = 0) -> list[tuple[list[str], list[str]]]:
        """Return some of one bitext's lines that have a source, as `bitext` takes them."""
        pairs = zip(*map(read_lines, self.bitext[index]), strict=True)
        source, target = zip(*[pair for pair in pairs if pair[0]][part], strict=True)
        return [(list(source), list(target))]


def read_suite(path: Path, selection: Sequence[str] = GROUPS) -> list[Language]:
    """Return the languages that `selection` names by code or by group; all if it is empty."""

    def resolve_paths(value):
        return [path.parent / name for name in ([value] if isinstance(value, str) else value)]

    languages = [
        Language(
            name,
            table["group"],
            [tuple(resolve_paths(sides)) for sides in table["bitext"]],
            resolve_paths(table.get("dictionary", [])),
            resolve_paths(table.get("text", [])),
            path.parent / table["dev"],
            path.parent / table["pool"] if "pool" in table else None,
        )
        for name, table in tomllib.loads(path.read_text("utf-8")).items()
        if not selection or name in selection or table["group"] in selection
    ]
    if unknown := set(selection).difference(*((one.name, one.group) for one in languages)):
        raise SystemExit(f"{path} has no language or group named {', '.join(sorted(unknown))}")
    ranks = {group: rank for rank, group in enumerate(GROUPS)}
    return sorted(languages, key=lambda language: ranks.get(language.group, len(ranks)))


def create_parser(
    description: str | None, *, tables: Iterable[str] = ()
) -> argparse.ArgumentParser:
    """Create a parser with the arguments that all these scripts take."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    if tables:
        parser.add_argument("table", choices=list(tables))
    parser.add_argument("suite", type=Path)
    parser.add_argument("--only", nargs="+", default=GROUPS, help="languages or groups")
    parser.add_argument("--jobs", type=int, help="languages at a time; all cores by default")
    return parser


def map_languages(
    measure: Callable[[Language], Any], languages: Sequence[Language], jobs: int | None
) -> list[Any]:
    """Return `measure(language)` for each language, with a process per core."""
    if jobs == 1:
        return list(map(measure, languages))
    with ProcessPoolExecutor(jobs, initializer=logging.disable) as pool:
        return list(pool.map(measure, languages))


def print_table(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    """Print a Markdown table, with one decimal for each float."""
    names = list(header)
    print(f"| {' | '.join(names)} |\n|---{'|--:' * (len(names) - 1)}|")
    for row in rows:
        cells = [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def print_by_language(languages: Sequence[Language], scores: Sequence[Mapping[str, float]]) -> None:
    """Print a row for each language, and each group's mean below its languages."""
    columns = list(scores[0])
    rows = []
    for group, members in group_scores(languages, scores).items():
        rows += [[name, *language_scores.values()] for name, language_scores in members.items()]
        rows.append(
            [f"**{group}**", *(f"**{figure:.1f}**" for figure in compute_means(members).values())]
        )
    print_table(["Language", *columns], rows)


def print_by_setting(languages: Sequence[Language], scores: Sequence[Mapping[str, float]]) -> None:
    """Print a row for each setting, and a column for each group's mean."""
    groups = {
        group: compute_means(members) for group, members in group_scores(languages, scores).items()
    }
    rows = [[setting, *(group[setting] for group in groups.values())] for setting in scores[0]]
    print_table(["", *groups], rows)


def group_scores(languages, scores) -> dict[str, dict[str, Mapping[str, float]]]:
    groups = defaultdict(dict)
    for language, language_scores in zip(languages, scores, strict=True):
        groups[language.group][language.name] = language_scores
    return groups


def compute_means(members: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    rows = list(members.values())
    return {column: mean(row[column] for row in rows) for column in rows[0]}
