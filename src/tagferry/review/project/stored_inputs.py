"""Writing the inputs that are given as data into a project, so that it can be opened again."""

import csv
import hashlib
import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.corpora.conllu import format_allowed
from tagferry.formats.files import atomic_write
from tagferry.formats.read import read_dictionary, read_gold, read_pairs, read_text
from tagferry.formats.records import Text
from tagferry.pipeline.annotations import resolve_config_tagset
from tagferry.pipeline.config import BuildConfig
from tagferry.review.project.layout import INPUTS_DIRECTORY
from tagferry.tagger import Tagger


def store_inputs(config: BuildConfig, directory: Path) -> BuildConfig:
    """Return `config` with a file in the project's `inputs` directory in place of all data."""
    writer = _InputWriter(config, directory / INPUTS_DIRECTORY)
    data_pairs = [pairs for pairs in config.pairs if not _is_path(pairs)]
    # Data becomes a `bitext`, which comes before all `pairs` in the options that go by position.
    if 0 < len(data_pairs) < len(config.pairs) and (config.links or len(config.source_model) > 1):
        raise InputError(
            "with `links` or several `source_model`, `pairs` cannot mix data and files."
        )
    bitexts = [[_store(side, writer.write_text) for side in sides] for sides in config.bitext]
    for bitext in (read_pairs(pairs, config) for pairs in data_pairs):
        bitexts.append([writer.write_record(bitext.source), writer.write_record(bitext.target)])
    return replace(
        config,
        bitext=[(source, target) for source, target in bitexts],
        pairs=list(filter(_is_path, config.pairs)),
        text=[_store(text, writer.write_text) for text in config.text],
        gold=[_store(gold, writer.write_gold) for gold in config.gold],
        dictionary=[_store(entries, writer.write_dictionary) for entries in config.dictionary],
        source_model=[_store(model, writer.write_model) for model in config.source_model],
        tagset=_store(config.tagset, writer.write_tagset),
        tag_map=_store(config.tag_map, writer.write_tag_map),
    )


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _store(value: Any, write: Callable[[Any], Path]) -> Any:
    return value if value is None or _is_path(value) else write(value)


class _InputWriter:
    """Names each file by a checksum of its content, so that no input replaces another."""

    def __init__(self, config: BuildConfig, directory: Path) -> None:
        self._config, self._directory = config, directory

    def write_text(self, segments: Any) -> Path:
        return self.write_record(read_text(segments, self._config))

    def write_record(self, text: Text, tagset: TagSet = UPOS) -> Path:
        if text.words is None:
            return self._write_file("text", ".txt", "".join(f"{line}\n" for line in text.segments))
        masks = text.tag_masks or [[0] * len(words) for words in text.words]
        masks = [[mask * (mask != tagset.full_mask) for mask in row] for row in masks]
        sentences = (
            "".join(format_allowed([(words, row)], tagset)) or "# text =\n\n"
            for words, row in zip(text.words, masks, strict=True)
        )
        return self._write_file("text", ".conllu", "".join(sentences))

    def write_gold(self, sentences: Any) -> Path:
        options = resolve_config_tagset(self._config)
        return self.write_record(read_gold(sentences, options), options.get_tagset())

    def write_dictionary(self, entries: Any) -> Path:
        options = resolve_config_tagset(self._config)
        masks = read_dictionary(entries, options).entries.items()
        rows = [(w, label) for w, mask in masks for label in options.get_tagset().to_labels(mask)]
        return self._write_table("dictionary", [("word", "tag"), *rows])

    def write_tagset(self, _: object) -> Path:
        tagset = resolve_config_tagset(self._config).get_tagset()
        rows = zip(tagset.labels, tagset.upos, tagset.descriptions, strict=True)
        return self._write_table("tagset", [("label", "upos", "description"), *rows])

    def write_tag_map(self, tag_map: Mapping[str, str | Iterable[str]]) -> Path:
        rows = [(k, v if isinstance(v, str) else " ".join(v)) for k, v in tag_map.items()]
        return self._write_table("tag-map", [("label", "tag"), *rows])

    def write_model(self, tagger: Tagger) -> Path:
        self._directory.mkdir(exist_ok=True)
        tagger.save(temporary := self._directory / f".source-{os.getpid()}.model")
        return temporary.replace(self._create_path("source", ".model", temporary.read_bytes()))

    def _write_table(self, stem: str, rows: Iterable[Sequence[str | None]]) -> Path:
        csv.writer(content := io.StringIO()).writerows(rows)
        return self._write_file(stem, ".csv", content.getvalue())

    def _write_file(self, stem: str, suffix: str, text: str) -> Path:
        # The byte-order mark overrides any `encoding` that the user gave for all files.
        content = text.encode("utf-8-sig")
        self._directory.mkdir(exist_ok=True)
        with atomic_write(path := self._create_path(stem, suffix, content)) as file:
            file.write(content)
        return path

    def _create_path(self, stem: str, suffix: str, content: bytes) -> Path:
        return self._directory / f"{stem}-{hashlib.sha256(content).hexdigest()[:10]}{suffix}"
