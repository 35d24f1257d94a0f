"""The tokenizer: text to sentences of syntactic words, with their offsets.

Text is split at white space into chunks, and each distinct chunk is analyzed once. The surface
tokens are substrings of the text, and together they hold all of it but the white space.
"""

from collections.abc import Sequence
from itertools import batched, pairwise
from threading import Lock

import numpy as np

from tagferry.core.arrays import IntArray, lengths_to_offsets
from tagferry.core.corpus import Corpus
from tagferry.kernels.interner import Spans
from tagferry.tokenization.chunks import (
    TokenizedText,
    detect_line_ending,
    find_chunks,
    find_line_offsets,
    join_segments,
)
from tagferry.tokenization.classifier import BoundaryClassifier
from tagferry.tokenization.joining import predict_joins
from tagferry.tokenization.normalization import to_code_points
from tagferry.tokenization.records import ChunkAnalyzer
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.scanner import ChunkTable, Scan

_TABLE_CAPACITY = 400_000
_SHARD_SIZE = 8192
"""How many segments are tokenized at a time."""
_TAIL_LENGTH = 2000
_CONTEXT_LINES = 3
"""How many lines it takes until sentence breaks no longer depend on where a scan began."""
_WHOLE_TEXT = np.array([0, np.iinfo(np.int64).max])


class Tokenizer:
    """Tokenizes text by one model's rules. Threads may share it, and its memory is bounded."""

    def __init__(self, rules: TokenizerRules) -> None:
        self.rules = rules
        self._analyzer = ChunkAnalyzer(rules)
        weights = rules.joining_weights
        self._joiner = BoundaryClassifier(weights) if weights else None
        self._table: ChunkTable | None = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[type[Tokenizer], tuple[TokenizerRules]]:
        return Tokenizer, (self.rules,)

    def tokenize_text(self, text: str) -> TokenizedText:
        """Split running text into sentences of words."""
        return self.scan_text(text).to_tokenized_text()

    def tokenize_lines(self, text: str) -> TokenizedText:
        """Split text that has a sentence on each line. An empty line is an empty sentence."""
        offsets = find_line_offsets(text, to_code_points(text))
        return self._scan(text, offsets, find_sentences=False)[0].to_tokenized_text()

    def tokenize_segments(self, segments: Sequence[str]) -> Corpus:
        """Return one sentence of words for each segment."""
        shards = [
            self._scan(*join_segments(shard), find_sentences=False)[0].to_tokenized_text().words
            for shard in batched(segments, _SHARD_SIZE, strict=False)
        ]
        return shards[0] if len(shards) == 1 else Corpus.concatenate(shards)

    def scan_text(self, text: str) -> Scan:
        """As `tokenize_text`, without the cost of building a corpus."""
        return self._scan(text, _WHOLE_TEXT, find_sentences=True)[0]

    def scan_texts(self, texts: Sequence[str]) -> tuple[Scan, IntArray]:
        """Return the sentences of all texts, and the index of each text's first sentence.

        The indexes end with the sentence count. Spans count from the start of each text.
        """
        text, text_offsets = join_segments(texts)
        scan, firsts = self._scan(text, text_offsets, find_sentences=True)
        shifts = text_offsets[:-1].astype(np.int32).repeat(np.diff(scan.offsets[firsts]))
        np.subtract(scan.starts, shifts, out=scan.starts)
        np.subtract(scan.ends, shifts, out=scan.ends)
        return scan, firsts

    def find_block_end(self, text: str, seen: int) -> int:
        """Return a late offset at which a stream can be cut with no change to its tokenization.

        `text` holds the whole lines that were read since the last cut, and an earlier call found
        no cut in its first `seen` characters. The result is 0 if there is none yet. White space
        follows a cut, and is part of the next block.
        """
        ending = detect_line_ending(text)
        if not text.endswith(ending):  # The stream has ended.
            return len(text)
        for position in sorted({max(len(text) - _TAIL_LENGTH, seen), seen}, reverse=True):
            lines = [position]
            for _ in range(_CONTEXT_LINES + 2):
                lines.append(text.rfind(ending, 0, max(lines[-1] - 1, 0)) + 1)
            start = lines[-1]
            if end := self._find_cut(text[start:], lines[2] - start if start else 0):
                return start + end
        return 0

    def _find_cut(self, text: str, min_offset: int) -> int:
        # A sentence that ends before a lower-case word ends before any other.
        scan = self.scan_text(f"{text}a")
        for sentence in range(len(scan.offsets) - 2, 0, -1):
            word = scan.offsets[sentence]
            end = int(scan.ends[word - 1])
            if end < min_offset:
                break
            # Whether a line is a headline depends on the next line, which a cut may shorten.
            if end < scan.starts[word] and len(self.scan_text(text[:end]).offsets) == sentence + 1:
                return end
        return 0

    def _scan(
        self, text: str, text_offsets: IntArray, *, find_sentences: bool
    ) -> tuple[Scan, IntArray]:
        points, spans = find_chunks(text)
        with self._lock:
            table, chunk_ids = self._add_chunks(text, points, spans)
            scan, firsts = table.scan(
                points, spans, chunk_ids, text_offsets, find_sentences=find_sentences
            )
            if self._joiner:
                scan = _join_words(self._joiner, scan, table)
            self._table = None if table.is_full else table
        return scan, firsts

    def _add_chunks(self, text: str, points: IntArray, spans: Spans) -> tuple[ChunkTable, IntArray]:
        """Return a table with a record for each chunk, and the id of each chunk in it."""
        # The table is inconsistent until `_scan` stores it again, so an interrupt discards it.
        table, self._table = self._table, None
        while table is None or not (interned := table.interner.intern_spans(text, points, spans)):
            table = ChunkTable(max(_TABLE_CAPACITY, len(spans.starts)))
        chunks, chunk_ids = interned
        if chunks:
            table.add_records(chunks, self._analyzer.build_records(chunks, table.type_ids))
        return table, chunk_ids


def _join_words(classifier: BoundaryClassifier, scan: Scan, table: ChunkTable) -> Scan:
    """Join the words that are one word with a space in it. Multiword tokens stay as they are."""
    is_candidate = np.zeros(len(scan.ids) + 1, bool)
    is_single = scan.surface_ids == 0
    is_candidate[1:-1] = (scan.ends[:-1] < scan.starts[1:]) & is_single[:-1] & is_single[1:]
    is_candidate[scan.offsets] = False
    candidates = is_candidate.nonzero()[0]
    tokens = list(map(scan.types.__getitem__, scan.ids.tolist()))
    is_first = np.ones(len(tokens) + 1, bool)
    is_first[candidates[predict_joins(classifier, tokens, scan.offsets, candidates)]] = False
    bounds = is_first.nonzero()[0]
    words = [" ".join(tokens[start:end]) for start, end in pairwise(bounds.tolist())]
    ids = np.fromiter(map(table.type_ids.__getitem__, words), np.int32, len(words))
    table.update_types()
    return Scan(
        scan.types,
        ids,
        scan.surface_ids[bounds[:-1]],
        scan.starts[bounds[:-1]],
        scan.ends[bounds[1:] - 1],
        lengths_to_offsets(is_first)[scan.offsets],
    )
