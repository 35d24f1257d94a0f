"""Training a tokenizer from raw text, from tokenized samples and from word lists."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, compress, pairwise

import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.core.corpus import Corpus, intern_strings
from tagferry.tokenization.abbreviations import (
    add_listed_abbreviations,
    add_sample_abbreviations,
    learn_abbreviations,
)
from tagferry.tokenization.boundaries import train_boundary_weights
from tagferry.tokenization.characters import CLITIC_JOINER, compile_pattern, find_unspaced
from tagferry.tokenization.chunks import split_into_chunks
from tagferry.tokenization.clitics import (
    add_cuts,
    add_sample_clitics,
    find_unmarked_clitics,
    learn_clitics,
)
from tagferry.tokenization.joining import train_joining_weights
from tagferry.tokenization.multiword_training import train_multiword_rules
from tagferry.tokenization.normalization import fold_case, map_words, normalize_text
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.sample import (
    Sample,
    Sentence,
    attach_clitics,
    detokenize,
    find_free_words,
    group_chunks,
    read_tokens,
)
from tagferry.tokenization.splitter import ChunkSplitter
from tagferry.tokenization.tokenizer import Tokenizer

# Of a longer text or sample, evenly spaced segments are used.
_MAX_SEGMENTS = 200_000
_MAX_SAMPLE_WORDS = 300_000
_MIN_CLITIC_EXAMPLES = 10
_has_joiner = compile_pattern(CLITIC_JOINER).search
_find_punctuation = compile_pattern(r"\p{P}").findall


def train_tokenizer_rules(
    rules: TokenizerRules,
    segments: Sequence[str],
    samples: Sequence[Sample] = (),
    listed_words: Iterable[str] = (),
) -> TokenizerRules:
    """Return `rules` with what can be learned about a language. English rules are final.

    Parameters
    ----------
    segments
        Raw text. It gives abbreviations and the clitics that a hyphen or an apostrophe marks.
    samples
        Tokenized text. It gives token boundaries, multiword tokens and words with spaces.
    listed_words
        The forms of dictionaries and annotations. They give abbreviations.
    """
    if rules.english:
        return rules
    segments = segments[:: len(segments) // _MAX_SEGMENTS + 1]
    chunks = split_into_chunks(segments)
    rules = add_listed_abbreviations(learn_abbreviations(rules, chunks), listed_words)
    counts = _count_words(rules, chunks)
    rules = learn_clitics(rules, counts)
    step = sum(len(sample.words.ids) for sample in samples) // _MAX_SAMPLE_WORDS + 1
    parts = [read_tokens(sample.take_every(step)) for sample in samples if len(sample.words.ids)]
    if not parts:
        return rules

    spaced = [tokens for part, shows_spaces in parts if shows_spaces for tokens in part]
    pretokenized = [tokens for part, shows_spaces in parts if not shows_spaces for tokens in part]
    forms = Counter(token.form for tokens in spaced + pretokenized for token in tokens)
    sample_counts = _sum_counts(fold_case, list(forms), np.array(list(forms.values()), np.int64))
    counts = _split_counts(rules, counts)
    rules = add_sample_abbreviations(rules, spaced + pretokenized)
    rules = add_sample_clitics(rules, counts, sample_counts, find_free_words(spaced))
    clitics = find_unmarked_clitics(rules, counts, sample_counts)
    frequent = [clitic for clitic in clitics if sample_counts[clitic.form] >= _MIN_CLITIC_EXAMPLES]
    # Where the sample's own raw text separates the clitics, only the other text needs cuts.
    # Otherwise the frequent ones are learned as multiword tokens, and so for unseen words too.
    sides = {} if spaced else {form: is_prefix for form, is_prefix, _ in frequent}
    rules = add_cuts(rules, frequent if spaced else [c for c in clitics if c.form not in sides])
    detokenized = detokenize(attach_clitics(pretokenized, sides), rules)
    return _learn_from_sample(rules, spaced + detokenized)


def _learn_from_sample(rules: TokenizerRules, sentences: list[Sentence]) -> TokenizerRules:
    tokens = Counter(chain.from_iterable(sentences))
    analyses: Counter[tuple[str, tuple[str, ...]]] = Counter()
    range_balance = 0
    for token, count in tokens.items():
        analyses[fold_case(token.form), tuple(map(fold_case, token.words))] += count
        if len(token.words) > 1:
            range_balance += count if token.has_range_line else -count
    return replace(
        train_multiword_rules(rules, analyses),
        has_range_lines=range_balance >= 0,
        boundary_weights=train_boundary_weights(
            ChunkSplitter(rules), list(group_chunks(sentences))
        ),
        joining_weights=train_joining_weights([[token.form for token in row] for row in sentences]),
    )


def _count_words(rules: TokenizerRules, chunks: Corpus) -> Counter[str]:
    """Count normalized words. Only the chunks that may hold a clitic are really tokenized."""
    has_joiner = np.fromiter(map(bool, map(_has_joiner, chunks.types)), bool, len(chunks.types))
    kept = has_joiner[chunks.ids]
    forms = np.array(chunks.types, object)[chunks.ids[kept]].tolist()
    offsets = np.unique(np.searchsorted(kept.nonzero()[0], chunks.offsets)).tolist()
    joined = [" ".join(forms[start:end]) for start, end in pairwise(offsets)]
    words = Tokenizer(rules).tokenize_segments(joined)
    punctuation = "".join(_find_punctuation("".join(set("".join(chunks.types)))))
    stripped = [chunk.strip(punctuation) for chunk in chunks.types]
    counts = np.concatenate([words.counts, chunks.counts * ~has_joiner])
    return _sum_counts(normalize_text, words.types + stripped, counts)


def _split_counts(rules: TokenizerRules, counts: Counter[str]) -> Counter[str]:
    """Return the counts of folded words, with the clitics of `rules` split off."""
    splitter = ChunkSplitter(rules)
    words: list[str] = []
    word_counts: list[int] = []
    for word, count in counts.items():
        if word and not find_unspaced(word):
            tokens = splitter.split_chunk(word, is_quoted=False) if _has_joiner(word) else [word]
            words += tokens
            word_counts += [count] * len(tokens)
    return _sum_counts(fold_case, words, np.array(word_counts, np.int64))


def _sum_counts(
    transform: Callable[[str], str], words: Sequence[str], counts: IntArray
) -> Counter[str]:
    """Return the total count of each transformed word."""
    types, ids = intern_strings(compress(map_words(transform, words), counts.tolist()))
    totals = np.bincount(ids, counts[counts > 0], len(types)).astype(int).tolist()
    return Counter(dict(zip(types, totals, strict=True)))
