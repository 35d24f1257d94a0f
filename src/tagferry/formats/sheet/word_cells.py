"""Escaping for spreadsheets, which evaluate some words as formulas and cannot encode others."""

import re
from collections.abc import Container
from urllib.parse import quote, unquote

TEXT_PREFIX = "\u200b"
"""Forces a cell to be text. The usual prefix, an apostrophe, is a letter in many languages."""
REPLACEMENT_CHARACTER = "\ufffd"

_FORMULA = re.compile(r"[=+\-@]")
_TYPED_VALUE = re.compile(r"#.+|.*\d.*|true|false", re.IGNORECASE)
_KEY = re.compile(r"w:((?:[\w.~-]|%[0-9A-F]{2})+)", re.ASCII)
_ENCODING_DAMAGE = re.compile(rf"{REPLACEMENT_CHARACTER}|\?[\w?\]]")


def escape_formula(cell: str) -> str:
    """Return a cell that no spreadsheet evaluates as a formula."""
    return TEXT_PREFIX + cell if _FORMULA.match(cell) else cell


def escape_word(word: str) -> str:
    """Return a cell that no spreadsheet evaluates, or converts to a number, date or boolean."""
    return TEXT_PREFIX + word if _TYPED_VALUE.fullmatch(word) else escape_formula(word)


def encode_key(word: str) -> str:
    """Percent-encode a word, so that it survives a save in any encoding."""
    return f"w:{quote(word, safe='')}"


def decode_key(key: str) -> str | None:
    """Return the word of a key, or None if `key` is malformed."""
    return unquote(match[1]) if (match := _KEY.fullmatch(key)) else None


def has_encoding_damage(text: str) -> bool:
    """Return whether `text` looks as it does after a save in an encoding that lacks its letters."""
    return bool(_ENCODING_DAMAGE.search(text))


def is_corrupted_form(cell: str, word: str, file_characters: Container[str]) -> bool:
    """Return whether a spreadsheet, rather than the user, changed `word` into `cell`."""
    is_escaped = escape_word(word) != word
    if not cell or (is_escaped and _TYPED_VALUE.fullmatch(cell)):
        return True
    # Google Sheets drops a leading apostrophe. A Spanish Excel reads `falso` as the boolean FALSO.
    if cell == word.removeprefix("'") or (len(word) > 3 and cell == word.upper()):
        return True
    letters = (_build_corruption_pattern(letter, file_characters) for letter in word)
    prefix = f"(?:{_build_corruption_pattern(TEXT_PREFIX, TEXT_PREFIX)})?" if is_escaped else ""
    return bool(re.fullmatch(prefix + "".join(letters), cell))


def _build_corruption_pattern(letter: str, file_characters: Container[str]) -> str:
    """Return a regular expression for the forms of `letter` after a save in another encoding."""
    if letter.isascii():
        return re.escape(letter)
    mojibake = re.escape(letter.encode().decode("cp1252", "replace"))
    # Windows' best-fit mapping saves `ł` as `l`. An edit by the user leaves other `ł` in the file.
    best_fit = "" if letter in file_characters else "|[ -~]"
    code_unit_count = len(letter.encode("utf-16-le")) // 2
    return f"(?:{letter}|{mojibake}|[?{REPLACEMENT_CHARACTER}]{{1,{code_unit_count}}}{best_fit})"
