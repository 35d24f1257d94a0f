"""What a worker does with a block: tokenize, tag and format it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray
from tagferry.core.corpus import SURFACE_LAYER, Corpus, Layer
from tagferry.formats.corpora.conllu.parser import FORM, ConlluBlock
from tagferry.kernels.interner import Spans
from tagferry.kernels.strings import StringTable, scatter_strings
from tagferry.models.decoder import SharedTypesCorpus
from tagferry.streaming.blocks import Block, TextBlock
from tagferry.streaming.forms import FormEncoder
from tagferry.streaming.tagged_words import TaggedWords, format_comment, format_comments
from tagferry.tagger import Tagger, select_confidences
from tagferry.tokenization.chunks import split_at_spaces
from tagferry.tokenization.scanner import Scan
lazy from tagferry.streaming.records.base import RecordBlock, TaggedRecords
lazy from tagferry.streaming.records.jsonl import append_json_fields
lazy from tagferry.streaming.treebank import compute_allowed_tags, fill_tags


class Result(NamedTuple):
    """The output for one block."""

    name: str
    is_first: bool
    """Whether the block starts its input."""
    content: Any
    """Bytes, an Arrow table, or `ConlluSentences`, which are far smaller than their text."""
    header: bytes = b""
    """What precedes the first row of a CSV file."""
    needs_document_id: bool | None = None
    """Whether CoNLL-U names the input. None means only if there are several."""
    missing_field_error: str | None = None
    """A message, if the block has records, but none with the text field."""


@dataclass(frozen=True, kw_only=True)
class BlockTagger:
    """Tags batches of blocks. Most fields are parameters of `tag_files`."""

    tagger: Tagger
    output_format: str
    confidence: bool
    offsets: bool
    keep_tags: bool
    id_field: str | None
    has_several_inputs: bool
    encoder: FormEncoder = field(default_factory=FormEncoder)

    def __call__(self, batch: list[Block]) -> list[Result]:
        return [
            Result(block.name, block.is_first, self._tag_text(block))
            if isinstance(block, TextBlock)
            else self._tag_records(block)
            for block in batch
        ]

    def tag_corpus(
        self, words: Corpus, spans: Spans, allowed: BoolArray | None = None
    ) -> TaggedWords:
        """Predict the tags, and their confidences if they are requested."""
        tagger, confidences = self.tagger, None
        tags = tagger.predict_corpus(words, allowed)
        if self.confidence:
            confidences = select_confidences(tagger.predict_corpus_marginals(words, allowed), tags)
        return TaggedWords(tagger.tagset, words, spans, tags, confidences, self.encoder)

    def _tag_text(self, block: TextBlock) -> Any:
        if block.format == "conllu":
            parsed = ConlluBlock(block.text, block.name, block.line)
            allowed = compute_allowed_tags(parsed, self.tagger.tagset) if self.keep_tags else None
            tagged = self.tag_corpus(parsed.read_corpus(), parsed.get_spans(FORM), allowed)
            if self.output_format == "conllu":
                return fill_tags(parsed, tagged, keep_tags=self.keep_tags)
        elif block.format == "text":
            tagged = self._tag_scan(self.tagger.tokenizer.scan_text(block.text))
        elif block.format == "lines":
            tagged = self.tag_corpus(*self.tagger.tokenizer.tokenize_lines(block.text))
        else:
            tagged = self.tag_corpus(*split_at_spaces(block.text))
        if self.output_format == "slash":
            return tagged.format_slash(tagged.words.offsets)
        if self.output_format == "jsonl":
            name = block.name if self.has_several_inputs else None
            return tagged.format_json_lines(block.offset, name)
        offset = block.offset if self.offsets else None
        return tagged.to_conllu(tagged.find_joined_words(), token_range_offset=offset)

    def _tag_records(self, block: RecordBlock) -> Result:
        texts = block.read_texts()
        scan, sentence_offsets = self.tagger.tokenizer.scan_texts([text or "" for text in texts])
        tagged = self._tag_scan(scan)
        records = TaggedRecords(block.field, tagged, sentence_offsets, [t is None for t in texts])
        header, content = b"", None
        if self.output_format == "conllu":
            content = self._convert_records_to_conllu(block, records)
        elif self.output_format == "slash":
            references = [f"{id}\t" for id in block.read_ids(None)] if block.has_references else []
            prefixes = StringTable.from_texts(references).to_column() if references else ""
            content = tagged.format_slash(records.word_offsets, prefixes)
        else:
            block.validate_new_fields(records.get_field_names())
            if self.output_format == "jsonl":
                content = append_json_fields(block.format_objects(), records)
            else:
                header, content = block.append_fields(records)
        error = block.describe_missing_field()
        return Result(block.name, block.is_first, content, header, False, error)

    def _convert_records_to_conllu(self, block: RecordBlock, records: TaggedRecords) -> Any:
        tagged, offsets = records.tagged, records.sentence_offsets
        is_joined = tagged.find_joined_words()
        counts = np.diff(offsets)
        is_joined[records.word_offsets[1:][counts > 0] - 1] = False
        ids = block.read_ids(self.id_field)
        if block.has_references:
            references = format_comments("ref", ids)
            comments: Any = "", references.table.select(references.ids.repeat(counts))
        else:
            prefix = f"{block.name}:" if self.has_several_inputs else ""
            lines = StringTable.from_texts(
                format_comment("newdoc id", id.strip() or f"{prefix}{number}")
                for id, number, count in zip(ids, block.numbers, counts.tolist(), strict=True)
                if count
            )
            comments = scatter_strings(lines, offsets[:-1][counts > 0], len(tagged.words)), ""
        offset = 0 if self.offsets else None
        return tagged.to_conllu(is_joined, token_range_offset=offset, comments=comments)

    def _tag_scan(self, scan: Scan) -> TaggedWords:
        layers = {}
        if scan.surface_ids.any():
            used = np.flatnonzero(np.bincount(scan.surface_ids))
            surfaces = [scan.types[index] for index in used.tolist()]
            layers[SURFACE_LAYER] = Layer(surfaces, np.searchsorted(used, scan.surface_ids))
        words = SharedTypesCorpus(scan.types, scan.ids, scan.offsets, layers)
        return self.tag_corpus(words, Spans(scan.starts, scan.ends))
