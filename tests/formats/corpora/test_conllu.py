import random

import pytest

from tagferry.core.corpus import CONTINUED
from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.corpora import conllu
from tagferry.formats.corpora.conllu import reader
from tagferry.formats.read import read_gold


def format_row(number, form, tag="_", misc="_"):
    return f"{number}\t{form}\tlemma\t{tag}\tx\t_\t0\troot\t_\t{misc}\n"


def format_document(tags, misc=("_", "SpaceAfter=No", "_")):
    return (
        "# newdoc\n# text = das São Paulo\n"
        + format_row("1-2", "das")
        + format_row(1, "de", tags[0], misc[0])
        + format_row(2, "as", tags[1], misc[1])
        + format_row("2.1", "elided", "VERB")
        + "\n\n"
        + format_row(1, "São Paulo", tags[2], misc[2])
    )


def test_ranges_and_empty_nodes_are_not_words(tmp_path):
    (tmp_path / "a").write_text(format_document(["ADP", "_", "PROPN"]), "utf-8")
    gold = read_gold(tmp_path / "a")
    assert gold.words == [["de", "as"], ["São Paulo"]]
    assert gold.tag_masks == [[UPOS.to_mask(["ADP"]), UPOS.full_mask], [UPOS.to_mask(["PROPN"])]]
    assert gold.segments == ["das São Paulo", "São Paulo"]
    assert gold.locations == ["line 4", "line 9"]


@pytest.mark.parametrize("block_line_count", [1, 2, 3, 1000])
def test_sentences_keep_their_comments_and_layers(monkeypatch, block_line_count):
    monkeypatch.setattr(reader, "_BLOCK_LINE_COUNT", block_line_count)
    text = "# text =\n\n# a = b\n \n" + format_document(
        ["ADP", "_", "_"], ["Gloss=of", "Allowed=X", "_"]
    )
    text += format_row("1-2", "cut") + format_row(1, "again") + "\n# text = last\n"
    sentences = list(conllu.read_sentences(text.splitlines(), "a"))
    assert [sentence.text for sentence in sentences] == ["", "das São Paulo", None, None, "last"]
    assert [" ".join(s.words) for s in sentences] == ["", "de as", "São Paulo", "again", ""]
    sentence = sentences[1]
    assert (sentence.lines, sentence.labels) == ([8, 9], ["ADP", "X"])
    assert (sentence.glosses, sentence.xpos) == (["of", ""], ["x", "x"])
    assert (sentence.surfaces, sentences[3].surfaces) == (["das", CONTINUED], [""])


def test_own_labels_unlabeled_words_and_comments_are_written():
    tagset = TagSet.from_mapping({"n": "NOUN", "ideo": None})
    sentences = [([], []), (["a", "b", "c"], [1, 2, 0])]
    assert "".join(conllu.format_allowed(sentences, tagset, [["# x"], ["# skipped = 3"]])) == (
        "# sent_id = 1\n# text = a b c\n# skipped = 3\n"
        "1\ta\t_\tNOUN\tn\t_\t_\t_\t_\tAllowed=n\n"
        "2\tb\t_\t_\tideo\t_\t_\t_\t_\tAllowed=ideo\n"
        "3\tc\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
    )


@pytest.mark.parametrize("seed", range(5))
def test_allowed_tags_survive_a_round_trip(tmp_path, seed):
    rng = random.Random(seed)
    forms = ["ẹ́", "#", "_", "10 000", '"', "Allowed=X", "世界"]
    words = [rng.choices(forms, k=rng.randint(1, 8)) for _ in range(30)]
    masks = [
        [UPOS.to_mask(rng.sample(UPOS.labels, rng.choice([1, 2, 17]))) for _ in s] for s in words
    ]
    text = "".join(conllu.format_allowed(zip(words, masks, strict=True)))
    (tmp_path / "a").write_text(text, "utf-8")
    gold = read_gold(tmp_path / "a")
    assert (gold.words, gold.tag_masks) == (words, masks)


def test_upos_is_written_only_where_one_tag_is_left():
    masks = [UPOS.to_mask(["DET"]), UPOS.to_mask(["VERB", "NOUN"])]
    assert list(conllu.format_allowed([([], []), (["a", "run"], masks)])) == [
        "# sent_id = 1\n# text = a run\n"
        "1\ta\t_\tDET\t_\t_\t_\t_\t_\tAllowed=DET\n"
        "2\trun\t_\t_\t_\t_\t_\t_\t_\tAllowed=NOUN,VERB\n\n"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            format_row(1, "a", "DET") + format_row(2, "b", "NUON"),
            "a:2: 'NUON' is not a tag. Did you mean NOUN",
        ),
        (format_row(1, "a", "_", "Allowed=DET,VREB"), "a:1: 'VREB' is not a tag"),
        (format_row(1, "a", "DET") + format_row("two", "b"), "a:2: 'two' is not a word number"),
        (format_row(1, "a"), "no word in it has a tag"),
    ],
)
def test_invalid_gold_is_reported_with_its_line(tmp_path, text, message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(InputError, match=message):
        read_gold(tmp_path / "a")
