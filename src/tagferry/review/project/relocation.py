"""Following an annotated token into the corrected version of its sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from tagferry.formats.records import Text
from tagferry.pipeline.build import PreparedBuild
from tagferry.pipeline.training_data import prepare_training_data
from tagferry.review.project.layout import TOKENS_FILE
from tagferry.review.queries import Query
from tagferry.supervision.annotations import Annotations
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tokenization.normalization import fold_case, strip_diacritics

_CANDIDATE_COUNT = 10
_MIN_SENTENCE_SIMILARITY = 0.85
_MIN_WORD_SIMILARITY = 0.65


def relocate_tokens(corpus: TrainingCorpus, queries: Iterable[Query]) -> dict[Query, Query]:
    """Return the new query of each token whose sentence has been corrected in the corpus."""
    corrected_sentences: dict[tuple[str, ...], list[str] | None] = {}
    relocated = {}
    for query in queries:
        if query.sentence is None:
            continue
        old_words, old_index = query.token
        if (key := tuple(old_words)) not in corrected_sentences:
            is_unchanged = len(corpus.find_sentences(old_words)) > 0
            corrected_sentences[key] = None if is_unchanged else _find_similar(corpus, old_words)
        if new_words := corrected_sentences[key]:
            new_index = dict(_align_words(old_words, new_words)).get(old_index)
            if new_index is not None:
                relocated[query] = Query.from_token(new_words, new_index, is_audit=query.is_audit)
    return relocated


def add_missing_sentences(build: PreparedBuild, annotations: Annotations) -> PreparedBuild:
    """Add the annotated sentences that the inputs no longer have, so that they are trained on."""
    sentences = dict.fromkeys(tuple(token.words) for token in annotations.tokens)
    missing = [
        list(words) for words in sentences if not len(build.data.corpus.find_sentences(words))
    ]
    if not missing:
        return build
    unlabeled = [[build.data.tagset.full_mask] * len(words) for words in missing]
    text = Text(TOKENS_FILE, list(map(" ".join, missing)), missing, unlabeled, layout="CoNLL-U")
    inputs = replace(
        build.inputs,
        golds=(*build.inputs.golds, text),
        tokenized_golds=(*build.inputs.tokenized_golds, text.to_corpus()),
    )
    data = prepare_training_data(build.config, inputs, build.aligned)
    return build._replace(inputs=inputs, data=data)


def _find_similar(corpus: TrainingCorpus, words: list[str]) -> list[str] | None:
    """Return the most similar sentence among those that share the most rare words, if any is."""
    vocabulary, folded = corpus.vocabulary, corpus.vocabulary.folded
    type_ids = [vocabulary.indexes[w] for w in map(fold_case, words) if w in vocabulary.indexes]
    weights = np.zeros(len(vocabulary))
    weights[type_ids] = 1 / np.sqrt(np.maximum(folded.counts[type_ids], 1))
    overlaps = np.bincount(folded.sentence_ids, weights[folded.ids], len(folded))
    overlaps /= np.maximum(folded.lengths, len(words))
    sentences = np.argsort(-overlaps, kind="stable")[:_CANDIDATE_COUNT]
    similarity, best = max(
        (_compute_similarity("".join(words), "".join(candidate)), candidate)
        for candidate in map(corpus.text.get_words, sentences)
    )
    return best if similarity >= _MIN_SENTENCE_SIMILARITY else None


def _align_words(old_words: list[str], new_words: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the old and the new index of each word that is unchanged or only respelled."""
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end - old_start != new_end - new_start:
            continue
        for old, new in enumerate(range(new_start, new_end), old_start):
            if _compute_similarity(old_words[old], new_words[new]) >= _MIN_WORD_SIMILARITY:
                yield old, new


def _compute_similarity(first: str, second: str) -> float:
    first, second = (strip_diacritics(fold_case(text)) for text in (first, second))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
