"""`tag_files`: the stages of tagging files, joined."""

import logging
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from tagferry.errors import InputError, OutputError
from tagferry.executors import Mapper, open_executor
from tagferry.formats.files import atomic_write, validate_outputs
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.registry import validate_format
from tagferry.formats.sheet import validate_not_sheets
from tagferry.serialization.packaged import is_model_name
from tagferry.streaming.blocks import BATCH_LENGTH, Block, read_batches
from tagferry.streaming.plan import (
    INPUT_FORMATS,
    INTERLINEAR,
    OUTPUT_FORMATS,
    RECORD_FORMATS,
    Source,
    expand_shards,
    open_source,
    select_output_format,
)
from tagferry.streaming.worker import BlockTagger, Result
from tagferry.streaming.writer import open_writer
from tagferry.tagger import Tagger, load
lazy from tagferry.streaming.documents import convert_documents
lazy from tagferry.streaming.interlinear import tag_interlinear_files

_SMALL_INPUT_LENGTH = 4_000_000
"""With `jobs=None`, this many characters are tagged before any worker starts."""
_MAX_BLOCKS_WITHOUT_FIELD = 50
_PROGRESS_INTERVAL = 5
_logger = logging.getLogger("tagferry")


def tag_files(
    model: Tagger | StrPath,
    files: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    input_format: str | None = None,
    output_format: str | None = None,
    field: str | None = None,
    id_field: str | None = None,
    keep_tags: bool = False,
    confidence: bool = False,
    offsets: bool = False,
    encoding: str | Mapping[StrPath, str] | None = None,
    tiers: Mapping[str, str] = frozendict(),
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> None:
    """Tag files of any size into one output. "-" is standard input, or standard output.

    Parameters
    ----------
    model
        A tagger, or what `load` takes.
    input_format
        "text", "lines", "words" or "conllu". By default it is detected, as are records, Bibles and
        interlinear files.
    output_format
        "conllu", "jsonl", "slash", "csv", "tsv" or "parquet". By default that of the output's
        suffix, else the input's own for records and interlinear files, else CoNLL-U.
    field
        The field of JSON Lines, CSV or Parquet records that holds the text. By default "text".
    id_field
        The field whose value CoNLL-U gives as `# newdoc id`. By default one with a name like "id".
    keep_tags
        Whether the tags in CoNLL-U input are kept, and constrain the others.
    confidence
        Whether to add the probability of each word's tag.
    offsets
        Whether CoNLL-U made from text gives each word's offsets. JSON Lines always does.
    encoding
        The encoding of all inputs, or that of each input that is not UTF-8.
    tiers
        The tier or marker that has each role in an interlinear file.
    jobs
        How many cores to use. None means all for a large input, and one for a small one.
    scheduler
        The address of a Dask scheduler, whose workers then do the tagging.
    """
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    input_format = validate_format(input_format, INPUT_FORMATS, "input_format")
    output_format = validate_format(output_format, OUTPUT_FORMATS, "output_format")
    if jobs is not None and not (isinstance(jobs, int | np.integer) and jobs >= 1):
        raise InputError(f"`jobs` is {jobs!r}, but must be an integer of 1 or more.")
    options = ReadOptions(encoding=encoding, field=field, tiers=tiers or frozendict())
    model_path = None if isinstance(model, Tagger) or is_model_name(model) else model
    is_directory = Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep))
    if not is_directory:
        validate_outputs([output], [model_path, *paths])
        validate_not_sheets([output])
    paths = [shard for path in paths for shard in expand_shards(path)]
    sources = [open_source(path, input_format, options) for path in paths]
    output_format = select_output_format(sources, output, output_format)
    _validate_options(sources, output_format, field or id_field, confidence, offsets)
    tagger = model if isinstance(model, Tagger) else load(model)
    if output_format == INTERLINEAR:
        tag_interlinear_files(tagger, [source.file for source in sources], output, options)
        return
    if is_directory:
        raise OutputError(f"{output}: this is a directory, but `output` must be a file here.")
    worker = BlockTagger(
        tagger=tagger,
        output_format=output_format,
        confidence=confidence,
        offsets=offsets,
        keep_tags=keep_tags,
        id_field=id_field,
        has_several_inputs=len(paths) > 1,
    )
    # Once glibc has freed a block this large, it reuses memory instead of mapping new pages.
    np.empty(30 << 20, np.uint8)
    local_length = 0 if scheduler else BATCH_LENGTH if jobs else _SMALL_INPUT_LENGTH
    jobs = jobs or os.process_cpu_count() or 1
    with (
        open_executor(worker, jobs=jobs, scheduler=scheduler) as mapper,
        atomic_write(output) as file,
        open_writer(file, output_format, has_several_inputs=len(paths) > 1) as writer,
    ):
        next_report = time.monotonic() + _PROGRESS_INTERVAL
        results = _tag_sources(sources, options, worker, mapper, local_length)
        for count, result in enumerate(_validate_field_exists(results), 1):
            writer.write(result)
            if output != "-" and time.monotonic() > next_report:
                _logger.info("Tagging %s (%s blocks done)", result.name, f"{count:,}")
                next_report = time.monotonic() + _PROGRESS_INTERVAL


def _validate_options(
    sources: Sequence[Source],
    output_format: str,
    field: str | None,
    confidence: bool,
    offsets: bool,
) -> None:
    """Refuse the options that would have no effect."""
    for source in sources:
        problem = None
        if field and source.format not in RECORD_FORMATS:
            problem = "`field` and `id_field` apply only to JSON Lines, CSV and Parquet records."
        elif source.format == INTERLINEAR and offsets:
            problem = "`offsets` does not apply to interlinear text."
        elif output_format == INTERLINEAR and confidence:
            problem = 'this format cannot hold `confidence`. Give `output_format="conllu"`.'
        if problem:
            raise InputError.at_line(source.file.name, None, problem)


def _tag_sources(
    sources: Sequence[Source],
    options: ReadOptions,
    worker: BlockTagger,
    mapper: Mapper[list[Block], list[Result]],
    local_length: int,
) -> Iterator[Result]:
    """Tag the first `local_length` characters here, so that a small input needs no workers."""
    for is_interlinear, group in groupby(sources, lambda source: source.format == INTERLINEAR):
        if is_interlinear:
            for source in group:
                yield from convert_documents(worker, source.file, options)
            continue
        batches = read_batches(list(group), worker.tagger.tokenizer, options)
        while local_length > 0 and (batch := next(batches, [])) != []:
            yield from worker(batch or [])
            local_length -= sum(block.length for block in batch or [])
        # Before waiting for a pipe, all that it has sent is written.
        for has_data, burst in groupby(batches, bool):
            if has_data:
                yield from chain.from_iterable(mapper(filter(None, burst)))


def _validate_field_exists(results: Iterator[Result]) -> Iterator[Result]:
    """Hold back each input's results until a record has the text field, which may be sparse."""
    held: list[Result] = []
    is_found = False
    for result in results:
        if held and (result.is_first or len(held) > _MAX_BLOCKS_WITHOUT_FIELD):
            break
        is_found = (is_found and not result.is_first) or not result.missing_field_error
        held.append(result)
        if is_found:
            yield from held
            held.clear()
    if held:
        raise InputError(held[0].missing_field_error)
