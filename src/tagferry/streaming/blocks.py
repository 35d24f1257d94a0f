"""Read inputs as batches of independent blocks, which can be tagged in any order and anywhere."""

import re
import select
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tagferry.formats.options import ReadOptions, StrPath
from tagferry.streaming.plan import BIBLE, RECORD_FORMATS, Source
from tagferry.tokenization.chunks import detect_line_ending
from tagferry.tokenization.tokenizer import Tokenizer
lazy from tagferry.streaming.records.base import RecordBlock
lazy from tagferry.streaming.records.bible import read_verse_blocks
lazy from tagferry.streaming.records.delimited import read_delimited_blocks
lazy from tagferry.streaming.records.jsonl import read_jsonl_blocks
lazy from tagferry.streaming.records.parquet import read_parquet_blocks

MAX_SENTENCE_LENGTH = 5_000_000
"""After this many characters, a sentence ends with its line, so that memory stays bounded."""
BATCH_LENGTH = 500_000
"""The minimum character count that is worth sending to a worker."""
_PIPE_TIMEOUT = 0.02
_TAIL_LENGTH = 2000
_UP_TO_LAST_BLANK_LINE = re.compile(r".*(?:\n[ \t\r]*\n|\r[ \t]*\r(?!\s*\n))", re.DOTALL)


@dataclass(frozen=True)
class TextBlock:
    """Whole sentences of text or CoNLL-U, and their position in the input."""

    name: str
    format: str
    text: str
    offset: int
    line: int

    @property
    def length(self) -> int:
        """The character count."""
        return len(self.text)

    @property
    def is_first(self) -> bool:
        """Whether it starts its input."""
        return self.offset == 0


type Block = TextBlock | RecordBlock


def read_batches(
    sources: Sequence[Source], tokenizer: Tokenizer, options: ReadOptions
) -> Iterator[list[Block] | None]:
    """Yield batches of blocks, and None wherever a pipe may keep the reader waiting."""
    batch: list[Block] = []
    length = 0
    for source in sources:
        for block in _read_blocks(source, tokenizer, options):
            length += block.length
            if not isinstance(block, TextBlock):
                batch.append(block)
            elif batch and block.offset and isinstance(last := batch[-1], TextBlock):
                batch[-1] = replace(last, text=last.text + block.text)  # Faster than two blocks.
            elif block.text:
                batch.append(block)
            may_wait = source.is_pipe and not _is_readable(source.file.path)
            if batch and (may_wait or length >= BATCH_LENGTH):
                yield batch
                batch, length = [], 0
            if may_wait:
                yield None
    if batch:
        yield batch


def _read_blocks(source: Source, tokenizer: Tokenizer, options: ReadOptions) -> Iterator[Block]:
    if source.format == BIBLE:
        return read_verse_blocks(source, options)
    if source.format not in RECORD_FORMATS:
        return _read_text_blocks(source, tokenizer)
    if source.format == "parquet":
        return read_parquet_blocks(source, options.field)
    read = read_jsonl_blocks if source.format == "jsonl" else read_delimited_blocks
    return read(source, options.field)


def _is_readable(pipe: StrPath) -> bool:
    """Return whether a read will not block. Only standard input can tell, and not on Windows."""
    try:
        return pipe == "-" and bool(select.select([sys.stdin], [], [], _PIPE_TIMEOUT)[0])
    except OSError, ValueError:
        return False


def _read_text_blocks(source: Source, tokenizer: Tokenizer) -> Iterator[TextBlock]:
    """Yield one block, which may be empty, for each read."""
    name, format = source.file.name, source.format
    find_end = {"text": tokenizer.find_block_end, "conllu": _find_conllu_end}.get(format)
    pending, offset, line = "", 0, 1
    for text in source.read_blocks():
        pending += text
        end = find_end(pending, len(pending) - len(text)) if find_end else len(pending)
        if len(pending) - end > MAX_SENTENCE_LENGTH:
            line_end = pending.find(detect_line_ending(pending), end + MAX_SENTENCE_LENGTH)
            end = line_end + 1 or len(pending)
        complete, pending = pending[:end], pending[end:]
        yield TextBlock(name, format, complete, offset, line)
        offset += end
        line += complete.count(detect_line_ending(complete)) if format == "conllu" else 0
    yield TextBlock(name, format, pending, offset, line)


def _find_conllu_end(text: str, searched_length: int) -> int:
    match = _UP_TO_LAST_BLANK_LINE.match(text, max(searched_length - _TAIL_LENGTH, 0))
    return match.end() if match else 0
