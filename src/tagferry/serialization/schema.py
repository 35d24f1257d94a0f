"""The schema of the current model format: the JSON header, and the arrays beside it.

Kernels check no bounds, so everything that they index with is validated here.
"""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
import numpy as np

from tagferry.core.tagset import UPOS, TagSet
from tagferry.models.lexicon import VOCABULARY_COLUMN_COUNT, count_dictionary_columns
from tagferry.models.templates import SLOT_COUNT, Attribute
from tagferry.serialization.archive import Arrays
from tagferry.serialization.packaged import PACKAGED_MODELS
from tagferry.tokenization.rules import TokenizerRules

FORMAT_VERSION = 2
_MAX_SCORE = 80.0
"""The largest transition score whose exponential is finite in float32, with a margin."""


class InputInfo(TypedDict):
    """What a model records of one input."""

    role: str
    size: int
    sha256: str


class BuildInfo(TypedDict):
    """What a model records of its build."""

    tagferry: str
    settings: dict[str, Any]
    inputs: list[InputInfo]
    credits: list[str]
    summary: dict[str, Any]
    fingerprint: NotRequired[str]


class Header(msgspec.Struct, forbid_unknown_fields=True):
    """The JSON part of a model file."""

    version: int
    tagset: TagSet
    look_alikes: dict[Annotated[str, msgspec.Meta(min_length=1, max_length=1)], str]
    """The table of the normalizer under which words were hashed."""
    slot_masks: dict[str, Annotated[int, msgspec.Meta(ge=0, lt=1 << SLOT_COUNT)]]
    """By the name of the attribute."""
    scale: Annotated[float, msgspec.Meta(gt=0, lt=1e6)]
    word_masks: dict[str, tuple[int, int]]
    enforce_dictionary: bool
    tokenizer_rules: TokenizerRules
    info: BuildInfo
    gloss_languages: tuple[str, ...] | None = None
    """The packaged models that analyze glosses, or None if the file has no gloss model."""


def validate_model(header: Header, arrays: Arrays) -> None:
    """Raise `ValueError` unless the header and the arrays are consistent."""
    tag_count = len(header.tagset)
    _validate_array(arrays, "weights", "i1", (None, tag_count))
    _validate_array(arrays, "transitions", "f4", (tag_count, tag_count))
    _validate_table(arrays, "features", 1)
    _validate_table(arrays, "vocabulary", VOCABULARY_COLUMN_COUNT)
    _validate_table(arrays, "dictionary", count_dictionary_columns(tag_count))
    if not (np.abs(arrays["transitions"]) < _MAX_SCORE).all():
        raise ValueError("a transition weight is not a number, or is out of range")
    first_rows = arrays["features_values"].astype(np.int64)
    if ((first_rows < 0) | (first_rows > len(arrays["weights"]) - SLOT_COUNT)).any():
        raise ValueError("a feature points outside the weights")
    masks = (mask for masks in header.word_masks.values() for mask in masks)
    if not all(0 < mask <= header.tagset.full_mask for mask in masks):
        raise ValueError("an annotation has a tag outside the tag set")
    if "\0" in "".join([*header.look_alikes, *header.look_alikes.values()]):
        raise ValueError("a look-alike character is NUL")
    if unknown := header.slot_masks.keys() - Attribute.__members__.keys():
        raise ValueError(f"the feature {min(unknown)} is unknown")
    if header.gloss_languages is not None:
        _validate_gloss_model(header.gloss_languages, arrays, tag_count)


def _validate_gloss_model(languages: tuple[str, ...], arrays: Arrays, tag_count: int) -> None:
    _validate_table(arrays, "glosses", tag_count)
    _validate_array(arrays, "gloss_labels", "f4", (len(UPOS), tag_count))
    if arrays["glosses_values"].dtype != np.uint8:
        raise ValueError("glosses_values is not quantized to 8 bits")
    if not ((arrays["gloss_labels"] >= 0) & (arrays["gloss_labels"] < 2)).all():
        raise ValueError("a value of gloss_labels is not a probability")
    if unknown := set(languages).difference(PACKAGED_MODELS):
        raise ValueError(f"the gloss language {min(unknown)!r} has no packaged model")


def _validate_table(arrays: Arrays, name: str, column_count: int) -> None:
    _validate_array(arrays, f"{name}_keys", "u8", (None,))
    keys = arrays[f"{name}_keys"]
    _validate_array(arrays, f"{name}_values", "u1 u2 u4", (len(keys), column_count))
    if not (keys[1:] > keys[:-1]).all():
        raise ValueError(f"{name}_keys is not sorted")


def _validate_array(arrays: Arrays, name: str, dtypes: str, shape: tuple[int | None, ...]) -> None:
    if name not in arrays:
        raise ValueError(f"{name} is missing")
    array = arrays[name]
    has_shape = array.ndim == len(shape) and all(
        expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)
    )
    if not has_shape or array.dtype.str[1:] not in dtypes.split():
        raise ValueError(f"{name} has type {array.dtype} and shape {array.shape}")
