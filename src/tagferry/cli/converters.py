"""Converters from repeated `KEY=VALUE` options to the mappings that the library takes."""

from collections.abc import Sequence

from cyclopts import Token

from tagferry.formats.options import ALL_FILES


def parse_encodings(_: object, tokens: Sequence[Token]) -> str | dict[str, str]:
    """Convert each `FILE=NAME` or `NAME` to the value of `encoding`."""
    parts = (token.value.rpartition("=") for token in tokens)
    encodings = {file or ALL_FILES: name for file, _, name in parts}
    return encodings[ALL_FILES] if list(encodings) == [ALL_FILES] else encodings


def parse_assignments(_: object, tokens: Sequence[Token]) -> dict[str, str]:
    """Convert each `ROLE=NAME` to an item of a mapping."""
    assignments = {}
    for token in tokens:
        role, _, name = token.value.rpartition("=")
        if not role or not name:
            raise ValueError(f"{token.value!r} is not of the form ROLE=NAME.")
        assignments[role] = name
    return assignments
