"""Collecting the glosses of texts and dictionaries, and choosing the taggers of their language."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tagferry.core.corpus import GLOSS_LAYER, Layer
from tagferry.formats.records import Dictionary
from tagferry.models.lexicon import TagDictionary
from tagferry.serialization.packaged import PACKAGED_MODELS
from tagferry.supervision.coupling import expand_to_labels
from tagferry.supervision.glosses.analysis import analyze_glosses, parse_gloss
from tagferry.supervision.glosses.model import GlossEvidence
from tagferry.supervision.training_corpus import TrainingCorpus
from tagferry.tagger import ENGLISH, Tagger, load
from tagferry.tokenization.normalization import fold_case

_MIN_LANGUAGE_SHARE = 0.15
"""The share of the glosses' words that a further language must add to be used."""
_MIN_RELATIVE_PROBABILITY = 0.3
"""Which tags of a gloss make up a dictionary entry, relative to its most probable one."""


def collect_glosses(
    corpus: TrainingCorpus, dictionaries: Sequence[Dictionary], source_taggers: Sequence[Tagger]
) -> tuple[TrainingCorpus, GlossEvidence]:
    """Analyze all glosses. Also return `corpus` with entries for forms that have only a gloss."""
    by_form = _merge_dictionary_glosses(dictionaries, corpus.dictionary)
    own = corpus.text.get_layer(GLOSS_LAYER)
    glosses, ids = Layer.concatenate([own, Layer(list(by_form.values()), np.arange(len(by_form)))])
    ids, form_ids = np.split(ids, [len(own.ids)])
    models = _select_models(glosses, source_taggers)
    taggers = [load(model) if isinstance(model, str) else model for model in models]
    probabilities = analyze_glosses(glosses, taggers)
    if by_form:
        id_by_form, folded = dict(zip(by_form, form_ids, strict=True)), corpus.vocabulary.folded
        listed = np.array([id_by_form.get(word, -1) for word in folded.types], np.int32)[folded.ids]
        ids = np.where((listed < 0) | probabilities.any(axis=1)[ids], ids, listed)
        rows = probabilities[form_ids]
        is_likely = rows > _MIN_RELATIVE_PROBABILITY * rows.max(axis=1, keepdims=True)
        entries = expand_to_labels(is_likely.astype(np.float32), corpus.tagset) > 0
        table = corpus.dictionary.table.merge(TagDictionary.from_entries([*by_form], entries).table)
        corpus = replace(corpus, dictionary=corpus.dictionary._replace(table=table))
    languages = tuple(model for model in models if isinstance(model, str)) or (ENGLISH,)
    return corpus, GlossEvidence(Layer(glosses, ids), probabilities, languages)


def _merge_dictionary_glosses(
    dictionaries: Sequence[Dictionary], tagged: TagDictionary
) -> Mapping[str, str]:
    """Return one gloss for each folded form with no part of speech, which is better evidence."""
    senses: dict[str, list[str]] = {}
    for dictionary in dictionaries:
        for form, glosses in dictionary.glosses.items():
            senses.setdefault(fold_case(form), []).extend(glosses)
    has_tags = tagged.look_up(list(senses)).any(axis=1)
    return {
        form: "; ".join(glosses)
        for (form, glosses), is_tagged in zip(senses.items(), has_tags, strict=True)
        if not is_tagged
    }


def _select_models(glosses: Sequence[str], source_taggers: Sequence[Tagger]) -> list[str | Tagger]:
    """Choose taggers greedily, by how many more of the glosses' words each one knows."""
    words = sorted(
        {word for gloss in glosses for phrase in parse_gloss(gloss).phrases for word in phrase}
    )
    if not words or load(ENGLISH).knows(words).mean() > 1 - _MIN_LANGUAGE_SHARE:
        return [ENGLISH] if words else []
    known: dict[str | Tagger, np.ndarray] = {
        code: load(code).knows(words) for code in PACKAGED_MODELS
    }
    known |= {tagger: tagger.knows(words) for tagger in source_taggers}
    models: list[str | Tagger] = []
    is_pending = np.ones(len(words), bool)
    while True:
        best = max(known, key=lambda model: np.count_nonzero(known[model] & is_pending))
        if np.mean(known[best] & is_pending) < _MIN_LANGUAGE_SHARE:
            return models
        models.append(best)
        is_pending &= ~known[best]
