"""A sample of tokenized text, and how its tokens were written in the raw text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from tagferry.core.corpus import CONTINUED, SURFACE_LAYER, Corpus, Layer
from tagferry.tokenization.characters import (
    LETTER,
    OPENER,
    QUOTES,
    UNSPACED,
    compile_pattern,
)
from tagferry.tokenization.normalization import fold_case, map_words, normalize_text
from tagferry.tokenization.rules import TokenizerRules

_MAX_SKIPPED_LENGTH = 30
"""How much raw text may lie between two tokens, where the words and the text disagree."""
_MIN_ATTACHED_SHARE = 0.2
_is_spaced_letter = compile_pattern(rf"[{LETTER}--{UNSPACED}--\p{{M}}]").match
_ends_with_spaced_letter = compile_pattern(rf"(?r)[{LETTER}--{UNSPACED}--\p{{M}}]\p{{M}}*$").match
_starts_with_mark = compile_pattern(r"\p{M}").match
_is_closing = compile_pattern(
    rf"[\p{{Terminal_Punctuation}}\p{{Pe}}\p{{Pf}}…%--[{QUOTES}]]+"
).fullmatch
_is_opening = compile_pattern(rf"""[{OPENER}--["{QUOTES}]]""").fullmatch
_is_unspaced = compile_pattern(rf"{UNSPACED}|[\p{{ea=F}}\p{{ea=W}}&&\p{{P}}]").search


class Sample(NamedTuple):
    """Sentences of words, with the raw text of each if there is any."""

    words: Corpus
    segments: Sequence[str] = ()

    def take_every(self, step: int) -> Sample:
        """Return the first sentence of every `step`."""
        return Sample(self.words.select(np.arange(0, len(self.words), step)), self.segments[::step])


class Token(NamedTuple):
    """A surface token of a sample. Its strings are normalized, and keep their letter case."""

    form: str
    words: tuple[str, ...]
    is_attached: bool
    """Whether it follows the previous token with no space."""
    has_range_line: bool = False


type Sentence = list[Token]


def read_tokens(sample: Sample) -> tuple[list[Sentence], bool]:
    """Return the tokens of each sentence, and whether the sample shows where spaces are written."""
    corpus = sample.words
    words, surfaces = (
        corpus.split_by_sentence(_normalize_layer(layer).to_list())
        for layer in (Layer(corpus.types, corpus.ids), corpus.get_layer(SURFACE_LAYER))
    )
    texts = map_words(fold_case, sample.segments) if sample.segments else [""] * len(corpus)
    sentences = [
        list(_align_tokens(_group_words(*sentence), text))
        for *sentence, text in zip(words, surfaces, texts, strict=True)
    ]
    counts = Counter((token.form, token.is_attached) for tokens in sentences for token in tokens)
    attached_count = sum(count for (_, is_attached), count in counts.items() if is_attached)
    closing_count = sum(count for (form, _), count in counts.items() if _is_closing(form))
    return list(filter(None, sentences)), attached_count > _MIN_ATTACHED_SHARE * closing_count


def detokenize(sentences: list[Sentence], rules: TokenizerRules) -> list[Sentence]:
    """Guess where a sample that has a space between all tokens had none in the raw text."""
    counts = Counter(token.form for tokens in sentences for token in tokens)
    hyphenated_count = sum(count for form, count in counts.items() if "-" in form[1:-1])
    infixes = {"-"} if counts["-"] > 4 * (hyphenated_count + 1) else set()
    opening = {form for form in counts if _is_opening(form) or fold_case(form) in rules.proclitics}
    closing = {form for form in counts if _is_closing(form) or fold_case(form) in rules.enclitics}
    opening, closing = opening | infixes, closing | infixes
    unspaced = set(filter(_is_unspaced, counts))
    # Chinese and Japanese attach digits and Latin letters too. Thai, with few stops, does not.
    attach_all = counts["。"] > len(sentences) / 4

    def is_attached(previous: str, form: str) -> bool:
        if previous in opening or form in closing:
            return True
        return (previous in unspaced) + (form in unspaced) >= 2 - attach_all

    return [
        tokens[:1]
        + [
            token._replace(is_attached=True) if is_attached(previous.form, token.form) else token
            for previous, token in pairwise(tokens)
        ]
        for tokens in sentences
    ]


def attach_clitics(sentences: list[Sentence], is_prefix: Mapping[str, bool]) -> list[Sentence]:
    """Merge each folded form of `is_prefix` with the next word if it is true, else the previous."""
    if not is_prefix:
        return sentences
    merged_sentences = []
    for tokens in sentences:
        merged = tokens[:1]
        sides = [is_prefix.get(fold_case(token.form)) for token in tokens]
        for token, (previous_side, side) in zip(tokens[1:], pairwise(sides), strict=True):
            if (previous_side or side is False) and _is_inside_word(merged[-1].form, token.form):
                merged[-1] = _merge_tokens(merged[-1], token)
            else:
                merged.append(token)
        merged_sentences.append(merged)
    return merged_sentences


def find_free_words(sentences: list[Sentence]) -> set[str]:
    """Return the folded words with a hyphen or an apostrophe at an edge that is never attached."""
    free: set[str] = set()
    attached: set[str] = set()
    for tokens in sentences:
        for token, following in zip_longest(tokens, tokens[1:]):
            form = token.form
            if (form[0] in "'-" or form[-1] in "'-") and form.strip("'-"):
                follows_word = form[0] in "'-" and token.is_attached
                precedes_word = following and following.is_attached and following.form[0].isalpha()
                (attached if follows_word or precedes_word else free).add(fold_case(form))
    return free - attached


def group_chunks(sentences: list[Sentence]) -> Iterator[list[str]]:
    """Yield the forms of the tokens between each two spaces."""
    for tokens in sentences:
        text = "".join(("\t" if token.is_attached else " ") + token.form for token in tokens)
        yield from (chunk.split("\t") for chunk in text.split(" ") if chunk)


def _normalize_layer(layer: Layer) -> Layer:
    types = map_words(normalize_text, layer.types)
    return Layer(
        [form if form == CONTINUED else " ".join(form.split()) for form in types], layer.ids
    )


def _group_words(words: list[str], surfaces: list[str]) -> list[Token]:
    tokens: list[Token] = []
    for word, surface in zip(words, surfaces, strict=True):
        if not word or word == CONTINUED:
            continue
        if surface == CONTINUED and tokens:
            tokens[-1] = tokens[-1]._replace(words=(*tokens[-1].words, word))
        else:
            is_range = bool(surface.strip())
            tokens.append(Token(surface if is_range else word, (word,), False, is_range))
    return tokens


def _align_tokens(tokens: list[Token], text: str) -> Iterator[Token]:
    """Set `is_attached`, and merge the words that a sample splits with no range line."""
    pending, position, is_aligned = None, 0, False
    for token in tokens:
        form = fold_case(token.form)
        start = text.find(form, position, position + len(form) + _MAX_SKIPPED_LENGTH)
        is_attached = is_aligned and start == position
        if is_aligned := start >= 0:
            position = start + len(form)
        if pending and is_attached and _is_inside_word(pending.form, token.form):
            pending = _merge_tokens(pending, token)
            continue
        if pending:
            yield pending
        pending = token._replace(is_attached=True) if is_attached else token
    if pending:
        yield pending


def _merge_tokens(first: Token, second: Token) -> Token:
    return first._replace(form=first.form + second.form, words=first.words + second.words)


def _is_inside_word(previous: str, form: str) -> bool:
    return bool(
        (_is_spaced_letter(form) or _starts_with_mark(form)) and _ends_with_spaced_letter(previous)
    )
