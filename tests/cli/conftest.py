from typing import NamedTuple

import pytest

from tagferry.cli import main


class Run(NamedTuple):
    status: int | str
    """A failure's message, which Python prints before it exits with 1."""
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = 0
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code or 0
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def inputs(examples):
    """The example's inputs, as options."""
    return "--bitext", examples / "en.txt", examples / "es.txt", "--dictionary", examples / "es.tsv"
