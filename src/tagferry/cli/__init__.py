"""The command line. It only parses and prints: all that it does, the library does."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

from cyclopts import App, Group, Parameter

from tagferry import TagferryError, __version__
from tagferry.cli.messages import rewrite_parameters
from tagferry.cli.progress import show_progress

# The exit statuses of a program that SIGINT, SIGPIPE or SIGTERM has ended.
_INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 130, 141, 143
_COMMANDS = {
    "build": "build",
    "review": "review",
    "tag": "tag",
    "evaluate": "evaluate",
    "info": "info",
    "constrain": "build",
    "languages": "languages",
    "build-all": "build_all",
}
"""Each command's module, which holds a function of the command's name."""
_OUT_OF_MEMORY = (
    "error: there is not enough memory. Close other programs, lower --jobs, or use less input."
)
_GENERAL = Group("General", sort_key=2)
_Tokens = Annotated[str, Parameter(show=False, allow_leading_hyphen=True)]
_Quiet = Annotated[
    bool,
    Parameter(
        alias="-q",
        help="Show no progress and no summary, only warnings and errors.",
        group=_GENERAL,
        show_default=False,
    ),
]


def create_app(commands: Iterable[str] = _COMMANDS) -> App:
    """Create the parser of some commands, or of all."""
    app = App(
        name="tagferry",
        help="Part-of-speech taggers for languages with no treebank.",
        version=__version__,
        group_commands=Group("Commands", sort_key=0),
        group_arguments=Group("Arguments", sort_key=-100),
        group_parameters=Group("Options", sort_key=1),
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for index, name in enumerate(commands):
        module = import_module(f"{__name__}.{_COMMANDS[name]}")
        app.command(getattr(module, name.replace("-", "_")), sort_key=index)
    app.register_install_completion_command(group=_GENERAL)
    app["--help"].group = app["--version"].group = _GENERAL

    @app.meta.default
    def run_command(*tokens: _Tokens, quiet: _Quiet = False) -> None:
        with show_progress(quiet=quiet):
            app(tokens)

    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. An error that the user can correct ends in one message, not a traceback."""
    # Numba creates many objects and no garbage. Scanning them takes a quarter of a short run.
    gc.set_threshold(200_000)
    atexit.register(_skip_final_collection)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with _exit_on_sigterm():
            # Only the command in use is set up, so that `tag` starts quickly.
            create_app(_COMMANDS.keys() & arguments[:1] or _COMMANDS).meta(arguments)
        sys.stdout.flush()
    except TagferryError as error:
        sys.exit(f"error: {rewrite_parameters(str(error))}")
    except MemoryError:
        sys.exit(_OUT_OF_MEMORY)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        # Python flushes standard output at exit, and would fail a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_PIPE_CLOSED if isinstance(error, BrokenPipeError) else f"error: {error}")


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Unwind the stack on SIGTERM, so that temporary files are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # Python discards an exception raised in a ctypes callback, as Numba's compiler makes, so the
    # signal is repeated until the stack has unwound.
    timers: list[threading.Timer] = []

    def handle_sigterm(*_: object) -> None:
        timers.append(threading.Timer(5, os.kill, (os.getpid(), signal.SIGTERM)))
        timers[-1].start()
        sys.exit(_TERMINATED)

    previous = signal.signal(signal.SIGTERM, handle_sigterm)
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        signal.signal(signal.SIGTERM, previous)


def _skip_final_collection() -> None:
    """PyTorch's extension modules report every object that is not collected as a leak."""
    if "torch" not in sys.modules:
        gc.freeze()
