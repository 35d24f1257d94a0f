"""The options that say how inputs are read."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError

type StrPath = str | os.PathLike[str]
type TagMapInput = StrPath | Mapping[str, str | Iterable[str]]
type TagSetInput = StrPath | TagSet | Mapping[str, str | None]

AUTO_TAGSET = "auto"
ALL_FILES = "*"
"""The key of `encoding` for the files that no other key names."""
COLUMN_ROLES = (
    "source", "target", "text", "word", "tag", "gloss", "label", "upos", "description", "sheet",
)  # fmt: skip
"""The keys of `columns`. `sheet` names a worksheet instead of a column."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the inputs. A format that is None is detected."""

    encoding: str | Mapping[StrPath, str] | None = None
    """The encoding of a file that is not UTF-8, as FILE=NAME. NAME alone applies to all files."""
    bitext_format: str | None = None
    """One of lines, conllu, usfm, osis and vref, or the source's and the target's: usfm,vref."""
    pairs_format: str | None = None
    """One of tsv, csv, bars, tmx, jsonl, parquet and spreadsheet."""
    dictionary_format: str | None = None
    """One of table, spreadsheet, kaikki, unimorph, lift, toolbox and conllu."""
    source_side: str | None = None
    """The source's column number, header or language code in a file of pairs."""
    columns: Mapping[str, str | int] = frozendict()
    """A table column's header or number, as ROLE=COLUMN, or FILE:ROLE=COLUMN for one file."""
    field: str | None = None
    """The field that holds the text in JSON Lines, CSV or Parquet."""
    tiers: Mapping[str, str] = frozendict()
    """The tier or marker that has a role in an interlinear file, as ROLE=NAME."""
    language: str | None = None
    """The target language's code. The model records it, and it selects from multilingual files."""
    tag_map: TagMapInput | None = None
    """A table of labels, each with the tags that it stands for."""
    tagset: TagSetInput | None = None
    """A table of labels to predict in place of UPOS, or `auto` for those of the tagged inputs."""

    def get_tagset(self) -> TagSet:
        """Return the tag set that masks refer to. `resolve_tagset` turns a path into one."""
        if self.tagset is None:
            return UPOS
        if not isinstance(self.tagset, TagSet):
            raise InputError(f"`tagset` must be a TagSet here, but it is {self.tagset!r:.60}.")
        return self.tagset

    def get_encoding(self, path: StrPath) -> str | None:
        """Return the encoding given for a file, or for a directory that contains it."""
        if not isinstance(self.encoding, Mapping):
            return self.encoding
        encodings = {resolve_path(key): name for key, name in self.encoding.items()}
        resolved = resolve_path(path)
        matches = (encodings[key] for key in (resolved, *resolved.parents) if key in encodings)
        return next(matches, self.encoding.get(ALL_FILES))

    def get_columns(
        self, path: StrPath | None, *, is_shared_allowed: bool = True
    ) -> dict[str, str]:
        """Return the header or number given for each role, for this file or else for all."""
        shared, specific = {}, {}
        for key, column in self.columns.items():
            file, _, role = key.rpartition(":")
            if not file:
                shared[role] = str(column)
            elif path is not None and resolve_path(file) == resolve_path(path):
                specific[role] = str(column)
        return shared | specific if is_shared_allowed else specific


DEFAULT_OPTIONS = ReadOptions()


def format_columns_option(path: StrPath | None, columns: Mapping[str, str | int]) -> str:
    """Return a value of `columns` for one file, as messages write it."""
    prefix = "" if path is None else f"{os.fspath(path)}:"
    value = {f"{prefix}{role}": column for role, column in columns.items()}
    return f"`columns={json.dumps(value, ensure_ascii=False)}`"


def resolve_path(path: StrPath) -> Path:
    """Return an absolute path without links, so that two names of one file compare equal."""
    return Path(os.path.realpath(path))
