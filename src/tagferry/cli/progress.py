"""Showing the library's log on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from tagferry.cli.messages import rewrite_parameters

_LOGGER = logging.getLogger("tagferry")


class _ProgressHandler(logging.Handler):
    """Prints a line per record. Records with `done` and `total` share one line, or one bar."""

    _counted_message: str | None = None
    _bar: Progress | None = None

    def emit(self, record: logging.LogRecord) -> None:
        message, done = record.getMessage(), getattr(record, "done", None)
        total = getattr(record, "total", None) or None
        if message != self._counted_message:
            self.stop_bar()
            self._counted_message = None if done is None else message
            if total and sys.stderr.isatty():
                self._bar = _start_bar(message, total)
            elif record.levelno >= logging.WARNING:
                print(f"warning: {rewrite_parameters(message)}", file=sys.stderr)
            else:
                print(message, file=sys.stderr)
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done)
            if self._bar.finished:
                self._bar.stop()

    def stop_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._counted_message = self._bar = None


def _start_bar(description: str, total: int) -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True))
    bar.add_task(description, total=total)
    bar.start()
    return bar


@contextmanager
def show_progress(*, quiet: bool) -> Iterator[None]:
    """Show warnings and, unless `quiet`, progress."""
    handler, level = _ProgressHandler(), _LOGGER.level
    _LOGGER.addHandler(handler)
    _LOGGER.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        yield
    finally:
        handler.stop_bar()
        _LOGGER.removeHandler(handler)
        _LOGGER.setLevel(level)


def show_only(predicate: Callable[[logging.LogRecord], bool]) -> None:
    """Hide the records that fail `predicate`, for the rest of the command."""
    for handler in _LOGGER.handlers:
        if isinstance(handler, _ProgressHandler):
            handler.addFilter(predicate)


def is_quiet() -> bool:
    """Return whether the user gave `--quiet`."""
    return not _LOGGER.isEnabledFor(logging.INFO)
