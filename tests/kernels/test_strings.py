import numpy as np
import pytest

from tagferry.kernels.strings import StringTable, join_rows, scatter_strings, select_strings


def decode_rows(table):
    spans = zip(table.starts, table.ends, strict=True)
    return [table.data[start:end].tobytes().decode() for start, end in spans]


def test_rows_are_joined_as_by_python():
    texts = ["", "é", "x" * 31, "y" * 32, "z" * 33, "我" * 100]
    numbers = [0, 2**63 - 1, *(10**power - less for power in range(19) for less in (0, 1))]
    ids = np.random.default_rng(0).integers(len(texts), size=len(numbers))
    rows = join_rows(len(ids), np.array(numbers), "→", select_strings(texts, ids))
    expected = [f"{number}→{texts[index]}" for number, index in zip(numbers, ids, strict=True)]
    assert decode_rows(rows) == expected


def test_groups_are_trimmed_unless_empty():
    rows = join_rows(3, select_strings(["a", "bé"], np.array([0, 1, 0])), ",")
    groups = join_rows(3, "[", rows.group(np.array([0, 2, 2, 3]), trim=1), "]")
    assert decode_rows(groups) == ["[a,bé]", "[]", "[a]"]


def test_scattered_strings_leave_other_rows_empty():
    column = scatter_strings(StringTable.from_texts(["a", "b"]), np.array([1, 3]), 4)
    assert decode_rows(join_rows(4, column, ".")) == [".", "a.", ".", "b."]


@pytest.mark.parametrize("texts", [["abc", "", "d"], ["é", "x" * 50, "😀"], ["語", "", "ẹ́я"]])
def test_texts_are_encoded_separately(texts):
    assert decode_rows(StringTable.from_texts(texts)) == texts


def test_lone_surrogate_is_escaped():
    assert decode_rows(StringTable.from_texts(["a\ud83d", "é"])) == ["a\\ud83d", "é"]


@pytest.mark.parametrize("ids", [[], [3, 1, 3], list(range(300))])
def test_compact_column_has_the_same_rows(ids):
    column = select_strings(map(str, range(300)), np.array(ids, np.int32)).compact()
    assert len(column.table.starts) == len(set(ids))
    assert decode_rows(join_rows(len(ids), column)) == list(map(str, ids))
