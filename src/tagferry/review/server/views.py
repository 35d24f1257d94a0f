"""The responses of the API. `frontend/types.d.ts` declares their types."""

import json
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.review.concordance import ConcordanceLine
from tagferry.review.diagnostics import Json, create_overview
from tagferry.review.export import list_corpora
from tagferry.review.presentation import describe_accuracy, describe_tags
from tagferry.review.queries import Annotation, Query
from tagferry.review.server.workspace import Workspace
from tagferry.review.session import ReviewSession, get_tagged_corpus
from tagferry.review.tagged_corpus import find_tokens
from tagferry.tokenization.normalization import fold_case

MAX_UPLOAD_SIZE = 200_000_000
_MIN_SUGGESTED_SHARE = 0.25
_MIN_CERTAIN_PROBABILITY = 0.5

type _Annotations = dict[Query, tuple[str, ...]]


def describe_status(workspace: Workspace) -> Json:
    """Return the `Status`. This also starts training on edits that another process has made."""
    return {
        "name": workspace.directory.name,
        "directory": str(workspace.directory),
        "maxUploadSize": MAX_UPLOAD_SIZE,
        "isBuilding": workspace.is_building,
        "progress": [
            line.replace(f"{workspace.directory}/", "") for line in workspace.build_progress
        ],
        "error": workspace.build_error,
        "project": workspace.session and _describe_project(workspace, workspace.session),
    }


def describe_question(session: ReviewSession, query: Query) -> Json:
    """Return the `Question` of a query. That of an audit holds no prediction."""
    tagged, annotation = get_tagged_corpus(session), session.get_annotation(query)
    query = annotation.query if annotation else query
    profile = None if query.is_audit else tagged.compute_profiles([query.word]).get(query.word)
    sentence, word_type = None, query.word
    suggestion = (
        [tag for tag, share in profile.tags if share >= _MIN_SUGGESTED_SHARE] if profile else []
    )
    if query.sentence is not None:
        sentence = _describe_queried_sentence(session, query)
        suggestion = [] if query.is_audit else [tagged.predict_label(query)]
        vocabulary = tagged.corpus.vocabulary
        type_id = vocabulary.indexes.get(fold_case(query.word))
        lower, upper = (0, 0) if type_id is None else (n[type_id] for n in vocabulary.case_counts)
        # A capital in initial position is part of the word only if it mostly has one elsewhere.
        if query.index == 0 and upper <= lower:
            word_type = fold_case(query.word)
    return {
        "query": _describe_query(query),
        "wordType": word_type,
        "annotation": annotation.tags if annotation else [],
        "suggestion": suggestion,
        "profile": profile,
        "sentence": sentence,
    }


def describe_lines(session: ReviewSession, lines: list[ConcordanceLine]) -> list[Json]:
    """Return each line of a concordance as a `Sentence`."""
    annotations = _index_annotations(session)
    return [_describe_sentence(session, line, annotations) for line in lines]


def describe_annotations(session: ReviewSession) -> Json:
    """Return every `Annotation`, the newest of each kind first, and every `Contradiction`."""
    annotations = session.list_annotations()[::-1]
    annotations.sort(key=lambda one: (not one.tags, one.query.is_audit, bool(one.query.sentence)))
    return {
        "annotations": list(map(_describe_annotation, annotations)),
        "contradictions": [
            {
                "annotation": _describe_annotation(annotation),
                "message": message,
                "other": other and _describe_annotation(other),
            }
            for annotation, message, other in session.find_contradictions()
        ],
    }


def describe_overview(session: ReviewSession) -> Json:
    """Return the `Overview`, with file names in place of paths, and the corpora to export."""
    text = json.dumps(create_overview(get_tagged_corpus(session)), default=vars)
    for path in sorted(map(str, session.config.get_input_paths()), key=len, reverse=True):
        text = text.replace(json.dumps(path)[1:-1], json.dumps(Path(path).name)[1:-1])
    return {"overview": json.loads(text), "corpora": [p.name for p in list_corpora(session.config)]}


def _describe_project(workspace: Workspace, session: ReviewSession) -> Json:
    is_training = workspace.start_training()
    answered = [query for query, tags in session.list_annotations() if tags and not query.is_audit]
    type_count = sum(query.sentence is None for query in answered)
    return {
        "buildNumber": workspace.build_number,
        "tags": describe_tags(session.tagset),
        "typeCount": type_count,
        "tokenCount": len(answered) - type_count,
        "accuracy": describe_accuracy(session.estimate_accuracy()),
        "isTraining": is_training,
        "trainingError": workspace.training_error,
    }


def _describe_query(query: Query) -> Json:
    fields = {"word": query.word, "sentence": query.sentence, "index": query.index}
    return fields | {"isAudit": query.is_audit}


def _describe_annotation(annotation: Annotation) -> Json:
    return {"query": _describe_query(annotation.query), "tags": annotation.tags}


def _index_annotations(session: ReviewSession) -> _Annotations:
    return {replace(query, is_audit=False): tags for query, tags in session.list_annotations()}


def _describe_queried_sentence(session: ReviewSession, query: Query) -> Json:
    tagged, (words, index) = get_tagged_corpus(session), query.token
    tokens = find_tokens(tagged.corpus, query)
    sentence_id = int(tagged.corpus.text.sentence_ids[tokens[0]]) if len(tokens) else -1
    if sentence_id < 0:
        tags = tagged.tagger.predict([words])[0]
    else:
        tags = [
            session.tagset.labels[tag] for tag in tagged.tags[tokens[0] - index :][: len(words)]
        ]
    line = ConcordanceLine(sentence_id, words, tags, [index])
    sentence = _describe_sentence(session, line, _index_annotations(session))
    if query.is_audit:
        for token in sentence["tokens"]:
            token |= {"tags": [], "isAnnotated": False, "isUncertain": False}
        if sentence["translation"]:  # The aligned word would suggest its tag.
            sentence["translation"] = ("".join(sentence["translation"]), "", "")
    return sentence


def _describe_sentence(
    session: ReviewSession, line: ConcordanceLine, annotations: _Annotations
) -> Json:
    """A line with a negative `sentence_id` is not in the corpus."""
    tagged, text = get_tagged_corpus(session), get_tagged_corpus(session).corpus.text
    glosses, is_uncertain = [""] * len(line.words), [False] * len(line.words)
    translation, gold_tags = None, {}
    if line.sentence_id >= 0:
        start, end = text.offsets[line.sentence_id : line.sentence_id + 2]
        if layer := text.layers.get(GLOSS_LAYER):
            glosses = [layer.types[index] for index in layer.ids[start:end]]
        is_uncertain = (tagged.marginals[start:end].max(axis=1) < _MIN_CERTAIN_PROBABILITY).tolist()
        gold = tagged.corpus.gold
        for row in np.flatnonzero((gold.tokens >= start) & (gold.tokens < end)):
            labels = compress(session.tagset.labels, gold.allowed[row])
            gold_tags[int(gold.tokens[row] - start)] = tuple(labels)
        token = start + next(iter(line.matches), 0)
        translation = tagged.profiler.get_translation(token, highlight=bool(line.matches))
    tokens = []
    for index, word in enumerate(line.words):
        annotation = annotations.get(Query.from_token(line.words, index)) or gold_tags.get(index)
        tokens.append(
            {
                "word": word,
                "gloss": glosses[index],
                "tags": annotation or [line.tags[index]],
                "isAnnotated": bool(annotation),
                "isUncertain": is_uncertain[index] and not annotation,
                "isMatch": index in line.matches,
            }
        )
    return {"tokens": tokens, "translation": translation}
