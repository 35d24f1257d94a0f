"""Validate `ReadOptions` before any input is read."""

import os
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from types import UnionType

from tagferry.errors import InputError
from tagferry.formats.files import validate_encoding
from tagferry.formats.options import ALL_FILES, COLUMN_ROLES, ReadOptions, StrPath
from tagferry.formats.registry import parse_format_options

_STRING_OPTIONS = ("bitext_format", "pairs_format", "dictionary_format", "field", "language")


def validate_type(parameter: str, value: object, expected: UnionType | type, noun: str) -> None:
    """Raise an error unless the value of `parameter` is of the `expected` type, named `noun`."""
    if not isinstance(value, expected):
        raise InputError(f"`{parameter}` is {value!r:.60}, but it takes {noun}.")


def validate_read_options(options: ReadOptions) -> None:
    """Raise an error for a value of the wrong type, or for an unknown format, encoding or role."""
    for name in _STRING_OPTIONS:
        validate_type(name, getattr(options, name), str | None, "a string")
    validate_type("source_side", options.source_side, str | int | None, "a string")
    parse_format_options(options)
    encoding = options.encoding
    validate_type(
        "encoding", encoding, str | Mapping | None, "a name, or a mapping of files to names"
    )
    if isinstance(encoding, Mapping):
        for path, name in encoding.items():
            validate_type("encoding", path, str | os.PathLike, "paths as its keys")
            validate_encoding(name)
    elif encoding:
        validate_encoding(encoding)
    for name, mapping in ("tiers", options.tiers), ("columns", options.columns):
        validate_type(name, mapping, Mapping, "a mapping of roles to names")
        for key, value in mapping.items():
            validate_type(name, key, str, "strings as its keys")
            validate_type(name, value, str | Integral, "names as its values")
    for key in options.columns:
        if (role := key.rpartition(":")[2]) not in COLUMN_ROLES:
            roles = ", ".join(COLUMN_ROLES)
            raise InputError(f"`columns` has the unknown role {role!r}. The roles are {roles}.")


def validate_file_keys(options: ReadOptions) -> None:
    """Raise an error if `encoding` or `columns` names a missing file, and so has no effect."""
    encodings = options.encoding if isinstance(options.encoding, Mapping) else {}
    paths_by_parameter: dict[str, list[StrPath]] = {
        "encoding": list(encodings),
        "columns": [key.rpartition(":")[0] for key in options.columns],
    }
    for parameter, paths in paths_by_parameter.items():
        for path in paths:
            if path not in ("", "-", ALL_FILES) and not Path(path).exists():
                raise InputError(
                    f"`{parameter}` names {os.fspath(path)!r}, and there is no such file. "
                    "Write the path as you do for the input."
                )
