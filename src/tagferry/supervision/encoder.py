"""A multilingual encoder, which turns words in context into vectors. Needs the `teacher` extra."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tagferry.core.arrays import FloatArray, lengths_to_offsets
from tagferry.errors import InputError, require_extra
from tagferry.formats.files import StrPath

with require_extra("teacher"):
    import torch
    import transformers

_BATCH_WORD_COUNT = 600
_POOLED_LAYER_COUNT = 3
_MAX_POSITIONS = 512
_EXAMPLE = "FacebookAI/xlm-roberta-base"
_MODEL_ERRORS = AttributeError, IndexError, OSError, RuntimeError, TypeError, ValueError
logger = logging.getLogger(__name__)


class Encoder:
    """The first two thirds of a transformer's layers, the last of which encode the most syntax.

    Of an encoder-decoder model, only the encoder is used.
    """

    def __init__(self, name: StrPath) -> None:
        name = os.fspath(name)
        try:
            with _suppress_transformers_output():
                config = transformers.AutoConfig.from_pretrained(name)
                config.num_hidden_layers = max(1, config.num_hidden_layers * 2 // 3)
                self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
                model = transformers.AutoModel.from_pretrained(name, config=config)
        except _MODEL_ERRORS as error:
            is_local = Path(name).is_dir()
            where = "in that directory" if is_local else "as a directory or on Hugging Face"
            raise _create_error(name, f"no encoder was found {where}", error) from error
        # bfloat16 is three times as fast with these instructions, and far slower without them.
        has_bfloat16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
        encoder = model.get_encoder() if config.is_encoder_decoder else model
        self._model = encoder.to(torch.bfloat16 if has_bfloat16 else torch.float32).eval()
        positions = getattr(config, "max_position_embeddings", _MAX_POSITIONS)
        self._max_length = min(_MAX_POSITIONS, positions) - 2
        try:
            self._hidden_size = self._encode_batch([["a", "trial"], ["b"]])[0].shape[1]
        except _MODEL_ERRORS as error:
            raise _create_error(name, "this model cannot encode words", error) from error

    def encode(self, sentences: Sequence[Sequence[str]]) -> FloatArray:
        """Return each word's mean subword vector, or zeros if the word was truncated."""
        lengths = np.array([len(words) for words in sentences])
        offsets = lengths_to_offsets(lengths)
        vectors = np.zeros((offsets[-1], self._hidden_size), np.float32)
        # Sentences of similar length share a batch, so that little of it is padding.
        order = np.argsort([len(" ".join(words)) for words in sentences], kind="stable")
        batch_ids = np.cumsum(lengths[order]) // _BATCH_WORD_COUNT
        done = 0
        for batch in np.split(order, np.flatnonzero(np.diff(batch_ids)) + 1):
            encoded = self._encode_batch([sentences[index] for index in batch.tolist()])
            for index, rows in zip(batch, encoded, strict=True):
                vectors[offsets[index] : offsets[index + 1]] = rows
            done += int(lengths[batch].sum())
            logger.info("Encoding with the teacher", extra={"done": done, "total": len(vectors)})
        return vectors

    def _encode_batch(self, sentences: list[Sequence[str]]) -> list[FloatArray]:
        subwords = self._tokenizer(
            sentences,
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=self._max_length,
            return_token_type_ids=False,
            return_tensors="pt",
        )
        with torch.inference_mode():
            layers = self._model(**subwords, output_hidden_states=True).hidden_states
            states = torch.stack(layers[-_POOLED_LAYER_COUNT:]).float().mean(dim=0).numpy()
        vectors = []
        for index, words in enumerate(sentences):
            word_ids = np.array([-1 if word is None else word for word in subwords.word_ids(index)])
            pooling = (np.arange(len(words))[:, None] == word_ids).astype(np.float32)
            pooling /= np.maximum(pooling.sum(axis=1, keepdims=True), 1)
            vectors.append(pooling @ states[index])
        return vectors


def _create_error(name: str, problem: str, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0]
    return InputError(
        f"`teacher` is {name!r}, and {problem} ({cause}). Give a text encoder, such as {_EXAMPLE}."
    )


@contextmanager
def _suppress_transformers_output() -> Iterator[None]:
    """Keep transformers from reporting the layers that are omitted on purpose."""
    settings = transformers.utils.logging
    verbosity, has_progress_bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if has_progress_bars:
            settings.enable_progress_bar()
