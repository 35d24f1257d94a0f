"""Identify the script of a text, and the usual script of a language, as ISO 15924 codes."""

from collections import Counter
from contextlib import suppress
from functools import cache

import regex
from langcodes import data_dicts

from tagferry.formats.language_codes import to_shortest_code

# CLDR's codes for combinations of scripts, and the script that identifies each.
_COMPONENT_SCRIPTS = frozendict({"Jpan": "Hira", "Kore": "Hang"})


def detect_script(text: str) -> str | None:
    """Return the script of most letters in `text`. Han is told apart as "Hans" or "Hant"."""
    counts: Counter[str | None] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            counts[_get_character_script(character)] += count
    script = max(counts, key=counts.__getitem__, default=None)
    if script != "Hani":
        return script
    # Each of these legacy encodings covers only one of the two character sets.
    is_simplified = len(text.encode("gb2312", "ignore")) >= len(text.encode("big5", "ignore"))
    return "Hans" if is_simplified else "Hant"


def get_usual_script(alpha3: str) -> str | None:
    """Return the script in which Unicode CLDR expects a language, if it knows the language."""
    if tag := data_dicts.LIKELY_SUBTAGS.get(to_shortest_code(alpha3)):
        script: str = tag.split("-")[1]
        return _COMPONENT_SCRIPTS.get(script, script)
    return None


@cache
def _get_character_script(character: str) -> str | None:
    return match.lastgroup if (match := _compile_script_pattern().match(character)) else None


@cache
def _compile_script_pattern() -> regex.Pattern[str]:
    """Compile a pattern with a named group for each script that CLDR gives some language."""
    groups = []
    for script in sorted({tag.split("-")[1] for tag in data_dicts.LIKELY_SUBTAGS.values()}):
        with suppress(regex.error):  # A combination or variant is no Unicode script.
            groups.append(regex.compile(rf"(?P<{script}>\p{{Script={script}}})").pattern)
    return regex.compile("|".join(groups))
