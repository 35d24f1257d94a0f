"""The active-learning loop over a project directory."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from tagferry.core.tagset import TagSet
from tagferry.errors import InputError
from tagferry.formats.files import StrPath
from tagferry.formats.sheet.answers import parse_answer
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig
from tagferry.review import audit, contradictions
from tagferry.review.concordance import Concordance, search_corpus
from tagferry.review.export import export_corpus, validate_export_path
from tagferry.review.profiles import Profiler
from tagferry.review.project.layout import EXPORTS_DIRECTORY, MODEL_FILE
from tagferry.review.project.manifest import UNRECORDED_OPTIONS, load_config, save_config
from tagferry.review.project.relocation import add_missing_sentences, relocate_tokens
from tagferry.review.project.store import AnnotationStore
from tagferry.review.queries import Annotation, Change, Query
from tagferry.review.selection import QueryQueue
from tagferry.review.tagged_corpus import TaggedCorpus
from tagferry.supervision.annotations import Annotations, TokenAnnotation
from tagferry.tagger import Tagger


class ReviewSession:
    """Selects queries, stores their annotations in a directory, and retrains the tagger.

    `options` are those of `build`. The directory's manifest records them, so a later session needs
    none, and an option that it is given replaces the recorded one. Threads may share a session,
    and several sessions may share a directory.
    """

    def __init__(self, directory: StrPath, **options: Any) -> None:
        self.directory = Path(directory).absolute()
        config = load_config(self.directory, options)
        build = prepare_build(config)
        self._store = AnnotationStore(self.directory, build.data.tagset)
        with self._store.lock():
            self._store.create_files(config.corrections)
            masks = self._store.read_masks()
            self._store.move_tokens(relocate_tokens(build.data.corpus, masks))
            if options.keys() - UNRECORDED_OPTIONS:
                save_config(self.directory, config)
        annotations = _to_training_annotations(self._store.read_masks())
        self._build = add_missing_sentences(build, annotations)
        self._profiler = Profiler(self._build.data.corpus)
        self._training_lock = threading.RLock()
        self._queue: QueryQueue | None = None
        self._changes: list[Change] = []

    @property
    def config(self) -> BuildConfig:
        """The options of the project, without its own annotation files."""
        return self._build.config

    @property
    def tagset(self) -> TagSet:
        """The labels that annotations may use."""
        return self._build.data.tagset

    @property
    def needs_training(self) -> bool:
        """Whether the annotations have changed since the latest tagger was trained."""
        annotations = _to_training_annotations(self._store.read_masks())
        return self._queue is None or self._queue.tagged.annotations != annotations

    def train(self) -> Tagger:
        """Return the tagger for the current annotations, and save it in the directory.

        Other threads keep using the previous tagger until this one is ready.
        """
        with self._training_lock:
            if self.needs_training:
                masks = self._store.read_masks()
                annotations = _to_training_annotations(masks)
                tagger = self._build.train(annotations)
                tagger.save(self.directory / MODEL_FILE)
                tagged = TaggedCorpus(self._build, annotations, tagger, self._profiler)
                self._queue = QueryQueue(tagged, masks)
            return get_tagged_corpus(self).tagger

    def select_queries(self, count: int) -> list[Query]:
        """Return the unanswered queries that are expected to remove the most errors, best first."""
        return self._get_queue().select(_validate_count(count), self._store.read_masks())

    def select_audit_queries(self, count: int) -> list[Query]:
        """Return the next tokens of a uniform random sample, which `seed` determines."""
        corpus, masks = self._build.data.corpus, self._store.read_masks()
        queries = audit.sample_audit_queries(corpus, masks, self.config.seed)
        return list(islice(queries, _validate_count(count)))

    def add_annotation(self, query: Query, tags: Iterable[str]) -> Change:
        """Set or revise the tags of a query, and return once they are on disk.

        No tags skip the query, which leaves an earlier annotation as it is. Annotating a token that
        is in the audit revises the audit.
        """
        mask = self._parse_tags(tags)
        with self._store.lock():
            masks = self._store.read_masks()
            query = _resolve_query(query, masks)
            if query.is_audit and mask.bit_count() > 1:
                raise InputError("an audited token has one tag. Give one in `tags`, or none.")
            # The token may have been annotated after it was sampled for the audit.
            before = masks.get(query, masks.get(replace(query, is_audit=False)))
            return self._record_change(query, before, mask or before or 0)

    def remove_annotation(self, query: Query) -> Change:
        """Remove the annotation or the skip of a query, so that it can be selected again."""
        with self._store.lock():
            masks = self._store.read_masks()
            query = _resolve_query(query, masks)
            return self._record_change(query, masks.get(query), None)

    def undo(self, change: Change | None = None) -> Change:
        """Revert `change`, by default this session's last, and return it.

        Raises `InputError` if the annotation has been edited since, as by another session.
        """
        with self._store.lock():
            if change is None and not self._changes:
                raise InputError("there is no change to undo.")
            change = change or self._changes[-1]
            is_current = self._to_tags(self._store.read_masks().get(change.query)) == change.after
            if is_current:
                mask = None if change.before is None else self.tagset.to_mask(change.before)
                self._store.write_mask(change.query, mask)
            self._changes = [other for other in self._changes if other is not change]
            if not is_current:
                word = change.query.word
                raise InputError(f"the annotation of {word!r} has been edited since, so it stays.")
            return change

    def get_annotation(self, query: Query) -> Annotation | None:
        """Return the annotation of a word type or a token, if it has been answered or skipped."""
        masks = self._store.read_masks()
        query = _resolve_query(query, masks)
        return Annotation(query, self.tagset.to_labels(masks[query])) if query in masks else None

    def list_annotations(self) -> list[Annotation]:
        """Return the type annotations, the token annotations and the audit, with their skips."""
        masks = self._store.read_masks()
        return [Annotation(query, self.tagset.to_labels(mask)) for query, mask in masks.items()]

    def find_contradictions(self) -> list[contradictions.Contradiction]:
        """Return the annotations that contradict each other, or strong evidence."""
        return contradictions.find_contradictions(self._build.data.corpus, self._store.read_masks())

    def search_concordance(
        self, pattern: str = "", *, tag: str | None = None, offset: int = 0, limit: int = 20
    ) -> Concordance:
        """Return tagged sentences that contain the words of `pattern`, in any letter case.

        `*` stands for any letters. With `tag`, the first word must have that predicted tag.
        """
        return search_corpus(get_tagged_corpus(self), pattern, tag, offset, limit)

    def estimate_accuracy(self) -> audit.AccuracyEstimate:
        """Return the latest tagger's accuracy on the audit or, before one, the range to expect."""
        return audit.estimate_accuracy(get_tagged_corpus(self), self._store.read_masks())

    def export_model(self, path: StrPath) -> None:
        """Train on the current annotations, and write the model to `path`."""
        validate_export_path(path, self.directory, self.config)
        self.train().save(path)

    def export_corpus(self, corpus: StrPath, output: StrPath | None = None) -> Path:
        """Train on the current annotations, and write the file `corpus` with tags.

        Annotated tokens get the user's tags. `output` is by default in the project's `exports`
        directory, in the format of `corpus` if that can hold tags, and otherwise in CoNLL-U.
        """
        if output is not None:
            validate_export_path(output, self.directory, self.config)
        tagger, masks = self.train(), self._store.read_masks()
        default_directory = self.directory / EXPORTS_DIRECTORY
        return export_corpus(tagger, masks, self.config, corpus, output, default_directory)

    def _get_queue(self) -> QueryQueue:
        while (queue := self._queue) is None:
            self.train()
        return queue

    def _parse_tags(self, tags: Iterable[str]) -> int:
        mask = 0
        for tag in [tags] if isinstance(tags, str) else tags:
            tag_mask, unknown = parse_answer(str(tag), self.tagset)
            if unknown:
                raise InputError(f"in `tags`, {self.tagset.describe_unknown_label(unknown[0])}")
            mask |= tag_mask
        return mask

    def _to_tags(self, mask: int | None) -> tuple[str, ...] | None:
        return None if mask is None else self.tagset.to_labels(mask)

    def _record_change(self, query: Query, before: int | None, after: int | None) -> Change:
        self._store.write_mask(query, after)
        self._changes.append(Change(query, self._to_tags(before), self._to_tags(after)))
        return self._changes[-1]


def get_tagged_corpus(session: ReviewSession) -> TaggedCorpus:
    """Return the latest tagger with its predictions, which the public API does not expose."""
    return session._get_queue().tagged


def _validate_count(count: int) -> int:
    if count < 0:
        raise InputError(f"`count` is {count}, and must be at least 0.")
    return count


def _resolve_query(query: Query, masks: Mapping[Query, int]) -> Query:
    """Return the audit query of a token that is in the audit, and any other query as it is."""
    if query.sentence is not None and (audit_query := replace(query, is_audit=True)) in masks:
        return audit_query
    return query


def _to_training_annotations(masks: Mapping[Query, int]) -> Annotations:
    """Leave out the audit and the skips. The order does not depend on that of the edits."""
    answered = [(query, mask) for query, mask in masks.items() if mask and not query.is_audit]
    types = sorted((query.word, mask) for query, mask in answered if query.sentence is None)
    tokens = (TokenAnnotation(*query.token, mask) for query, mask in answered if query.sentence)
    return Annotations(dict(types), sorted(tokens))
