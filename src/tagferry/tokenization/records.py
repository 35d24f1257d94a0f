"""Analyzing a new chunk into the record that `scanner` reads."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tagferry.tokenization.boundaries import Tokens, correct_boundaries, has_learnable_boundaries
from tagferry.tokenization.cache import BoundedCache
from tagferry.tokenization.characters import CLITIC_JOINER, LETTER, UNSPACED, compile_pattern
from tagferry.tokenization.classifier import BoundaryClassifier
from tagferry.tokenization.multiword import MultiwordExpander
from tagferry.tokenization.quotes import MAY_BE_LETTER, compute_quote_flags
from tagferry.tokenization.rules import TokenizerRules
from tagferry.tokenization.scanner import CONTINUED_ID, ENTRY_SIZE, HEADER_SIZE
from tagferry.tokenization.segmentation import (
    HAS_INNER_END,
    MAX_SHORT_WORD_LENGTH,
    START_FLAGS,
    SentenceFlags,
    find_inner_ends,
)
from tagferry.tokenization.splitter import ChunkSplitter

_COMMON_MARKS = ',.!?:;()[]"“”„«»¿¡…।،'
_PLACEHOLDER = "Xxxxxxxx"
_is_spaced_word = compile_pattern(
    rf"(?=\p{{L}}) [{LETTER}--{UNSPACED}--{CLITIC_JOINER}]+ (?<=[\p{{L}}\p{{M}}])"
).fullmatch


class _Template(NamedTuple):
    """The analysis of any ordinary word with the same punctuation around it."""

    flags: int
    leading_marks: Tokens
    trailing_marks: Tokens


class ChunkAnalyzer:
    """Applies the rules, the boundary classifier and the multiword expander, in that order."""

    def __init__(self, rules: TokenizerRules) -> None:
        self._splitter = ChunkSplitter(rules)
        self._sentence_flags = SentenceFlags(rules)
        weights = rules.boundary_weights
        self._classifier = BoundaryClassifier(weights) if weights else None
        expand_token = MultiwordExpander(rules).expand_token
        self._expansions = BoundedCache(expand_token) if rules.multiword_tokens else None
        self._has_range_lines = rules.has_range_lines
        self._splits_letters = rules.english or bool(rules.cuts or rules.multiword_tokens)
        self._templates = BoundedCache(self._build_template, max_bytes=1_000_000)

    def build_records(self, chunks: list[str], type_ids: Mapping[str, int]) -> list[int]:
        """Return the concatenated records of some chunks."""
        records: list[int] = []
        corrected = self._correct(chunks, is_quoted=True)
        for chunk in chunks:
            # Most chunks are one long word, with common marks or none. They skip the patterns.
            word = chunk.strip(_COMMON_MARKS)
            length = len(word)
            if (
                length > MAX_SHORT_WORD_LENGTH
                and (word.isalpha() if word.isascii() else _is_spaced_word(word))
                and not (self._splits_letters and self._is_split(word))
            ):
                if length == len(chunk):
                    records += START_FLAGS[word[0]], 1, type_ids[word], 0, 0, length
                    continue
                if chunk not in corrected and (template := self._find_template(chunk, word)):
                    flags, leading, trailing = template
                    flags |= START_FLAGS[chunk[0]]
                    records += flags, len(leading) + 1 + len(trailing)
                    for token in *leading, word, *trailing:
                        records += type_ids[token], 0, 0, len(token)
                    continue
            flags = self._sentence_flags.compute_flags(chunk)
            flags |= compute_quote_flags(chunk, self._splitter.apostrophe_words)
            tokens = corrected.get(chunk) or self._splitter.split_chunk(chunk)
            self._append_record(records, chunk, flags, tokens, type_ids)
            if flags & MAY_BE_LETTER:
                tokens = self._splitter.split_chunk(chunk, is_quoted=False)
                tokens = self._correct([chunk], is_quoted=False).get(chunk, tokens)
                self._append_record(records, chunk, flags, tokens, type_ids)
        return records

    def _find_template(self, chunk: str, word: str) -> _Template | None:
        """Return the template of a chunk, unless the word itself matters to its marks."""
        leading, _, trailing = chunk.partition(word)
        if trailing[:1] == "." and self._sentence_flags.is_abbreviation(f"{word}."):
            return None
        if not word.isascii() and (";" in trailing or ":" in trailing):  # Stops in some scripts.
            return None
        return self._templates[leading + _PLACEHOLDER + trailing]

    def _build_template(self, chunk: str) -> _Template | None:
        tokens = self._splitter.split_chunk(chunk)
        if _PLACEHOLDER not in tokens or f".{_PLACEHOLDER}" in chunk or find_inner_ends(chunk):
            return None
        index = tokens.index(_PLACEHOLDER)
        flags = self._sentence_flags.compute_flags(chunk) & ~START_FLAGS[chunk[0]]
        return _Template(flags, tokens[:index], tokens[index + 1 :])

    def _is_split(self, word: str) -> bool:
        if len(self._splitter.split_word(word)) > 1:
            return True
        return self._expansions is not None and len(self._expansions[word]) > 1

    def _correct(self, chunks: list[str], *, is_quoted: bool) -> dict[str, Tokens]:
        """Return the tokens of those chunks that the boundary classifier applies to."""
        if not self._classifier:
            return {}
        chunks = list(filter(has_learnable_boundaries, chunks))
        tokens = [self._splitter.split_chunk(chunk, is_quoted=is_quoted) for chunk in chunks]
        return dict(zip(chunks, correct_boundaries(self._classifier, tokens), strict=True))

    def _append_record(
        self,
        records: list[int],
        chunk: str,
        flags: int,
        tokens: Tokens,
        type_ids: Mapping[str, int],
    ) -> None:
        header, start = len(records), 0
        records += flags, 0
        sentence_starts = find_inner_ends(chunk)
        for token in tokens:
            entry = len(records)
            if self._expansions is None or len(words := self._expansions[token]) == 1:
                records += type_ids[token], 0, 0, len(token)
            else:
                records += self._build_entries(token, words, type_ids)
            if start in sentence_starts:
                records[entry] = ~records[entry]
                records[header] |= HAS_INNER_END
            start += len(token)
        records[header + 1] = (len(records) - header - HEADER_SIZE) // ENTRY_SIZE

    def _build_entries(
        self, token: str, words: Sequence[str], type_ids: Mapping[str, int]
    ) -> list[int]:
        """Give each word its own span if the words concatenate to the token, else the token's."""
        entries: list[int] = []
        is_concatenation = "".join(words) == token
        is_multiword = self._has_range_lines or not is_concatenation
        for word in words:
            surface_id = (CONTINUED_ID if entries else type_ids[token]) if is_multiword else 0
            if is_concatenation:
                entries += type_ids[word], surface_id, 0, len(word)
            else:
                entries += type_ids[word], surface_id, -len(token) if entries else 0, len(token)
        return entries
