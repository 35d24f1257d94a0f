"""Options that several commands share. Those of a build are derived from `BuildConfig`."""

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_origin

from cyclopts import Group, Parameter, Token
from docstring_parser import parse_from_object

from tagferry.cli.converters import parse_assignments, parse_encodings
from tagferry.formats.options import ReadOptions
from tagferry.pipeline.config import LIBRARY_ONLY_OPTIONS, BuildConfig

type File = str | Path
"""The name stays as it was typed, since `en` is not `./en`. `Path` lets the shell complete it."""
type Json = Annotated[bool, Parameter(help="Print the result as JSON.", show_default=False)]

BUILD_OPTIONS = tuple(
    field.name for field in fields(BuildConfig) if field.name not in LIBRARY_ONLY_OPTIONS
)
OPTION_NAMES = frozendict(columns="--column", tiers="--tier")
"""The options whose name is not that of their parameter, as each gives one item of a mapping."""

# These take several files after one option, as a shell expands `--interlinear *.eaf`.
_MULTIPLE_FILE_OPTIONS = ("pairs", "dictionary", "text", "gold", "interlinear")
_DEFAULT_GROUP = "Settings"
_OPTIONS_BY_GROUP = {
    "Inputs (all but --fetch may be repeated)": (
        "bitext", "pairs", "dictionary", "text", "gold", "interlinear", "source_model", "links",
        "corrections", "fetch",
    ),
    "Outputs": ("output", "review", "review_size", "report"),
    _DEFAULT_GROUP: ("tagset", "language", "method", "teacher"),
    "With --method paper": ("constraints", "type_dictionary", "model"),
    "Reading (formats are detected unless named)": tuple(f.name for f in fields(ReadOptions)),
}  # fmt: skip
_GROUPS = {
    title: Group(title, sort_key=index - len(_OPTIONS_BY_GROUP))
    for index, title in enumerate(_OPTIONS_BY_GROUP)
}
_CONVERTERS: dict[str, Callable[[object, Sequence[Token]], object]] = {
    "encoding": parse_encodings,
    "columns": parse_assignments,
    "tiers": parse_assignments,
}
_METAVARS = {
    "bitext": "SOURCE TARGET",
    "source_model": "MODEL",
    "teacher": "MODEL",
    "corrections": "SHEET",
    "review": "SHEET",
    "report": "PAGE",
    "fetch": "CODE",
    "language": "CODE",
    "tagset": "FILE|auto",
    "cross_validate": "FOLDS",
    "encoding": "[FILE=]NAME",
    "columns": "[FILE:]ROLE=COLUMN",
    "tiers": "ROLE=NAME",
    "field": "NAME",
}


def add_build_options[Command: Callable[..., None]](
    names: Collection[str],
) -> Callable[[Command], Command]:
    """Declare fields of `BuildConfig` as options of a command, which takes them as `**options`."""

    def declare(command: Command) -> Command:
        signature = inspect.signature(command)
        *own_parameters, _ = signature.parameters.values()
        ordered = dict.fromkeys([*sum(_OPTIONS_BY_GROUP.values(), ()), *BUILD_OPTIONS])
        parameters = [*own_parameters, *(_create_option(n) for n in ordered if n in names)]
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return declare


def _create_option(name: str) -> inspect.Parameter:
    field = inspect.signature(BuildConfig).parameters[name]
    title = next((t for t, names in _OPTIONS_BY_GROUP.items() if name in names), _DEFAULT_GROUP)
    option_type, metavar = _get_option_type(name, field.annotation)
    settings = Parameter(
        name=OPTION_NAMES.get(name),
        alias="-o" if name == "output" else None,
        converter=_CONVERTERS.get(name),
        consume_multiple=name in _MULTIPLE_FILE_OPTIONS,
        help=get_descriptions().get(name),
        group=_GROUPS[title],
        metavar=_METAVARS.get(name, metavar),
        show_default=bool(field.default) or field.default == 0,
        allow_leading_hyphen=name in ("letters", "encoding"),
    )
    default = field.empty if name == "output" else field.default
    return field.replace(annotation=Annotated[option_type, settings], default=default)


def _get_option_type(name: str, annotation: Any) -> tuple[Any, str | None]:
    """Return an option's type and metavar. The field's own type also allows data in memory."""
    if name in _CONVERTERS:
        return Iterable[str] | None, None  # Repeatable, and true of the converted value too.
    if get_origin(annotation) is Sequence:
        return list[tuple[File, File]] if name == "bitext" else list[File], "FILE"
    if get_origin(annotation) is Literal or annotation is bool:
        return annotation, None
    if annotation in (int, int | None):
        return annotation, "N"
    return (annotation, "TEXT") if annotation in (str, str | None) else (File | None, "FILE")


@cache
def get_descriptions() -> dict[str, str | None]:
    """Return the docstring of each field of `BuildConfig`."""
    described = (*parse_from_object(ReadOptions).params, *parse_from_object(BuildConfig).params)
    return {field.arg_name: field.description for field in described}
