"""Convert an interlinear file of any format to the records that a build uses."""

import gc
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.corpora import conllu
from tagferry.formats.files import get_suffix
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.conllu import ConlluDocument
from tagferry.formats.interlinear.detection import is_interlinear_file
from tagferry.formats.interlinear.document import Document, Word
from tagferry.formats.interlinear.roles import MissingTierError
from tagferry.formats.interlinear.transcription import is_unspaced, split_transcription
from tagferry.formats.labels import Labels, has_tags
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.records import Bitext, Text
from tagferry.formats.registry import select_format

# Backups of ELAN (.eaf.001) and Toolbox (.bak) would repeat the texts.
_SUFFIXES = (".flextext", ".eaf", ".xml", ".csv", ".txt", ".tbt", ".itx", ".db", ".sfm", ".tbx", "")


def read_document(file: InputFile, options: ReadOptions) -> Document:
    """Read an interlinear file in the format that its content shows, or a directory of them."""
    if Path(file.path).is_dir():
        files = list_interlinear_files(file.path, options)
        return _merge_documents(file.name, list(read_documents(files, options)))
    with pause_garbage_collection():
        document: Document = select_format(file, "interlinear").read("interlinear", file, options)
    return document


def read_documents(files: Sequence[InputFile], options: ReadOptions) -> Iterator[Document]:
    """Read the files of a corpus. Some of them, but not all, may lack a tier that `tiers` names."""
    missing_counts = Counter[str]()
    for file in files:
        tiers = dict(options.tiers)
        while True:
            try:
                yield read_document(file, replace(options, tiers=tiers))
                break
            except MissingTierError as error:
                missing_counts[error.role] += 1
                if missing_counts[error.role] == len(files):
                    raise
                del tiers[error.role]


def list_interlinear_files(directory: StrPath, options: ReadOptions) -> list[InputFile]:
    """Return the FLEx, ELAN, Toolbox and CLDF files in a directory and in its subdirectories."""
    paths = [
        path
        for path in sorted(Path(directory).rglob("*"))
        if get_suffix(path) in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(directory).parts)
    ]
    files = [InputFile(path, options) for path in paths if path.is_file()]
    if not (found := list(filter(is_interlinear_file, files))):
        problem = "this directory has no FLEx, ELAN, Toolbox or CLDF text."
        raise InputError.at_line(os.fspath(directory), None, f"{problem} Name a file instead.")
    return found


def _merge_documents(name: str, documents: list[Document]) -> Document:
    sentences, languages = [], dict[str, str | None]()
    for document in documents:
        file_name = os.path.relpath(document.name, name)
        sentences += [replace(s, location=f"{file_name}, {s.location}") for s in document.sentences]
        languages |= document.translation_languages
    counts = Counter(document.layout for document in documents)
    layout = "; ".join(f"{count} × {layout}" for layout, count in counts.most_common())
    language = next((document.language for document in documents if document.language), None)
    warnings = tuple(warning for document in documents for warning in document.warnings)
    return Document(name, sentences, layout, languages, language, warnings=warnings)


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector, which would scan the millions of new objects repeatedly."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def build_text(document: Document, labels: Labels | None = None) -> Text:
    """Return the sentences with their glosses, and with their known labels if `labels` is given.

    Sentences that the file does not split into words are split at spaces. A file without any words
    in a script that has no spaces is left to the tokenizer.
    """
    if isinstance(document, ConlluDocument):
        return replace(
            conllu.build_text(document.rows, document.name, labels), layout=document.layout
        )
    sentences = [sentence for sentence in document.sentences if sentence.text]
    if not sentences:
        problem = f"the file has no sentences. It was read as {document.layout}."
        raise InputError.at_line(document.name, None, problem)
    text = Text(
        document.name,
        [sentence.text for sentence in sentences],
        locations=[sentence.location for sentence in sentences],
        language=document.language,
        layout=document.layout,
    )
    if not any(sentence.words for sentence in sentences) and is_unspaced(" ".join(text.segments)):
        return text
    words = [sentence.words or split_transcription(sentence.text) for sentence in sentences]
    glosses = [[word.gloss for word in sentence] for sentence in words]
    masks = compute_tag_masks(words, labels) if labels else []
    return replace(
        text,
        words=[[word.form for word in sentence] for sentence in words],
        tag_masks=masks if labels and has_tags(masks, labels.tagset) else None,
        layers={GLOSS_LAYER: glosses} if any(map(any, glosses)) else {},
    )


def compute_tag_masks(sentences: Sequence[Sequence[Word]], labels: Labels) -> list[list[int]]:
    """Return the tag mask of each word. A label that stands for no tag allows all."""
    known = [[word.label or word.stem_label for word in sentence] for sentence in sentences]
    masks = {
        label: (labels.get_dictionary_mask(label) if label else 0) or labels.tagset.full_mask
        for label in {label for sentence in known for label in sentence}
    }
    return [list(map(masks.__getitem__, sentence)) for sentence in known]


def build_bitexts(document: Document, text: Text) -> list[Bitext]:
    """Return one bitext for each language of translation. `text` is from `build_text`."""
    sentences = [sentence for sentence in document.sentences if sentence.text]
    bitexts = []
    for key, language in document.translation_languages.items():
        segments = [sentence.translations.get(key, "") for sentence in sentences]
        name = f"{document.name} (translation {key})"
        source = Text(name, segments, None, None, text.locations, {}, language, document.layout)
        if any(segments):
            bitexts.append(Bitext(source, text, has_fixed_pairing=True))
    return bitexts


def count_known_labels(document: Document) -> Counter[str]:
    """Return how many words have each label. Guesses are not counted."""
    labels = (word.known_label for sentence in document.sentences for word in sentence.words)
    return Counter(filter(None, labels))


def count_labels(
    source: StrPath | Document, options: ReadOptions
) -> Counter[tuple[str, str | None]]:
    """Return how many words have each (label, UPOS tag if the file states it).

    The label is empty for a CoNLL-U word that has UPOS and no XPOS.
    """
    document = load_document(source, options)
    if isinstance(document, ConlluDocument):
        pairs = (pair for row in document.rows for pair in zip(row.xpos, row.labels, strict=True))
        return Counter((xpos, upos or None) for xpos, upos in pairs if xpos or upos in UPOS.indexes)
    return Counter({(label, None): count for label, count in count_known_labels(document).items()})


def load_document(source: StrPath | Document, options: ReadOptions) -> Document:
    """Return the document at a path, or `source` if it has been read already."""
    return (
        source
        if isinstance(source, Document)
        else read_document(InputFile(source, options), options)
    )


def read_text(file: InputFile, options: ReadOptions) -> Text:
    """Read the sentences and glosses, without labels."""
    return build_text(read_document(file, options))


def read_gold(file: InputFile, options: ReadOptions, labels: Labels) -> Text:
    """Read the sentences with the labels that the linguist has assigned."""
    document = read_document(file, options)
    for label in count_known_labels(document):
        if not labels.is_known(label):
            labels.get_gold_mask(label, None)  # It raises an error, unless `labels` is lenient.
    return build_text(document, labels)
