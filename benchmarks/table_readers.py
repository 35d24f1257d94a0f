"""Measure the readers of tables and records, on a line-aligned bitext that is repeated.

python benchmarks/table_readers.py SOURCE TARGET [--pairs 200000]
"""

import argparse
import csv
import json
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
from suite import print_table
from timing import measure_python

from tagferry.formats.files import read_lines

_GOLD_SENTENCE_COUNT = 20_000


def format_tmx(pairs: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yield the lines of a translation memory."""
    yield "<tmx><body>"
    for source, target in pairs:
        yield (
            f'<tu><tuv xml:lang="en"><seg>{escape(source)}</seg></tuv>'
            f'<tuv xml:lang="wo"><seg>{escape(target)}</seg></tuv></tu>'
        )
    yield "</body></tmx>"


def write_inputs(pairs: list[tuple[str, str]], directory: Path) -> None:
    """Write the pairs in each format, and their first targets as tagged text."""
    records = [{"translation": {"en": source, "wo": target}} for source, target in pairs]
    lines_by_name = {
        "pairs.tsv": map("\t".join, pairs),
        "pairs.jsonl": (json.dumps(record, ensure_ascii=False) for record in records),
        "pairs.tmx": format_tmx(pairs),
        "gold.tsv": (
            "".join(f"{word}\tNOUN\n" for word in target.split())
            for _, target in pairs[:_GOLD_SENTENCE_COUNT]
        ),
    }
    for name, lines in lines_by_name.items():
        with (directory / name).open("w", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
    with (directory / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("en", "wo"), *pairs])
    pq.write_table(pa.Table.from_pylist(records), directory / "pairs.parquet")


def measure_reader(path: Path) -> list[str]:
    """Read a file in a new process, and return its name, size, seconds and peak memory."""
    reader = f"read_{path.stem}"
    code = f"import sys; from tagferry.formats.read import {reader}; {reader}(sys.argv[1])"
    seconds, peak_megabytes = measure_python("-c", code, path)
    return [
        path.name,
        f"{path.stat().st_size / 1e6:.0f}",
        f"{seconds:.2f}",
        f"{peak_megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--pairs", type=int, default=200_000)
    arguments = parser.parse_args()
    sides = (
        [" ".join(line.split()) for line in read_lines(path)]
        for path in (arguments.source, arguments.target)
    )
    pairs = list(islice(cycle(filter(all, zip(*sides, strict=True))), arguments.pairs))
    with TemporaryDirectory() as directory:
        write_inputs(pairs, Path(directory))
        rows = map(measure_reader, sorted(Path(directory).iterdir()))
        print_table(["File", "MB", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
