"""The tagged words of a block, and their sentences as CoNLL-U, JSON Lines or word/TAG."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import SURFACE_LAYER, Corpus, Layer
from tagferry.core.tagset import TagSet
from tagferry.formats.corpora.conllu.writer import ConlluSentences, get_tag_pairs
from tagferry.kernels.interner import Spans
from tagferry.kernels.strings import Column, StringColumn, StringTable, join_rows, select_strings
from tagferry.streaming.forms import FormEncoder, normalize_nfc, quote_json
from tagferry.tokenization.normalization import map_words


@dataclass(frozen=True)
class TaggedWords:
    """Sentences, some of which may be empty, with a tag for each word."""

    tagset: TagSet
    words: Corpus
    spans: Spans
    tags: IntArray
    confidences: FloatArray | None
    encoder: FormEncoder

    def encode_forms(self, format: str) -> StringColumn:
        """Return each word as `format` spells it."""
        table = self.encoder.encode_types(self.words.types, format)
        return table.select(self.words.ids).compact()

    @cached_property
    def nonempty_offsets(self) -> IntArray:
        """The offsets of the sentences that have words."""
        offsets: IntArray = self.words.offsets[np.diff(self.words.offsets, prepend=-1) > 0]
        return offsets

    def format_confidences(self, prefix: str) -> list[Column]:
        """Return the columns of a prefix and a number such as 0.987, or none."""
        if self.confidences is None:
            return []
        return [prefix, _get_decimals().select(np.rint(self.confidences * 1000).astype(np.int16))]

    def find_joined_words(self) -> BoolArray:
        """Return whether the next word follows each word without a space."""
        is_joined = np.zeros(len(self.tags), bool)
        is_joined[:-1] = self.spans.starts[1:] == self.spans.ends[:-1]
        return is_joined

    def to_conllu(
        self,
        is_joined: BoolArray,
        *,
        token_range_offset: int | None = None,
        comments: tuple[Column, Column] = ("", ""),
    ) -> ConlluSentences:
        """Return the nonempty sentences."""
        misc: list[Column] = []
        if token_range_offset is not None:
            starts, ends = (edges + np.int64(token_range_offset) for edges in self.spans)
            misc = ["TokenRange=", starts, ":", ends]
        surfaces = self.words.layers.get(SURFACE_LAYER)
        return ConlluSentences(
            self.encode_forms("conllu"),
            self.nonempty_offsets,
            get_tag_pairs(self.tagset),
            self.tags,
            is_joined,
            surfaces and Layer(map_words(normalize_nfc, surfaces.types), surfaces.ids),
            misc + self.format_confidences("|Confidence=" if misc else "Confidence="),
            comments=comments,
        )

    def format_json_lines(self, offset: int, file_name: str | None) -> bytes:
        """Return an object for each nonempty sentence. `offset` is added to the spans."""
        is_last = np.zeros(len(self.tags), bool)
        is_last[self.nonempty_offsets[1:] - 1] = True
        file = "" if file_name is None else f'"file":{quote_json(file_name)},'
        tags = (
            f',"tag":{quote_json(label)}'
            + f',"upos":{json.dumps(upos)}' * (not self.tagset.is_upos)
            for label, upos in zip(self.tagset.labels, self.tagset.upos, strict=True)
        )
        starts, ends = (edges + np.int64(offset) for edges in self.spans)
        return join_rows(
            len(self.tags),
            select_strings(['{"text":', f'{{{file}"words":[{{"text":'], np.roll(is_last, 1)),
            self.encode_forms("jsonl"),
            *('"start":', starts, ',"end":', ends),
            select_strings(tags, self.tags),
            *self.format_confidences(',"confidence":'),
            select_strings(["},", "}]}\n"], is_last),
        ).data.tobytes()

    def format_slash(self, line_offsets: IntArray, prefixes: Column = "") -> bytes:
        """Return a line of word/TAG, which may be empty, for each range of words."""
        words = join_rows(
            len(self.tags),
            self.encode_forms("slash"),
            select_strings((f"/{label}" for label in self.tagset.labels), self.tags),
            *self.format_confidences("/"),
            " ",
        )
        lines = join_rows(len(line_offsets) - 1, prefixes, words.group(line_offsets, trim=1), "\n")
        return lines.data.tobytes()


def format_comment(key: str, value: str) -> str:
    """Return a comment line of CoNLL-U."""
    return f"# {key} = {' '.join(normalize_nfc(value).split())}\n"


def format_comments(key: str, values: Sequence[str]) -> StringColumn:
    """Return a comment line for each value."""
    return StringTable.from_texts(format_comment(key, value) for value in values).to_column()


@cache
def _get_decimals() -> StringTable:
    return StringTable.from_texts(f"{number / 1000:.3f}" for number in range(1001))
