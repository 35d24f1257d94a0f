"""Toolbox (Shoebox) lexicons with the field markers of the Multi-Dictionary Formatter (MDF)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from tagferry.formats.common_labels import get_upos_tags
from tagferry.formats.dictionaries.entries import Entry
from tagferry.formats.dictionaries.evidence import AnalysisLanguage, EvidenceCollector
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.sfm import Field, parse_fields
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary

AFFIX_LABEL = "affix"

# Citation form, variant and alternate: these have every part of speech of their headword.
_VARIANT_MARKERS = frozenset({"lc", "va", "a"})
# Singular, plural, reduplication, paradigm form, and the forms for each person and number.
_PARADIGM_MARKER = re.compile(r"sg|pl|rd|pdv|[1-4][sdp]|1[ei]")
# MDF has e, n and r for English, national and regional. Users add letters, as in \xf for French.
# \gv and \xv are vernacular, and \xg is a morpheme gloss.
_GLOSS_MARKER = re.compile(r"g(?:[a-uw-z]|_[a-z]{2,3})")
_TRANSLATION_MARKER = re.compile(r"x(?:[a-fh-uw-z]|_[a-z]{2,3})")
# Character styles: |fv{word}, fv:word, and |i ... |r.
_STYLE_CODE = re.compile(r"\|[a-z]{1,3}\{([^}]*)\}|\b(?:f[venrsbil]|u[cbi]|sc):(?=\S)|\|[biur]")


@dataclass
class _PartOfSpeech:
    """The fields from one `\\ps` to the next."""

    line: int
    label: str
    forms: list[str] = field(default_factory=list)
    glosses: list[Field] = field(default_factory=list)


@dataclass
class _Headword:
    """An entry or a subentry. Its first part of speech holds the fields before any `\\ps`."""

    forms: list[str]
    parts: list[_PartOfSpeech]
    has_sense_numbers: bool = False


def is_toolbox(lines: Iterable[str]) -> bool:
    """Return whether `lines` have a lexicon record, or Toolbox's header and no interlinear text."""
    markers = {item.marker for item in parse_fields(lines)}
    return "lx" in markers or ("_sh" in markers and markers.isdisjoint({"ref", "tx", "t", "mb"}))


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read the parts of speech, glosses and examples of the entries and subentries."""
    evidence = EvidenceCollector(file, "Toolbox lexicon")
    entries = (
        entry
        for record in _split_records(parse_fields(file.stream_lines()))
        for entry in _read_record(record, evidence)
    )
    return evidence.build_dictionary(entries, options)


def _split_records(fields: Iterable[Field]) -> Iterator[list[Field]]:
    """Yield the non-empty fields of each record, starting with its `\\lx`."""
    record: list[Field] = []
    for item in fields:
        if item.marker == "lx" and record:
            yield record
            record = []
        # An empty \xv is kept, so that its translation is not given to the previous example.
        if item.marker == "lx" or (record and (item.value or item.marker == "xv")):
            record.append(item)
    if record:
        yield record


def _read_record(record: list[Field], evidence: EvidenceCollector) -> Iterator[Entry]:
    _add_examples(record, evidence)
    for headword in _parse_headwords(record):
        shared, *parts = headword.parts
        for part in parts or [_PartOfSpeech(shared.line, "")]:
            forms = dict.fromkeys(headword.forms + shared.forms + part.forms)
            for form in forms:
                # An affix often carries the part of speech of the words that it attaches to.
                is_mislabeled = _is_affix(form) and get_upos_tags(part.label)
                yield part.line, form, AFFIX_LABEL if is_mislabeled else part.label
            words = [form for form in forms if not _is_affix(form)]
            for gloss in shared.glosses + part.glosses:
                # MDF joins the words of a gloss with underscores.
                evidence.add_gloss(
                    words, _get_text(gloss).replace("_", " "), _get_language(gloss.marker)
                )


def _parse_headwords(record: list[Field]) -> list[_Headword]:
    """Assign a record's fields to its entry and subentries, and to their parts of speech."""
    # The national part of speech is used only where the English one is absent.
    label_marker = "ps" if any(item.marker == "ps" for item in record) else "pn"
    headwords: list[_Headword] = []
    for item in record:
        marker, value = item.marker, item.value.strip()
        if marker in ("lx", "se"):
            current = _Headword([value], [_PartOfSpeech(item.line, "")])
            headwords.append(current)
        elif marker == "sn":
            # In MDF's alternate hierarchy, the entry's next sense follows a subentry.
            is_later_sense = value.rstrip(".)") not in ("1", "a") and not current.has_sense_numbers
            if is_later_sense and headwords[0].has_sense_numbers:
                current = headwords[0]
            current.has_sense_numbers = True
        elif marker == label_marker:
            current.parts.append(_PartOfSpeech(item.line, value))
        elif marker in _VARIANT_MARKERS:
            current.forms += _split_forms(value)
        elif _PARADIGM_MARKER.fullmatch(marker):
            current.parts[-1].forms += _split_forms(value)
        elif _GLOSS_MARKER.fullmatch(marker):
            current.parts[-1].glosses.append(item)
    return headwords


def _add_examples(record: list[Field], evidence: EvidenceCollector) -> None:
    """Pair each `\\xv` with the first translation in each language that follows it."""
    example, used_markers = None, set[str]()
    for item in record:
        if item.marker in ("xv", "se", "sn", "ps"):
            example, used_markers = item if item.marker == "xv" else None, set()
        elif example and item.marker not in used_markers:
            used_markers.add(item.marker)
            if _TRANSLATION_MARKER.fullmatch(item.marker):
                evidence.add_example(
                    example.line, _get_text(example), _get_text(item), _get_language(item.marker)
                )


def _get_text(item: Field) -> str:
    has_codes = "|" in item.value or ":" in item.value
    return _STYLE_CODE.sub(r"\1", item.value) if has_codes else item.value


@cache
def _get_language(marker: str) -> AnalysisLanguage:
    is_english = marker[1:] in ("e", "_en", "_eng")
    return AnalysisLanguage(f"\\{marker}", "en" if is_english else None)


def _split_forms(value: str) -> list[str]:
    return [form.strip() for form in re.split("[,;]", value)]


def _is_affix(form: str) -> bool:
    return form.startswith("-") or form.endswith("-")
