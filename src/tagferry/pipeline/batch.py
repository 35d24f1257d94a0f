"""Build every language of a manifest, on local cores or on Dask.

Workers read the inputs and send each tagger back. Only the caller writes, so a worker that dies
leaves no partial file, and work that Dask repeats is not written twice.
"""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tagferry.errors import InputError, ModelError, OutputError, TagferryError, WorkerError
from tagferry.evaluation import evaluate
from tagferry.executors import open_executor
from tagferry.formats.files import StrPath, validate_outputs
from tagferry.pipeline.build import run_build
from tagferry.pipeline.config import SHARED_SETTINGS, BuildConfig
from tagferry.pipeline.manifest import Language, parse_language, read_manifest
from tagferry.tagger import Tagger, load

logger = logging.getLogger(__name__)
_build_warnings: ContextVar[list[str] | None] = ContextVar("build_warnings", default=None)


@dataclass(frozen=True)
class Outcome:
    """The result of one language's build."""

    language: str
    status: Literal["built", "up to date", "failed"]
    group: str | None = None
    summary: dict[str, Any] = field(default_factory=dict)
    credits: list[str] = field(default_factory=list)
    accuracy: float | None = None
    """On the language's `dev`, if it has one."""
    error: str | None = None


class _Task(NamedTuple):
    language: Language
    model_path: Path
    existing_fingerprint: str | None
    """The fingerprint of the model at `model_path`, if there is one."""


class _Result(NamedTuple):
    """With neither a tagger nor an error, the model is up to date."""

    tagger: Tagger | None = None
    error: str | None = None
    warnings: tuple[str, ...] = ()


def build_all(
    manifest: StrPath,
    output: StrPath,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> list[Outcome]:
    """Write NAME.model into the directory `output` for each language, unless it is up to date.

    A language that fails does not raise: its outcome says why, and the others continue.
    """
    shared, tables = _create_shared_config(jobs, settings), read_manifest(manifest)
    try:
        Path(output).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"the directory cannot be created ({error.strerror}). Choose another path."
        raise OutputError(f"{output}: {problem}") from None

    outcomes, languages = {}, []
    for name, table in tables.items():
        try:
            languages.append(parse_language(name, table, manifest, shared))
        except TagferryError as error:
            outcomes[name] = Outcome(name, "failed", error=str(error))
    core_count = shared.get_job_count()
    process_count = max(1, min(core_count, len(languages)))
    thread_count = (shared.jobs or 1) if scheduler else core_count // process_count
    tasks = [_create_task(language, Path(output), thread_count) for language in languages]
    inputs = [path for each in languages for path in (*each.get_input_paths(), each.dev, each.pool)]

    logger.info("Building the languages that are not up to date")
    for task, result in _run_tasks(deque(tasks), process_count, scheduler):
        name = task.language.name
        for warning in result.warnings:
            logger.warning("%s: %s", name, warning)
        outcomes[name] = _save_and_evaluate(task, result, [manifest, *inputs])
        logger.info("%s: %s (%d of %d)", name, outcomes[name].status, len(outcomes), len(tables))
    return [outcomes[name] for name in tables]


def is_inside_build() -> bool:
    """Return whether a language is being built. Its warnings are logged again under its name."""
    return _build_warnings.get() is not None


def _create_shared_config(jobs: int | None, settings: dict[str, Any]) -> BuildConfig:
    if unknown := settings.keys() - SHARED_SETTINGS:
        raise InputError(
            f"`{min(unknown)}` is not a setting for all languages. "
            f"Those are: {', '.join(SHARED_SETTINGS)}. A language's own go in its table."
        )
    config = BuildConfig(jobs=jobs, **settings)
    if config.teacher is not None and Path(config.teacher).exists():
        return replace(config, teacher=Path(config.teacher).absolute())
    return config


def _create_task(language: Language, output_directory: Path, thread_count: int) -> _Task:
    model_path, fingerprint = output_directory / f"{language.name}.model", None
    with suppress(ModelError):
        fingerprint = load(model_path).info.get("fingerprint")
    language = replace(language, config=replace(language.config, jobs=thread_count))
    return _Task(language, model_path, fingerprint)


def _run_tasks(
    pending: deque[_Task], process_count: int, scheduler: str | None
) -> Iterator[tuple[_Task, _Result]]:
    """Run the tasks. If workers die, the next task runs alone, to show whether it kills them."""
    is_isolated = False
    while pending:
        batch: list[_Task] = []
        try:
            with open_executor(_build_language, jobs=process_count, scheduler=scheduler) as mapper:
                batch = [pending[0]] if is_isolated else list(pending)
                for result in mapper(batch):
                    yield pending.popleft(), result
            is_isolated = False
        except WorkerError as error:
            if not batch:  # The workers were never reached.
                raise
            if is_isolated:
                yield pending.popleft(), _Result(error=str(error))
            is_isolated = not is_isolated


def _build_language(task: _Task) -> _Result:
    """Build one language on a worker, unless its model is up to date."""
    warnings: list[str] = []
    token = _build_warnings.set(warnings)
    try:
        fingerprint = task.language.compute_fingerprint()
        if fingerprint == task.existing_fingerprint:
            return _Result()
        tagger = run_build(task.language.config)
        tagger.info["fingerprint"] = fingerprint
        return _Result(tagger, warnings=tuple(warnings))
    except Exception as error:  # No failure of one language may stop the others.
        message = str(error) if isinstance(error, TagferryError) else repr(error)
        return _Result(error=message, warnings=tuple(warnings))
    finally:
        _build_warnings.reset(token)


def _save_and_evaluate(task: _Task, result: _Result, inputs: list[StrPath | None]) -> Outcome:
    """Save a new tagger, and score the language's model."""
    language = task.language
    outcome = Outcome(language.name, "failed", language.group, error=result.error)
    if result.error:
        return outcome
    try:
        if result.tagger:
            validate_outputs([task.model_path], inputs)
            result.tagger.save(task.model_path)
        tagger = result.tagger or load(task.model_path)
        return replace(
            outcome,
            status="built" if result.tagger else "up to date",
            summary=tagger.info["summary"],
            credits=tagger.info["credits"],
            accuracy=evaluate(tagger, language.dev).accuracy.value if language.dev else None,
        )
    except TagferryError as error:
        return replace(outcome, error=str(error))


class _WarningCollector(logging.Handler):
    """Collects a build's warnings, which would otherwise stay in a remote worker's log."""

    def emit(self, record: logging.LogRecord) -> None:
        if (warnings := _build_warnings.get()) is not None:
            warnings.append(record.getMessage())


logging.getLogger("tagferry").addHandler(_WarningCollector(logging.WARNING))
