"""Collect a dictionary's glosses and example sentences, which may be in several languages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from tagferry.formats.dictionaries.entries import Entry, build_dictionary
from tagferry.formats.input_file import InputFile
from tagferry.formats.options import ReadOptions
from tagferry.formats.records import Bitext, Dictionary, Text
from tagferry.formats.tag_map import create_labels


class AnalysisLanguage(NamedTuple):
    """A language of glosses or translations."""

    label: str
    """What the file calls it: a writing system, or a field marker."""
    code: str | None
    """Its language code, if the file states one."""


class EvidenceCollector:
    """Receives glosses and examples while a reader yields the entries of `file`."""

    def __init__(self, file: InputFile, format_name: str) -> None:
        self._file = file
        self._format_name = format_name
        self._glosses: dict[AnalysisLanguage, dict[str, list[str]]] = defaultdict(dict)
        self._example_lines: dict[AnalysisLanguage, dict[tuple[str, str], int]] = defaultdict(dict)

    def add_gloss(self, forms: Iterable[str], gloss: str, language: AnalysisLanguage) -> None:
        """Add a gloss to each of `forms`. Semicolons separate alternative glosses."""
        alternatives = [part for text in gloss.split(";") if (part := " ".join(text.split()))]
        for form in filter(None, forms) if alternatives else ():
            glosses = self._glosses[language].setdefault(form, [])
            glosses += [text for text in dict.fromkeys(alternatives) if text not in glosses]

    def add_example(
        self, line: int, sentence: str, translation: str, language: AnalysisLanguage
    ) -> None:
        """Add a sentence with one translation, unless it is a duplicate or a side is blank."""
        pair = " ".join(translation.split()), " ".join(sentence.split())
        if all(pair):
            self._example_lines[language].setdefault(pair, line)

    def build_dictionary(self, entries: Iterable[Entry], options: ReadOptions) -> Dictionary:
        """Consume `entries`, and combine them with the glosses of one language and the examples.

        The glosses are the English ones, unless another language has twice as many.
        """
        entries = list(entries)
        language = max(self._glosses, key=self._score_gloss_language, default=None)
        dictionary = build_dictionary(
            entries,
            create_labels(self._file.name, options),
            glosses=self._glosses[language] if language else {},
            examples=[self._build_bitext(language) for language in self._example_lines],
        )
        details = [self._format_name]
        if language:
            details.append(f"glosses in {language.label}")
        if self._example_lines:
            labels = " and ".join(language.label for language in self._example_lines)
            details.append(f"examples translated in {labels}")
        return replace(dictionary, layout=", ".join(details))

    def _score_gloss_language(self, language: AnalysisLanguage) -> int:
        return len(self._glosses[language]) * (2 if language.code in ("en", "eng") else 1)

    def _build_bitext(self, language: AnalysisLanguage) -> Bitext:
        name, lines = self._file.name, self._example_lines[language]
        translations, sentences = map(list, zip(*lines, strict=True))
        locations = [f"line {line}" for line in lines.values()]
        layout = f"{self._format_name} examples translated in {language.label}"
        source = Text(
            name, translations, locations=locations, language=language.code, layout=layout
        )
        target = Text(name, sentences, locations=locations, layout=layout)
        return Bitext(source, target, has_fixed_pairing=True)
