"""Sentence segmentation: flags that describe each chunk, and the kernel that reads them.

A sentence ends after a stop, depending on that chunk and the start of the next. A blank line always
ends one. A single line break is a space, so hard-wrapped text works, except after a headline or a
list item. Those depend on the two lines around the break, and on nothing else.
"""

from collections.abc import Container

from tagferry.core.arrays import IntArray
from tagferry.kernels.compile import inner
from tagferry.tokenization.cache import BoundedCache
from tagferry.tokenization.characters import (
    CLOSER,
    ETHIOPIC_STOP,
    STOP,
    compile_pattern,
    find_unspaced,
)
from tagferry.tokenization.normalization import fold_case
from tagferry.tokenization.rules import ORDINAL, TokenizerRules

_ENDS = 1 << 0
_MAY_END = 1 << 1
"""Ends its sentence unless a lower-case letter follows: `bzw.`, `3.`, `go?"`, `well...`."""
_TRAILS = 1 << 2
"""Belongs to a sentence that has just ended: a spaced closing quote in French, a second shad."""
_IS_INCOMPLETE = 1 << 3
"""Cannot end a headline: a comma, a hyphen, an abbreviation or a short lower-case word."""
_ENDS_WITH_COLON = 1 << 4
_IS_LIST_MARKER = 1 << 5
_CONTINUES = 1 << 6
"""Starts with a lower-case letter, or with punctuation that starts no sentence."""
_STARTS_CAPITALIZED = 1 << 7
_STARTS_UNSPACED = 1 << 8
HAS_INNER_END = 1 << 9
# These two describe one occurrence of a chunk, so records do not have them.
_STARTS_LINE, _STARTS_PARAGRAPH = 1 << 10, 1 << 11

MAX_SHORT_WORD_LENGTH = 3
"""A word of this length may be a function word, or an abbreviation that the model does not know."""
_MIN_WRAP_WIDTH = 28
_MAX_WRAP_WIDTH = 200
_MAX_HEADLINE_RATIO = 0.8
"""A hard-wrapped line and the next word are longer than this share of the next line."""

# ASCII punctuation that stands for a script's own stop: the Greek question mark, the Armenian full
# stop, the Ethiopic full stop and the danda.
_SUBSTITUTE = r"""(?<=\p{Greek}\p{M}*); | (?<=\p{Armenian}): | (?<=\p{Ethiopic})::
    | (?<=[\p{InSC=Consonant}\p{InSC=Vowel_Independent}]\p{M}*)\|"""
_match_ending = compile_pattern(
    rf"""(?r) (?P<word> [\p{{L}}\p{{M}}\p{{N}}.]* )
    (?: (?P<stop> {STOP} | {ETHIOPIC_STOP} ) | (?P<substitute> {_SUBSTITUTE} ) )
    (?P<closers> {CLOSER}* ) $"""
).match
_is_final_character = compile_pattern(rf"[{STOP}{CLOSER}{ETHIOPIC_STOP};:|]").match
_is_trailing = compile_pattern(rf"[\p{{Pe}}\p{{Pf}}]+ | [{STOP}&&\p{{Tibetan}}].*").fullmatch
_is_initials = compile_pattern(r"\p{Lu}\p{M}*\. | (?:[\p{Lu}\p{Ll}]\p{M}*\.){2,}").fullmatch
_is_word = compile_pattern(r"[\p{L}\p{M}]+").fullmatch
_is_list_marker = compile_pattern(r"\d{1,2}[.)] | \(\d{1,2}\) | [•‣◦▪*\p{Pd}]").fullmatch
_is_connector = compile_pattern(r"[\p{Sentence_Break=SContinue}\p{Pd};]").match
# Not \p{Ll}: Georgian letters are lower case, but its sentences start with no capital.
_is_continuation = compile_pattern(r"[\p{Changes_When_Titlecased}--\p{Lu}] | [,;:.!?]").match
# Unlike `.`, `!` and `?`, these stops never occur inside a word or an address.
_INNER_STOP = rf"(?: [{STOP}--[\p{{ASCII}}…\p{{Sentence_Break=ATerm}}]] | {ETHIOPIC_STOP} )"
_find_inner_ends = compile_pattern(
    rf"""{_INNER_STOP} [\p{{Pe}}\p{{Pf}}\p{{Cf}}]*+
    (?= [\p{{Ps}}\p{{Pi}}\p{{Pd}}]{{0,3}} [\p{{L}}\p{{N}}] )"""
).finditer


def _compute_start_flags(character: str) -> int:
    return (
        _CONTINUES * bool(_is_continuation(character))
        | _STARTS_CAPITALIZED * character.istitle()
        | _STARTS_UNSPACED * bool(find_unspaced(character))
    )


START_FLAGS = BoundedCache(_compute_start_flags, max_bytes=5_000_000)
"""The flags that a chunk gets from its first character."""


def find_inner_ends(chunk: str) -> Container[int]:
    """Return the offsets in a chunk where a sentence starts with no space before it."""
    if chunk.isascii() or chunk.isalpha():
        return ()
    return {match.end() for match in _find_inner_ends(chunk, 1)}


class SentenceFlags:
    """Describes chunks for `mark_sentence_starts`, by one model's rules."""

    def __init__(self, rules: TokenizerRules) -> None:
        self._letters = rules.letters
        self._abbreviations = set(map(fold_case, rules.abbreviations | rules.split_abbreviations))

    def is_abbreviation(self, word: str) -> bool:
        """Return whether the full stop at the end of a word ends no sentence."""
        return fold_case(word) in self._abbreviations

    def compute_flags(self, chunk: str) -> int:
        """Return the flags of a chunk, other than `HAS_INNER_END`."""
        flags, last = START_FLAGS[chunk[0]], chunk[-1]
        if last.isalpha() and chunk[0].isalpha():
            is_short = len(chunk) <= MAX_SHORT_WORD_LENGTH
            return flags | _IS_INCOMPLETE if is_short and flags & _CONTINUES else flags
        if not chunk[0].isalpha():
            flags |= _IS_LIST_MARKER * bool(_is_list_marker(chunk))
            flags |= _TRAILS * bool(_is_trailing(chunk))
        if _is_final_character(last) and (ending := _match_ending(chunk)):
            word, stop, closers = ending.group("word", "stop", "closers")
            return flags | (self._classify_stop(word, stop, closers) if stop else _MAY_END)
        return flags | _IS_INCOMPLETE * bool(_is_connector(last)) | _ENDS_WITH_COLON * (last == ":")

    def _classify_stop(self, word: str, stop: str, closers: str) -> int:
        if stop in self._letters:
            return 0
        if closers or stop in "…\u037e":
            return _MAY_END
        if stop != ".":
            return _ENDS
        key = ORDINAL if len(word) <= 2 and word.isdecimal() else word + stop
        if self.is_abbreviation(key) or _is_initials(word + stop):
            return _IS_INCOMPLETE
        is_ambiguous = len(word) <= MAX_SHORT_WORD_LENGTH or not _is_word(word)
        return _MAY_END if is_ambiguous else _ENDS


@inner
def compute_line_flags(points: IntArray, start: int, end: int) -> int:
    """Return the flags of the chunk that follows the white space from `start` to `end`."""
    line_feeds = carriage_returns = 0
    while start < end and line_feeds < 2:
        line_feeds += points[start] == ord("\n")
        carriage_returns += points[start] == ord("\r")
        start += 1
    count = line_feeds or carriage_returns
    return _STARTS_LINE * (count > 0) | _STARTS_PARAGRAPH * (count > 1)


@inner
def _ends_at_line_break(
    starts: IntArray, ends: IntArray, flags: IntArray, first: int, chunk: int, limit: int
) -> bool:
    """Return whether the line of the chunks from `first` up to `chunk` is a headline or an item."""
    last, following = flags[chunk - 1], flags[chunk]
    if following & _IS_LIST_MARKER and flags[first] & _IS_LIST_MARKER | last & _ENDS_WITH_COLON:
        return True
    if last & _IS_INCOMPLETE | following & (_CONTINUES | _TRAILS):
        return False
    # A line is not hard-wrapped if the next word would have fitted on it, or if it is very long.
    length = ends[chunk - 1] - starts[first]
    extended = length + 1 + (1 if following & _STARTS_UNSPACED else ends[chunk] - starts[chunk])
    end = chunk + 1
    while end < limit and not flags[end] & _STARTS_LINE:
        end += 1
    has_room = extended < _MAX_HEADLINE_RATIO * (ends[end - 1] - starts[chunk])
    is_short = (chunk - first > 1) & (extended < _MIN_WRAP_WIDTH)
    is_before_capital = following & _STARTS_CAPITALIZED != 0
    return has_room | (length > _MAX_WRAP_WIDTH) | is_short & is_before_capital  # type: ignore[no-any-return]


@inner
def mark_sentence_starts(
    starts: IntArray,
    ends: IntArray,
    flags: IntArray,
    first: int,
    limit: int,
    text_start: int,
    is_start: IntArray,
) -> None:
    """Set `is_start` for the chunks after `first` and before `limit`, which are those of one text.

    A text that begins with white space other than a line break begins in the middle of a line.
    """
    # The first chunk of the line, or -1 once a sentence has ended inside the line.
    line_start = first if starts[first] == text_start or flags[first] & _STARTS_LINE else -1
    has_ended = False
    for chunk in range(first + 1, limit):
        previous, current = flags[chunk - 1], flags[chunk]
        if previous & HAS_INNER_END:
            line_start = -1
        if previous & _ENDS or (previous & _MAY_END and not current & _CONTINUES):
            has_ended |= not (previous & _IS_LIST_MARKER and is_start[chunk - 1])
        if current & _STARTS_LINE:
            if not has_ended and line_start >= 0:
                has_ended = _ends_at_line_break(starts, ends, flags, line_start, chunk, limit)
            is_start[chunk] = has_ended | (current & _STARTS_PARAGRAPH != 0)
            has_ended, line_start = False, chunk
        elif current & _TRAILS:
            has_ended &= not current & HAS_INNER_END
        elif has_ended:
            is_start[chunk], has_ended, line_start = 1, False, -1
