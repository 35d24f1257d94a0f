import numpy as np

from tagferry.core.tagset import UPOS, TagSet
from tagferry.formats.records import Bitext, Text
from tagferry.pipeline.alignment import BitextReport
from tagferry.review.diagnostics import compute_quality_bars
from tagferry.review.presentation import describe_tags


def compute_bars(quality, used_segments, moved=()):
    text = Text("a", [""] * len(quality))
    report = BitextReport(Bitext(text, text), np.array(quality), np.array(moved, int))
    return compute_quality_bars(report, np.array(used_segments))


def test_bars_show_means_gaps_and_what_was_dropped():
    assert compute_bars([0.8] * 4 + [np.nan] * 6 + [0.1, 0.3], range(4), moved=[2]) == [
        {"first": "line 1", "last": "line 5", "quality": 0.8, "status": "realigned"},
        {"first": "line 6", "last": "line 10", "quality": None, "status": "used"},
        {"first": "line 11", "last": "line 12", "quality": 0.2, "status": "dropped"},
    ]


def test_only_a_long_run_of_low_quality_is_marked():
    quality = np.repeat([0.8, 0.2, 0.8, 0.2, 0.2, 0.8, 0.2, 0.2, 0.2, 0.8], 5)
    statuses = [bar["status"] for bar in compute_bars(quality, range(50))]
    assert statuses == ["used"] * 6 + ["low"] * 3 + ["used"]


def test_every_label_has_a_distinct_key_unless_there_are_too_many():
    own_labels = ["nprop", "n", "num", "v", "1SG", "ɗ", "adv", "adj"]
    for tagset in UPOS, TagSet.from_mapping(dict.fromkeys(own_labels)):
        keys = {tag["label"]: tag["key"] for tag in describe_tags(tagset)}
        assert keys.keys() == set(tagset.labels)
        assert len(set(keys.values()) - {""}) == len(tagset)
    assert (keys["n"], keys["v"]) == ("n", "v")
    large_tagset = TagSet.from_mapping({f"t{number}": None for number in range(27)})
    assert {tag["key"] for tag in describe_tags(large_tagset)} == {""}
