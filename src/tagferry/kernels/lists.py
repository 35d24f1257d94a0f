"""Convert the arrays of a tagging result to nested lists of Python objects."""

from typing import Any

import numpy as np

from tagferry.core.arrays import FloatArray, IntArray
from tagferry.kernels import objects
from tagferry.kernels.compile import object_kernel
from tagferry.kernels.objects import Address

NO_CONFIDENCES = np.empty(0, np.float32)


def group_labels(labels: list[str], tags: IntArray, offsets: IntArray) -> list[list[str]]:
    """Return `labels[tag]` for each tag, in a list for each range of `offsets`."""
    sentences: list[Any] = [None] * (len(offsets) - 1)
    _group_labels(id(labels), tags, offsets, id(sentences))
    return sentences


def group_words[Word: tuple[Any, ...]](
    word_type: type[Word],
    forms: list[str],
    ids: IntArray,
    starts: IntArray,
    ends: IntArray,
    labels: list[str],
    tags: IntArray,
    confidences: FloatArray,
    offsets: IntArray,
) -> list[list[Word]]:
    """As `group_labels`, but each item is a named tuple `(forms[id], start, end, labels[tag])`.

    Unless `confidences` is empty, each tuple has the word's confidence as a fifth field.
    """
    sentences: list[Any] = [None] * (len(offsets) - 1)
    _group_words(
        id(tuple), id(word_type), id(forms), ids, starts, ends, id(labels), tags, confidences,
        offsets, id(sentences),
    )  # fmt: skip
    return sentences


@object_kernel
def _group_labels(labels: Address, tags: IntArray, offsets: IntArray, sentences: Address) -> None:
    for index in range(len(offsets) - 1):
        start, length = offsets[index], offsets[index + 1] - offsets[index]
        sentence = objects.create_list(length)
        if not sentence:
            raise MemoryError
        for position in range(length):
            label = objects.fetch_list_item(labels, np.intp(tags[np.uint64(start + position)]))
            objects.set_list_item(sentence, position, label)
        objects.set_list_item(sentences, index, sentence)


@object_kernel
def _group_words(
    tuple_type: Address,
    word_type: Address,
    forms: Address,
    ids: IntArray,
    starts: IntArray,
    ends: IntArray,
    labels: Address,
    tags: IntArray,
    confidences: FloatArray,
    offsets: IntArray,
    sentences: Address,
) -> None:
    # Each word is `tuple.__new__(word_type, fields)`, and one `fields` is refilled for all.
    arguments, fields = objects.create_tuple(1), objects.create_tuple(5 if len(confidences) else 4)
    if not (arguments and fields):
        raise MemoryError
    objects.set_tuple_item(arguments, 0, fields)
    for index in range(len(offsets) - 1):
        start, length = offsets[index], offsets[index + 1] - offsets[index]
        sentence = objects.create_list(length)
        for position in range(length):
            t = np.uint64(start + position)
            objects.set_tuple_item(fields, 0, objects.fetch_list_item(forms, np.intp(ids[t])))
            objects.set_tuple_item(fields, 1, objects.create_int(starts[t]))
            objects.set_tuple_item(fields, 2, objects.create_int(ends[t]))
            objects.set_tuple_item(fields, 3, objects.fetch_list_item(labels, np.intp(tags[t])))
            if len(confidences):
                objects.set_tuple_item(fields, 4, objects.create_float(confidences[t]))
            if objects.get_error():
                raise MemoryError
            word = objects.create_instance(tuple_type, word_type, arguments)
            if not word:
                raise MemoryError
            objects.untrack(word)
            objects.set_list_item(sentence, position, word)
        if not sentence:
            raise MemoryError
        objects.set_list_item(sentences, index, sentence)
    objects.release_reference(arguments)
