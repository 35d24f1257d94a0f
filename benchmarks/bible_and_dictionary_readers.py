"""Time the Bible and dictionary readers on large files, made by repeating published samples.

python benchmarks/bible_and_dictionary_readers.py ../shared/data/samples
"""

import argparse
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tagferry.formats.read import ReadOptions, read_bitext, read_dictionary, read_text


def write_inputs(samples: Path, directory: Path) -> dict[str, Path]:
    """Write each large input, and return its path by name."""

    def read_sample(name: str) -> str:
        return (samples / name).read_text(encoding="utf-8-sig")

    def repeat_elements(document: str, tag: str, count: int) -> str:
        start, end = document.index(f"<{tag} "), document.rindex(f"</{tag}>") + len(tag) + 3
        return document[:start] + document[start:end] * count + document[end:]

    mark = read_sample("usfm_MRK_eng-web.usfm")
    # As in eBible's English text, which has attributes on every word.
    annotated = re.sub(r"(?<= )[a-z]{2,}(?= )", r'\\w \g<0>|strong="G1234"\\w*', mark)
    extracts = "".join(path.read_text("utf-8") for path in samples.glob("kaikki-*-en.jsonl"))
    texts = {
        "plain.usfm": mark * 46,
        "annotated.usfm": annotated * 46,
        "bible.osis": repeat_elements(read_sample("osis_swa-swahili.xml"), "div", 4),
        "lexicon.lift": repeat_elements(read_sample("lift-Sena.lift"), "entry", 15),
        "lexicon.db": read_sample("toolbox-bamadaba-head.txt") * 200,
        "german.jsonl": read_sample("kaikki-de-en.jsonl") * 1000,
        "dump.jsonl": extracts * 1000,
    }
    for name, text in texts.items():
        (directory / name).write_text(text, encoding="utf-8")
    return {name: directory / name for name in texts}


def measure_cpu_time(name: str, path: Path, read: Callable[[Path], object]) -> None:
    """Print the CPU time of reading one file."""
    start = time.process_time()
    read(path)
    seconds = time.process_time() - start
    print(f"{name}\t{path.stat().st_size / 1e6:.1f} MB\t{seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path)
    samples = parser.parse_args().samples
    english = samples / "vref_engwebp.txt"
    measure_cpu_time("two vref Bibles", samples / "vref_tsn.txt", partial(read_bitext, english))
    with TemporaryDirectory() as directory:
        for name, path in write_inputs(samples, Path(directory)).items():
            if path.suffix in (".usfm", ".osis"):
                measure_cpu_time(name, path, read_text)
            else:
                options = ReadOptions(language="yo") if name == "dump.jsonl" else ReadOptions()
                measure_cpu_time(name, path, partial(read_dictionary, options=options))


if __name__ == "__main__":
    main()
