"""Measure calls and whole processes."""

import gc
import os
import subprocess
import sys
import time
from statistics import median
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Comparison(NamedTuple):
    """A row of a speed table."""

    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def format_cells(self):
        """Return the cells, with the ratio of the two times."""
        if self.peer_seconds is None:
            return self.task, f"{self.seconds:.3g} s", "", "", "", self.note
        times = f"{self.seconds:.3g} s", self.peer, f"{self.peer_seconds:.3g} s"
        return self.task, *times, f"{self.peer_seconds / self.seconds:.3g}", self.note


def measure_call(function, *arguments, **keywords):
    """Return the wall seconds of one call, and its result."""
    gc.collect()
    gc.freeze()  # The benchmark's own data must not make each collection slower.
    start = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - start, result


def measure_python(*arguments, times=1, environment=frozendict()):
    """Return the median wall seconds and the peak megabytes of `python ARGUMENTS`."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    variables = {**os.environ, **environment}
    runs = [
        subprocess.check_output(command, text=True, env=variables).split() for _ in range(times)
    ]
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return median(float(seconds) for seconds, _ in runs), max(int(peak) for _, peak in runs) / unit


def measure_tagferry(*arguments, **options):
    """As `measure_python`, for `tagferry ARGUMENTS`."""
    return measure_python("-m", "tagferry", *arguments, **options)


def format_input_options(bitexts, dictionaries=()):
    """Return the command-line options for some inputs of a build."""
    options = [word for sides in bitexts for word in ("--bitext", *sides)]
    return options + [word for path in dictionaries for word in ("--dictionary", path)]
