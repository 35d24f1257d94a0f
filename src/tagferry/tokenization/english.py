"""The tokenization conventions of the English Web Treebank."""

import re

from tagferry.tokenization.normalization import fold_case

_ABBREVIATED_WORDS = (
    "mr mrs ms dr prof st mt jr sr gen gov sen rep rev lt col sgt capt inc corp ltd co dept "
    "ave blvd vs etc approx ext jan feb aug sept oct nov dec "
    "b c d e f g h j k l m n o p q r s t u v w x y z"
)
ABBREVIATIONS = frozenset(f"{word}." for word in _ABBREVIATED_WORDS.split())
_UNMARKED_CONTRACTIONS = (
    "can|not gon|na wan|na got|ta do|nt ca|nt did|nt does|nt have|nt i|m i|ve that|s"
)
_CUTS = {word.replace("|", ""): word.index("|") for word in _UNMARKED_CONTRACTIONS.split()}
_CLITIC_BOUNDARY = re.compile(
    r"(?<=\w)(?=(?:n't|'(?:s|re|ve|ll|d|m))$)"
    r"|(?<=^\d)(?=[ap]m$)|(?<=^\d\d)(?=[ap]m$)|(?<=\w)(?='$)|(?<=^')(?!(?:s|re|ve|ll|d|m|em)$)"
)
_BEFORE_HYPHEN = re.compile(r"(?<![^-])([^-]+)-(?=.)")
_TELEPHONE_NUMBER = re.compile(r"(?:\d{1,3}-)+\d{4}")
_BOUND_PREFIX = re.compile(
    "e|a|u|x|anti|bi|co|counter|cross|de|eco|ex|extra|inter|intra|macro|mega|micro|mid|mini|mis|"
    "multi|neo|non|over|pan|post|pre|pro|pseudo|quasi|re|semi|sub|super|tri|ultra|un|vice"
)


def split_english(word: str) -> list[str]:
    """Split off clitics (`do n't`), and split at hyphens except after a prefix (`e-mail`)."""
    if word.isascii() and word.isalpha():
        cut = _CUTS.get(word.lower())
        return [word[:cut], word[cut:]] if cut else [word]
    folded = fold_case(word)
    if len(folded) != len(word):
        folded = word
    cuts = {match.start() for match in _CLITIC_BOUNDARY.finditer(folded)}
    if "-" in folded and not _TELEPHONE_NUMBER.fullmatch(folded):
        for match in _BEFORE_HYPHEN.finditer(folded):
            if not _BOUND_PREFIX.fullmatch(match[1]):
                cuts |= {match.end() - 1, match.end()}
    starts = sorted(cuts - {len(word)} | {0})
    return [word[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
