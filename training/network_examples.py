"""The training examples of the cross-lingual network: builds from freely licensed files."""

import csv
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from suite import NEW_TESTAMENT_VERSE_COUNT, Language

from tagferry.core.arrays import IntArray
from tagferry.core.tagset import UPOS
from tagferry.formats.options import ReadOptions
from tagferry.formats.read import read_gold
from tagferry.kernels.hash_table import StaticHashTable
from tagferry.pipeline.build import prepare_build
from tagferry.pipeline.config import BuildConfig
from tagferry.supervision.context_features import ContextSample
from tagferry.supervision.network import Features
from tagferry.supervision.training_corpus import take_sentences
from tagferry.supervision.type_features import extract_type_features
from tagferry.tokenization.normalization import map_words, normalize_text

_FREE_LICENSE = re.compile(r"(CC BY(-SA)?( \d|$)|CC0|Public Domain)(?!.*; GPL)", re.IGNORECASE)
_SMALL_PAIR_COUNT = 1000
_MAX_SAMPLE_TOKEN_COUNT = 16_000
_OPEN_CLASSES = UPOS.to_mask(["ADJ", "ADV", "NOUN", "PUNCT", "SYM", "VERB", "X"])
_DICTIONARY_VARIANTS = {
    "whole": (1, UPOS.full_mask),
    "small": (0.15, UPOS.full_mask),
    "open classes": (0.6, _OPEN_CLASSES),
    "none": (0, 0),
}
"""The share of the entries, and the tags, that each kind of dictionary keeps."""


class Example(NamedTuple):
    """The gold sentences of one build. Their words are in the build, and their tags are not."""

    language: str
    condition: str
    sample: ContextSample
    type_features: Features
    """Those of the sample's cased types."""
    tags: IntArray
    """The gold tag of each token of the sample, or -1."""

    @property
    def is_real(self):
        """Whether the inputs are a user's, and not a simulation of them."""
        return self.condition in ("nt", "field")


def select_free_files(languages: list[Language], directory: Path) -> list[Language]:
    """Return the languages with free gold and free bitext, each with only its free files."""
    with (directory / "SOURCES.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        free = {
            directory / row["file"] for row in rows if _FREE_LICENSE.match(row["licence as stated"])
        }
    restricted = (
        replace(
            language,
            bitext=[sides for sides in language.bitext if free.issuperset(sides)],
            dictionary=[path for path in language.dictionary if path in free],
            text=[path for path in language.text if path in free],
            pool=language.pool if language.pool in free else None,
        )
        for language in languages
        if language.dev in free
    )
    return [language for language in restricted if language.bitext]


def list_conditions(language):
    """Yield the name and the options of each build."""
    if language.group in ("nt", "field"):
        yield language.group, {"bitext": language.bitext, "text": language.text}
        return
    common = {"dictionary": language.dictionary, "text": [language.dev]}
    has_bible = language.bitext[0][0].parent.name.endswith("bible")
    news, testament = language.bitext[has_bible:], []
    if has_bible:
        testament = language.slice_bitext(slice(-NEW_TESTAMENT_VERSE_COUNT, None))
        yield "testament", common | {"bitext": testament}
    if news:
        small = language.slice_bitext(slice(_SMALL_PAIR_COUNT), int(has_bible))
        yield "small", common | {"bitext": small}
    if news and not (has_bible and language.group == "extra"):
        yield "large", common | {"bitext": [*testament, *news]}


def create_examples(language):
    """Run a language's builds, and return their examples."""
    examples = []
    for condition, options in list_conditions(language):
        corpus = prepare_build(BuildConfig(**options, jobs=1)).data.corpus
        examples += extract_examples(language, condition, corpus)
    return examples


def extract_examples(language, condition, corpus):
    """Yield an example for each variant of a build's evidence."""
    is_real = condition == language.group
    sentences = corpus.user_sentences if len(corpus.user_sentences) else np.arange(len(corpus.text))
    sentences = take_sentences(corpus.text, sentences, _MAX_SAMPLE_TOKEN_COUNT)
    paths = [language.dev, language.pool] if is_real and language.pool else [language.dev]
    tags = _find_gold_tags(corpus.text.select(sentences), paths)
    for variant in _list_variants(corpus, condition, language.name):
        features = extract_type_features(variant)
        sample = ContextSample.from_sentences(variant, features, sentences)
        tag_features, global_features = features.values.select(sample.type_indexes)
        selected = Features(tag_features.astype(np.float16), global_features)
        yield Example(language.name, condition, sample, selected, tags)


def _list_variants(corpus, condition, code):
    """Yield the corpus with dictionaries as users have them, and with no bitext."""
    table = corpus.dictionary.table
    if not len(table.keys):
        yield corpus
        return
    is_odd = sum(code.encode()) % 2
    kinds = {
        "testament": ["none"],
        "small": ["none", "open classes" if is_odd else "whole"],
        "large": ["whole", "small"] if is_odd else ["whole"],
    }
    draws = np.random.default_rng(0).random(len(table.keys))
    for share, mask in map(_DICTIONARY_VARIANTS.get, kinds[condition]):
        kept = (draws < share) & (table.values[:, 0] & mask > 0)
        reduced = StaticHashTable.from_sorted(table.keys[kept], table.values[kept] & mask)
        yield replace(corpus, dictionary=corpus.dictionary._replace(table=reduced))
    if condition == "small" and is_odd:
        no_pairs = np.zeros(0, np.int64)
        yield replace(corpus, pairs=corpus.pairs.select(no_pairs), pair_sentences=no_pairs)


def _find_gold_tags(text, paths):
    """Return each token's tag in the gold sentence that has the same words, or -1."""

    def list_sentences(corpus):
        normalized = corpus.rename_types(map_words(normalize_text, corpus.types))
        return list(map(tuple, normalized.to_sentences()))

    masks = {}
    for gold in (read_gold(path, ReadOptions()) for path in paths):
        masks |= zip(list_sentences(gold.to_corpus()), gold.tag_masks, strict=True)
    by_sentence = (masks.get(words, [0] * len(words)) for words in list_sentences(text))
    allowed = UPOS.unpack_masks(chain.from_iterable(by_sentence))
    return np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), -1)
