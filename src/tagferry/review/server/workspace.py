"""The state of a server: its session, and the builds and trainings that run in the background."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagferry.errors import InputError, TagferryError
from tagferry.review.queries import Annotation, Change
from tagferry.review.session import ReviewSession

logger = logging.getLogger(__name__)


class Workspace:
    """Runs one background job at a time, so that no request waits for training."""

    def __init__(
        self, directory: Path, session: ReviewSession | None, options: Mapping[str, Any]
    ) -> None:
        """`options` are added to those of every build that `start_build` starts."""
        self.directory, self.session, self.options = directory, session, options
        self.build_number = 0
        self.is_building = False
        self.build_progress: list[str] = []
        self.build_error: str | None = None
        self.training_error: str | None = None
        self.changes: list[Change] = []
        """Every change made through this server. Its index is its id."""
        self._is_training = False
        self._failed_annotations: list[Annotation] | None = None
        self._lock = threading.Lock()

    def get_session(self) -> ReviewSession:
        """Return the session. Raises `InputError` before the first build."""
        if self.session is None:
            raise InputError("the project has not been built yet.")
        return self.session

    def record_change(self, change: Change) -> int:
        """Return the id with which a change can be undone, and start retraining."""
        with self._lock:
            self.changes.append(change)
            change_id = len(self.changes) - 1
        self.start_training()
        return change_id

    def start_training(self) -> bool:
        """Retrain if the annotations have changed, and return whether training is running."""
        session = self.get_session()
        with self._lock:
            if not self._is_training and session.needs_training:
                annotations = session.list_annotations()
                if annotations != self._failed_annotations:
                    self._is_training = True
                    _start_thread(lambda: self._train(session, annotations))
            return self._is_training

    def start_build(self, options: Mapping[str, Any]) -> None:
        """Replace the session with one that has other inputs. The old one serves until then."""
        with self._lock:
            if self.is_building:
                raise InputError("a build is already running.")
            self.is_building, self.build_progress, self.build_error = True, [], None
        _start_thread(lambda: self._build({**self.options, **options}))

    def _train(self, session: ReviewSession, annotations: list[Annotation]) -> None:
        self.training_error = _capture_error(session.train)
        self._failed_annotations = annotations if self.training_error else None
        self._is_training = False
        # An error in reading the annotations is reported by the next request.
        with suppress(TagferryError):
            self.start_training()

    def _build(self, options: Mapping[str, Any]) -> None:
        def create_session() -> None:
            session = ReviewSession(self.directory, **options)
            session.train()
            self.session, self.options = session, {"jobs": session.config.jobs}
            self.build_number += 1

        handler, package_logger = (
            _ProgressHandler(self.build_progress),
            logging.getLogger("tagferry"),
        )
        package_logger.addHandler(handler)
        self.build_error = _capture_error(create_session)
        package_logger.removeHandler(handler)
        self.is_building = False


class _ProgressHandler(logging.Handler):
    """Collects the messages of the thread that creates it."""

    def __init__(self, messages: list[str]) -> None:
        super().__init__()
        self._messages, self._thread_id = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread_id and record.getMessage() not in self._messages:
            self._messages.append(record.getMessage())


def _start_thread(job: Callable[[], None]) -> None:
    threading.Thread(target=job, daemon=True).start()


def _capture_error(job: Callable[[], object]) -> str | None:
    """Run a background job, and return its error message for the page to show."""
    try:
        job()
    except TagferryError as error:
        return str(error)
    except Exception as error:
        logger.exception("a background job failed")
        return repr(error)
    return None
