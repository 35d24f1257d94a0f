"""The `tag` command."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from tagferry.cli.converters import parse_assignments, parse_encodings
lazy from tagferry.streaming.run import tag_files

type _Flag = Annotated[bool, Parameter(show_default=False)]


def tag(
    model: str | Path,
    /,
    *files: str | Path,
    output: Annotated[str | Path, Parameter(alias="-o", metavar="FILE")] = "-",
    input_format: Literal["text", "lines", "words", "conllu"] | None = None,
    output_format: Literal["conllu", "jsonl", "slash", "csv", "tsv", "parquet"] | None = None,
    field: Annotated[str | None, Parameter(metavar="NAME")] = None,
    id_field: Annotated[str | None, Parameter(metavar="NAME")] = None,
    keep_tags: _Flag = False,
    confidence: _Flag = False,
    offsets: _Flag = False,
    encoding: Annotated[
        Iterable[str] | None,
        Parameter(converter=parse_encodings, metavar="[FILE=]NAME", allow_leading_hyphen=True),
    ] = None,
    tiers: Annotated[
        Iterable[str] | None, Parameter("--tier", converter=parse_assignments, metavar="ROLE=NAME")
    ] = None,
    jobs: Annotated[int | None, Parameter(metavar="N")] = None,
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
) -> None:
    """Tag text, CoNLL-U, records, Bibles or interlinear files.

    Parameters
    ----------
    model
        A model file, the language code of a packaged model such as "en", or an hf:// name.
    files
        The files to tag, in order. With none, or with "-", standard input.
    output
        The file to write. It appears only when it is complete.
    input_format
        Running text, a sentence per line, a sentence per line with spaces between all words, or
        CoNLL-U. By default structured files are detected, and all else is running text.
    output_format
        By default that of the output's suffix, else the input's own for records and interlinear
        files, else CoNLL-U. slash is word/TAG.
    field
        The field of JSON Lines, CSV or Parquet records that holds the text. By default "text".
    id_field
        The field that CoNLL-U gives as each record's document id. By default one named like "id".
    keep_tags
        Keep the tags in CoNLL-U input, and fill only the blanks.
    confidence
        Add the probability of each word's tag.
    offsets
        Add each word's offsets to CoNLL-U made from text. JSON Lines always has them.
    encoding
        The encoding of a file that is not UTF-8. NAME alone applies to all files.
    tiers
        The tier or marker that has a role in an interlinear file.
    jobs
        How many cores to use. By default all for a large input, and one for a small one.
    scheduler
        The address of a Dask scheduler to run on.
    """
    converted: dict[str, Any] = {"encoding": encoding, "tiers": tiers or {}}
    tag_files(
        model,
        files or ["-"],
        output,
        input_format=input_format,
        output_format=output_format,
        field=field,
        id_field=id_field,
        keep_tags=keep_tags,
        confidence=confidence,
        offsets=offsets,
        jobs=jobs,
        scheduler=scheduler,
        **converted,
    )
