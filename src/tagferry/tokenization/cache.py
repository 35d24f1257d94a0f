"""A cache for functions of strings, with bounded memory however many or long the strings are."""

from collections.abc import Callable

_MAX_BYTES = 80_000_000
_BYTES_PER_ENTRY = 100
_BYTES_PER_CHARACTER = 30  # At worst, each character of a key becomes a string in its value.


class BoundedCache[Value](dict[str, Value]):
    """`cache[key]` is `function(key)`. A full cache is cleared. Threads may share one."""

    def __init__(self, function: Callable[[str], Value], max_bytes: int = _MAX_BYTES) -> None:
        self._function = function
        self._max_bytes = max_bytes
        self._byte_count = 0

    def __missing__(self, key: str) -> Value:
        if self._byte_count > self._max_bytes:
            self.clear()
            self._byte_count = 0
        self[key] = value = self._function(key)
        self._byte_count += _BYTES_PER_ENTRY + _BYTES_PER_CHARACTER * len(key)
        return value
