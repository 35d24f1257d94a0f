"""Tag an interlinear file, and write the labels back into it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from tagferry.core.arrays import BoolArray
from tagferry.core.corpus import GLOSS_LAYER, Corpus
from tagferry.errors import InputError, OutputError
from tagferry.formats.files import atomic_write, get_suffix, validate_outputs
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Document, TaggedWord, Word, WritableDocument
from tagferry.formats.interlinear.records import (
    compute_tag_masks,
    list_interlinear_files,
    pause_garbage_collection,
    read_document,
    read_documents,
)
from tagferry.formats.interlinear.transcription import is_unspaced, split_transcription
from tagferry.formats.labels import Labels
from tagferry.formats.options import DEFAULT_OPTIONS, ReadOptions, StrPath
from tagferry.tagger import Tagger

type ConfirmedLabels = Mapping[tuple[int, int], str]
"""Labels that a person gave, by sentence index and word index in the file's `Text`."""


@dataclass(frozen=True)
class PreparedDocument:
    """The sentences of an interlinear file that are not empty, ready for decoding."""

    document: Document
    corpus: Corpus
    """The words, with their glosses as a layer."""
    allowed: BoolArray | None
    """Words × labels, which pins the labels that are known. None if no label is known."""


def prepare_document(
    tagger: Tagger,
    file: InputFile | Document,
    options: ReadOptions = DEFAULT_OPTIONS,
    confirmed: ConfirmedLabels = frozendict(),
) -> PreparedDocument:
    """Read a file, and tokenize the sentences that it does not split into words."""
    document = file if isinstance(file, Document) else read_document(file, options)
    sentences = [sentence for sentence in document.sentences if sentence.text]
    words = [sentence.words or _tokenize_sentence(tagger, sentence.text) for sentence in sentences]
    glosses = [[word.gloss for word in sentence] for sentence in words]
    corpus = Corpus.from_sentences(
        [[word.form for word in sentence] for sentence in words],
        **({GLOSS_LAYER: glosses} if any(map(any, glosses)) else {}),
    )
    tagset = tagger.tagset
    masks = compute_tag_masks(words, Labels(document.name, tagset=tagset))
    for (sentence_index, word_index), label in confirmed.items():
        masks[sentence_index][word_index] = tagset.to_mask([label])
    allowed = tagset.unpack_masks(chain.from_iterable(masks))
    return PreparedDocument(document, corpus, None if allowed.all() else allowed)


def _tokenize_sentence(tagger: Tagger, text: str) -> list[Word]:
    if is_unspaced(text):
        return list(map(Word, tagger.tokenizer.tokenize_segments([text]).get_words(0)))
    return split_transcription(text)


@pause_garbage_collection()
def tag_interlinear(
    tagger: Tagger,
    file: InputFile | Document,
    options: ReadOptions = DEFAULT_OPTIONS,
    confirmed: ConfirmedLabels = frozendict(),
) -> bytes:
    """Return a FLEx, ELAN, Toolbox or CLDF file with a part of speech for each word.

    Labels in `confirmed` are written as assigned labels, and all others as guesses.
    """
    prepared = prepare_document(tagger, file, options, confirmed)
    document, corpus = prepared.document, prepared.corpus
    if not isinstance(document, WritableDocument):
        problem = f"labels cannot be added to this file, which was read as {document.layout}."
        raise InputError.at_line(file.name, None, problem)
    indexes = tagger.predict_corpus(corpus, allowed=prepared.allowed)
    labels = corpus.split_by_sentence(np.array(tagger.tagset.labels, object)[indexes].tolist())
    tagged = [
        list(map(TaggedWord, forms, sentence_labels, strict=True))
        for forms, sentence_labels in zip(corpus.to_sentences(), labels, strict=True)
    ]
    for sentence_index, word_index in confirmed:
        words = tagged[sentence_index]
        words[word_index] = words[word_index]._replace(is_guess=False)
    remaining = iter(tagged)
    return document.render([next(remaining) if s.text else [] for s in document.sentences])


def tag_interlinear_files(
    tagger: Tagger, files: Sequence[InputFile], output: StrPath, options: ReadOptions
) -> None:
    """Tag one file into the file `output`, or files and directories into the directory `output`."""
    is_one_file = len(files) == 1 and not Path(files[0].path).is_dir()
    if is_one_file and not Path(output).is_dir() and not os.fspath(output).endswith(("/", os.sep)):
        outputs: list[tuple[InputFile, StrPath]] = [(files[0], output)]
    else:
        outputs = _plan_output_directory(files, Path(output), options)
    validate_outputs([path for _, path in outputs], [file.path for file, _ in outputs])
    documents = read_documents([file for file, _ in outputs], options)
    for document, (_, path) in zip(documents, outputs, strict=True):
        content = tag_interlinear(tagger, document)
        with atomic_write(path) as stream:
            stream.write(content)


def _plan_output_directory(
    files: Sequence[InputFile], directory: Path, options: ReadOptions
) -> list[tuple[InputFile, StrPath]]:
    """Create the directories for the tagged copies, and return each input file with its copy."""
    if directory == Path("-") or (get_suffix(directory) and not directory.is_dir()):
        raise OutputError(
            "each interlinear file is written to a file of its own, so for several inputs "
            '`output` must be a directory. For one CoNLL-U file, give `output_format="conllu"`.'
        )
    outputs: dict[InputFile, Path] = {}
    for file in files:
        root = Path(file.path)
        if not root.is_dir():
            outputs[file] = directory / root.name
        elif directory.resolve().is_relative_to(root.resolve()):
            raise OutputError(f"{directory}: this is in the input {root}. Choose another `output`.")
        else:
            for found in list_interlinear_files(root, options):
                outputs[found] = directory / Path(found.path).relative_to(root)
    try:
        for path in outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"{error.filename}: cannot be created ({error.strerror}).") from None
    return list(outputs.items())
