"""Split a transcribed utterance into words.

A transcription has spaces between its words, and uses as letters or boundary marks what a tokenizer
for edited text splits off: `=ri`, `ni-`, `a:`, `ka?a`, `!gâi`.
"""

import regex

from tagferry.formats.interlinear.document import Word
from tagferry.formats.interlinear.words import is_word

_UNSPACED_SCRIPT = regex.compile(r"[\p{Line_Break=SA}\p{Line_Break=ID}\p{Tibetan}]")
_LETTER = regex.compile(r"\p{L}")
_PUNCTUATION = r"[\p{P}--[\-'’‘:?!#*/@%_&]]"
# The groups are the punctuation before a word, the word, and the punctuation after it.
_CHUNK = regex.compile(rf"(?V1)({_PUNCTUATION}*+)(.*?)((?:[?!]*+{_PUNCTUATION})*+)")
_LAST_CHUNK = regex.compile(rf"(?V1)({_PUNCTUATION}*+)(.*?)([{_PUNCTUATION}?!]*+)")
_REPEATED_CHARACTER = regex.compile(r"(.)\1*")
_BRACKETS = frozenset("()[]")
_MAX_CHUNK_LENGTH = 200


def is_unspaced(text: str) -> bool:
    """Return whether most of a text is in a script that has no spaces between words."""
    return 2 * len(_UNSPACED_SCRIPT.findall(text)) > len(_LETTER.findall(text))


def split_transcription(text: str) -> list[Word]:
    """Split at spaces, and make the punctuation around each word into words of its own."""
    chunks = list(filter(is_word, text.split())) or text.split()
    forms = []
    for chunk, following in zip(chunks, [*chunks[1:], ""], strict=False):
        ends_sentence = not following or following[0].isupper() or following[0] in "¿¡"
        pattern = _LAST_CHUNK if ends_sentence else _CHUNK
        match = None if chunk.isalpha() else pattern.fullmatch(chunk[:_MAX_CHUNK_LENGTH])
        # Brackets inside a word, as in "(a)ka", are part of its transcription.
        if not match or match[0] != chunk or not _BRACKETS.isdisjoint(match[2]):
            forms.append(chunk)
        else:
            before, word, after = match.groups()
            forms += [*_split_marks(before), *filter(None, [word]), *_split_marks(after)]
    return list(map(Word, forms))


def _split_marks(punctuation: str) -> list[str]:
    return [run[0] for run in _REPEATED_CHARACTER.finditer(punctuation)]
