"""Download files into the user's cache directory. Only complete, validated files are cached."""

import csv
import gzip
import hashlib
import io
import os
import zlib
from collections.abc import Buffer, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

from platformdirs import user_cache_path
lazy import requests

from tagferry.errors import DownloadError, InputError

type Progress = Callable[[str, int, int], None]
"""Called with a description, the bytes received, and the total (0 where the server gives none)."""

TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 18
_CONTENT_ERRORS = (
    InputError, BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, csv.Error,
)  # fmt: skip


class NotFoundError(DownloadError):
    """The server has no such file."""


@dataclass(frozen=True)
class Site:
    """A server, whose base URL an environment variable can override."""

    variable: str
    default_url: str

    def get_url(self, path: str) -> str:
        """Return the URL of a file on this server."""
        return f"{(os.environ.get(self.variable) or self.default_url).rstrip('/')}/{path}"

    def get_cache_path(self, path: str) -> Path:
        """Return where a file is cached. The directory depends on the URL, so mirrors never mix."""
        root = Path(os.environ.get("TAGFERRY_CACHE_DIR") or user_cache_path("tagferry"))
        directory = hashlib.sha256(self.get_url(path).encode()).hexdigest()[:12]
        return root.expanduser().resolve() / "downloads" / directory / path.rpartition("/")[2]


class _ResponseStream(io.RawIOBase):
    """A response's body as a binary file, which reports the progress of reading."""

    def __init__(
        self, response: requests.Response, description: str, progress: Progress | None
    ) -> None:
        self._response, self._description, self._progress = response, description, progress
        self._total = int(response.headers.get("Content-Length", 0))
        self._chunks = response.iter_content(_CHUNK_BYTES)
        self._pending = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        if size := self._pending.readinto(buffer):
            return size
        self._pending = io.BytesIO(next(self._chunks, b""))
        if self._progress:
            self._progress(self._description, self._response.raw.tell(), self._total)
        return self._pending.readinto(buffer)


@contextmanager
def open_url(site: Site, path: str, progress: Progress | None) -> Iterator[io.BufferedReader]:
    """Stream a file. Network and content errors in the `with` block become `DownloadError`."""
    url = site.get_url(path)
    remedy = f"Try again later, or set {site.variable} to a mirror."
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if not response.ok:
                error_type = NotFoundError if response.status_code in (404, 410) else DownloadError
                problem = f"the server answered {response.status_code} {response.reason}."
                raise error_type(f"{url}: {problem} {remedy}")
            description = f"Downloading {path.rpartition('/')[2]}"
            yield io.BufferedReader(_ResponseStream(response, description, progress), _CHUNK_BYTES)
    except requests.exceptions.ChunkedEncodingError as error:
        raise DownloadError(f"{url}: the download was interrupted. {remedy}") from error
    except requests.RequestException as error:
        problem = f"the connection failed ({type(error).__name__})."
        raise DownloadError(f"{url}: {problem} {remedy}") from error
    except _CONTENT_ERRORS as error:
        problem = "the download is incomplete, or not the expected kind of file."
        raise DownloadError(f"{url}: {problem} {remedy}") from error


@contextmanager
def create_cache_file(destination: Path) -> Iterator[Path]:
    """Yield a temporary path, and move it to `destination` if the `with` block succeeds."""
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=destination.parent) as directory:
            yield (temporary := Path(directory, destination.name))
            temporary.replace(destination)
    except OSError as error:
        raise DownloadError(
            f"{destination}: cannot be written ({error}). "
            "Set TAGFERRY_CACHE_DIR to another directory."
        ) from error


def download_file(
    site: Site, path: str, *, validate: Callable[[Path], object], progress: Progress | None = None
) -> Path:
    """Return a file from the cache or the server. `validate` raises if a new file is unusable."""
    destination = site.get_cache_path(path)
    if not destination.is_file():
        with create_cache_file(destination) as temporary, open_url(site, path, progress) as stream:
            with temporary.open("wb") as file:
                file.writelines(iter(stream.read1, b""))
            validate(temporary)
    return destination
