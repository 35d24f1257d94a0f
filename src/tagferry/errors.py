"""The exceptions of the library. Each message names the cause and the remedy.

A message names a parameter in backticks, as in `source_side` or `method="paper"`, and quotes the
user's data with `repr`. The command line rewrites the parameters as its options.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class TagferryError(Exception):
    """The base of every error that tagferry raises on purpose."""


class InputError(TagferryError):
    """An input or a parameter cannot be used."""

    @classmethod
    def at_line(cls, file: str, line: int | None, message: str) -> Self:
        """Create an error that starts with its location, as `file:line: message`."""
        return cls(f"{file}: {message}" if line is None else f"{file}:{line}: {message}")


class ModelError(TagferryError):
    """A model file is missing, damaged, of another kind or too new."""


class OutputError(TagferryError):
    """An output cannot be written, or writing it would lose data."""


class DownloadError(TagferryError):
    """A download failed."""


class WorkerError(TagferryError):
    """A worker process or a cluster failed."""


class MissingExtraError(TagferryError, ImportError):
    """A feature needs an optional dependency that is not installed."""


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Convert a failed import into an error that names the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which is not installed. "
            f'In the tagferry checkout, run: pip install ".[{extra}]"'
        ) from error
