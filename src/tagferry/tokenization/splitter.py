"""The rule-based splitting of a chunk into tokens, which concatenate to the chunk."""

from collections.abc import Iterable, Sequence

import regex
from icu4py.breakers import WordBreaker

from tagferry.tokenization.characters import (
    CLITIC_JOINER,
    ETHIOPIC_STOP,
    HYPHEN,
    LETTER,
    QUOTES,
    TSHEG,
    compile_pattern,
    find_unspaced,
    match_plain_chunk,
)
from tagferry.tokenization.english import split_english
from tagferry.tokenization.normalization import find_unfolded_index, fold_case
from tagferry.tokenization.rules import TokenizerRules

MAX_WORD_LENGTH = 60
"""Longer words are not searched for clitics."""
_MAX_TIBETAN_SYLLABLES = 4
"""A longer run of syllables is a phrase of unspaced text, and is split at each tsheg."""
_TOKEN = r"""
    (?i:https?://|ftp://|www\.) [^\s<>"“”«»\p{{Han}}，。！？]* [\w/=\#]
  | (?<![\w.+\-]) [\w.+\-]{{1,64}} @ [\w\-]+ (?:\.[\w\-]+)*
  | (?<!\w) [@\#] (?=\p{{L}}) [\w--\p{{lb=ID}}--\p{{lb=SA}}]+
  | (?: [\p{{Lu}}\p{{Ll}}] \p{{M}}* \. ){{2,9}} (?!{letter})
  | (?P<word> (?P<opening> (?<![^\p{{Ps}}\p{{Pi}}"„{quotes}]) [{quotes}] (?=\p{{L}}) )?
      {letter}+
      (?: (?: [{hyphen}{tsheg}{quotes}\p{{Pc}}[\p{{Word_Break=MidLetter}}--[:\u0387︓﹕：]]]
            | (?<=\d) [\p{{Word_Break=MidNum}}\p{{Word_Break=Numeric}}.:/--[;，；]] (?=\d)
            | : (?=\p{{Ll}}) | \. (?=[a-z]{{2}}) )
          {letter}+ )*
      {tsheg}? (?P<closing> (?<=[\p{{L}}\p{{M}}]) [{quotes}] (?!(?<=')') )? (?P<stop> \.(?!\.) )? )
  | (?: [.!?]{{2,}} | -{{2,}} | `` | '' | [*=_+$<>~]{{2,}} | [:;]-?[()]$ ) \p{{M}}*
  | (?: {ethiopic_stop} | :: ) \p{{M}}*
  | \p{{Regional_Indicator}}{{2}}
  | \X
"""
_find_joiners = compile_pattern(CLITIC_JOINER).finditer
_has_joiner = compile_pattern(CLITIC_JOINER).search
_is_invisible = compile_pattern(r"\p{Cf}+").fullmatch
_find_syllables = compile_pattern(f"[^{TSHEG}]+{TSHEG}*|{TSHEG}+").findall


class ChunkSplitter:
    """Splits chunks by Unicode's character properties and the word lists of `TokenizerRules`."""

    def __init__(self, rules: TokenizerRules) -> None:
        # The words were folded with the look-alike table of their build, which may be smaller.
        self.abbreviations = _fold_all(rules.abbreviations)
        self.apostrophe_words = _fold_all(rules.apostrophe_words)
        self._proclitics = _fold_all(rules.proclitics)
        self._enclitics = _fold_all(rules.enclitics)
        self._cuts = {fold_case(word): length for word, length in rules.cuts.items()}
        self._is_english = rules.english
        self._letters = set(rules.letters)
        if "'" in fold_case(rules.letters):
            self._letters |= set(QUOTES)
        letters = regex.escape("".join(sorted(self._letters)), special_only=False)
        pattern = _TOKEN.format(
            letter=rf"[{LETTER}\p{{N}}{letters}]",
            quotes=QUOTES,
            hyphen=HYPHEN,
            tsheg=TSHEG,
            ethiopic_stop=ETHIOPIC_STOP,
        )
        self._find_tokens = compile_pattern(pattern).finditer

    def split_chunk(self, chunk: str, *, is_quoted: bool = True) -> Sequence[str]:
        """Return the tokens. Unless `is_quoted`, an apostrophe at a word's edge stays on it."""
        if chunk.isalpha():
            return self.split_word(chunk)
        plain = match_plain_chunk(chunk)
        if plain and self._letters.isdisjoint(chunk):
            opening, word, mark, closing = plain.groups()
            if mark != "." or not self._is_abbreviation(f"{word}."):
                return tuple(filter(None, (opening, *self.split_word(word), mark, closing)))
        if chunk[-1] == "-" and fold_case(chunk) in self._proclitics:
            return (chunk,)
        tokens: list[str] = []
        for match in self._find_tokens(chunk):
            word, opening, closing, stop = match.group("word", "opening", "closing", "stop")
            if word is None or (stop and self._is_abbreviation(word)):
                tokens.append(match[0])
                continue
            word = word[:-1] if stop else word
            if is_quoted and (opening or closing) and not self._includes_apostrophe(word):
                word = word[bool(opening) : -1 if closing else None]
                tokens += [opening, *self.split_word(word), closing, stop]
            else:
                tokens += [*self.split_word(word), stop]
        return tuple(filter(None, tokens))

    def _is_abbreviation(self, word: str) -> bool:
        return fold_case(word) in self.abbreviations

    def _includes_apostrophe(self, word: str) -> bool:
        return "'" in self._letters or fold_case(word) in self.apostrophe_words

    def split_word(self, word: str) -> Sequence[str]:
        """Return the tokens of a run of letters, digits and joiners."""
        if not word.isascii():
            if find_unspaced(word):
                return _split_unspaced(word)
            if word.count(TSHEG, 0, -1) >= _MAX_TIBETAN_SYLLABLES:
                return _find_syllables(word)
        if self._is_english:
            return split_english(word)
        if len(word) > MAX_WORD_LENGTH:
            return (word,)
        if self._cuts and (length := self._cuts.get(fold_case(word))):
            index = find_unfolded_index(word, length)
            return tuple(filter(None, (word[:index], word[index:])))
        if (self._proclitics or self._enclitics) and _has_joiner(word):
            return self._split_clitics(word)
        return (word,)

    def _split_clitics(self, word: str) -> Sequence[str]:
        if joiners := [match.start() for match in _find_joiners(word, 1, len(word) - 1)]:
            end, start = joiners[0] + 1, joiners[-1]
            if fold_case(word[:end]) in self._proclitics:
                return *self.split_word(word[:end]), *self.split_word(word[end:])
            if fold_case(word[start:]) in self._enclitics:
                return *self.split_word(word[:start]), word[start:]
        return (word,)


def _fold_all(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(fold_case, words))


def _split_unspaced(run: str) -> list[str]:
    """Split with ICU's dictionaries. An invisible separator stays on the previous word."""
    if run.isprintable():
        return list(WordBreaker(run, "und"))
    words: list[str] = []
    for piece in WordBreaker(run, "und"):
        if words and _is_invisible(piece):
            words[-1] += piece
        else:
            words.append(piece)
    return words
