"""Write the results of blocks in order: the part of the output that depends on earlier blocks."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

from tagferry.errors import InputError
from tagferry.formats.corpora.conllu.writer import ConlluSentences
from tagferry.streaming.tagged_words import format_comment
from tagferry.streaming.worker import Result
lazy from tagferry.streaming.records.parquet import ParquetWriter

_WRITEBACK_SIZE = 16 << 20


class ResultWriter:
    """Numbers sentences, names documents, and writes one header for all inputs."""

    def __init__(self, file: BinaryIO, format: str, *, has_several_inputs: bool) -> None:
        self._file, self._format, self._has_several_inputs = file, format, has_several_inputs
        self.parquet = ParquetWriter(file) if format == "parquet" else None
        self._sentence_count = self._unsynced_size = 0
        self._header = self._missing_blank_line = b""
        self._is_document_open = False

    def write(self, result: Result) -> None:
        """Write a result and flush it, as the reader of a pipe may be waiting for it."""
        if self.parquet:
            self.parquet.write(result.content, result.name)
            return
        if result.is_first:
            self._start_input(result)
        content = result.content
        if isinstance(content, ConlluSentences):
            content = self._encode_sentences(content, result)
        elif self._format == "conllu" and content:
            tail = content[-4:].replace(b"\r\n", b"\n")
            self._missing_blank_line = b"\n" * (2 - len(tail) + len(tail.rstrip(b"\r\n")))
        self._file.write(content)
        self._file.flush()
        self._start_writeback(len(content))

    def _start_input(self, result: Result) -> None:
        self._file.write(self._missing_blank_line)
        self._missing_blank_line, self._is_document_open = b"", False
        if not self._header:
            self._file.write(result.header)
            self._header = result.header
        elif _get_last_line(result.header) != _get_last_line(self._header):
            problem = "its columns differ from those of the first input, but `output` is one table."
            raise InputError.at_line(result.name, None, f"{problem} Tag it separately.")

    def _encode_sentences(self, sentences: ConlluSentences, result: Result) -> memoryview:
        needs_id = result.needs_document_id
        if len(sentences) and not self._is_document_open:
            self._is_document_open = True
            if self._has_several_inputs if needs_id is None else needs_id:
                self._file.write(format_comment("newdoc id", result.name).encode(errors="replace"))
        self._sentence_count += len(sentences)
        return sentences.encode(self._sentence_count - len(sentences) + 1)

    def _start_writeback(self, size: int) -> None:
        """Let the kernel write to disk in the background, so that the final fsync is short."""
        self._unsynced_size += size
        if self._unsynced_size >= _WRITEBACK_SIZE and hasattr(os, "posix_fadvise"):
            self._unsynced_size = 0
            with suppress(OSError):  # A pipe has no page cache.
                os.posix_fadvise(self._file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def open_writer(file: BinaryIO, format: str, *, has_several_inputs: bool) -> Iterator[ResultWriter]:
    """Provide a writer, and finish the file's format afterwards."""
    writer = ResultWriter(file, format, has_several_inputs=has_several_inputs)
    with ExitStack() as stack:
        if writer.parquet:
            stack.enter_context(writer.parquet)
        yield writer


def _get_last_line(header: bytes) -> bytes:
    return b"".join(header.removeprefix(b"\xef\xbb\xbf").splitlines()[-1:]).replace(b'"', b"")
