import os
import socket
import sys
from itertools import count, islice

import pytest

from tagferry import MissingExtraError, WorkerError, executors


def map_in_order(function, items, **options):
    with executors.open_executor(function, **options) as mapper:
        yield from mapper(items)


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_and_items_are_read_lazily(jobs):
    items = count()
    assert list(islice(map_in_order(str, items, jobs=jobs), 50)) == list(map(str, range(50)))
    assert next(items) <= 50 + 2 * jobs


def test_worker_error_reaches_the_caller():
    with pytest.raises(ValueError, match="'x'"):
        list(map_in_order(int, ["1", "x"], jobs=2))


def test_dead_worker_is_an_error():
    with pytest.raises(WorkerError, match="ended early"):
        list(map_in_order(os._exit, [1], jobs=2))


def test_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executors, "_CONNECT_TIMEOUT", 0.2)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(WorkerError, match=f"no Dask scheduler answers at {address}"):
            list(map_in_order(str, [1], scheduler=address))


def test_missing_dask_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match=r"\[dask\]"):
        list(map_in_order(str, [1], scheduler="unused"))
