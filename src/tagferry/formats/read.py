"""Read an input in its role, from a file of any format or from data in memory."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats import dataframes, memory
from tagferry.formats.corpora import pharaoh
from tagferry.formats.corpora.nested_records import convert_to_bitext, convert_to_text
from tagferry.formats.dictionaries.entries import build_dictionary
from tagferry.formats.files import get_display_name
from tagferry.formats.input_file import InputFile
from tagferry.formats.labels import Labels, has_tags
from tagferry.formats.options import DEFAULT_OPTIONS, StrPath
from tagferry.formats.options import ReadOptions as ReadOptions
from tagferry.formats.options import TagMapInput as TagMapInput
from tagferry.formats.records import Bitext, Dictionary, Text
from tagferry.formats.registry import Format, parse_format_options, select_format
from tagferry.formats.tag_map import create_labels
from tagferry.formats.tag_map import read_tag_map as read_tag_map
lazy from tagferry.formats.bibles.bitext import BIBLE_FORMATS, read_bible_pair
lazy from tagferry.formats.corpora import conllu

type TextInput = StrPath | Iterable[str] | Iterable[Sequence[str]]
type PairsInput = StrPath | Iterable[Sequence[str | Sequence[str]]] | Iterable[Mapping[str, Any]]
type GoldInput = StrPath | Iterable[Iterable[tuple[str, str | Iterable[str] | None]]]
type DictionaryInput = StrPath | Mapping[str, str | Iterable[str]]


def read_bitext(
    source: TextInput,
    target: TextInput,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    links: StrPath | None = None,
) -> Bitext:
    """Read two texts that translate each other. Only the source's tags are read, as UPOS."""
    names = parse_format_options(options)
    source_file, source_format = _open_text(source, options, names.source)
    target_file, target_format = _open_text(target, options, names.target)
    if source_file and target_file and _is_bible_pair(source_format, target_format, options):
        first, second = (
            format.name if format and format.name in BIBLE_FORMATS else None
            for format in (source_format, target_format)
        )
        bitext = read_bible_pair(source_file, target_file, (first, second))
    else:
        if source_file and source_format and source_format.name == "conllu":
            source_text = conllu.read_source(source_file, _create_upos_labels(source_file, options))
        else:
            source_text = _read_text(source, "the source", source_file, source_format, options)
        target_text = _read_text(target, "the target", target_file, target_format, options)
        bitext = _pair_by_index(source_text, target_text)
    return _add_links(bitext, links, options)


def read_pairs(
    path: PairsInput, options: ReadOptions = DEFAULT_OPTIONS, *, links: StrPath | None = None
) -> Bitext:
    """Read both sides of a bitext from one file, DataFrame, dataset or list."""
    name = "the pairs"
    if isinstance(path, str | os.PathLike):
        file = InputFile(path, options)
        format = select_format(file, "pairs", parse_format_options(options).pairs)
        bitext = format.read("pairs", file, options)
    elif dataframes.is_table(path):
        records = dataframes.iterate_records(path, name)
        bitext = convert_to_bitext(records, name, type(path).__name__, options, None)
    else:
        items = memory.to_list(path, name, "a path, a DataFrame or a list of (source, target)")
        if not items or not all(isinstance(item, Mapping) for item in items):
            return read_bitext(*memory.split_pairs(items), options, links=links)
        bitext = convert_to_bitext(enumerate(items, 1), name, memory.LAYOUT, options, None)
    return _add_links(bitext, links, options)


def read_text(text: TextInput, options: ReadOptions = DEFAULT_OPTIONS) -> Text:
    """Read text in one language. Any tags in it are ignored."""
    file, format = _open_text(text, options, None)
    return _read_text(text, "the text", file, format, options)


def read_gold(
    gold: GoldInput,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    allow_untagged: bool = False,
    allow_unknown_labels: bool = False,
) -> Text:
    """Read tagged sentences, in which a word may have several tags or none.

    With `allow_untagged`, a text without tags has `tag_masks` None. With `allow_unknown_labels`,
    a label outside the tag set has the mask 0, so that no prediction matches it.
    """
    name = get_display_name(gold) if isinstance(gold, str | os.PathLike) else "the gold"
    labels = create_labels(name, options)
    labels.allows_unknown = allow_unknown_labels
    text = read_labeled_text(gold, options, labels)
    if has_tags(text.tag_masks or [], labels.tagset):
        return text
    if allow_untagged:
        return replace(text, tag_masks=None)
    problem = "no word in it has a tag."
    raise InputError.at_line(name, None, f"{problem} Tag the words, or give it as `text`.")


def read_labeled_text(gold: GoldInput, options: ReadOptions, labels: Labels) -> Text:
    """Read tagged sentences, and convert their labels with `labels`."""
    if not isinstance(gold, str | os.PathLike):
        return memory.convert_gold(gold, labels)
    file = InputFile(gold, options)
    text: Text = select_format(file, "gold").read("gold", file, options, labels)
    return text


def read_dictionary(source: DictionaryInput, options: ReadOptions = DEFAULT_OPTIONS) -> Dictionary:
    """Read the tags that each form may have, with any glosses and examples."""
    if not isinstance(source, str | os.PathLike):
        labels = create_labels("the dictionary", options)
        entries = memory.convert_entries(source, labels.name)
        return build_dictionary(entries, labels, layout=memory.LAYOUT)
    file = InputFile(source, options)
    format = select_format(file, "dictionary", parse_format_options(options).dictionary)
    dictionary: Dictionary = format.read("dictionary", file, options)
    return dictionary


def _open_text(
    text: TextInput, options: ReadOptions, format_name: str | None
) -> tuple[InputFile, Format] | tuple[None, None]:
    if not isinstance(text, str | os.PathLike):
        return None, None
    file = InputFile(text, options)
    if options.field and not format_name and file.head.has_header(options.field):
        return file, select_format(file, "text", default="table")
    return file, select_format(file, "text", format_name)


def _read_text(
    source: TextInput,
    name: str,
    file: InputFile | None,
    format: Format | None,
    options: ReadOptions,
) -> Text:
    if file and format:
        text: Text = format.read("text", file, options)
    elif dataframes.is_table(source):
        records = dataframes.iterate_records(source, name)
        text = convert_to_text(records, name, type(source).__name__, options, None)
    else:
        assert not isinstance(source, os.PathLike)
        text = memory.convert_text(source, name)
    if not any(text.segments):
        problem = "there is no text in it. Check that it is the right input."
        raise InputError.at_line(text.name, None, problem)
    return text


def _is_bible_pair(source: Format | None, target: Format | None, options: ReadOptions) -> bool:
    """Return whether a side is a Bible, and the other a Bible or lines of no named format."""
    names = {format.name if format else "" for format in (source, target)}
    if not options.bitext_format:
        names.discard("lines")
    return bool(names) and names <= BIBLE_FORMATS.keys()


def _create_upos_labels(file: InputFile, options: ReadOptions) -> Labels:
    tag_map = read_tag_map(options.tag_map or {}, options)
    upos_map = {label: tags for label, tags in tag_map.items() if UPOS.indexes.keys() >= set(tags)}
    return Labels(file.name, upos_map)


def _pair_by_index(source: Text, target: Text) -> Bitext:
    shorter, longer = sorted((source, target), key=lambda text: len(text.segments))
    length = len(shorter.segments)
    if any(longer.segments[length:]):
        unit = "lines" if source.locations is None and target.locations is None else "segments"
        raise InputError(
            f"{source.name} has {len(source.segments):,} {unit} but {target.name} has "
            f"{len(target.segments):,}, so {longer.get_location(length)} of {longer.name} has no "
            "partner. Both sides need the same number: leave an empty line where a translation "
            "is missing."
        )
    return Bitext(_truncate_text(source, length), _truncate_text(target, length))


def _truncate_text(text: Text, length: int) -> Text:
    if len(text.segments) == length:
        return text
    return replace(
        text,
        segments=text.segments[:length],
        words=text.words and text.words[:length],
        tag_masks=text.tag_masks and text.tag_masks[:length],
        locations=text.locations and text.locations[:length],
        layers={name: values[:length] for name, values in text.layers.items()},
    )


def _add_links(bitext: Bitext, links: StrPath | None, options: ReadOptions) -> Bitext:
    if links is None:
        return bitext
    file = InputFile(links, options)
    return pharaoh.add_links(bitext, list(file.stream_lines()), file.name)
