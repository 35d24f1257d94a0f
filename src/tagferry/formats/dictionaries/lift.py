"""LIFT, the XML in which FieldWorks and WeSay export a lexicon."""

import re
from collections.abc import Iterable, Iterator

from tagferry.formats.dictionaries.entries import Entry
from tagferry.formats.dictionaries.evidence import AnalysisLanguage, EvidenceCollector
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Dictionary
from tagferry.formats.xml import Element, get_line_number, get_text, read_elements

_DATE = re.compile(r"[12]\d{3}-")
_AFFIX_TYPES = ("prefix", "suffix", "infix", "circumfix", "simulfix", "suprafix", "interfix")


def read_dictionary(file: InputFile, options: ReadOptions) -> Dictionary:
    """Read the categories, glosses and examples of a lexicon."""
    evidence = EvidenceCollector(file, "LIFT")
    return evidence.build_dictionary(_read_entries(file, evidence), options)


def _read_entries(file: InputFile, evidence: EvidenceCollector) -> Iterator[Entry]:
    """Yield each entry's lexeme, citation form and variants, with the category of each sense."""
    for entry in read_elements(file.path, "entry"):
        if _DATE.match(entry.get("dateDeleted", "")):
            continue
        variants = [variant for variant in entry.iterchildren("variant") if not _is_affix(variant)]
        headwords = [*entry.iterchildren("lexical-unit"), *entry.iterchildren("citation")]
        spellings = _select_spellings([*headwords, *variants])
        forms = list(dict.fromkeys(text for _, text in spellings))
        senses = list(entry.iter("sense", "subsense"))
        # An affix carries the category of the words that it attaches to.
        affix_types = _get_affix_types(entry)
        for label in affix_types or _get_categories(senses):
            yield from ((get_line_number(entry), form, label) for form in forms)
        for sense in senses:
            for gloss in sense.iterchildren("gloss") if not affix_types else ():
                evidence.add_gloss(forms, _get_form_text(gloss), _get_language(gloss))
            for example in sense.iterchildren("example"):
                _add_example(example, spellings[0][0] if spellings else "", evidence)


def _add_example(example: Element, writing_system: str, evidence: EvidenceCollector) -> None:
    """Add an example with one translation per language. A free one outranks a literal one."""
    if not (spellings := _select_spellings([example])):
        return
    sentence = dict(spellings).get(writing_system, spellings[0][1])
    translations: dict[AnalysisLanguage, str] = {}
    for translation in sorted(example.iterchildren("translation"), key=_is_literal):
        for form in translation.iterchildren("form"):
            if (text := _get_form_text(form)) and "audio" not in _get_subtags(form):
                translations.setdefault(_get_language(form), text)
    for language, text in translations.items():
        evidence.add_example(get_line_number(example), sentence, text, language)


def _is_literal(translation: Element) -> bool:
    return "literal" in translation.get("type", "").lower()


def _is_affix(element: Element) -> bool:
    return bool(_get_affix_types(element))


def _get_affix_types(element: Element) -> list[str]:
    traits = (trait for trait in element.iterchildren("trait") if trait.get("name") == "morph-type")
    return [kind for trait in traits if (kind := trait.get("value", "")).endswith(_AFFIX_TYPES)]


def _get_categories(senses: Iterable[Element]) -> list[str]:
    infos = (info for sense in senses for info in sense.iterchildren("grammatical-info"))
    categories = (info.get("value", "").strip() for info in infos)
    return list(dict.fromkeys(filter(None, categories))) or [""]


def _select_spellings(parents: Iterable[Element]) -> list[tuple[str, str]]:
    """Return the writing system and text of the forms in the first form's language.

    Sound files are skipped. So are phonetic transcriptions, unless there is no orthography.
    """
    forms = [
        (subtags, text)
        for parent in parents
        for form in parent.iterchildren("form")
        if "audio" not in (subtags := _get_subtags(form)) and (text := _get_form_text(form))
    ]
    forms = [form for form in forms if "fonipa" not in form[0]] or forms
    return [("-".join(subtags), text) for subtags, text in forms if subtags[0] == forms[0][0][0]]


def _get_subtags(form: Element) -> list[str]:
    return form.get("lang", "").lower().split("-")


def _get_language(form: Element) -> AnalysisLanguage:
    return AnalysisLanguage(form.get("lang", "?"), _get_subtags(form)[0] or None)


def _get_form_text(form: Element) -> str:
    return "".join(map(get_text, form.iterchildren("text"))).strip()
