"""Convert an interlinear file to CoNLL-U or word/TAG, with its glosses and translations."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.formats.corpora.conllu.writer import ConlluSentences, format_cell
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Document, Sentence
from tagferry.formats.interlinear.records import list_interlinear_files
from tagferry.formats.options import ReadOptions
from tagferry.kernels.interner import Spans
from tagferry.kernels.strings import StringTable, select_strings
from tagferry.streaming.interlinear import prepare_document
from tagferry.streaming.tagged_words import TaggedWords, format_comment
from tagferry.streaming.worker import BlockTagger, Result


def convert_documents(
    worker: BlockTagger, source: InputFile, options: ReadOptions
) -> Iterator[Result]:
    """Yield the tagged sentences of a file, or of each file in a directory."""
    is_directory = Path(source.path).is_dir()
    for file in list_interlinear_files(source.path, options) if is_directory else [source]:
        prepared = prepare_document(worker.tagger, file, options)
        words, no_spans = prepared.corpus, Spans(np.empty(0, np.int32), np.empty(0, np.int32))
        tagged = worker.tag_corpus(words, no_spans, prepared.allowed)
        if worker.output_format == "slash":
            yield Result(file.name, True, tagged.format_slash(words.offsets))
        else:
            sentences = _convert_to_conllu(prepared.document, tagged)
            yield Result(file.name, True, sentences, needs_document_id=is_directory or None)


def _convert_to_conllu(document: Document, tagged: TaggedWords) -> ConlluSentences:
    words = tagged.words
    sentences = zip((s for s in document.sentences if s.text), words.lengths, strict=True)
    comments = (_format_comments(document, sentence) for sentence, length in sentences if length)
    tagged = replace(tagged, words=replace(words, types=list(map(format_cell, words.types))))
    result = tagged.to_conllu(
        np.zeros(len(words.ids), bool), comments=("", StringTable.from_texts(comments).to_column())
    )
    glosses, ids = words.get_layer(GLOSS_LAYER)
    separator = "|" if result.misc else ""
    items = [g and f"Gloss={format_cell(g).replace('|', '/')}{separator}" for g in glosses]
    has_misc = bool(result.misc) or np.array(list(map(bool, items)), bool)[ids]
    return replace(result, misc=[select_strings(items, ids), *result.misc], has_misc=has_misc)


def _format_comments(document: Document, sentence: Sentence) -> str:
    lines = [format_comment("ref", sentence.location)]
    for key, translation in sentence.translations.items():
        code = document.translation_languages.get(key)
        lines.append(format_comment(f"text_{code}" if code else "translation", translation))
    return "".join(lines)
