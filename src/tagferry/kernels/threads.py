"""Running kernels on several cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from tagferry.core.arrays import IntArray


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> list[Result]:
    """Return `function(item)` for each item, in order, computed on `jobs` threads."""
    if jobs == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(function, items))


def partition_by_cost(cumulative_cost: IntArray, count: int) -> list[tuple[int, int]]:
    """Split items into `count` ranges of similar cost. `cumulative_cost[n]` precedes item n."""
    starts = np.searchsorted(cumulative_cost, np.arange(count) * cumulative_cost[-1] / count)
    return list(pairwise([*starts.tolist(), len(cumulative_cost) - 1]))
