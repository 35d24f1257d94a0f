import random
import re
from dataclasses import replace
from itertools import batched

import numpy as np
import pytest

from tagferry.errors import InputError
from tagferry.formats.files import read_lines
from tagferry.pipeline.alignment import (
    EMPTY,
    MISMATCHED,
    SUBSAMPLED,
    TOO_LONG,
    UNTRANSLATED,
    align_bitexts,
)
from tagferry.pipeline.build import read_inputs
from tagferry.pipeline.config import BuildConfig
from tagferry.supervision.hyperparameters import Hyperparameters
from tagferry.validation.realignment import SHIFTED

ORDERS = {
    "alphabetical": lambda pair: pair,
    "source length": lambda pair: len(pair[0]),
    "target length": lambda pair: len(pair[1]),
    "total length": lambda pair: -len(pair[0] + pair[1]),
    "random": lambda pair: random.Random(pair[0]).random(),
}


def join_randomly(lines):
    """Return longer segments of more varied length, like real ones."""
    sizes = random.Random(0).choices([1, 2, 3], k=len(lines))
    return [" ".join(lines[index * 7 % 390 :][:size]) for index, size in enumerate(sizes)]


def sort_pairs(sources, targets, order):
    pairs = sorted(zip(sources, targets, strict=True), key=ORDERS[order])
    return map(list, zip(*pairs, strict=True))


def align_with_fixed_pairing(*bitexts):
    config = BuildConfig(bitext=bitexts, jobs=1)
    inputs = read_inputs(config)
    fixed = tuple(replace(bitext, has_fixed_pairing=True) for bitext in inputs.bitexts)
    return align_bitexts(config, replace(inputs, bitexts=fixed))


def test_clean_bitext_is_unchanged(align, english, spanish):
    aligned = align(english, spanish)
    assert (aligned.warnings, len(aligned.pairs), aligned.skipped) == ((), len(english), {})
    assert aligned.reports[0].quality == pytest.approx(aligned.pairs.quality)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("pair_count", [60, 393])
def test_reordered_bitext_is_unchanged(align, english, spanish, order, pair_count):
    sources, targets = (join_randomly(side)[:pair_count] for side in (english, spanish))
    aligned = align(*sort_pairs(sources, targets, order))
    assert (aligned.warnings, len(aligned.pairs)) == ((), pair_count)


@pytest.mark.parametrize("order", ORDERS)
def test_word_list_is_unchanged(align, english, spanish, encipher, order):
    sources, targets = (
        re.findall(r"\w{3,}", " ".join(side).lower()) for side in (english, spanish)
    )
    # As in any word list, the lengths of the two sides are unrelated.
    sources, targets = list(dict.fromkeys(sources))[:500], list(dict.fromkeys(targets))[:500]
    aligned = align(*sort_pairs(sources, encipher(targets), order))
    assert (aligned.warnings, len(aligned.pairs)) == ((), 500)


def test_unusable_pairs_are_counted_and_shift_nothing(align, english, spanish):
    spanish[10:300:10] = english[10:300:10]
    english[3], spanish[5], spanish[7] = "", " ", "la " * 300
    aligned = align(english, spanish)
    assert aligned.skipped == {UNTRANSLATED: 29, EMPTY: 2, TOO_LONG: 1}
    unaligned = np.flatnonzero(np.isnan(aligned.reports[0].quality))
    assert unaligned.tolist() == [3, 5, 7, *range(10, 300, 10)]
    assert aligned.pairs.segment_ids[-1] == len(english) - 1
    assert aligned.pairs.source.get_words(len(aligned.pairs) - 1)[0] == english[-1].split()[0]


@pytest.mark.parametrize("size", [36, 393])
def test_paragraphs_are_aligned_by_sentence(align, english, spanish, size):
    paragraphs = [
        list(map(" ".join, batched(side, size, strict=False))) for side in (english, spanish)
    ]
    actual, expected = align(*paragraphs), align(english, spanish)
    assert not actual.skipped
    assert set(actual.pairs.segment_ids) == set(range(len(paragraphs[0])))
    actual_pairs, expected_pairs = (
        set(map(str, zip(pairs.source.to_sentences(), pairs.target.to_sentences(), strict=True)))
        for pairs in (actual.pairs, expected.pairs)
    )
    assert len(actual_pairs & expected_pairs) > 0.93 * len(expected_pairs)


def test_bitext_over_the_token_budget_is_subsampled(align, english, spanish):
    aligned = align(english, spanish, hyperparameters=Hyperparameters(max_aligned_token_count=2000))
    assert 1950 < len(aligned.pairs.target.ids) <= 2000
    assert aligned.skipped == {SUBSAMPLED: len(english) - len(aligned.pairs)}
    assert "up to 2,000 words" in aligned.warnings[0]


@pytest.mark.parametrize("side", [0, 1])
def test_dropped_line_is_repaired(align, english, spanish, write_lines, side):
    sides = [list(english), list(spanish)]
    sides[side] = [*sides[side][:50], *sides[side][51:], ""]
    aligned = align(write_lines("en.txt", sides[0]), write_lines("es.txt", sides[1]))
    bitext = aligned.reports[0].bitext
    pairs = set(zip(bitext.source.segments, bitext.target.segments, strict=True))
    assert len(pairs & set(zip(english, spanish, strict=True))) >= 385 <= len(aligned.pairs)
    assert bitext.repaired[SHIFTED] == pytest.approx(342, abs=5)
    pattern = r"es\.txt: the sides drift apart.*line [45]\d to line 39\d"
    assert re.search(pattern, aligned.warnings[0])
    assert bitext.source.get_location(200) == f"line {202 if side else 200}"


def test_fixed_pairing_is_never_shifted(english, spanish):
    aligned = align_with_fixed_pairing((english[1:], spanish[:-1]))
    assert (aligned.warnings, len(aligned.pairs)) == ((), len(english) - 1)


def test_fixed_pairing_without_pairs_is_skipped_with_a_warning(english, spanish):
    aligned = align_with_fixed_pairing((["The house.", ""], ["", "Sí."]), (english, spanish))
    assert set(aligned.pairs.bitext_ids) == {1}
    assert "no pair to learn from (a side is empty: 2)" in aligned.warnings[0]


def test_mismatched_span_is_dropped_and_located(align, english, spanish, write_lines):
    english, spanish = join_randomly(english), join_randomly(spanish)
    spanish[100:160] = spanish[300:360]
    aligned = align(english, write_lines("es.txt", spanish))
    dropped = set(range(len(english))) - set(aligned.pairs.segment_ids.tolist())
    assert len(dropped ^ set(range(100, 160))) <= 6
    assert aligned.skipped == {MISMATCHED: len(dropped)}
    assert f"left out: line {min(dropped) + 1} to line {max(dropped) + 1}." in aligned.warnings[0]


@pytest.mark.parametrize("join", [list, join_randomly])
@pytest.mark.parametrize("start", [0, 100])
def test_mostly_mismatched_bitext_is_refused(align, english, spanish, write_lines, start, join):
    english, spanish = join(english), join(spanish)
    spanish[start:] = random.Random(1).sample(spanish[start:], len(spanish) - start)
    with pytest.raises(InputError, match=r"es\.txt: from about line \d+ on") as error:
        align(english, write_lines("es.txt", spanish))
    assert int(re.search(r"line (\d+)", str(error.value))[1]) == pytest.approx(start, abs=30)


@pytest.mark.parametrize(
    ("directory", "lines", "flawed"),
    [
        ("mafand/en-tn", slice(1000), [301, 701]),
        ("tico19/en-fr", slice(1500), [651, 701]),
        ("mafand/en-zu", slice(3500, 4500), [520, 590]),
    ],
)
def test_real_flaws_are_repaired_or_dropped(align, shared, directory, lines, flawed):
    paths = [shared / f"bitext/{directory}/{code}.txt.gz" for code in ("en", directory[-2:])]
    sources, targets = (list(read_lines(path))[lines] for path in paths)
    aligned = align(sources, targets)
    for index in flawed:
        assert index in aligned.reports[0].moved or index not in aligned.pairs.segment_ids
    assert len(aligned.pairs) > 0.75 * len(sources)
