"""ISO 639 codes and macrolanguages. Every code returned has three letters, as in ISO 639-3."""

import re
from collections.abc import Mapping

from langcodes import data_dicts

_ALPHA3_CODES = data_dicts.LANGUAGE_ALPHA3 | {
    bibliographic: data_dicts.LANGUAGE_ALPHA3[code]
    for code, bibliographic in data_dicts.LANGUAGE_ALPHA3_BIBLIOGRAPHIC.items()
}


def to_alpha3(code: str) -> str:
    """Return the ISO 639-3 form of a code: "deu" for "de", "DE" or "ger"."""
    code = code.strip().lower()
    return str(_ALPHA3_CODES.get(code, code))


def get_primary_language(tag: str) -> str:
    """Return the ISO 639-3 code of a language tag: "por" for "pt-BR" or "por_Latn"."""
    return to_alpha3(re.split("[-_]", tag)[0])


def to_shortest_code(alpha3: str) -> str:
    """Return a language's current two-letter code if it has one, and else `alpha3`."""
    codes = [code for code, other in data_dicts.LANGUAGE_ALPHA3.items() if other == alpha3]
    # Some languages also have a withdrawn code, such as "in" beside "id".
    codes.sort(key=lambda code: code in data_dicts.LANGUAGE_REPLACEMENTS)
    return next((code for code in codes if len(code) == 2), alpha3)


def _convert_to_alpha3(table: Mapping[str, str]) -> Mapping[str, str]:
    return frozendict({to_alpha3(key): to_alpha3(value) for key, value in table.items()})


MACROLANGUAGES = _convert_to_alpha3(data_dicts.MACROLANGUAGES)
"""The macrolanguage of each language that has one: "swa" for "swh" and "swc"."""

_DOMINANT_MEMBERS = _convert_to_alpha3(data_dicts.NORMALIZED_MACROLANGUAGES)


def is_dominant_member(member: str, macrolanguage: str) -> bool:
    """Return whether Unicode CLDR reads a macrolanguage's code as `member`: "swa" as "swh"."""
    return _DOMINANT_MEMBERS.get(member) == macrolanguage
