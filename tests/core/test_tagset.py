import numpy as np
import pytest

from tagferry import UPOS, InputError, TagSet


@pytest.mark.parametrize("tag_count", [2, 17, 63, 64, 128])
def test_masks_round_trip_through_rows(tag_count):
    tagset = TagSet.from_mapping({f"T{index}": None for index in range(tag_count)})
    rows = np.random.default_rng(0).random((20, tag_count)) < 0.5
    masks = tagset.pack_masks(rows)
    assert np.array_equal(tagset.unpack_masks(masks), rows)
    assert [tagset.to_mask(tagset.to_labels(mask)) for mask in masks] == masks


def test_upos_tag_expands_to_all_its_labels():
    tagset = TagSet.from_mapping({"vt": "VERB", "n": "NOUN", "vi": "VERB", "IDEO": None})
    assert tagset.to_labels(tagset.expand_upos(["VERB", "ADJ"])) == ("vt", "vi")
    assert tagset.upos_matrix[:, UPOS.indexes["VERB"]].tolist() == [1, 0, 1, 0]
    assert UPOS.is_upos and not tagset.is_upos


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"n": "NOUN"}, "2 to 128 labels"),
        (dict.fromkeys(map(str, range(129))), "2 to 128 labels"),
        ({"n": "NOUN", "v": "VREB"}, "Did you mean VERB"),
    ],
)
def test_invalid_tag_set_is_rejected(mapping, message):
    with pytest.raises(InputError, match=message):
        TagSet.from_mapping(mapping)
