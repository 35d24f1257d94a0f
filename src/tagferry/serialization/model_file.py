"""Converting between a `TaggerState` and a model file."""

from typing import cast

import msgspec
import numpy as np

from tagferry.errors import InputError, ModelError
from tagferry.formats.files import StrPath, get_display_name
from tagferry.kernels.hash_table import StaticHashTable
from tagferry.models.constraints import DecodingConstraints
from tagferry.models.lexicon import Lexicon, TagDictionary
from tagferry.models.templates import Attribute
from tagferry.models.weights import SequenceModel
from tagferry.serialization.archive import Arrays, create_damage_error, read_archive, write_archive
from tagferry.serialization.migrations import MIGRATIONS
from tagferry.serialization.schema import FORMAT_VERSION, BuildInfo, Header, validate_model
from tagferry.serialization.state import TaggerState
from tagferry.supervision.glosses.model import GlossModel
from tagferry.tokenization.normalization import Normalizer


def save_state(state: TaggerState, path: StrPath) -> None:
    """Write a model file atomically."""
    model, lexicon = state.model, state.model.lexicon
    header = Header(
        version=FORMAT_VERSION,
        tagset=state.tagset,
        look_alikes=dict(lexicon.normalizer.look_alikes),
        slot_masks={attribute.name: int(model.slot_masks[attribute]) for attribute in Attribute},
        scale=model.scale,
        word_masks=dict(state.constraints.word_masks),
        enforce_dictionary=state.constraints.enforce_dictionary,
        tokenizer_rules=state.tokenizer_rules,
        info=cast(BuildInfo, state.info),
        gloss_languages=state.glosses.languages if state.glosses else None,
    )
    arrays = {
        "weights": model.weights,
        "transitions": model.transitions,
        **_pack_table("features", model.features),
        **_pack_table("vocabulary", lexicon.vocabulary),
        **_pack_table("dictionary", lexicon.dictionary.table),
    }
    if glosses := state.glosses:
        arrays |= {"gloss_labels": glosses.label_matrix, **_pack_table("glosses", glosses.table)}
    # The deterministic order sorts sets, so that equal models give equal files.
    write_archive(path, msgspec.to_builtins(header, order="deterministic", enc_hook=dict), arrays)


def load_state(path: StrPath) -> TaggerState:
    """Read, migrate and validate a model file."""
    raw_header, arrays = read_archive(path)
    try:
        if raw_header["version"] > FORMAT_VERSION:
            raise ModelError(
                f"{get_display_name(path)} has format version {raw_header['version']}, and this "
                f"tagferry reads up to {FORMAT_VERSION}. Upgrade tagferry."
            )
        while raw_header["version"] < FORMAT_VERSION:
            raw_header = MIGRATIONS[raw_header["version"]](raw_header, arrays)
        header = msgspec.convert(raw_header, Header, str_keys=True)
        validate_model(header, arrays)
    except (InputError, KeyError, TypeError, ValueError, msgspec.ValidationError) as error:
        raise create_damage_error(path, str(error).rstrip(".")) from error
    dictionary = TagDictionary(_unpack_table("dictionary", arrays), len(header.tagset))
    model = SequenceModel(
        Lexicon(_unpack_table("vocabulary", arrays), dictionary, Normalizer(header.look_alikes)),
        np.array([header.slot_masks.get(attribute.name, 0) for attribute in Attribute], np.int32),
        _unpack_table("features", arrays),
        np.ascontiguousarray(arrays["weights"]),
        header.scale,
        np.ascontiguousarray(arrays["transitions"], np.float32),
    )
    constraints = DecodingConstraints(header.word_masks, header.enforce_dictionary)
    glosses = None
    if header.gloss_languages is not None:
        table = _unpack_table("glosses", arrays)
        glosses = GlossModel(table, arrays["gloss_labels"], header.gloss_languages)
    info = dict(header.info)
    return TaggerState(header.tagset, model, constraints, header.tokenizer_rules, info, glosses)


def _pack_table(name: str, table: StaticHashTable) -> Arrays:
    values = table.values.view(np.uint32)
    narrowest = np.min_scalar_type(values.max(initial=0))
    return {f"{name}_keys": table.keys, f"{name}_values": values.astype(narrowest)}


def _unpack_table(name: str, arrays: Arrays) -> StaticHashTable:
    keys = np.ascontiguousarray(arrays[f"{name}_keys"], np.uint64)
    return StaticHashTable.from_sorted(keys, arrays[f"{name}_values"].astype(np.int32))
