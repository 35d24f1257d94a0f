"""Files that are added to a project's `inputs` directory: their roles, previews and options."""

import filecmp
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from tagferry.errors import InputError, TagferryError
from tagferry.formats.options import ALL_FILES, resolve_path
from tagferry.formats.read import read_dictionary, read_gold, read_pairs, read_text
from tagferry.formats.tagset_resolution import resolve_tagset
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.interlinear import read_interlinear
from tagferry.pipeline.reading import describe_bitext, describe_dictionary, describe_text
from tagferry.review.project.layout import INPUTS_DIRECTORY
from tagferry.review.project.roles import Role, guess_roles

_FILE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]{0,119}')
_LIST_ROLES: tuple[Role, ...] = ("pairs", "interlinear", "text", "dictionary", "gold")


@dataclass(frozen=True)
class Upload:
    """A file in the `inputs` directory, and how to read it."""

    name: str
    role: Role = "text"
    encoding: str = ""
    columns: str = ""
    """`ROLE=NAME` items with commas between: a table's columns, or an interlinear file's tiers."""


class Preview(NamedTuple):
    """How an upload is read, or why it cannot be."""

    upload: Upload
    summary: str | None
    error: str | None


class Uploads:
    """The files in a project's `inputs` directory that `config` does not use yet."""

    def __init__(self, project_directory: Path, config: BuildConfig) -> None:
        self.directory, self._config = project_directory / INPUTS_DIRECTORY, config

    def list_names(self) -> list[str]:
        """Return the file names in alphabetical order."""
        used = set(map(resolve_path, self._config.get_input_paths()))
        paths = (p for p in self.directory.glob("*") if p.is_file() and resolve_path(p) not in used)
        return sorted(path.name for path in paths if _FILE_NAME.fullmatch(path.name))

    def get_path(self, name: str) -> Path:
        """Return the path of an existing upload."""
        if name not in self.list_names():
            raise InputError(f"{name!r} is not an uploaded file.")
        return self.directory / name

    def add_file(self, temporary: Path, name: str) -> None:
        """Rename a complete file to `name`, or to a numbered name if another file has that."""
        stem, dot, suffixes = validate_file_name(name).partition(".")
        for number in count(1):
            path = self.directory / (name if number == 1 else f"{stem}-{number}{dot}{suffixes}")
            if not path.exists() or filecmp.cmp(path, temporary, shallow=False):
                temporary.replace(path)
                return

    def create_previews(self, chosen: Sequence[Upload]) -> list[Preview]:
        """Read each file as `chosen` says, or else in the role that its content suggests."""
        by_name = {upload.name: upload for upload in chosen}
        roles = guess_roles([self.get_path(n) for n in self.list_names() if n not in by_name])
        by_name |= {path.name: Upload(path.name, role) for path, role in roles.items()}
        uploads = [by_name[name] for name in self.list_names()]
        tagsets = [upload for upload in uploads if upload.role == "tagset"]
        return [self._create_preview(upload, tagsets) for upload in uploads]

    def create_options(self, uploads: Sequence[Upload]) -> dict[str, Any]:
        """Return the options of a build from the project's inputs and `uploads`."""

        def get_paths(role: Role) -> list[Path]:
            return [self.get_path(upload.name) for upload in uploads if upload.role == role]

        sources, targets, tagsets = get_paths("source"), get_paths("target"), get_paths("tagset")
        if len(sources) != len(targets):
            raise InputError(
                f"{len(targets)} of the files are marked as having a translation, but "
                f"{len(sources)} as a translation. Each text needs one translation."
            )
        if len(tagsets) > 1:
            raise InputError(f"{len(tagsets)} files are marked as the tag set. Keep one.")
        options: dict[str, Any] = {
            role: [*getattr(self._config, role), *get_paths(role)] for role in _LIST_ROLES
        }
        return self._create_read_options(uploads) | {
            **options,
            "bitext": [*self._config.bitext, *zip(sources, targets, strict=True)],
        }

    def _create_read_options(self, uploads: Sequence[Upload]) -> dict[str, Any]:
        config, tagset = self._config, self._config.tagset
        given = config.encoding or {}
        encoding: dict[Any, str] = {ALL_FILES: given} if isinstance(given, str) else dict(given)
        columns, tiers = dict(config.columns), dict(config.tiers)
        for upload in uploads:
            path = self.get_path(upload.name)
            tagset = path if upload.role == "tagset" else tagset
            if upload.encoding.strip():
                encoding[path] = upload.encoding.strip()
            for item in filter(str.strip, upload.columns.split(",")):
                role, _, name = map(str.strip, item.partition("="))
                if not role or not name:
                    raise InputError(f"{item.strip()!r} is not of the form ROLE=NAME.")
                if upload.role == "interlinear":
                    tiers[role] = name
                else:
                    columns[f"{path}:{role}"] = name
        return {"encoding": encoding or None, "columns": columns, "tiers": tiers, "tagset": tagset}

    def _create_preview(self, upload: Upload, tagsets: Sequence[Upload]) -> Preview:
        path = self.get_path(upload.name)
        try:
            config = replace(self._config, **self._create_read_options([*tagsets, upload]))
            summary, error = _describe_file(path, upload.role, config), None
        except TagferryError as caught:
            summary, error = None, str(caught).replace(str(path), upload.name)
        # The page shows the file name beside the summary.
        summary = summary and summary.rpartition(str(path))[2].partition(": ")[2]
        return Preview(upload, summary, error)


def validate_file_name(name: str) -> str:
    """Return `name` if it is a visible file name that is valid on every operating system."""
    if not _FILE_NAME.fullmatch(name):
        raise InputError(f"{name[:60]!r} cannot be the name of an input. Rename the file.")
    return name


def _describe_file(path: Path, role: Role, config: BuildConfig) -> str:
    gold, interlinear = ([path] if role == kind else [] for kind in ("gold", "interlinear"))
    options = resolve_tagset(config, gold=gold, interlinear=interlinear, warn=lambda _: None)
    tagset = options.get_tagset()
    match role:
        case "tagset":
            return f"{path}: {len(tagset)} labels: {' '.join(tagset.labels)}"
        case "pairs":
            return describe_bitext(read_pairs(path, options))
        case "dictionary":
            return describe_dictionary(read_dictionary(path, options), tagset)
        case "gold":
            return describe_text(read_gold(path, options), tagset)
        case "interlinear":
            return describe_text(read_interlinear(path, options).text, tagset)
        case _:
            return describe_text(read_text(path, options), tagset)
