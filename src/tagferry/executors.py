"""Map a function over items, in order: in this process, in local processes, or on Dask."""

import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from tagferry.errors import WorkerError, require_extra

type Mapper[Item, Result] = Callable[[Iterable[Item]], Iterator[Result]]

_CONNECT_TIMEOUT = 10
_logger = logging.getLogger("tagferry")
_function: Callable[[Any], Any]
"""The function that a local worker process applies to each item."""


@contextmanager
def open_executor[Item, Result](
    function: Callable[[Item], Result], *, jobs: int = 1, scheduler: str | None = None
) -> Iterator[Mapper[Item, Result]]:
    """Provide a lazy `map` of `function` that runs on a Dask scheduler, or else on `jobs` cores.

    The function goes to each worker once, so it may carry a model. It, the items and the results
    must pickle. A few items per worker are in flight, and processes start with the first item.
    """
    if scheduler:
        with _open_dask_executor(function, scheduler) as mapper:
            yield mapper
    elif jobs > 1:
        with _open_process_pool(function, jobs) as mapper:
            yield mapper
    else:
        yield partial(map, function)


@contextmanager
def _open_process_pool[Item, Result](
    function: Callable[[Item], Result], jobs: int
) -> Iterator[Mapper[Item, Result]]:
    # A forked worker starts at once, with the kernels loaded; but it inherits other threads' locks.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _initialize_worker, (function,))
    try:
        yield partial(pool.map, _process_item, buffersize=2 * jobs)
    except BrokenExecutor as error:
        raise WorkerError(
            "a worker process ended early. If memory ran out, lower `jobs`. A script must start "
            'its work under if __name__ == "__main__":'
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _initialize_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An idle worker has nothing to interrupt.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A forked one inherits the parent's handler.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _process_item(item: Any) -> Any:
    global _function
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return _function(item)
    except KeyboardInterrupt:
        _function = lambda _: None  # noqa: E731  Items that are already queued are dropped.
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _open_dask_executor[Item, Result](
    function: Callable[[Item], Result], address: str
) -> Iterator[Mapper[Item, Result]]:
    with require_extra("dask"):
        import distributed
    dask: Any = distributed  # Its functions have no annotations.
    try:
        client = dask.Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"no Dask scheduler answers at {address} ({error}). "
            'Check the address, as in `scheduler="tcp://host:8786"`.'
        ) from error
    with client:
        if not client.nthreads():
            _logger.info("Waiting for a worker to join %s", address)
            client.wait_for_workers(1)
        # Tasks, unlike scattered data, stay on the scheduler, which reruns those of a lost worker.
        remote_function = client.submit(pickle.loads, pickle.dumps(function), pure=False)
        executor, buffer_size = _DaskExecutor(client), 4 * sum(client.nthreads().values())

        def map_items(items: Iterable[Item]) -> Iterator[Result]:
            try:
                yield from executor.map(remote_function, items, buffersize=buffer_size)
            except (dask.KilledWorker, dask.CancelledError, OSError) as error:
                raise WorkerError(
                    f"the Dask cluster at {address} failed ({error}). Check its logs."
                ) from error

        yield map_items


class _DaskExecutor(Executor):
    """Gives a Dask client the standard `map`, whose `buffersize` Dask's own lacks."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, function: Any, /, *arguments: Any, **_: Any) -> Any:
        # The item is pickled, as Dask would search lists and tuples for tasks.
        return self._client.submit(
            _apply_to_pickled, function, pickle.dumps(*arguments), pure=False
        )


def _apply_to_pickled[Result](function: Callable[[Any], Result], pickled_item: bytes) -> Result:
    return function(pickle.loads(pickled_item))
