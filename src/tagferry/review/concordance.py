"""Searching the tagged corpus."""

import re
from typing import NamedTuple

import numpy as np

from tagferry.core.arrays import BoolArray, IntArray
from tagferry.errors import InputError
from tagferry.review.tagged_corpus import TaggedCorpus
from tagferry.tokenization.normalization import fold_case


class ConcordanceLine(NamedTuple):
    """A sentence of the corpus with its predicted tags."""

    sentence_id: int
    words: list[str]
    tags: list[str]
    matches: list[int]
    """The indexes of the words that match the search."""


class Concordance(NamedTuple):
    """One page of search results."""

    total: int
    """How many sentences match."""
    lines: list[ConcordanceLine]


def search_corpus(
    tagged: TaggedCorpus, pattern: str, tag: str | None, offset: int, limit: int
) -> Concordance:
    """Find the sentences that match, those of the user's own text first."""
    if offset < 0 or limit < 0:
        raise InputError(f"`offset` is {offset} and `limit` is {limit}. Neither may be negative.")
    text, tagset = tagged.corpus.text, tagged.corpus.tagset
    if tag and tag not in tagset.indexes:
        raise InputError(tagset.describe_unknown_label(tag))
    terms = fold_case(pattern).split() or ["*"]
    starts = np.flatnonzero(_match_term(tagged, terms[0])[tagged.corpus.vocabulary.folded.ids])
    if tag:
        starts = starts[tagged.tags[starts] == tagset.indexes[tag]]
    starts = starts[starts + len(terms) <= text.offsets[text.sentence_ids[starts] + 1]]
    for distance, term in enumerate(terms[1:], 1):
        type_ids = tagged.corpus.vocabulary.folded.ids[starts + distance]
        starts = starts[_match_term(tagged, term)[type_ids]]

    is_match = np.zeros(len(text.ids), bool)
    if pattern.strip() or tag:
        is_match[starts[:, None] + np.arange(len(terms))] = True
    sentences = _sort_user_text_first(tagged, np.unique(text.sentence_ids[starts]))
    lines = []
    for sentence in sentences[offset : offset + limit].tolist():
        tokens = slice(*text.offsets[sentence : sentence + 2])
        tags = [tagset.labels[index] for index in tagged.tags[tokens]]
        matches = np.flatnonzero(is_match[tokens]).tolist()
        lines.append(ConcordanceLine(sentence, text.get_words(sentence), tags, matches))
    return Concordance(len(sentences), lines)


def _match_term(tagged: TaggedCorpus, term: str) -> BoolArray:
    """Return whether each word type matches `term`, in which `*` stands for any letters."""
    first, *others = map(re.escape, term.split("*"))
    # Atomic groups keep the match linear in the number of wildcards.
    rest = "".join(f"(?>.*?{part})" for part in others[:-1]) + (f".*{others[-1]}" if others else "")
    is_match = re.compile(first + rest).fullmatch
    return np.array([bool(is_match(word)) for word in tagged.corpus.vocabulary.folded.types], bool)


def _sort_user_text_first(tagged: TaggedCorpus, sentences: IntArray) -> IntArray:
    user_sentences = tagged.corpus.user_sentences
    ranks = np.full(len(tagged.corpus.text), len(user_sentences))
    ranks[user_sentences] = np.arange(len(user_sentences))
    return sentences[np.argsort(ranks[sentences], kind="stable")]
