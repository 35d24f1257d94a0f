"""Rewriting the library's messages, which name parameters, so that they name options."""

import ast
import re
import shlex
from collections.abc import Mapping

lazy from tagferry.cli.options import BUILD_OPTIONS, OPTION_NAMES

_PARAMETER = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")
_OTHER_PARAMETERS = (
    "confidence", "id_field", "input_format", "keep_tags", "offsets", "output_format", "port",
    "scheduler",
)  # fmt: skip
"""The parameters of the commands other than `build`."""


def rewrite_parameters(message: str) -> str:
    """Turn `source_side` into --source-side, and `method="paper"` into --method paper."""
    return _PARAMETER.sub(_format_option, message)


def _format_option(match: re.Match[str]) -> str:
    name, literal = match.groups()
    if name not in _OTHER_PARAMETERS and name not in BUILD_OPTIONS:
        return match[0]
    option = OPTION_NAMES.get(name, f"--{name.replace('_', '-')}")
    try:
        value = True if literal is None else ast.literal_eval(literal)
    except SyntaxError, ValueError:
        return f"{option} {literal}"
    if value is True:
        return option
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{option} {shlex.quote(str(item))}" for item in values)
