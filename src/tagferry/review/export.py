"""Writing a project's corpus with its predicted tags and the user's token annotations."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tagferry.core.arrays import BoolArray, FloatArray, IntArray
from tagferry.core.corpus import Corpus, Layer
from tagferry.formats.files import StrPath, atomic_write, get_suffix, validate_outputs
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.detection import is_interlinear_file
from tagferry.formats.interlinear.records import list_interlinear_files
from tagferry.formats.options import resolve_path
from tagferry.formats.read import read_pairs
from tagferry.formats.sheet import validate_not_sheets
from tagferry.pipeline.config import BuildConfig
from tagferry.review.project.layout import OWN_FILES
from tagferry.review.queries import Query
from tagferry.streaming.interlinear import prepare_document, tag_interlinear
from tagferry.streaming.plan import get_default_suffix, open_source
from tagferry.streaming.run import tag_files
from tagferry.supervision.annotations import TokenAnnotation
from tagferry.tagger import Tagger


def list_corpora(config: BuildConfig) -> list[Path]:
    """Return the files of the user's own corpus, or else those of the parallel text."""
    targets = [target for _, target in config.bitext]
    paths: list[object] = []
    for path in config.interlinear:
        if isinstance(path, Path) and path.is_dir():
            paths += [file.path for file in list_interlinear_files(path, config)]
        else:
            paths.append(path)
    paths = [*paths, *config.text] or [*targets, *config.pairs]
    return [Path(path) for path in paths if isinstance(path, str | Path)]


def validate_export_path(path: StrPath, directory: Path, config: BuildConfig) -> None:
    """Raise `OutputError` if `path` is an input, a sheet, or one of the project's own files."""
    validate_outputs([path], [*config.get_input_paths(), *(directory / name for name in OWN_FILES)])
    validate_not_sheets([path])


def export_corpus(
    tagger: Tagger,
    masks: Mapping[Query, int],
    config: BuildConfig,
    corpus: StrPath,
    output: StrPath | None,
    default_directory: Path,
) -> Path:
    """Tag the file `corpus`, and return the path of the result."""
    annotated, file = _AnnotatedTagger(tagger, masks), InputFile(corpus, config)
    is_pairs = _contains_path(config.pairs, corpus)
    suffix = ".conllu" if is_pairs else get_default_suffix(corpus, config)
    if output is None:
        default_directory.mkdir(exist_ok=True)
        stem = re.sub(rf"(?i){re.escape(get_suffix(corpus))}(\.\w+)?$", "", Path(corpus).name)
        output = default_directory / f"{stem}.tagged{suffix}"
    validate_outputs([output], [corpus])
    if is_pairs:
        with TemporaryDirectory(dir=default_directory.parent, prefix=".") as directory:
            lines = Path(directory, Path(corpus).name).with_suffix(".txt")
            lines.write_text("\n".join(read_pairs(corpus, config).target.segments), "utf-8")
            tag_files(annotated, lines, output, input_format="lines")
    elif is_interlinear_file(file) and get_suffix(output) == suffix:
        words = prepare_document(tagger, file, config).corpus
        confirmed = {}
        for token, mask in annotated.find_annotated_tokens(words).items():
            if len(labels := tagger.tagset.to_labels(mask)) == 1:
                sentence = int(words.sentence_ids[token])
                confirmed[sentence, token - int(words.offsets[sentence])] = labels[0]
        content = tag_interlinear(annotated, file, config, confirmed)
        with atomic_write(output) as output_file:
            output_file.write(content)
    else:
        tag_files(
            annotated,
            corpus,
            output,
            # A build reads plain text as one segment per line.
            input_format="lines" if open_source(corpus, None, config).format == "text" else None,
            field=config.field if suffix != ".conllu" else None,
            keep_tags=_contains_path(config.interlinear, corpus),
            encoding=file.encoding,
            tiers=config.tiers,
        )
    return Path(output)


def _contains_path(inputs: Iterable[Any], path: StrPath) -> bool:
    return resolve_path(path) in map(resolve_path, inputs)


class _AnnotatedTagger(Tagger):
    """A tagger that gives each annotated token one of its annotated tags."""

    def __init__(self, tagger: Tagger, masks: Mapping[Query, int]) -> None:
        super().__init__(tagger._state)
        self._by_first_word: dict[str, list[TokenAnnotation]] = {}
        for query, mask in masks.items():
            if mask and query.sentence:
                annotation = TokenAnnotation(*query.token, mask)
                self._by_first_word.setdefault(query.sentence[0], []).append(annotation)

    def find_annotated_tokens(self, corpus: Corpus) -> dict[int, int]:
        """Return the mask of each annotated token. Its segment may be several sentences here."""
        words, boundaries = Layer(corpus.types, corpus.ids).to_list(), set(corpus.offsets.tolist())
        return {
            start + position: mask
            for start in boundaries - {len(words)}
            for segment, position, mask in self._by_first_word.get(words[start], [])
            if start + len(segment) in boundaries and words[start : start + len(segment)] == segment
        }

    def predict_corpus(self, corpus: Corpus, allowed: BoolArray | None = None) -> IntArray:
        return super().predict_corpus(corpus, self._apply_annotations(corpus, allowed))

    def predict_corpus_marginals(
        self, corpus: Corpus, allowed: BoolArray | None = None
    ) -> FloatArray:
        return super().predict_corpus_marginals(corpus, self._apply_annotations(corpus, allowed))

    def _apply_annotations(self, corpus: Corpus, allowed: BoolArray | None) -> BoolArray:
        shape = len(corpus.ids), len(self.tagset)
        allowed = np.ones(shape, bool) if allowed is None else allowed.copy()
        masks = self.find_annotated_tokens(corpus)
        allowed[list(masks)] = self.tagset.unpack_masks(masks.values())
        return allowed
