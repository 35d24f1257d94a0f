"""Expanding a multiword token into its syntactic words: a lookup, and then affix rules.

An out-of-vocabulary token is analyzed as prefixes, a host and suffixes. The score of an analysis is
the sum of the log-probabilities of its rules and of stopping at both edges of the host, plus a
bonus if the host is a word of the sample.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf, log
from zlib import crc32

from tagferry.tokenization.normalization import find_unfolded_index, fold_case
from tagferry.tokenization.rules import AffixRule, AffixTable, TokenizerRules
from tagferry.tokenization.splitter import MAX_WORD_LENGTH

_MIN_HOST_LENGTH = 2
_MAX_RULES_PER_EDGE = 3
_MIN_STOP_PERCENT = 3
_BONUS_PER_CHARACTER = 0.9
_MAX_BONUS = 3.6


type _Analysis = tuple[float, tuple[str, ...]]
"""A score, and words."""
type _Entry = tuple[float, Sequence[tuple[float, AffixRule]]]
"""The log-probability that no rule applies at an edge, and each rule with its own, best first."""

_NO_RULES: _Entry = 0.0, ()


def hash_word(word: str) -> int:
    """Return a folded word's entry in `TokenizerRules.word_hashes`."""
    return crc32(word.encode(errors="surrogatepass"))


def apply_rule(token: str, rule: AffixRule, *, is_prefix: bool) -> str:
    """Return what is left of a token when the words of a rule are split off."""
    if is_prefix:
        return rule.replacement + token[rule.length :]
    return token[: -rule.length] + rule.replacement


class _AffixTrie(dict[str, "_AffixTrie"]):
    """Finds the rules for one edge of a token. Its keys are characters, from the edge inward."""

    __slots__ = ("entry",)

    def __init__(self, entry: _Entry = _NO_RULES) -> None:
        self.entry = entry

    @classmethod
    def from_table(cls, table: AffixTable, *, is_prefix: bool) -> _AffixTrie:
        root = cls()
        for edge in sorted(table, key=len):
            node = root
            for character in edge if is_prefix else reversed(edge):
                node = node.setdefault(character, cls(node.entry))
            node.entry = _compute_scores(table[edge])
        return root

    def find_entry(self, characters: str) -> _Entry:
        """Return the entry of the longest edge that `characters` starts with."""
        node = self
        for character in characters:
            if character not in node:
                break
            node = node[character]
        return node.entry


class MultiwordExpander:
    """Expands tokens by one model's rules."""

    def __init__(self, rules: TokenizerRules) -> None:
        self._lookup = rules.multiword_tokens
        self._word_hashes = rules.word_hashes
        self._prefixes = _AffixTrie.from_table(rules.prefix_rules, is_prefix=True)
        self._suffixes = _AffixTrie.from_table(rules.suffix_rules, is_prefix=False)

    def expand_token(self, token: str) -> Sequence[str]:
        """Return the words of a token, in its own spelling and letter case where they match it."""
        if len(token) > MAX_WORD_LENGTH:
            return (token,)
        folded = fold_case(token)
        _, words = self._find_known(folded) or self._split_prefixes(folded, 0, -inf)
        return _restore_spelling(token, folded, words) if len(words) > 1 else (token,)

    def _find_known(self, token: str) -> _Analysis | None:
        words = self._lookup.get(token)
        if words or hash_word(token) in self._word_hashes:
            return min(_BONUS_PER_CHARACTER * len(token), _MAX_BONUS), words or (token,)
        return None

    def _split_prefixes(self, token: str, depth: int, bound: float) -> _Analysis:
        """Return the best analysis of an unknown token, or any if none scores above `bound`."""
        stop_score, rules = self._prefixes.find_entry(token)
        best_score, best_words = self._split_suffixes(token, 0, bound - stop_score)
        best_score += stop_score
        for score, rule in rules if depth < _MAX_RULES_PER_EDGE else ():
            needed = max(best_score, bound) - score
            if needed >= _MAX_BONUS:
                break
            if host := _find_host(token, rule, is_prefix=True):
                rest = self._find_known(host) or self._split_prefixes(host, depth + 1, needed)
                if score + rest[0] > best_score:
                    best_score, best_words = score + rest[0], rule.words + rest[1]
        return best_score, best_words

    def _split_suffixes(self, token: str, depth: int, bound: float) -> _Analysis:
        """As `_split_prefixes`, for a token that has no more prefixes."""
        best_score, rules = self._suffixes.find_entry(token[::-1])
        best_words: tuple[str, ...] = (token,)
        for score, rule in rules if depth < _MAX_RULES_PER_EDGE else ():
            needed = max(best_score, bound) - score
            if needed >= _MAX_BONUS:
                break
            if host := _find_host(token, rule, is_prefix=False):
                rest = self._find_known(host) or self._split_suffixes(host, depth + 1, needed)
                if score + rest[0] > best_score:
                    best_score, best_words = score + rest[0], rest[1] + rule.words
        return best_score, best_words


def _find_host(token: str, rule: AffixRule, *, is_prefix: bool) -> str:
    """As `apply_rule`, but return an empty string if too little of the token would be left."""
    if len(token) - rule.length < _MIN_HOST_LENGTH - bool(rule.replacement):
        return ""
    return apply_rule(token, rule, is_prefix=is_prefix)


def _compute_scores(rules: Sequence[AffixRule]) -> _Entry:
    stop_percent = max(100 - sum(rule.percent for rule in rules), _MIN_STOP_PERCENT)
    scored = sorted(((log(rule.percent / 100), rule) for rule in rules), reverse=True)
    return log(stop_percent / 100), scored


def _restore_spelling(token: str, folded: str, words: Sequence[str]) -> Sequence[str]:
    if "".join(words) == folded:
        offsets = [0, *accumulate(map(len, words))]
        if not (token.isascii() or (token.lower() == folded and len(token) == len(folded))):
            offsets[1:] = [find_unfolded_index(token, offset) for offset in offsets[1:]]
        return [token[start:end] for start, end in pairwise(offsets) if start < end]
    if token == folded:
        return words
    if len(token) > 1 and token.isupper():
        return [word.upper() for word in words]
    restored: list[str] = []
    for word in words:
        start = folded.find(word)
        if start < 0 or (start == 0 and restored):
            restored.append(word if restored or not token[0].istitle() else word.capitalize())
        else:
            end = find_unfolded_index(token, start + len(word))
            restored.append(token[find_unfolded_index(token, start) if start else 0 : end] or word)
    return restored
