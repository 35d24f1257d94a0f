"""A project's options, stored as a manifest of one language that `build_all` can build too."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import tomli_w

from tagferry.errors import InputError, OutputError
from tagferry.formats.files import atomic_write
from tagferry.formats.options import ALL_FILES, resolve_path
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.manifest import parse_language, read_manifest
from tagferry.review.project.layout import (
    AUDIT_FILE,
    LOCK_FILE,
    MANIFEST_FILE,
    MODEL_FILE,
    OUTPUT_OPTIONS,
    TOKENS_FILE,
    TYPES_FILE,
)
from tagferry.review.project.stored_inputs import store_inputs
from tagferry.serialization.packaged import is_model_name

UNRECORDED_OPTIONS = ("jobs", "hyperparameters", "network", "corrections")
_PATH_OPTIONS = (
    "bitext", "pairs", "links", "dictionary", "text", "gold", "interlinear", "tag_map",
)  # fmt: skip
_EVALUATION_KEYS = ("group", "dev", "pool")
_UNDETERMINED_LANGUAGE = "und"


def read_config(directory: Path) -> BuildConfig:
    """Return the recorded options, without the project's own annotation files."""
    if not (path := directory / MANIFEST_FILE).exists():
        return BuildConfig()
    if len(tables := read_manifest(path)) > 1:
        problem = f"a project has one language, but this manifest has {len(tables)} tables."
        raise InputError.at_line(str(path), None, problem)
    ((name, table),) = tables.items()
    config = parse_language(name, table, path, BuildConfig()).config
    language = None if config.language == _UNDETERMINED_LANGUAGE else config.language
    return replace(config, language=language)


def load_config(directory: Path, options: Mapping[str, Any]) -> BuildConfig:
    """Return the recorded options, overridden by `options`, with every input as an absolute path.

    This creates the directory, and stores the inputs that are given as data in it.
    """
    for name in options.keys() & OUTPUT_OPTIONS:
        raise InputError(
            f"a review project does not take `{name}`. Its outputs are in the project."
        )
    if not options and not (directory / MANIFEST_FILE).exists():
        raise InputError(
            f"{directory}: this is not a review project, as it has no {MANIFEST_FILE}. "
            "Give the inputs of a build, such as `bitext`, to create one."
        )
    _validate_no_foreign_files(directory)
    config = replace(read_config(directory), **options)
    create_directory(directory)
    config = _make_paths_absolute(store_inputs(config, directory))
    if resolve_path(directory / AUDIT_FILE) in map(resolve_path, config.get_input_paths()):
        raise InputError(f"{AUDIT_FILE} measures the tagger, so it cannot be one of its inputs.")

    def exclude_file(paths: Any, name: str) -> list[Path]:
        return [path for path in paths if resolve_path(path) != resolve_path(directory / name)]

    gold = exclude_file(config.gold, TOKENS_FILE)
    return replace(config, gold=gold, corrections=exclude_file(config.corrections, TYPES_FILE))


def save_config(directory: Path, config: BuildConfig) -> None:
    """Write the manifest. A path inside the directory is relative, so the project can be moved."""
    default, skipped = BuildConfig(), {*UNRECORDED_OPTIONS, *OUTPUT_OPTIONS}
    table = {
        field.name: value
        for field in fields(config)
        if field.name not in skipped
        and (value := getattr(config, field.name))
        and value != getattr(default, field.name)
    }
    table |= {"gold": [*config.gold, TOKENS_FILE], "corrections": [TYPES_FILE]}

    def to_toml(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {to_toml(key): to_toml(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(to_toml, value))
        if isinstance(value, str | Path):
            return str(value).removeprefix(f"{directory}{os.sep}")
        return value

    path = directory / MANIFEST_FILE
    for previous in read_manifest(path).values() if path.exists() else ():
        table |= {key: previous[key] for key in _EVALUATION_KEYS if key in previous}
    with atomic_write(path) as file:
        tomli_w.dump({config.language or _UNDETERMINED_LANGUAGE: to_toml(table)}, file)


def create_directory(directory: Path) -> None:
    """Create a directory and its parents, unless it exists."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"this directory cannot be created ({error.strerror})."
        raise OutputError(f"{directory}: {problem} Choose another path.") from None


def _validate_no_foreign_files(directory: Path) -> None:
    """Refuse to create a project whose own files would replace the user's."""
    if any((directory / name).exists() for name in (MANIFEST_FILE, LOCK_FILE)):
        return
    for path in directory / MODEL_FILE, directory / TOKENS_FILE, directory / AUDIT_FILE:
        if path.exists():
            raise OutputError(f"{path}: a project would replace this file. Choose a new directory.")


def _make_paths_absolute(config: BuildConfig) -> BuildConfig:
    def convert(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(convert, value))
        if value == "-":
            raise InputError("a review project reads its inputs again, so none can be '-'.")
        return value and Path(os.path.abspath(value))  # noqa: PTH100 (this keeps symbolic links)

    options = {name: convert(getattr(config, name)) for name in _PATH_OPTIONS}
    options["source_model"] = [m if is_model_name(m) else convert(m) for m in config.source_model]
    if config.tagset != "auto":
        options["tagset"] = convert(config.tagset)
    if config.teacher and Path(config.teacher).exists():
        options["teacher"] = convert(config.teacher)
    if isinstance(config.encoding, Mapping):
        items = config.encoding.items()
        options["encoding"] = {k if k == ALL_FILES else convert(k): name for k, name in items}
    keys = ((key.rpartition(":"), column) for key, column in config.columns.items())
    options["columns"] = {f"{convert(file)}{colon}{role}": c for (file, colon, role), c in keys}
    return replace(config, **options)
