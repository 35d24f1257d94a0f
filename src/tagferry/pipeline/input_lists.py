"""Normalize the options that take several inputs, each a path or data in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from statistics import median
from typing import Any

from tagferry.errors import InputError
from tagferry.formats.dataframes import convert_to_list, is_table
from tagferry.formats.memory import is_existing_path

_DATA_PARAMETERS = ("pairs", "dictionary", "text", "gold")
_MAX_MEDIAN_WORD_LENGTH = 15
_SENTENCE_TERMINATORS = tuple(".!?。！？")


def is_path(value: object) -> bool:
    """Return whether a value is a path as opposed to data."""
    return isinstance(value, str | os.PathLike)


def normalize_inputs(parameter: str, value: object) -> list[Any]:
    """Return the inputs that the value of `parameter` stands for. No iterator remains in them."""
    items = _split_inputs(parameter, value)
    if parameter == "bitext":
        if any(not isinstance(sides, list | tuple) or len(sides) != 2 for sides in items):
            raise InputError('`bitext` takes a list of pairs, as in [("en.txt", "wo.txt")].')
        return [tuple(map(_materialize, sides)) for sides in items]
    if (parameter == "text" and _are_word_lists(items)) or (
        parameter == "pairs" and _are_sentence_pairs(items)
    ):
        return [items]
    for item in items:
        _validate_input(parameter, item)
    return list(map(_materialize, items))


def _split_inputs(parameter: str, value: object) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, list | tuple):
        return list(value)
    if (
        not isinstance(value, Iterable)
        or isinstance(value, str | bytes | Mapping)
        or is_table(value)
    ):
        return [value]
    items = convert_to_list(value)
    if parameter in _DATA_PARAMETERS and not all(map(_is_probable_path, items)):
        if isinstance(value, Set):
            raise InputError(f"`{parameter}` is a set, whose order varies. Give a list.")
        return [items]
    # The order of a set differs between runs, and the order of the inputs affects the model.
    return sorted(items, key=str) if isinstance(value, Set) else items


def _is_probable_path(item: object) -> bool:
    """Return whether an item names a file, or is one word with an extension, as "a.txt" is."""
    if isinstance(item, str) and not is_existing_path(item):
        return " " not in item and Path(item).suffix[1:].isalnum() and item.isascii()
    return is_existing_path(item)


def _materialize(item: object) -> object:
    return list(map(_materialize, item)) if isinstance(item, Iterator) else item


def _are_word_lists(items: list[Any]) -> bool:
    """Return whether items are the tokenized sentences of one text, and not several texts."""
    if len(items) < 2 or not all(isinstance(item, list | tuple) for item in items):
        return False
    words = [word for item in items[:1000] for word in item[:1000]]
    if not words or not all(isinstance(word, str) and " " not in word for word in words):
        return False
    # Sentences in a script without spaces are longer than words, or end with punctuation.
    ending_count = sum(len(word) > 1 and word.endswith(_SENTENCE_TERMINATORS) for word in words)
    return median(map(len, words)) <= _MAX_MEDIAN_WORD_LENGTH and 2 * ending_count <= len(words)


def _are_sentence_pairs(items: list[Any]) -> bool:
    """Return whether items are the (source, target) strings or the records of one bitext."""
    return bool(items) and all(
        (isinstance(item, dict) and not is_table(item))
        or (isinstance(item, list | tuple) and [type(side) for side in item] == [str, str])
        for item in items
    )


def _validate_input(parameter: str, item: object) -> None:
    if parameter not in (*_DATA_PARAMETERS, "source_model") and not is_path(item):
        raise InputError(f"`{parameter}` takes paths, but it has {item!r:.60}.")
    is_sentence = isinstance(item, str) and " " in item and not Path(item).suffix[1:].isalnum()
    if parameter == "text" and is_sentence and not os.path.exists(str(item)):  # noqa: PTH110
        raise InputError(
            f"`text` has {item!r:.60}, and there is no such file. In Python, sentences go in a "
            'list of their own, as in text=[["One sentence.", "Another."]].'
        )
