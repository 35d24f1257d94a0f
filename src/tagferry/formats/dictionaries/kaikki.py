"""Wiktionary data from kaikki.org: JSON Lines of one language, or the dump of all languages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from tagferry.errors import InputError
from tagferry.formats.dictionaries.entries import Entry, build_dictionary
from tagferry.formats.dictionaries.kaikki_forms import Form, OptionalDiacritics, extract_words
from tagferry.formats.input_file import InputFile
from tagferry.formats.labels import Labels
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary
from tagferry.formats.tag_map import create_labels
lazy from tagferry.formats import language_codes

# Wiktionary lists the words of all Chinese languages under Chinese. The members' own entries are
# romanizations.
_UNIFIED_MACROLANGUAGES = frozenset({"zho"})


class Record(msgspec.Struct, gc=False, omit_defaults=True):
    """The fields of an entry that are used. A redirect has none of them."""

    word: str = ""
    pos: str = ""
    lang: str = ""
    lang_code: str = ""
    forms: tuple[Form, ...] = ()


type NumberedRecord = tuple[int, Record]

_decode_record = msgspec.json.Decoder(Record).decode


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read the headwords and inflected forms of one language: the only one, or `language`."""
    labels, diacritics = create_labels(file.name, options), OptionalDiacritics()
    entries = _create_entries(_read_records(file, options.language), labels, diacritics)
    dictionary = build_dictionary(entries, labels, layout="Wiktionary (kaikki.org)")
    diacritics.add_plain_spellings(dictionary.entries)
    return dictionary


def get_candidate_languages(language: str) -> list[str]:
    """Return the ISO 639-3 codes under which Wiktionary may list a language, best first."""
    code = language_codes.get_primary_language(language)
    macrolanguage = language_codes.MACROLANGUAGES.get(code, code)
    if macrolanguage in _UNIFIED_MACROLANGUAGES:
        return [macrolanguage]
    return list(dict.fromkeys([code, macrolanguage]))


def parse_records(lines: Iterable[str], file_name: str) -> Iterator[NumberedRecord]:
    """Yield the record of each line that is not blank."""
    for number, line in enumerate(lines, 1):
        if line and not line.isspace():
            yield number, _parse_record(line, file_name, number)


def select_records(lines: Iterable[str], file_name: str, language: str) -> Iterator[NumberedRecord]:
    """Yield the records of `language` or, if it has none, those of its macrolanguage.

    Only lines that contain one of the codes are parsed.
    """
    candidates = get_candidate_languages(language)
    # Wiktionary uses the two-letter code where there is one.
    codes = list(map(language_codes.to_shortest_code, candidates))
    own_code, fallback_code = codes[0], codes[-1]
    own_needle, fallback_needle = f'"{own_code}"', f'"{fallback_code}"'
    fallback: list[NumberedRecord] | None = [] if own_code != fallback_code else None
    for number, line in enumerate(lines, 1):
        if own_needle in line or (fallback is not None and fallback_needle in line):
            record = _parse_record(line, file_name, number)
            if record.lang_code == own_code:
                fallback = None
                yield number, record
            elif record.lang_code == fallback_code and fallback is not None:
                fallback.append((number, record))
    yield from fallback or ()


def _read_records(file: InputFile, language: str | None) -> Iterator[NumberedRecord]:
    """Yield the records of `language`. A file of one language is read whatever its code."""
    if language:
        is_found = False
        for numbered_record in select_records(file.stream_lines(), file.name, language):
            is_found = True
            yield numbered_record
        if is_found:
            return
        if not Path(file.path).is_file():  # A pipe cannot be read again.
            raise _create_language_error(file.name, None, language, [])
    codes: list[str] = []
    for number, record in parse_records(file.stream_lines(), file.name):
        if record.lang_code and record.lang_code not in codes:
            codes.append(record.lang_code)
            if len(codes) > 1:
                raise _create_language_error(file.name, number, language, codes)
        yield number, record


def _create_language_error(
    file_name: str, line: int | None, language: str | None, codes: list[str]
) -> InputError:
    if language:
        problem = f"no entry has the code {language!r}, which `language` gives."
        return InputError.at_line(file_name, None, f"{problem} Use the language's ISO 639 code.")
    problem = f"this file mixes languages ({' and '.join(codes)})."
    return InputError.at_line(
        file_name, line, f'{problem} Select one by its code, as in `language="{codes[-1]}"`.'
    )


def _parse_record(line: str, file_name: str, number: int) -> Record:
    try:
        return _decode_record(line)
    except (msgspec.DecodeError, RecursionError) as error:
        message = f"this is not a Wiktionary entry ({error}). Repair the line or delete it."
        raise InputError.at_line(file_name, number, message) from None


def _create_entries(
    records: Iterable[NumberedRecord], labels: Labels, diacritics: OptionalDiacritics
) -> Iterator[Entry]:
    for line, record in records:
        yield line, record.word, record.pos
        if labels.get_dictionary_mask(record.pos):
            diacritics.observe_entry(record.word, record.forms)
            for word in extract_words(record.word, record.forms) if record.forms else ():
                yield line, word, record.pos
