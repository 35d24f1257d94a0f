import random
import textwrap
from itertools import pairwise

import pytest

from tagferry.tokenization.rules import ORDINAL, TokenizerRules
from tagferry.tokenization.tokenizer import Tokenizer

TOKENIZER = Tokenizer(TokenizerRules(abbreviations=frozenset({"dr."})))
PARAGRAPH = [
    "The committee met in Lagos on Monday and heard Dr. Bello speak about Northern Nigeria.",
    "He said that Kano State had planted 12 000 trees since March, when Governor Yusuf came.",
    "Nobody from Abuja attended.",
    "Will the Federal Government pay for them?",
]


def segment(text, tokenizer=TOKENIZER):
    words, (starts, ends) = tokenizer.tokenize_text(text)
    return [text[starts[first] : ends[limit - 1]] for first, limit in pairwise(words.offsets)]


@pytest.mark.parametrize("space", [" ", "\n", "\r\n", "\r", "\u2028"])
@pytest.mark.parametrize(
    "expected",
    [
        ["It rained.", "Did it?", "Yes!"],
        ["Ask Dr. Bello or J. K. Eze of the U.S. Army.", "Now."],
        ["Am 3. des Monats, bzw. danach.", "Gut."],
        ['"Why?" she said.', '"Go."', "(He went.)", "Well... maybe."],
        ["no capitals here.", "none at all"],
        ["ის აქ არ.", "მე ვარ."],
        ["वह आया।", "ሰላም ነው።", "هل أنت؟", "نعم"],
        ["እሱ በላ፡፡", "እሷ ጠጣች::", "ሄዱ፡፡"],
        ["Ποιος ήρθε;", "Τι θέλει\u037e", "Γιατί; ρώτησε."],
        ["Նա եկավ։", "Ես գնացի:", "Ինչո՞ւ"],
        ["वह गया|", "मैं आया|"],
        [
            "He came; She left: Why a|",
        ],
    ],
)
def test_sentences_end_at_stops_regardless_of_line_breaks(expected, space):
    expected = [sentence.replace(" ", space) for sentence in expected]
    assert segment(space.join(expected)) == expected


@pytest.mark.parametrize("blank", ["\n\n", "\r\n\r\n", "\r\r", " \n \t\n\n "])
def test_blank_line_ends_a_sentence(blank):
    assert segment(blank.join(["", "Title", "Dr.", "and", ""])) == ["Title", "Dr.", "and"]


@pytest.mark.parametrize(
    "expected", [["« Viens ici ! »", "Il vint."], ["མི་ཚོ ཡོང །", "ཁྱི ཉལ། །", "ཆུ"]]
)
def test_spaced_closing_punctuation_stays_with_its_sentence(expected):
    assert segment(" ".join(expected)) == expected


@pytest.mark.parametrize("expected", [["他说：“好。”", "我们走！", "好吗"], ["እሱ፡በላ።", "እሷ፡ጠጣች።"]])
def test_non_ascii_stops_need_no_space(expected):
    assert segment("".join(expected)) == expected


def test_stop_listed_in_letters_ends_no_sentence():
    assert segment("Ka! Xo.", Tokenizer(TokenizerRules("!"))) == ["Ka! Xo."]


def test_split_abbreviations_end_no_sentence():
    tokenizer = Tokenizer(TokenizerRules(split_abbreviations=frozenset({"hr.", ORDINAL})))
    words = tokenizer.tokenize_text("Hr. Weber kam am 3. Mai.").words
    assert words.to_sentences() == [["Hr", ".", "Weber", "kam", "am", "3", ".", "Mai", "."]]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "expected",
    [
        ["Kano plants trees", PARAGRAPH[0]],
        ["Governor opens market", "By Ali Bello", PARAGRAPH[1]],
        ["Rain Floods Market", "Traders left."],
        ["ዝናብ ዘነበ", "ትናንት በከተማው ውስጥ ብዙ ዝናብ ዘንቦ ነበር።"],
        ["今日新闻", "昨天下午城里下了一场很大的雨。"],
        ["Buy these:", "1. Rice", "2. Dried fish", "• Salt"],
        [" ".join(["word"] * 50), "Next."],
    ],
)
def test_headline_or_list_item_is_a_sentence(expected, ending):
    assert segment(ending.join(expected)) == expected


@pytest.mark.parametrize("width", range(28, 100, 3))
def test_hard_wrapping_changes_no_sentence(width):
    text = textwrap.fill(" ".join(PARAGRAPH), width)
    assert [sentence.replace("\n", " ") for sentence in segment(text)] == PARAGRAPH


@pytest.mark.parametrize(
    "text", ["They went to\nLagos and stayed there for a year.", "Dear Ali,\nI am well."]
)
def test_incomplete_line_is_no_headline(text):
    assert segment(text) == [text]


def test_tokenize_lines_gives_one_sentence_per_line():
    words = TOKENIZER.tokenize_lines("\nOne. Two\u2028three.\r\n\r\n好。好").words
    assert words.to_sentences() == [[], ["One", ".", "Two", "three", "."], [], ["好", "。", "好"]]


@pytest.mark.parametrize("unit", ["a.", ".", ")", '."', "。", "A.", "。$", "α;", "a\n"])
def test_long_repetition_does_not_stall(unit):
    text = f"{unit * 30_000} B"
    assert "".join("".join(segment(text)).split()) == "".join(text.split())


def generate_text(rng, piece_count):
    pieces = [
        *["Word", "word", "of", "Longer", "yes"] * 3,
        "end.",
        "Dr.",
        "1.",
        "»",
        "'a",
        "b'",
        "好。好",
    ]
    spaces = [" "] * 8 + ["\n"] * 3 + ["\n\n", " \n "]
    return "".join(rng.choice(pieces) + rng.choice(spaces) for _ in range(piece_count))


@pytest.mark.parametrize("lines_per_read", [1, 3, 200])
def test_cutting_a_stream_changes_no_sentence(lines_per_read):
    text = generate_text(random.Random(lines_per_read), 4000)
    lines = text.splitlines(keepends=True)
    blocks, pending = [], ""
    for start in range(0, len(lines), lines_per_read):
        seen = len(pending)
        pending += "".join(lines[start : start + lines_per_read])
        end = TOKENIZER.find_block_end(pending, seen)
        blocks.append(pending[:end])
        pending = pending[end:]
    assert sum(map(bool, blocks)) > len(blocks) / 4
    sentences = [
        sentence
        for block in [*blocks, pending]
        for sentence in TOKENIZER.tokenize_text(block).words.to_sentences()
    ]
    assert sentences == TOKENIZER.tokenize_text(text).words.to_sentences()


def test_scan_texts_equals_a_scan_of_each_text():
    rng = random.Random(0)
    texts = [rng.choice(["", " "]) + generate_text(rng, rng.randrange(12)) for _ in range(200)]
    batch, firsts = TOKENIZER.scan_texts(texts)
    for text, (first, limit) in zip(texts, pairwise(firsts), strict=True):
        scan, offsets = TOKENIZER.scan_text(text), batch.offsets[first : limit + 1]
        assert scan.offsets.tolist() == (offsets - offsets[0]).tolist()
        for name in ("ids", "starts", "ends"):
            assert (getattr(scan, name) == getattr(batch, name)[offsets[0] : offsets[-1]]).all()
    assert TOKENIZER.scan_texts([])[1].tolist() == [0]
