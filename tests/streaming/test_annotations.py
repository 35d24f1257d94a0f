"""Own tag sets, multiword tokens, existing tags and glosses in the output of `tag_files`."""

import json
from dataclasses import replace

import pytest

import tagferry
from tagferry.core.corpus import GLOSS_LAYER


def format_sentence(*words):
    rows = (f"{n}\t{w}\t_\t{u}\t{x}\t_\t_\t_\t_\t{m}\n" for n, (w, u, x, m) in enumerate(words, 1))
    return f"{''.join(rows)}\n"


def read_columns(conllu, *columns):
    rows = (line.split("\t") for line in conllu.splitlines() if "\t" in line)
    return [tuple(row[column] for column in columns) for row in rows]


def test_multiword_token_gets_a_range_line(tag_contents, own_tagger):
    output = tag_contents("gosto das casas\ndas.", model=own_tagger, input_format="lines")
    first, second, _ = output.split("\n\n")
    assert first == (
        "# sent_id = 1\n# text = gosto das casas\n"
        "1\tgosto\t_\tVERB\tv\t_\t_\t_\t_\t_\n"
        "2-3\tdas\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "2\tde\t_\tADP\tprep\t_\t_\t_\t_\t_\n"
        "3\tas\t_\tDET\tart\t_\t_\t_\t_\t_\n"
        "4\tcasas\t_\tNOUN\tn\t_\t_\t_\t_\t_"
    )
    assert "# text = das.\n" in second
    assert read_columns(second, 0, 9) == [("1-2", "SpaceAfter=No"), *((n, "_") for n in "123")]


def test_words_of_a_multiword_token_have_its_offsets(tag_contents, own_tagger):
    output = tag_contents(" das zás", model=own_tagger, output_format="jsonl")
    assert json.loads(output)["words"] == [
        {"text": "de", "start": 1, "end": 4, "tag": "prep", "upos": "ADP"},
        {"text": "as", "start": 1, "end": 4, "tag": "art", "upos": "DET"},
        {"text": "zás", "start": 5, "end": 8, "tag": "ideo", "upos": None},
    ]
    assert own_tagger.tag(" das") == [[("de", 1, 4, "prep"), ("as", 1, 4, "art")]]


def test_word_with_a_space_keeps_its_span(tag_contents):
    words = ["học sinh", "đi", "bệnh viện", "."]
    tagger = tagferry.build(
        gold=[[list(zip(words, ["NOUN", "VERB", "NOUN", "PUNCT"], strict=True))] * 30]
    )
    output = tag_contents("học\n sinh đi", model=tagger, offsets=True)
    assert "# text = học sinh đi\n" in output
    assert read_columns(output, 1, 9) == [
        ("học sinh", "TokenRange=0:9"),
        ("đi", "TokenRange=10:12"),
    ]


def test_own_labels_replace_xpos_and_upos(tag_contents, own_tagger):
    text = format_sentence(("casas", "X", "old", "_"), ("zás", "INTJ", "_", "_"))
    output = tag_contents(text, model=own_tagger)
    assert read_columns(output, 3, 4) == [("NOUN", "n"), ("INTJ", "ideo")]


def test_kept_tags_constrain_their_neighbors(tag_contents, english):
    candidates = [[("that", "_"), ("works", tag)] for tag in ("VERB", "NOUN")]
    candidates += [[("to", "_"), ("work", tag)] for tag in ("VERB", "NOUN")]
    text = "".join(format_sentence(*((w, u, "_", "_") for w, u in words)) for words in candidates)
    tags = [tag for [tag] in read_columns(tag_contents(text, keep_tags=True), 3)]
    assert tags[1::2] == ["VERB", "NOUN"] * 2
    assert tags[4::2] == ["PART", "ADP"]


def test_only_blanks_are_filled_and_get_a_confidence(tag_contents):
    words = (
        ("The", "IDEO", "_", "Confidence=1"),
        ("dog", "_", "NN", "Allowed=ADJ"),
        (".", "X", "_", "_"),
    )
    output = tag_contents(format_sentence(*words), keep_tags=True, confidence=True)
    assert read_columns(output, 3, 4, 9) == [
        ("IDEO", "_", "Confidence=1"),
        ("ADJ", "NN", "Allowed=ADJ|Confidence=1.000"),
        ("X", "_", "_"),
    ]


def test_kept_upos_limits_the_own_label_and_the_reverse(tag_contents, own_tagger):
    words = ("casas", "VERB", "_", "_"), ("casas", "_", "art", "_"), ("casas", "_", "unknown", "_")
    output = tag_contents(format_sentence(*words), model=own_tagger, keep_tags=True)
    assert read_columns(output, 3, 4) == [("VERB", "v"), ("DET", "art"), ("NOUN", "unknown")]


@pytest.mark.parametrize("output_format", ["conllu", "slash"])
def test_glosses_reach_the_tagger(tag_contents, english, monkeypatch, output_format):
    glosses, predict_corpus = [], english.predict_corpus

    def record_glosses(corpus, allowed=None):
        glosses.extend(corpus.get_layer(GLOSS_LAYER).to_list())
        return predict_corpus(replace(corpus, layers={}), allowed)

    monkeypatch.setattr(english, "predict_corpus", record_glosses)
    text = format_sentence(("a", "_", "_", "SpaceAfter=No|Gloss=go:PST"), ("b", "_", "_", "_"))
    tag_contents(text, output_format=output_format)
    assert glosses == ["go:PST", ""]
