"""A manifest: a TOML file with a table of inputs and options for each language."""

import hashlib
import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tagferry import __version__
from tagferry.errors import InputError
from tagferry.formats.files import get_display_name, get_suffix, read_lines
from tagferry.formats.options import ALL_FILES, AUTO_TAGSET, StrPath
from tagferry.pipeline.config import BuildConfig
from tagferry.serialization.packaged import is_model_name

_MODEL_NAME = re.compile(r"\w[\w.-]*")
type _File = Annotated[str, msgspec.Meta(min_length=1)]
type _Files = _File | list[_File]


class _PathKeys(msgspec.Struct):
    """The keys of a language's table that name files. None is an absent key."""

    bitext: list[tuple[_File, _File]] | None = None
    pairs: _Files | None = None
    links: _Files | None = None
    dictionary: _Files | None = None
    text: _Files | None = None
    gold: _Files | None = None
    interlinear: _Files | None = None
    source_model: _Files | None = None
    corrections: _Files | None = None
    tag_map: _File | None = None
    tagset: _File | None = None
    teacher: _File | None = None
    dev: _File | None = None
    pool: _File | None = None


class _Keys(_PathKeys, forbid_unknown_fields=True):
    group: str | None = None
    fetch: str | None = None
    language: str | None = None
    letters: str | None = None
    credit: str | None = None
    encoding: str | dict[str, str] | None = None
    bitext_format: str | None = None
    pairs_format: str | None = None
    dictionary_format: str | None = None
    source_side: str | int | None = None
    columns: dict[str, str | int] | None = None
    field: str | None = None
    tiers: dict[str, str] | None = None
    method: str | None = None
    constraints: str | None = None
    type_dictionary: str | None = None
    model: str | None = None
    seed: int | None = None
    cross_validate: int | None = None


MANIFEST_KEYS = _Keys.__struct_fields__
"""The keys that a language's table may have."""


@dataclass(frozen=True)
class Language:
    """One table of a manifest. Its paths are absolute, so that a worker finds them."""

    name: str
    group: str | None
    config: BuildConfig
    dev: Path | None
    pool: Path | None

    def get_input_paths(self) -> list[Path]:
        """Return the files that its build reads."""
        paths = [*self.config.get_input_paths(), *self.config.corrections]
        return [path for path in paths if isinstance(path, Path)]

    def compute_fingerprint(self) -> str:
        """Return a checksum of the inputs' content, the options and tagferry's version."""
        checksums = {path: compute_checksum(path) for path in self.get_input_paths()}
        held_out = {compute_checksum(p) for p in (self.dev, self.pool) if p and p.exists()}
        for path, checksum in checksums.items():
            if checksum in held_out:
                problem = "this is the language's dev or pool, which is never trained on."
                raise InputError.at_line(str(path), None, f"{problem} Take it out of the inputs.")

        def identify(value: object) -> str:
            # A file's extension counts too, since it can decide how the file is read.
            if isinstance(value, Path) and value in checksums:
                return checksums[value] + get_suffix(value)
            return repr(dict(value) if isinstance(value, Mapping) else value)

        options = vars(self.config) | {"jobs": None}
        options |= _convert_file_keys(options, lambda file: identify(Path(file)))
        description = json.dumps([__version__, options], default=identify)
        return hashlib.sha256(description.encode()).hexdigest()


def read_manifest(path: StrPath) -> dict[str, Any]:
    """Return each language's table, not yet validated."""
    name = get_display_name(path)
    try:
        tables = tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError.at_line(name, None, f"this is not valid TOML: {error}.") from None
    if not tables:
        problem = "there is no language in it. Give each a table, such as [wo]."
        raise InputError.at_line(name, None, problem)
    if len({language.casefold() for language in tables}) < len(tables):
        problem = "two names differ only in case, and some file systems would keep one model."
        raise InputError.at_line(name, None, f"{problem} Rename one.")
    return tables


def parse_language(name: str, table: Any, manifest: StrPath, settings: BuildConfig) -> Language:
    """Validate a language's table. Its values override the `settings` of all languages."""
    location = f"{get_display_name(manifest)}, [{name}]"
    if not _MODEL_NAME.fullmatch(name):
        problem = "this cannot name a model's file. Use letters, digits, hyphens and underscores."
        raise InputError.at_line(location, None, problem)
    try:
        keys = msgspec.structs.asdict(msgspec.convert(table, _Keys))
    except msgspec.ValidationError as error:
        # The command line would take msgspec's backticks for the names of parameters.
        problem = str(error).replace("`", "'")
        remedy = f"A language's table takes: {', '.join(MANIFEST_KEYS)}."
        raise InputError.at_line(location, None, f"{problem}. {remedy}") from None
    directory = Path(manifest).absolute().parent
    values = {key: value for key, value in keys.items() if value is not None}
    for key in values.keys() & _PathKeys.__struct_fields__:
        values[key] = _resolve_paths(key, values[key], directory)
    values |= _convert_file_keys(values, lambda file: str(directory / file))
    values["language"] = values.get("language") or name
    group, dev, pool = (values.pop(key, None) for key in ("group", "dev", "pool"))
    return Language(name, group, replace(settings, **values), dev, pool)


def _resolve_paths(key: str, value: Any, directory: Path) -> Any:
    """Make the paths in the value of a key absolute, and keep the names that are not paths."""
    if isinstance(value, list | tuple):
        return [_resolve_paths(key, item, directory) for item in value]
    is_name = (
        (key == "source_model" and is_model_name(value))
        or (key == "tagset" and value == AUTO_TAGSET)
        or (key == "teacher" and not (directory / value).exists())
    )
    return value if is_name else directory / value


def _convert_file_keys(options: Mapping[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    """Return the `encoding` and `columns` of `options`, with the files in their keys converted."""
    converted: dict[str, Any] = {"columns": {}}
    for key, column in options.get("columns", {}).items():
        file, _, role = key.rpartition(":")
        converted["columns"][f"{convert(file)}:{role}" if file else role] = column
    if isinstance(encodings := options.get("encoding"), Mapping):
        converted["encoding"] = {
            file if file == ALL_FILES else convert(file): name for file, name in encodings.items()
        }
    return converted


def compute_checksum(path: Path) -> str:
    """Return the SHA-256 of a file, or of the names and content of a directory's visible files."""
    if path.is_dir():
        files = sorted(file.relative_to(path) for file in path.rglob("*") if not file.is_dir())
        visible = (file for file in files if not any(part[0] == "." for part in file.parts))
        checksums = [(file.as_posix(), compute_checksum(path / file)) for file in visible]
        return hashlib.sha256(json.dumps(checksums).encode()).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        problem = f"cannot be read ({error.strerror}). Check the path."
        raise InputError.at_line(str(path), None, problem) from None
