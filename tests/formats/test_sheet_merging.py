import os
from itertools import permutations

import pytest

from tagferry.errors import InputError
from tagferry.formats.sheet import read_sheet
from tagferry.formats.sheet.hints import get_notes
from tagferry.formats.sheet.merging import find_lost_content, merge_sheets


@pytest.fixture
def create_sheet(tmp_path):
    def create(*rows, modified_ms=9000, header="word,answer,revision"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        os.utime(path, ns=(0, modified_ms * 1_000_000))
        return read_sheet(path)

    return create


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("ba,NOUN,r:10:10:NOUN", "ba,VERB,r:20:20:VERB", "VERB"),
        ("ba,NOUN,r:10:10:NOUN", "ba,,r:20:20:", ""),
        ("ba,NOUN,r:10:10:NOUN", "ba,VERB,r:10:10:NOUN", "VERB"),
        ("ba,NOUN,r:10:10:NOUN", "ba,,r:10:10:NOUN", ""),
        ("ba,NOUN,", "ba,VERB,r:9500:9500:VERB", "VERB"),
        ("ba,,", "ba,VERB,", "VERB"),
        ("ba,?,", "ba,VERB,r:1:1:VERB", "VERB"),
        ("ba,,r:0:0:", "ba,VERB,", "VERB"),
    ],
)
def test_the_newest_edit_wins_in_any_order(create_sheet, older, newer, expected):
    older, newer = create_sheet(older), create_sheet(newer)
    for sheets in permutations([older, newer]):
        assert [row.answer for row in merge_sheets(sheets).rows] == [expected]
    assert find_lost_content(older, newer) == []
    assert find_lost_content(newer, older) == [("ba", expected)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ba,NOUN,", "ba,VERB,"),
        ("ba,NOUN,r:10:10:ADJ", "ba,VERB,r:10:10:ADJ"),
        ("ba,NOUN,r:10:10:ADJ", "ba,VERB,r:20:20:VERB"),
    ],
)
def test_edits_in_unknown_order_are_named(create_sheet, first, second):
    sheets = [create_sheet(first), create_sheet("ko,,", second, modified_ms=8000)]
    with pytest.raises(InputError, match=r"'ba' is 'NOUN' in .*0.csv:2 but 'VERB' in .*1.csv:3"):
        merge_sheets(sheets)


def test_a_later_edit_settles_a_conflict(create_sheet):
    rows = "ba,NOUN,", "ba,VERB,", "ba,ADJ,r:9500:9500:ADJ"
    for sheets in permutations(map(create_sheet, rows)):
        assert merge_sheets(sheets).rows[0].answer == "ADJ"


def test_merging_keeps_all_words_and_notes(create_sheet):
    first = create_sheet("ba,NOUN,rare", "ko,,", ",,ask Awa", header="word,answer,note")
    second = create_sheet(
        "Moussa,archaic,,ba", ",,PRON,ko", "Awa,,ADP,ci", ",ask Awa,,", header="by,Note,answer,word"
    )
    merged = merge_sheets([first, second, second])
    assert [(row.word, row.answer, get_notes(merged, row)) for row in merged.rows] == [
        ("ba", "NOUN", {"note": "rare | archaic", "by": "Moussa"}),
        ("ko", "PRON", {}),
        ("", "", {"note": "ask Awa"}),
        ("ci", "ADP", {"by": "Awa"}),
    ]
    assert find_lost_content(first, merged) == find_lost_content(second, merged) == []
    assert find_lost_content(first, second) == [("ba", "NOUN"), ("ba", "rare")]
