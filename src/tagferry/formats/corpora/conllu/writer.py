"""The CoNLL-U writer: new sentences, and new cells in the lines of a parsed block."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, chain, repeat

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.core.corpus import CONTINUED, Corpus, Layer
from tagferry.core.tagset import UPOS, TagSet
from tagferry.formats.corpora.conllu.parser import COLUMN_COUNT, ConlluBlock
from tagferry.kernels.strings import (
    Column,
    StringColumn,
    StringTable,
    convert_to_byte_offsets,
    join_rows,
    scatter_strings,
    select_strings,
)

_NO_SPACE_AFTER = "SpaceAfter=No"
_BATCH_SIZE = 5000


@dataclass(frozen=True)
class ConlluSentences:
    """Nonempty sentences that lack only their numbers. Arrays have one value for each word."""

    forms: StringColumn
    offsets: IntArray
    tag_pairs: Sequence[tuple[str, str]]
    """The distinct pairs of a UPOS and an XPOS cell."""
    tags: IntArray
    """The index in `tag_pairs` of each word."""
    is_joined: BoolArray
    """Whether no space follows."""
    surfaces: Layer | None = None
    """The `SURFACE_LAYER`, if there are multiword tokens."""
    misc: Sequence[Column] = ()
    """The parts of further MISC items."""
    has_misc: BoolArray | bool = True
    """Where the parts of `misc` are not all empty."""
    comments: tuple[Column, Column] = ("", "")
    """Each sentence's comment lines before `sent_id`, and after `text`."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def encode(self, first_number: int) -> memoryview:
        """Return the sentences in UTF-8, with `sent_id` counting from `first_number`."""
        word_count, firsts = len(self.tags), self.offsets[:-1]
        lengths = np.diff(self.offsets)
        positions = np.arange(word_count) - firsts.repeat(lengths)
        is_last = np.zeros(word_count, bool)
        is_last[self.offsets[1:] - 1] = True
        tokens, range_lines, has_space, is_joined = self._format_tokens(positions)
        text = join_rows(word_count, *tokens, select_strings(["", " "], has_space & ~is_last))
        headers = join_rows(
            len(self),
            *(self.comments[0], "# sent_id = ", np.arange(len(self)) + first_number),
            *("\n# text = ", text.group(self.offsets), "\n", self.comments[1]),
        )
        return join_rows(
            word_count,
            scatter_strings(headers, firsts, word_count),
            *range_lines,
            select_strings((f"{n + 1}\t" for n in range(lengths.max(initial=0))), positions),
            self.forms,
            *self._format_line_ends(is_joined, is_last),
        ).data.data

    def _format_tokens(
        self, positions: IntArray
    ) -> tuple[list[Column], list[Column], BoolArray, BoolArray]:
        """Return the parts of `# text`, the range lines, its spaces, and the words' SpaceAfter."""
        if self.surfaces is None:
            return [self.forms], [], ~self.is_joined, self.is_joined
        types, ids = self.surfaces
        is_inside = np.array(list(map(bool, types)))[ids]
        is_continued = np.array([form == CONTINUED for form in types])[ids]
        is_token_end = ~np.append(is_continued[1:], False)
        firsts = np.flatnonzero(is_inside & ~is_continued)
        lasts = np.flatnonzero(is_inside & is_token_end)
        surface_forms = StringTable.from_texts("" if form == CONTINUED else form for form in types)
        range_lines = join_rows(
            len(firsts),
            *(positions[firsts] + 1, "-", positions[lasts] + 1, "\t"),
            surface_forms.select(ids[firsts]),
            "\t_" * (COLUMN_COUNT - 3),
            select_strings(["\t_\n", f"\t{_NO_SPACE_AFTER}\n"], self.is_joined[lasts]),
        )
        table, form_ids = self.forms
        starts, ends = table.starts[form_ids], table.ends[form_ids]
        single_words = StringTable(table.data, starts, np.where(is_inside, starts, ends))
        return (
            [single_words.to_column(), surface_forms.select(ids)],
            [scatter_strings(range_lines, firsts, len(ids))],
            is_token_end & ~self.is_joined,
            self.is_joined & ~is_inside,
        )

    def _format_line_ends(self, is_joined: BoolArray, is_last: BoolArray) -> list[Column]:
        """Return the columns from LEMMA on, with the line ending and the sentence's blank line."""
        endings = ["\n", "\n\n"]
        if self.misc:
            variants = ["_", _NO_SPACE_AFTER, "", f"{_NO_SPACE_AFTER}|"]
            flags, rest = self.has_misc, [*self.misc, select_strings(endings, is_last)]
        else:
            variants = [misc + ending for ending in endings for misc in ("_", _NO_SPACE_AFTER)]
            flags, rest = is_last, []
        texts = (
            f"\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t{variant}"
            for upos, xpos in self.tag_pairs
            for variant in variants
        )
        ids = self.tags * np.int32(len(variants)) + (flags * np.uint8(2) + is_joined)
        return [select_strings(texts, ids), *rest]


def get_tag_pairs(tagset: TagSet) -> list[tuple[str, str]]:
    """Return the UPOS and the XPOS cell of each label."""
    pairs = zip(tagset.upos, tagset.labels, strict=True)
    return [(upos or "_", "_" if tagset.is_upos else label) for upos, label in pairs]


def format_cell(value: str) -> str:
    """Return a value with single spaces for all white space, or `_` if it is empty."""
    return " ".join(value.split()) or "_"


def format_allowed(
    sentences: Iterable[tuple[Sequence[str], Iterable[int]]],
    tagset: TagSet = UPOS,
    comments: Iterable[Sequence[str]] | None = None,
) -> Iterator[str]:
    """Format each (words, masks) with `Allowed=` in MISC, and with the tag where it is certain.

    A word with the mask 0 has neither. `comments` has further lines for each sentence.
    """
    paired = zip(sentences, repeat(()) if comments is None else comments, strict=False)
    nonempty = ((words, masks, lines) for (words, masks), lines in paired if len(words))
    pairs = dict(zip(tagset.labels, get_tag_pairs(tagset), strict=True))
    for index, batch in enumerate(batched(nonempty, _BATCH_SIZE, strict=False)):
        words, masks, comment_lines = zip(*batch, strict=True)
        corpus = Corpus.from_sentences(words)
        mask_ids: dict[int, int] = {}
        ids = np.array([mask_ids.setdefault(mask, len(mask_ids)) for mask in chain(*masks)])
        labels = [tagset.to_labels(int(mask)) for mask in mask_ids]
        extra_lines = ("".join(f"{line}\n" for line in lines) for lines in comment_lines)
        formatted = ConlluSentences(
            select_strings(map(format_cell, corpus.types), corpus.ids),
            corpus.offsets,
            [pairs[own[0]] if len(own) == 1 else ("_", "_") for own in labels],
            ids,
            np.zeros(len(ids), bool),
            misc=[select_strings((f"Allowed={','.join(own)}" * bool(own) for own in labels), ids)],
            has_misc=np.array(list(map(bool, labels)))[ids],
            comments=("", StringTable.from_texts(extra_lines).to_column()),
        )
        yield str(formatted.encode(index * _BATCH_SIZE + 1), "utf-8")


def replace_cells(block: ConlluBlock, columns: Mapping[int, Sequence[Column]]) -> bytes:
    """Return a block in UTF-8, with the parts of a new cell for each word in some columns."""
    indexes = sorted(columns)
    cuts = np.column_stack([edges for index in indexes for edges in block.get_spans(index)]).ravel()
    data = np.frombuffer(block.text.encode(), np.uint8)
    bounds = np.append(0, convert_to_byte_offsets(cuts, data, len(block.text)))
    parts: list[Column] = []
    for rank, index in enumerate(indexes):
        gaps = np.arange(2 * rank, len(cuts), 2 * len(indexes))
        parts += [StringTable(data, bounds[gaps], bounds[gaps + 1]).to_column(), *columns[index]]
    return join_rows(len(block.word_lines), *parts).data.tobytes() + data[bounds[-1] :].tobytes()
