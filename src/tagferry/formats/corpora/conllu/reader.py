"""Read CoNLL-U as sentences, text, gold or a dictionary."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import numpy as np

from tagferry.core.corpus import GLOSS_LAYER, SURFACE_LAYER, split_by_offsets
from tagferry.core.tagset import TagSet
from tagferry.formats.corpora.conllu.parser import FORM, XPOS, ConlluBlock
from tagferry.formats.dictionaries.entries import Entry, build_dictionary
from tagferry.formats.input_file import InputFile
from tagferry.formats.labels import Labels, has_tags
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary, Text
from tagferry.formats.tag_map import create_labels

_BLOCK_LINE_COUNT = 20_000
_TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")


@dataclass(slots=True)
class Sentence:
    """The comments of a sentence, and lists with a value for each word. "" is no value."""

    text: str | None = None
    comments: list[str] = field(default_factory=list)
    """The comment lines, with their `#`."""
    words: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """Each word's UPOS, else its comma-separated `Allowed` tags."""
    xpos: list[str] = field(default_factory=list)
    glosses: list[str] = field(default_factory=list)
    surfaces: list[str] = field(default_factory=list)
    """Each word's value in `SURFACE_LAYER`."""
    misc: list[str] = field(default_factory=list)

    @property
    def metadata(self) -> dict[str, str]:
        """The `# key = value` comments."""
        parts = (comment[1:].partition("=") for comment in self.comments)
        return {key.strip(): value.strip() for key, equals, value in parts if equals}


def read_sentences(lines: Iterable[str], name: str) -> Iterator[Sentence]:
    """Group lines into sentences. One with a `# text` comment and no words is kept."""
    text, comments = None, []
    for block_comments, columns in _read_groups(iter(lines), name):
        for comment in block_comments:
            if match := _TEXT_COMMENT.match(comment):
                if text is not None:
                    yield Sentence(text, comments)
                    comments = []
                text = match[1].strip()
            comments.append(comment)
        if columns:
            yield Sentence(text, comments, *columns)
            text, comments = None, []
    if text is not None:
        yield Sentence(text, comments)


def _read_groups(lines: Iterator[str], name: str) -> Iterator[tuple[list[str], list[Any]]]:
    """Yield each sentence's comments and columns. Comments that end a block have no columns."""
    first_line = 1
    while batch := list(islice(lines, _BLOCK_LINE_COUNT)):
        while batch[-1].strip() and (line := next(lines, None)) is not None:
            batch.append(line)
        block = ConlluBlock("\n".join([*batch, ""]), name, first_line)
        layers = (
            block.read_labels(),
            block.read_optional_column(XPOS),
            block.read_misc_value("Gloss"),
            block.read_surfaces(),
            block.misc,
        )
        columns = [
            block.read_column(FORM).to_list(),
            (block.word_lines + first_line).tolist(),
            *(layer.to_list() for layer in layers),
        ]
        last_lines = block.word_lines[block.offsets[1:] - 1]
        comment_ends = np.searchsorted(block.comment_lines, np.append(last_lines, len(batch)))
        *comments, trailing = split_by_offsets(
            block.get_lines(block.comment_lines), np.append(0, comment_ends)
        )
        for own, (start, end) in zip(comments, pairwise(block.offsets.tolist()), strict=True):
            yield own, [column[start:end] for column in columns]
        yield trailing, []
        first_line += len(batch)


def build_text(sentences: Iterable[Sentence], name: str, labels: Labels | None = None) -> Text:
    """Collect the words and layers of sentences, and their tag masks if `labels` is given."""
    segments, words, masks, locations, glosses, surfaces = [], [], [], [], [], []
    for sentence in sentences:
        words.append(sentence.words)
        segments.append(sentence.text if sentence.text and words[-1] else " ".join(words[-1]))
        locations.append(f"line {sentence.lines[0]}" if words[-1] else f"sentence {len(words)}")
        glosses.append(sentence.glosses)
        surfaces.append(sentence.surfaces)
        if labels:
            masks.append(_get_gold_masks(sentence, labels))
    layers = {GLOSS_LAYER: glosses, SURFACE_LAYER: surfaces}
    is_tagged = labels is not None and has_tags(masks, labels.tagset)
    tag_column = "XPOS" if labels and labels.uses_xpos else "UPOS"
    return Text(
        name,
        segments,
        words,
        masks if is_tagged else None,
        locations,
        {layer: values for layer, values in layers.items() if any(map(any, values))},
        layout=f"CoNLL-U, tags from {tag_column}" if is_tagged else "CoNLL-U",
    )


def _get_gold_masks(sentence: Sentence, labels: Labels) -> list[int]:
    if not labels.uses_xpos:
        return list(map(labels.get_gold_mask, sentence.labels, sentence.lines, strict=True))
    return list(
        map(labels.get_xpos_mask, sentence.xpos, sentence.labels, sentence.lines, strict=True)
    )


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read the words and layers, without tags."""
    return build_text(read_sentences(file.stream_lines(), file.name), file.name)


def read_source(file: InputFile, labels: Labels) -> Text:
    """Read the source side of a bitext, with its tags. Empty sentences keep their position."""
    return build_text(read_sentences(file.read_lines(), file.name), file.name, labels)


def read_gold(file: InputFile, options: ReadOptions, labels: Labels) -> Text:
    """Read the words, layers and tags: UPOS, or XPOS if the tag set is not UPOS."""
    sentences = (s for s in read_sentences(file.stream_lines(), file.name) if s.words)
    return build_text(sentences, file.name, labels)


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read a treebank as a dictionary, in which each tagged word is an entry."""
    labels = create_labels(file.name, options)
    return build_dictionary(_read_entries(file, labels.tagset), labels, layout="CoNLL-U")


def _read_entries(file: InputFile, tagset: TagSet) -> Iterator[Entry]:
    for sentence in read_sentences(file.stream_lines(), file.name):
        columns = sentence.lines, sentence.words, sentence.labels, sentence.xpos
        for line, word, upos, xpos in zip(*columns, strict=True):
            if label := xpos if not tagset.is_upos and xpos in tagset.indexes else upos:
                yield line, word, label
