import gc
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tagferry
from tagferry.formats import text_columns

WORDS, TAGS = ["El", "gato", "duerme", "."], ["DET", "NOUN", "VERB", "PUNCT"]
TEXTS = ["El gato duerme. La casa.", "", None, " Hola\n", "El gato"]


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_sentence_is_any_sequence_of_words(example_tagger, kind):
    assert example_tagger.predict(map(kind, [WORDS, [], WORDS])) == [TAGS, [], TAGS]


@pytest.mark.parametrize(
    "sentences",
    ["El gato", WORDS, np.array(WORDS), [{"tokens": WORDS}], [set(WORDS)], [["El", None]], [1.5]],
)
def test_other_values_than_sentences_are_refused(example_tagger, sentences):
    for method in example_tagger.predict, example_tagger.predict_marginals:
        with pytest.raises(tagferry.InputError, match="each sentence must be a list"):
            method(sentences)
    assert example_tagger.predict([WORDS]) == [TAGS]


def test_knows_refuses_a_single_string(example_tagger):
    assert example_tagger.knows(["GATO", "xqz"]).tolist() == [True, False]
    with pytest.raises(tagferry.InputError, match="list of words"):
        example_tagger.knows("gato")


def test_build_refuses_records_in_place_of_sentences(example_options):
    with pytest.raises(tagferry.InputError, match=r"item 1: \{'tokens'"):
        tagferry.build(**example_options, text=[[{"tokens": WORDS}]])


def tag_each(tagger, texts):
    return [None if text is None else tagger.tag(text) for text in texts]


def convert_to_dicts(results):
    return [r and [[word._asdict() for word in sentence] for sentence in r] for r in results]


def test_word_is_an_ordinary_named_tuple(example_tagger):
    [[word, _]] = example_tagger.tag(" " * 2000 + "El gato")
    assert type(word) is tagferry.Word
    assert {word} == {("El", 2000, 2002, "DET")} == {pickle.loads(pickle.dumps(word))}


def test_results_leak_no_references(example_tagger):
    def count_references():
        example_tagger.tag_texts(TEXTS * 50, confidence=True), example_tagger.predict([WORDS] * 50)
        example_tagger.tag("El gato " * 1000)
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(example_tagger.tag("gato")[0][0].text)

    count_references()
    (blocks, references), (later_blocks, later_references) = count_references(), count_references()
    assert later_blocks - blocks < 40
    assert later_references == references


def test_threads_share_a_tagger(example_tagger, examples):
    lines = (examples / "es.txt").read_text("utf-8").splitlines()
    shared = pickle.loads(pickle.dumps(example_tagger))
    with ThreadPoolExecutor(4) as pool:
        tagged = pool.map(shared.tag, lines)
        predicted = pool.map(lambda line: shared.predict([line.split()])[0], lines)
    assert list(tagged) == tag_each(example_tagger, lines)
    assert list(predicted) == example_tagger.predict(map(str.split, lines))


@pytest.mark.parametrize("batch_length", [1, 30, 10_000])
def test_tag_texts_gives_what_tag_gives(example_tagger, monkeypatch, batch_length):
    monkeypatch.setattr(text_columns, "_BATCH_LENGTH", batch_length)
    assert example_tagger.tag_texts(iter(TEXTS)) == tag_each(example_tagger, TEXTS)
    assert example_tagger.tag_texts([]) == []
    assert example_tagger.tag_texts([float("nan")]) == [None]


def test_confidence_is_the_marginal_of_the_tag(example_tagger):
    [[words]] = example_tagger.tag_texts(["El gato duerme."], confidence=True)
    [marginals] = example_tagger.predict_marginals([WORDS])
    assert [word[:4] for word in words] == example_tagger.tag("El gato duerme.")[0]
    expected = marginals[range(4), list(map(example_tagger.tags.index, TAGS))]
    assert [word.confidence for word in words] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("texts", ["El gato", [WORDS], ["a", 1], {"text": ["a"]}, Path("a"), None])
def test_other_values_than_texts_are_refused(example_tagger, texts):
    with pytest.raises(tagferry.InputError, match="`texts` must"):
        example_tagger.tag_texts(texts)


@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
def test_pandas_column_is_saved_as_parquet(example_tagger, tmp_path, dtype):
    pd, pq = pytest.importorskip("pandas"), pytest.importorskip("pyarrow.parquet")
    frame = pd.DataFrame({"text": pd.Series(TEXTS, [9, 7, 7, 1, 0], dtype)})
    frame["words"] = example_tagger.tag_texts(frame["text"])
    frame.to_parquet(tmp_path / "a.parquet")
    expected = convert_to_dicts(tag_each(example_tagger, TEXTS))
    assert pq.read_table(tmp_path / "a.parquet")["words"].to_pylist() == expected
    assert pd.read_parquet(tmp_path / "a.parquet")["words"][9][0][1]["text"] == "gato"
    with pytest.raises(tagferry.InputError, match="one column"):
        example_tagger.tag_texts(frame)


def test_polars_column_is_saved_as_parquet(example_tagger, tmp_path):
    pl, _ = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    frame = pl.DataFrame({"text": TEXTS})
    frame = frame.with_columns(words=example_tagger.tag_texts(frame["text"]))
    frame.write_parquet(tmp_path / "a.parquet")
    expected = convert_to_dicts(tag_each(example_tagger, TEXTS))
    assert pl.read_parquet(tmp_path / "a.parquet")["words"].to_list() == expected


@pytest.mark.parametrize("texts", [TEXTS, [], [None]])
def test_arrow_column_has_one_type_whatever_it_holds(example_tagger, texts):
    pa = pytest.importorskip("pyarrow")
    expected = pa.array(example_tagger.tag_texts(texts, confidence=True))
    assert expected.type.value_type.value_type.names == [
        "text",
        "start",
        "end",
        "tag",
        "confidence",
    ]
    array = pa.array(texts, pa.string())
    assert example_tagger.tag_texts(array, confidence=True) == expected
    chunked = example_tagger.tag_texts(pa.chunked_array([array, array]), confidence=True)
    assert chunked == pa.chunked_array([expected, expected])


def test_datasets_map_in_processes(example_tagger, tmp_path):
    datasets = pytest.importorskip("datasets")
    tagged = datasets.Dataset.from_dict({"text": ["", None, *TEXTS]}).map(
        lambda batch: {"words": example_tagger.tag_texts(batch["text"])},
        batched=True,
        batch_size=2,
        num_proc=2,
    )
    assert list(tagged["words"]) == convert_to_dicts(tag_each(example_tagger, ["", None, *TEXTS]))
    assert tagged.to_parquet(tmp_path / "a.parquet")
