import pytest

from tagferry.errors import InputError
from tagferry.formats.bibles import vref
from tagferry.formats.bibles.vref import LINE_COUNT, get_references
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.read import read_bitext, read_text


def write_file(path, lines, length=0):
    path.write_text("".join(f"{line}\n" for line in lines) + "\n" * (length - len(lines)))
    return path


def test_there_is_a_reference_for_each_line():
    assert len(get_references()) == LINE_COUNT
    assert str(get_references()[31]) == "GEN 2:1"


def test_the_references_are_the_published_ones(shared):
    published = (shared / "samples" / "vref.txt").read_text().splitlines()
    assert [str(ref) for ref in get_references()] == published


@pytest.mark.parametrize(("length", "first"), [(LINE_COUNT, "GEN 1:1-3"), (5, "line 1-3")])
def test_ranges_on_both_sides_are_joined(tmp_path, length, first):
    source = write_file(tmp_path / "a.txt", ["A", "<range>", "C", "", "E"], length)
    target = write_file(tmp_path / "b.txt", ["a", "b", "<range>", "d", "e"], length)
    bitext = read_bitext(source, target)
    assert bitext.source.layout.startswith("vref")
    assert (bitext.source.segments, bitext.target.segments) == (["A C", "E"], ["a b", "e"])
    assert bitext.target.get_location(0) == first
    assert bitext.skipped == {"verse missing on one side": 1}


def test_range_may_cross_into_the_next_chapter(tmp_path):
    path = write_file(tmp_path / "a.txt", [""] * 30 + ["A", "<range>"], LINE_COUNT)
    assert read_text(path).locations == ["GEN 1:31-2:1"]


@pytest.mark.parametrize("length", [0, LINE_COUNT + 2])
def test_blank_lines_at_the_end_do_not_matter(tmp_path, length):
    genesis = write_file(tmp_path / "a.txt", ["A"] * 1533, length)
    assert vref.read_text(InputFile(genesis), ReadOptions()).locations[-1] == "GEN 50:26"


def test_file_with_a_missing_line_is_an_error(tmp_path):
    source = write_file(tmp_path / "a.txt", ["A"] * 1533, LINE_COUNT)
    target = write_file(tmp_path / "b.txt", ["a"] * 1532, LINE_COUNT - 1)
    with pytest.raises(InputError, match=r"b\.txt: its 41,898 lines .* 41,899 lines"):
        read_bitext(source, target)


@pytest.mark.parametrize(
    ("first_marker", "marker_count"), [("3JN 1:1", 15), ("3JN 1:1", 3), ("REV 2:1", 29)]
)
def test_range_markers_of_an_untranslated_book_or_chapter(tmp_path, first_marker, marker_count):
    references = list(map(str, get_references()))
    start = references.index(first_marker)
    lines = [""] * (start - 1) + ["Last."] + ["<range>"] * marker_count + ["Next."]
    text = read_text(write_file(tmp_path / "a.txt", lines, LINE_COUNT))
    assert text.locations == [references[start - 1], references[start + marker_count]]
