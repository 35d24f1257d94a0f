"""The stage that merges all evidence, and computes what annotations do not change."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.core.corpus import Corpus
from tagferry.core.tagset import TagSet
from tagferry.errors import InputError
from tagferry.formats.records import Dictionary, Text
from tagferry.models.lexicon import TagDictionary
from tagferry.pipeline.alignment import AlignedCorpus
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.glosses import collect_glosses
from tagferry.pipeline.summary import describe_build
from tagferry.pipeline.tokenization import Inputs
from tagferry.supervision.glosses.model import GlossEvidence
from tagferry.supervision.network import load_packaged_network
from tagferry.supervision.prior import TypePrior, compute_type_prior
from tagferry.supervision.training_corpus import LabeledCorpus, TokenLabels, TrainingCorpus
from tagferry.tokenization.rules import TokenizerRules
from tagferry.validation.dictionaries import validate_evidence
lazy from tagferry.supervision.encoder import Encoder


@dataclass(frozen=True)
class TrainingData:
    """All that the last two stages need."""

    corpus: TrainingCorpus
    prior: TypePrior | None
    """None in the paper's method, and where gold is the only source of tags."""
    tokenizer_rules: TokenizerRules
    info: dict[str, Any]
    """What the model records of its build."""
    warnings: tuple[str, ...]
    glosses: GlossEvidence | None = None
    """None where glosses are ignored."""

    @property
    def tagset(self) -> TagSet:
        """The labels that the tagger will predict."""
        return self.corpus.tagset


def prepare_training_data(
    config: BuildConfig, inputs: Inputs, aligned: AlignedCorpus
) -> TrainingData:
    """Lay the evidence out over one corpus, validate it, and compute the type prior."""
    if (config.constraints, config.type_dictionary) == (
        "type",
        "given",
    ) and not inputs.dictionaries:
        raise InputError(
            '`constraints="type"` takes its tags from a dictionary, and there is none. '
            'Give `dictionary`, or add `type_dictionary="projected"`.'
        )
    corpus = TrainingCorpus.from_parts(
        inputs.tagset,
        aligned.pairs,
        _merge_texts(inputs.texts, inputs.tokenized_texts, inputs.tagset),
        _merge_texts(inputs.golds, inputs.tokenized_golds, inputs.tagset),
        _merge_dictionaries(inputs.dictionaries, inputs.tagset),
        instance_weighting=config.hyperparameters.instance_weighting,
    )
    hyperparameters, prior, glosses = config.hyperparameters, None, None
    uses_glosses = config.method == "default" and bool(hyperparameters.gloss_weight)
    warnings = validate_evidence(
        corpus, inputs.dictionaries, inputs.fetched_dictionary, uses_glosses=uses_glosses
    )
    if uses_glosses:
        corpus, glosses = collect_glosses(corpus, inputs.dictionaries, inputs.source_taggers)
    if config.method == "default" and (len(corpus.pairs) or not len(corpus.gold.tokens)):
        encode = None if config.teacher is None else Encoder(config.teacher).encode
        network = config.network or load_packaged_network()
        prior = compute_type_prior(corpus, network, glosses, encode, hyperparameters, config.seed)
    info = describe_build(config, inputs, aligned, corpus, prior)
    return TrainingData(corpus, prior, inputs.tokenizer_rules, info, tuple(warnings), glosses)


def _merge_texts(texts: Sequence[Text], corpora: Sequence[Corpus], tagset: TagSet) -> LabeledCorpus:
    """Concatenate texts without their empty sentences, with any gold tags."""
    tokens: list[IntArray] = [np.zeros(0, np.int64)]
    allowed, start = [np.zeros((0, len(tagset)), bool)], 0
    for text, corpus in zip(texts, corpora, strict=True):
        labels = TokenLabels.from_masks(list(chain.from_iterable(text.tag_masks or [])), tagset)
        tokens.append(start + labels.tokens)
        allowed.append(labels.allowed)
        start += len(corpus.ids)
    merged = Corpus.concatenate(corpora)
    labels = TokenLabels(np.concatenate(tokens), np.concatenate(allowed))
    return LabeledCorpus(merged.select(np.flatnonzero(merged.lengths)), labels)


def _merge_dictionaries(dictionaries: Sequence[Dictionary], tagset: TagSet) -> TagDictionary:
    words = list(chain.from_iterable(dictionary.entries for dictionary in dictionaries))
    masks = chain.from_iterable(dictionary.entries.values() for dictionary in dictionaries)
    return TagDictionary.from_entries(words, tagset.unpack_masks(masks))
