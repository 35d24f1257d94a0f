"""Migrations of stored models. Each converts one format version to the next."""

from collections.abc import Callable
from typing import Any

import msgspec

from tagferry.core.tagset import UPOS
from tagferry.models.templates import Attribute
from tagferry.serialization.archive import Arrays

_VERSION_1_LOOK_ALIKES = (
    dict.fromkeys("’‘ʼʻ", "'")
    | dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
)


def _migrate_version_1(header: dict[str, Any], arrays: Arrays) -> dict[str, Any]:
    """Version 1 had a fixed tag set and normalizer, and stored the slot masks as an array."""
    slot_masks = arrays.pop("slots").tolist()
    return {
        "version": 2,
        "tagset": msgspec.to_builtins(UPOS),
        "look_alikes": _VERSION_1_LOOK_ALIKES,
        "slot_masks": {Attribute(index).name: mask for index, mask in enumerate(slot_masks)},
        "scale": header["scale"],
        "word_masks": header["rules"]["words"],
        "enforce_dictionary": header["rules"]["obey_dictionary"],
        "tokenizer_rules": header["orthography"],
        "info": header["info"],
    }


MIGRATIONS: frozendict[int, Callable[[dict[str, Any], Arrays], dict[str, Any]]] = frozendict(
    {1: _migrate_version_1}
)
"""By the version that it reads. A migration returns the new header, and updates the arrays."""
