"""Inputs that are given as Python objects instead of files."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tagferry.errors import InputError
from tagferry.formats.dataframes import convert_to_list
from tagferry.formats.dictionaries.entries import Entry
from tagferry.formats.labels import Labels
from tagferry.formats.records import NumberedLocations, Text, is_sentence_type

LAYOUT = "data in memory"


def convert_text(segments: Iterable[str] | Iterable[Sequence[str]], name: str) -> Text:
    """Convert segments that are all strings, or all lists of words."""
    items = to_list(segments, name, "a path, a list of strings or a list of lists of words")
    if items and all(map(is_existing_path, items)):
        raise _create_item_error(name, 1, items[0], "each path as an input of its own")
    locations = NumberedLocations("item", range(1, len(items) + 1))
    if all(isinstance(item, str) for item in items):
        lines = [" ".join(item.splitlines()).strip() for item in items]
        return Text(name, lines, locations=locations, layout=LAYOUT)
    words = [_convert_words(item, name, number) for number, item in enumerate(items, 1)]
    lines = [" ".join(" ".join(sentence).split()) for sentence in words]
    return Text(name, lines, words, locations=locations, layout=LAYOUT)


def is_existing_path(item: object) -> bool:
    """Return whether an item is a path object, or a string that names a file."""
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.isfile(item))  # noqa: PTH113


def to_list(items: Any, name: str, expected: str) -> list[Any]:
    """Return the items of an ordered collection, a DataFrame column or an iterator."""
    items_type: type = type(items)
    if hasattr(items, "columns") or not is_sentence_type(items_type) or isinstance(items, bytes):
        raise InputError(f"{name}: a {items_type.__name__} cannot be used. Give {expected}.")
    return convert_to_list(items)


def _convert_words(item: Any, name: str, number: int) -> list[str]:
    item_type: type = type(item)
    if is_sentence_type(item_type):
        words = list(item)
        if all(isinstance(word, str) and word.strip() for word in words):
            return list(map(str, words))
    expected = "a string for every segment, or a list of words for each"
    raise _create_item_error(name, number, item, expected)


def split_pairs(pairs: Iterable[Sequence[str | Sequence[str]]]) -> tuple[list[Any], list[Any]]:
    """Return the sources and the targets of some pairs."""
    expected = "a list of (source, target) for each input"
    items = [_unpack_pair(pair, "the pairs", n, expected) for n, pair in enumerate(pairs, 1)]
    return [source for source, _ in items], [target for _, target in items]


def convert_gold(
    sentences: Iterable[Iterable[tuple[str, str | Iterable[str] | None]]], labels: Labels
) -> Text:
    """Convert sentences of (word, tag), where the tag may be several tags or None."""
    words, masks, expected = [], [], "sentences of (word, tag)"
    for number, sentence in enumerate(to_list(sentences, labels.name, expected), 1):
        if not isinstance(sentence, Iterable):
            raise _create_item_error(labels.name, number, sentence, expected)
        pairs = [_unpack_pair(pair, labels.name, number, expected) for pair in sentence]
        words.append([word for word, _ in pairs])
        masks.append([labels.get_gold_mask(",".join(_to_labels(t)), number) for _, t in pairs])
    return replace(convert_text(words, labels.name), tag_masks=masks)


def convert_entries(forms: Mapping[str, str | Iterable[str]], name: str) -> Iterator[Entry]:
    """Convert a mapping of each form to its label or labels."""
    if not isinstance(forms, Mapping):
        raise _create_item_error(name, 1, forms, "a path, or a mapping of each form to its tags")
    for number, (form, labels) in enumerate(forms.items(), 1):
        if not isinstance(form, str):
            raise _create_item_error(name, number, form, "each form as a string")
        for label in _to_labels(labels):
            yield number, form.strip(), label


def _to_labels(labels: object) -> list[str]:
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        return [str(label).strip() for label in labels]
    return [] if labels is None else [str(labels).strip()]


def _unpack_pair(item: Any, name: str, number: int, expected: str) -> tuple[Any, Any]:
    item_type: type = type(item)
    if not is_sentence_type(item_type) or len(values := list(item)) != 2:
        raise _create_item_error(name, number, item, expected)
    return values[0], values[1]


def _create_item_error(name: str, number: int, item: object, expected: str) -> InputError:
    return InputError(f"{name}, item {number}: {item!r:.60} cannot be used. Give {expected}.")
