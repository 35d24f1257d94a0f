"""The teacher's encoder, on tiny models with random weights."""

import json
import string
import subprocess
import sys

import numpy as np
import pytest

import tagferry
lazy from tagferry.supervision.encoder import Encoder

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
SENTENCES = [["Mi", "hermana", "vive", "en", "una", "casa", "."]]
LETTERS = [*string.ascii_lowercase, *string.punctuation]
SUBWORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{x}" for x in LETTERS)]
BERT_SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 16,
}


def save_model(directory, config):
    """Save a model with a tokenizer whose subwords are single letters."""
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(directory)
    vocabulary = {subword: index for index, subword in enumerate(SUBWORDS)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(directory)
    return directory


@pytest.fixture(scope="module")
def bert_directory(tmp_path_factory):
    config = transformers.BertConfig(
        vocab_size=len(SUBWORDS), max_position_embeddings=64, **BERT_SIZES
    )
    return save_model(tmp_path_factory.mktemp("teacher"), config)


def test_word_vectors_do_not_depend_on_the_batch(bert_directory):
    encoder, sentences = Encoder(bert_directory), [["a", "longer", "one"], ["ab"], ["word"] * 30]
    batched = encoder.encode(sentences)
    separate = np.vstack([encoder.encode([words]) for words in sentences])
    assert batched == pytest.approx(separate, abs=0.05)
    # 60 subwords fit, and each word of the last sentence has four.
    assert batched.any(axis=1).tolist() == [True] * (4 + 15) + [False] * 15


@pytest.mark.parametrize(
    ("model_type", "sizes"),
    [
        ("t5", {"d_kv": 8, "d_ff": 16, "num_layers": 3, "num_heads": 2}),
        ("m2m_100", {"encoder_layers": 3, "decoder_layers": 1, "encoder_ffn_dim": 16}),
    ],
)
def test_encoder_decoder_model_uses_its_encoder(tmp_path, model_type, sizes):
    config = transformers.AutoConfig.for_model(
        model_type, vocab_size=len(SUBWORDS), d_model=16, **sizes
    )
    vectors = Encoder(save_model(tmp_path, config)).encode(SENTENCES)
    assert vectors.shape == (7, 16)
    assert len(np.unique(vectors, axis=0)) == 7


def test_random_teacher_changes_no_tag_and_tagging_needs_no_torch(
    bert_directory, example_options, example_tagger, tmp_path
):
    tagger = tagferry.build(**example_options, teacher=bert_directory, output=tmp_path / "model")
    assert tagger.info["summary"]["teacher_trust"] == 0
    assert tagger.predict(SENTENCES) == example_tagger.predict(SENTENCES)
    assert bert_directory.name not in json.dumps(tagger.info)
    script = "import sys, tagferry as t; t.load(sys.argv[1]).tag('a'); exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "model"]).returncode == 0


def test_directory_without_a_model_is_rejected(example_options, tmp_path):
    with pytest.raises(tagferry.InputError, match="no encoder was found in that directory"):
        tagferry.build(**example_options, teacher=tmp_path)


def test_image_model_is_rejected(tmp_path):
    config = transformers.ViTConfig(image_size=8, patch_size=4, **BERT_SIZES)
    with pytest.raises(tagferry.InputError, match="this model cannot encode words"):
        Encoder(save_model(tmp_path, config))
