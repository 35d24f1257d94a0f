"""The annotation files of a project, which several threads and processes may edit at once.

The files are the only state. Each edit takes a lock, reads them again if they have changed, and
replaces one of them atomically.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from tagferry.core.tagset import TagSet
from tagferry.errors import OutputError
from tagferry.formats.files import StrPath
from tagferry.formats.sheet import Row, Sheet, write_sheet
from tagferry.formats.sheet.answers import format_answer
from tagferry.formats.sheet.revisions import Revision
from tagferry.pipeline.annotations import read_corrections
from tagferry.review.project.layout import AUDIT_FILE, LOCK_FILE, TOKENS_FILE, TYPES_FILE
from tagferry.review.project.token_file import read_token_file, write_token_file
from tagferry.review.queries import Query

_LOCK_TIMEOUT_SECONDS = 10
_SKIPPED_ANSWER = "?"


class AnnotationStore:
    """Maps queries to tag masks. The mask of a skipped query is 0."""

    def __init__(self, directory: Path, tagset: TagSet) -> None:
        self._directory, self._tagset = directory, tagset
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(directory / LOCK_FILE, _LOCK_TIMEOUT_SECONDS, thread_local=False)
        self._contents: dict[str, bytes] = {}
        """Each file as it was last read or written."""
        self._masks: dict[str, dict[Query, int]] = {}
        self._sheet = Sheet(tagset=tagset)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude other threads and processes. The lock is reentrant."""
        try:
            with self._thread_lock, self._file_lock:
                yield
        except Timeout:
            problem = f"another process has locked the project for {_LOCK_TIMEOUT_SECONDS} seconds"
            raise OutputError(f"{self._directory}: {problem}. Try again.") from None
        except OSError as error:
            problem = f"the project cannot be accessed ({error.strerror or error})"
            raise OutputError(f"{self._directory}: {problem}.") from None

    def read_masks(self) -> dict[Query, int]:
        """Return all annotations. A token that is in the audit has no other annotation."""
        with self.lock():
            types, tokens, audit = map(self._load_file, (TYPES_FILE, TOKENS_FILE, AUDIT_FILE))
            masks = types | tokens | audit
            for query in audit:
                masks.pop(replace(query, is_audit=False), None)
            return masks

    def write_mask(self, query: Query, mask: int | None) -> None:
        """Set the annotation of a query, or remove it if `mask` is None."""
        with self.lock():
            if query.sentence is None:
                if self._load_file(TYPES_FILE).get(query) != mask:
                    self._write_type(query, mask)
                return
            self._write_tokens(AUDIT_FILE if query.is_audit else TOKENS_FILE, {query: mask})
            if query.is_audit:
                self._write_tokens(TOKENS_FILE, {replace(query, is_audit=False): None})

    def move_tokens(self, new_queries: Mapping[Query, Query]) -> None:
        """Move annotations to other tokens, except onto a token that is already annotated."""
        with self.lock():
            masks = self.read_masks()
            occupied = {replace(query, is_audit=False) for query in masks}
            edits: dict[bool, dict[Query, int | None]] = {False: {}, True: {}}
            for old, new in new_queries.items():
                if old in masks and (token := replace(new, is_audit=False)) not in occupied:
                    edits[old.is_audit] |= {old: None, new: masks[old]}
                    occupied.add(token)
            self._write_tokens(TOKENS_FILE, edits[False])
            self._write_tokens(AUDIT_FILE, edits[True])

    def create_files(self, corrections: Sequence[StrPath]) -> None:
        """Create the files that are missing, and merge the sheets of `corrections` into its own."""
        with self.lock():
            for name in TOKENS_FILE, AUDIT_FILE:
                if not (self._directory / name).exists():
                    write_token_file(self._directory / name, {}, self._tagset)
            # An interrupted write may have left an audited token in both files.
            audited = (replace(query, is_audit=False) for query in self._load_file(AUDIT_FILE))
            self._write_tokens(TOKENS_FILE, dict.fromkeys(audited))
            path = self._directory / TYPES_FILE
            own_sheets = [path] if self._read_bytes(TYPES_FILE) else []
            if corrections or not own_sheets:
                write_sheet(read_corrections([*own_sheets, *corrections], self._tagset), path)

    def _read_bytes(self, name: str) -> bytes:
        path = self._directory / name
        return path.read_bytes() if path.exists() else b""

    def _load_file(self, name: str) -> dict[Query, int]:
        """Return the annotations of one file, which is parsed only if its content has changed."""
        if (content := self._read_bytes(name)) != self._contents.get(name):
            paths = [self._directory / name] if content else []
            if name == TYPES_FILE:
                self._sheet = read_corrections(paths, self._tagset)
                rows = self._sheet.index_rows().values()
                masks = ((row, self._sheet.parse_mask(row)) for row in rows)
                self._masks[name] = {Query(r.word): m for r, m in masks if m or _is_skipped(r)}
            elif paths:
                is_audit = name == AUDIT_FILE
                self._masks[name] = read_token_file(paths[0], self._tagset, is_audit=is_audit)
            else:
                self._masks[name] = {}
            self._contents[name] = content
        return self._masks[name]

    @contextmanager
    def _edit_file(self, name: str, edits: Mapping[Query, int | None]) -> Iterator[Path]:
        """Apply `edits` to the cache. It stays invalid unless the caller writes the file."""
        masks = {**self._load_file(name), **edits}
        del self._contents[name]
        self._masks[name] = {query: mask for query, mask in masks.items() if mask is not None}
        yield self._directory / name
        self._contents[name] = self._read_bytes(name)

    def _write_tokens(self, name: str, edits: Mapping[Query, int | None]) -> None:
        masks = self._load_file(name)
        if any(masks.get(query) != mask for query, mask in edits.items()):
            with self._edit_file(name, edits) as path:
                write_token_file(path, self._masks[name], self._tagset)

    def _write_type(self, query: Query, mask: int | None) -> None:
        """A removed answer keeps its row, whose revision overrides older copies of the sheet."""
        with self._edit_file(TYPES_FILE, {query: mask}) as path:
            rows = [row for row in self._sheet.rows if row.word == query.word and row.revision]
            revisions = [row.revision or Revision() for row in rows]
            revision = max(revisions, key=lambda other: other.latest, default=Revision())
            labels = self._tagset.to_labels(mask or 0)
            if labels or revision.labels:
                revision = revision.record_edit(frozenset(labels))
            answer = _SKIPPED_ANSWER if mask == 0 else format_answer(labels, self._tagset)
            self._sheet.set_answer(query.word, answer, revision if revision.latest else None)
            write_sheet(self._sheet, path)


def _is_skipped(row: Row) -> bool:
    """Return whether a row without labels was skipped, rather than cleared or never reached."""
    return bool(row.answer) or row.revision == Revision()
