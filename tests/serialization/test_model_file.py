"""Saving, loading and validating model files."""

import io
import json
import multiprocessing
import os
import pickle
import random
import re
import zipfile
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import tagferry
from tagferry.errors import ModelError, OutputError

SENTENCES = [["Mi", "hermana", "compra", "pan", "."], ["Ñandúes", "3,5"]]


@pytest.fixture
def path(example_tagger, tmp_path):
    example_tagger.save(tmp_path / "es.model")
    return tmp_path / "es.model"


def compute_marginals(tagger):
    return np.vstack(tagger.predict_marginals(SENTENCES)).tolist()


def rewrite_archive(path, *, metadata=(), **arrays):
    with np.load(path) as archive:
        header = json.loads(archive["metadata"].tobytes()) | dict(metadata)
        arrays = {**archive, **arrays, "metadata": np.frombuffer(json.dumps(header).encode(), "u1")}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def test_round_trip_preserves_the_tagger(example_tagger, path):
    loaded = tagferry.load(path)
    assert (compute_marginals(loaded), loaded.info) == (
        compute_marginals(example_tagger),
        example_tagger.info,
    )
    assert loaded.tokenizer.rules == example_tagger.tokenizer.rules


def test_file_holds_no_pickle_path_or_sentence(path, examples):
    with np.load(path, allow_pickle=False) as archive:
        content = b"".join(archive[name].tobytes() for name in archive.files)
    lines = [(examples / name).read_text("utf-8").splitlines()[0] for name in ("en.txt", "es.txt")]
    for private in [str(examples), "es.txt", "es.tsv", path.name, *(line[:16] for line in lines)]:
        assert not any(private.encode(code) in content for code in ("utf-8", "utf-32-le"))


def test_bit_flips_are_rejected_or_harmless(example_tagger, path):
    content, generator, rejected_count = path.read_bytes(), random.Random(0), 0
    # The ends hold the archive's own headers, which no checksum covers.
    offsets = [*range(0, 200, 3), *range(-900, 0, 3), *generator.sample(range(len(content)), 100)]
    for offset in offsets:
        damaged = bytearray(content)
        damaged[offset] ^= 1 << generator.randrange(8)
        path.write_bytes(damaged)
        try:
            loaded = tagferry.load(path)
        except ModelError as error:
            rejected_count += path.name in str(error)
        else:
            assert (compute_marginals(loaded), loaded.info) == (
                compute_marginals(example_tagger),
                example_tagger.info,
            )
    assert rejected_count > 100


@pytest.mark.parametrize("size", [4, 100, 20_000, -1])
def test_truncated_file_is_rejected(path, size):
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(ModelError, match=r"es\.model is damaged or truncated"):
        tagferry.load(path)


def test_foreign_file_is_rejected(path):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("a.txt", "a")
    for content in b"", b"casa\tNOUN\n", pickle.dumps({"a": 1}), other.getvalue():
        path.write_bytes(content)
        with pytest.raises(ModelError, match=r"es\.model is not a tagferry model"):
            tagferry.load(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metadata": {"version": 999}}, "has format version 999.*Upgrade"),
        ({"metadata": {"format": "another"}}, "is not a tagferry model"),
        ({"metadata": {"scale": float("nan")}}, "is damaged.*scale"),
        ({"metadata": {"gloss_languages": ["hf://a/b"]}}, "is damaged.*no packaged model"),
        ({"weights": np.array([{}], object)}, "is damaged"),
        ({"weights": np.zeros((8, 17), np.int8)}, "is damaged"),
    ],
)
def test_newer_or_invalid_file_is_rejected(path, changes, message):
    rewrite_archive(path, **changes)
    with pytest.raises(ModelError, match=rf"es\.model {message}"):
        tagferry.load(path)


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        ("transitions", lambda array: array * np.float32("nan"), "not a number"),
        ("transitions", lambda array: array + np.float32("inf"), "out of range"),
        ("weights", lambda array: array * np.float32("nan"), "weights has type float32"),
        ("gloss_labels", lambda array: array * np.float32("nan"), "not a probability"),
        ("features_keys", np.flip, "features_keys is not sorted"),
        ("vocabulary_keys", np.flip, "vocabulary_keys is not sorted"),
        ("dictionary_keys", np.zeros_like, "dictionary_keys is not sorted"),
    ],
)
def test_invalid_array_is_rejected(path, name, corrupt, message):
    with np.load(path) as archive:
        array = corrupt(archive[name])
    rewrite_archive(path, **{name: array})
    with pytest.raises(ModelError, match=message):
        tagferry.load(path)


def test_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=re.escape("none.model")):
        tagferry.load(tmp_path / "none.model")


@pytest.mark.parametrize(
    ("failure", "expected_error"),
    [(OSError(28, "No space left"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_failed_write_preserves_the_old_file(path, monkeypatch, failure, expected_error):
    def raise_failure(_):
        raise failure

    old = path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_failure)
    with pytest.raises(expected_error):
        tagferry.load("en").save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (old, [path])


def test_tagger_can_be_sent_to_a_process_pool(example_tagger):
    expected = example_tagger.predict(SENTENCES)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(example_tagger.predict, SENTENCES).result() == expected
