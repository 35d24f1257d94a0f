"""The `revision` cell: when a row's answer was last edited, so that copies can be merged."""

import re
import time
from dataclasses import dataclass
from urllib.parse import quote, unquote

_CELL = re.compile(r"r:(\d{1,15}):(\d{1,15}):([\w.~%+-]*)", re.ASCII)


@dataclass(frozen=True)
class Revision:
    """An edit that gave a word `labels`, at some time from `earliest` to `latest`.

    Times are milliseconds since the Unix epoch. The app and the report know the exact time of an
    edit. One made in a spreadsheet lies between the row's previous revision and the file's
    modification time. The default, at time 0, marks a skipped word, and yields to any answer.
    """

    earliest: int = 0
    latest: int = 0
    labels: frozenset[str] = frozenset()

    @classmethod
    def parse_cell(cls, cell: str) -> Revision | None:
        """Return the revision in a cell, or None if the cell is malformed."""
        if not (match := _CELL.fullmatch(cell)):
            return None
        labels = frozenset(unquote(label) for label in match[3].split("+") if label)
        return cls(int(match[1]), int(match[2]), labels)

    def format_cell(self) -> str:
        """Return the revision as ASCII text that no spreadsheet converts."""
        labels = "+".join(quote(label, safe="") for label in sorted(self.labels))
        return f"r:{self.earliest}:{self.latest}:{labels}"

    def is_newer_than(self, other: Revision) -> bool:
        """Return whether this edit is known to be the later one."""
        return self.earliest > other.latest

    def record_edit(self, labels: frozenset[str]) -> Revision:
        """Return the revision of an edit made now. It is newer even if the clock went back."""
        now = max(time.time_ns() // 1_000_000, self.latest + 1)
        return Revision(now, now, labels)

    def infer_edit(self, labels: frozenset[str], modification_time: int) -> Revision:
        """Return the revision of an edit that was made in a file, after this revision."""
        return Revision(self.latest + 1, max(modification_time, self.latest + 1), labels)
