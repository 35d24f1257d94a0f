"""The container of a model: a compressed NumPy `.npz` without pickle, with a JSON header."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray

from tagferry.errors import InputError, ModelError
from tagferry.formats.files import StrPath, atomic_write, get_display_name, open_binary

FORMAT_NAME = "tagferry model"
type Arrays = dict[str, NDArray[Any]]

_HEADER_NAME = "metadata"
_ZIP_SIGNATURE = b"PK\x03\x04"
# Which of these a damaged archive raises depends on the byte that changed.
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError,
    OSError, RuntimeError, TypeError, ValueError,
)  # fmt: skip


def write_archive(path: StrPath, header: Mapping[str, Any], arrays: Arrays) -> None:
    """Write an archive atomically."""
    encoded = json.dumps({"format": FORMAT_NAME, **header}).encode()
    members = {_HEADER_NAME: np.frombuffer(encoded, np.uint8), **arrays}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **members)
    with atomic_write(path) as file:
        file.write(buffer.getbuffer())


def read_archive(path: StrPath) -> tuple[dict[str, Any], Arrays]:
    """Return the header and the arrays of a model file."""
    name = get_display_name(path)
    not_a_model = ModelError(f"{name} is not a tagferry model. A build makes one.")
    try:
        with open_binary(path) as file:
            if (signature := file.read(4)) != _ZIP_SIGNATURE:
                raise not_a_model
            buffer = io.BytesIO(signature + file.read())
        with zipfile.ZipFile(buffer) as archive:
            if f"{_HEADER_NAME}.npy" not in archive.namelist():
                raise not_a_model
            # `read` verifies a member's checksum, which `np.load` does only after parsing it.
            arrays = {
                member.removesuffix(".npy"): read_array(io.BytesIO(archive.read(member)))
                for member in archive.namelist()
            }
        header = json.loads(arrays.pop(_HEADER_NAME).tobytes())
    except InputError as error:
        raise ModelError(str(error)) from error
    except _CORRUPTION_ERRORS as error:
        raise create_damage_error(path, "the archive cannot be read") from error
    if not isinstance(header, dict) or header.pop("format", None) != FORMAT_NAME:
        raise not_a_model
    return header, arrays


def create_damage_error(path: StrPath, cause: str) -> ModelError:
    """Return the error for a model file that is not as it was written."""
    return ModelError(
        f"{get_display_name(path)} is damaged or truncated ({cause}). Copy it again, or rebuild it."
    )
