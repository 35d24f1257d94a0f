"""Word types as an output format spells them, encoded once for all blocks."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from unicodedata import normalize

import numpy as np

from tagferry.kernels.strings import StringTable
from tagferry.tokenization.normalization import map_words

quote_json = json.encoder.encode_basestring
normalize_nfc = partial(normalize, "NFC")


def _format_json_items(words: list[str]) -> Iterable[str]:
    return [f"{quote_json(word)}," for word in words]


_SPELLINGS: dict[str, Callable[[list[str]], Iterable[str]]] = {
    "conllu": partial(map_words, normalize_nfc),  # The UD validator requires NFC.
    "slash": partial(map_words, lambda text: "_".join(text.split())),
    "jsonl": _format_json_items,
    "csv": lambda words: [item.replace('"', '""') for item in _format_json_items(words)],
    "parquet": list,
}


class FormEncoder:
    """Encodes lists of types. Of a list that has only grown, it encodes only the new ones."""

    def __init__(self) -> None:
        self._cached: tuple[list[str], str, StringTable] | None = None

    def __reduce__(self) -> tuple[type[FormEncoder], tuple[()]]:
        return FormEncoder, ()

    def encode_types(self, types: list[str], format: str) -> StringTable:
        """Return the types as `format` spells them. A JSON string has a comma after it."""
        cached = self._cached
        if cached and cached[0] is types and cached[1] == format:
            table = cached[2]
            if new_types := types[len(table.starts) :]:
                data, starts, ends = StringTable.from_texts(_SPELLINGS[format](new_types))
                shifted = data, starts + len(table.data), ends + len(table.data)
                table = StringTable(*map(np.append, table, shifted, strict=True))
        else:
            table = StringTable.from_texts(_SPELLINGS[format](types))
        self._cached = types, format, table
        return table
