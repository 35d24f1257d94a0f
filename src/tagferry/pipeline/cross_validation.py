"""Held-out accuracy from a small gold sample, by k-fold cross-validation."""

import logging
from collections.abc import Set
from dataclasses import replace

import numpy as np

from tagferry.core.corpus import Corpus
from tagferry.errors import InputError
from tagferry.evaluation import Estimate, bootstrap_accuracy
from tagferry.formats.records import Text
from tagferry.pipeline.alignment import AlignedCorpus
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.lattice import build_lattice
from tagferry.pipeline.tokenization import Inputs
from tagferry.pipeline.training import train_tagger
from tagferry.pipeline.training_data import prepare_training_data
from tagferry.supervision.annotations import Annotations

type _Sentence = tuple[str, ...]
logger = logging.getLogger(__name__)


def cross_validate(
    config: BuildConfig,
    inputs: Inputs,
    aligned: AlignedCorpus,
    annotations: Annotations,
    fold_count: int,
) -> Estimate:
    """Score each gold word with a tagger that was trained without the tags of its fold.

    A fold is a run of consecutive sentences, so that it shares few documents with the others.
    """
    gold, masks = _collect_scorable_sentences(inputs)
    if len(gold) < fold_count:
        raise InputError(
            f"`cross_validate` is {fold_count}, but only {len(gold)} sentences have a gold tag. "
            "Give more `gold`, or fewer folds."
        )
    predicted = []
    for number, sentences in enumerate(np.array_split(np.arange(len(gold)), fold_count), 1):
        logger.info("Cross-validating: fold %d of %d", number, fold_count)
        held_out = gold.select(sentences)
        hidden = set(map(tuple, held_out.to_sentences()))
        full_mask = inputs.tagset.full_mask
        fold_inputs = replace(
            inputs,
            texts=tuple(_hide_tags(text, hidden, full_mask) for text in inputs.texts),
            golds=tuple(_hide_tags(text, hidden, full_mask) for text in inputs.golds),
        )
        data = prepare_training_data(config, fold_inputs, aligned)
        tagger = train_tagger(config, data, build_lattice(config, data, annotations))
        predicted.append(tagger.predict_corpus(held_out))
    allowed = inputs.tagset.unpack_masks(masks)
    scored = np.flatnonzero(allowed.sum(axis=1) == 1)
    is_correct = allowed[scored, np.concatenate(predicted)[scored]]
    return bootstrap_accuracy(is_correct, gold.sentence_ids[scored], config.seed)


def _collect_scorable_sentences(inputs: Inputs) -> tuple[Corpus, list[int]]:
    """Return the distinct sentences that have a word with a single tag, and their tag masks."""
    seen: set[_Sentence] = set()
    parts, all_masks = [], []
    for text in (*inputs.golds, *inputs.texts):
        if not text.words or not text.tag_masks:
            continue
        kept = []
        for index, (words, masks) in enumerate(zip(text.words, text.tag_masks, strict=True)):
            if tuple(words) not in seen and any(mask.bit_count() == 1 for mask in masks):
                seen.add(tuple(words))
                kept.append(index)
                all_masks += masks
        parts.append(text.to_corpus().select(np.array(kept, np.int64)))
    return Corpus.concatenate(parts), all_masks


def _hide_tags(text: Text, hidden: Set[_Sentence], full_mask: int) -> Text:
    if not text.words or not text.tag_masks:
        return text
    masks = [
        [full_mask] * len(words) if tuple(words) in hidden else masks
        for words, masks in zip(text.words, text.tag_masks, strict=True)
    ]
    return replace(text, tag_masks=masks)
