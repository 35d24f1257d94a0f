"""Printing results as tables or as JSON."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

lazy from rich.console import Console
lazy from rich.table import Table

_PIPE_WIDTH = 100_000


def print_json(value: object) -> None:
    """Write a result for another program to read."""
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_table(
    rows: Iterable[Sequence[object]], *, header: Sequence[str] = (), stderr: bool = False
) -> None:
    """Write rows in columns. Integers are counts and floats are proportions; both align right."""
    rows = list(rows)
    table = Table(box=None, show_header=bool(header), pad_edge=False)
    for index, cells in enumerate(zip(*rows, strict=True)):
        is_numeric = not any(isinstance(cell, str) for cell in cells)
        title = header[index] if header else ""
        table.add_column(title, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(format_cell, row))
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPE_WIDTH
    # Users' words may look like markup or like an emoji's name, and must stay as they are.
    console = Console(file=stream, width=width, markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        console.print(table)
    stream.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def format_cell(value: object) -> str:
    """Format a count, a proportion, an estimate, a list or a mapping."""
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.1%}"
        case list():
            return "\n".join(map(format_cell, value))
        case {"value": float(estimate), "low": float(low), "high": float(high)}:
            return f"{estimate:.1%} ({low:.1%} to {high:.1%})"
        case dict():
            return "\n".join(f"{name}: {format_cell(part)}" for name, part in value.items()) or "0"
        case _:
            return str(value)


def format_fields(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return a (name, value) row for each value that is present."""
    return [
        (name.replace("_", " ").capitalize(), format_cell(value))
        for name, value in values.items()
        if value or isinstance(value, float | dict)
    ]
