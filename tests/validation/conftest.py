import pytest

from tagferry.pipeline.alignment import align_bitexts
from tagferry.pipeline.build import read_inputs
from tagferry.pipeline.config import BuildConfig


@pytest.fixture
def english(examples):
    return (examples / "en.txt").read_text("utf-8").splitlines()


@pytest.fixture
def spanish(examples):
    return (examples / "es.txt").read_text("utf-8").splitlines()


@pytest.fixture
def write_lines(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def encipher():
    """A function that turns lines into a language that no tagger knows."""
    table = str.maketrans("aeioulnrst", "uoaeikzwgh")
    return lambda lines: [line.lower().translate(table) for line in lines]


@pytest.fixture(scope="session")
def align():
    """A function that runs the stages up to alignment on one bitext."""

    def align_sides(source, target, **options):
        config = BuildConfig(bitext=[(source, target)], jobs=1, **options)
        return align_bitexts(config, read_inputs(config))

    return align_sides
