"""The decorators that compile functions, and the disk cache of compiled code."""

import getpass
import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_PACKAGE_DIRECTORY = Path(__file__).parent.parent
_INNER_OPTIONS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function on its first call. It releases the GIL, so threads run it in parallel."""
    return _compile_with_cache(function)


def light_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """As `kernel`, for a function that allocates no array. It is faster to call and to load."""
    return _compile_with_cache(function, _nrt=False)


def object_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """As `light_kernel`, but it holds the GIL, so it may use `kernels.objects`."""
    return _compile_with_cache(function, _nrt=False, nogil=False)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return cast(Function, numba.njit(**_INNER_OPTIONS, **_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """As `inner`, for a function so small that a call would cost more than its work."""
    return cast(Function, numba.njit(forceinline=True, **_INNER_OPTIONS, **_OPTIONS)(function))


def _compile_with_cache[Function: Callable[..., Any]](
    function: Function, **options: bool
) -> Function:
    dispatcher = numba.njit(no_cfunc_wrapper=True, **(_OPTIONS | options))(function)
    if directory := find_cache_directory():
        # Numba reads this setting while it creates a cache; other libraries must not inherit it.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(directory)
        try:
            dispatcher._cache = _KernelCache(function, uses_runtime=options.get("_nrt", True))
        finally:
            numba.config.CACHE_DIR = previous
    return cast(Function, dispatcher)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Loads compiled code without first importing Numba's whole compiler, and with it SciPy."""

    def __init__(self, function: Callable[..., Any], *, uses_runtime: bool) -> None:
        super().__init__(function)
        self._uses_runtime = uses_runtime

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the cached compilation result, or None."""
        if self._uses_runtime:
            rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def compute_package_checksum(directory: Path = _PACKAGE_DIRECTORY) -> str:
    """Return a checksum of all the source of the package.

    Numba invalidates a cached kernel only when the kernel's own file changes, but a kernel also
    embeds functions and constants of other files.
    """
    sources = b"\0".join(path.read_bytes() for path in sorted(directory.rglob("*.py")))
    return hashlib.sha256(sources).hexdigest()[:16]


@cache
def find_cache_directory() -> Path | None:
    """Return the first usable directory that only this user can write to: it holds code to run."""
    candidates: list[Callable[[], Path]] = [
        lambda: Path(os.environ["NUMBA_CACHE_DIR"], "tagferry"),
        lambda: platformdirs.user_cache_path("tagferry") / "kernels",
        lambda: Path(tempfile.gettempdir(), f"tagferry-kernels-{_get_user_id()}"),
    ]
    for candidate in candidates:
        with suppress(OSError, KeyError):
            root = candidate()
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_private(root):
                directory = root / compute_package_checksum()
                directory.mkdir(exist_ok=True)
                tempfile.TemporaryFile(dir=directory).close()
                return directory
    return None


def _get_user_id() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()


def _is_private(directory: Path) -> bool:
    if not hasattr(os, "getuid"):  # On Windows these directories are in the user's own profile.
        return True
    status = directory.lstat()
    return status.st_uid == os.getuid() and not status.st_mode & 0o022


class _CompileLogger(event.Listener):  # type: ignore[misc]
    """Explains the delay, once, when a kernel is not in the cache."""

    has_logged = False

    def on_start(self, started: event.Event) -> None:
        if not self.has_logged and started.data["dispatcher"].__module__.startswith("tagferry."):
            self.has_logged = True
            logging.getLogger("tagferry.compile").info("Compiling kernels (on first use only)")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileLogger())
