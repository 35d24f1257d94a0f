"""FLExText, the interlinear export of FieldWorks Language Explorer (FLEx).

A guess is a word's `pos` item with `analysisStatus="guessByStatisticalAnalysis"`. FLEx marks its
own guesses with other values: they are not read as labels, and are left as they are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Sentence, TaggedWord, Word, WritableDocument
from tagferry.formats.interlinear.editing import (
    Edit,
    Editor,
    Span,
    append_children,
    escape_xml,
    find_elements,
    get_indentation,
    read_bytes,
)
from tagferry.formats.interlinear.roles import (
    describe_layout,
    match_tiers,
    normalize_language,
    select_english_first,
)
from tagferry.formats.interlinear.words import Morpheme, clean_value, collapse_spaces, create_word
from tagferry.formats.options import ReadOptions
from tagferry.formats.xml import Element, get_line_number, parse_elements

GUESS_STATUS = "guessByStatisticalAnalysis"
_APPROVED = (None, "humanApproved")
_STEM_TYPES = (None, "root", "stem", "bound root", "bound stem", "particle", "phrase")
_ROLES = {"txt": "word", "gls": "gloss", "pos": "pos", "msa": "pos"}
_POS_ITEM = re.compile(rb"""<item[^>]*\stype\s*=\s*["']pos["']""")


class _Item(NamedTuple):
    type: str
    language: str
    value: str
    status: str | None


@dataclass(frozen=True, eq=False)
class _RawWord:
    """A `word` element. Equal ones share an instance, so that each is interpreted once."""

    items: tuple[_Item, ...]
    morphs: tuple[tuple[str | None, tuple[_Item, ...]], ...]
    """Each morph's type and items."""
    has_guessed_morphs: bool

    @cached_property
    def has_form(self) -> bool:
        """Whether the element is a word of its sentence."""
        return bool(_get_form(self, []))


class _Phrase(NamedTuple):
    line: int
    items: tuple[_Item, ...]
    words: list[_RawWord]


@dataclass
class FlexDocument(WritableDocument):
    """A FLExText file."""

    content: bytes
    phrases: list[_Phrase]
    """The phrase of each sentence."""
    word_system: str
    """The writing system of the words."""
    label_system: str
    """The writing system of the parts of speech."""

    def render(self, tagged: Sequence[Sequence[TaggedWord]]) -> bytes:
        editor = Editor(self.content, is_xml=True)
        data, edits = editor.data, list[Edit]()
        spans = find_elements(data, b"phrase|word")
        for span, phrase, sentence, words in zip(
            spans, self.phrases, self.sentences, tagged, strict=True
        ):
            if sentence.words:
                elements = zip(find_elements(data, b"word", span), phrase.words, strict=True)
                with_form = ((element, raw) for element, raw in elements if raw.has_form)
                for (element, raw), old, new in zip(with_form, sentence.words, words, strict=True):
                    if not old.label:
                        edits += self._label_word(data, element, raw, new)
            elif words:
                lines = [line for word in words for line in self._format_word(word)]
                parent = next(find_elements(data, b"words", span), span)
                if parent is span:
                    nested = ((depth + 1, markup) for depth, markup in lines)
                    lines = [(0, "<words>"), *nested, (0, "</words>")]
                edits.append(append_children(data, parent, lines))
        return editor.apply(edits)

    def _label_word(self, data: bytes, span: Span, raw: _RawWord, word: TaggedWord) -> list[Edit]:
        """Return the edits that give a word its label, in place of an earlier guess."""
        if not any(item.type == "txt" for item in raw.items):
            return []  # FLEx has no categories for punctuation.
        markup = _format_label(word.label, self.label_system, word.is_guess)
        old_items = [item for item in raw.items if item.type == "pos"]
        if not old_items:
            return [append_children(data, span, [(0, markup)])]
        if word.is_guess and any(
            item.status != GUESS_STATUS and clean_value(item.value) for item in old_items
        ):
            return []
        children = find_elements(data, b"item|morphemes", span)
        first, *others = (child for child in children if _POS_ITEM.match(data, child.start))
        removals = [
            (old.start - len(get_indentation(data, old.start)), old.end, b"") for old in others
        ]
        return [(first.start, first.end, markup.encode()), *removals]

    def _format_word(self, word: TaggedWord) -> Iterator[tuple[int, str]]:
        item_type = "txt" if any(map(str.isalnum, word.form)) else "punct"
        system, form = escape_xml(self.word_system), escape_xml(word.form)
        yield 0, "<word>"
        yield 1, f'<item type="{item_type}" lang="{system}">{form}</item>'
        if item_type == "txt":
            yield 1, _format_label(word.label, self.label_system, word.is_guess)
        yield 0, "</word>"


@cache
def _format_label(label: str, system: str, is_guess: bool) -> str:
    status = GUESS_STATUS if is_guess else "humanApproved"
    attributes = f'type="pos" lang="{escape_xml(system)}" analysisStatus="{status}"'
    return f"<item {attributes}>{escape_xml(label)}</item>"


def read_interlinear(file: InputFile, options: ReadOptions) -> FlexDocument:
    """Read all texts of a file. Here, `tiers` names writing systems."""
    content = read_bytes(file)
    phrases = list(_parse_phrases(content, file.name))
    counts = Counter(word for phrase in phrases for word in phrase.words)
    systems = _select_writing_systems(phrases, counts, file.name, options)
    words = {raw: _interpret_word(raw, systems) for raw in counts}
    word_labels = {word.label for word in words.values()} - {""}
    for word in words.values():
        # A stem's `msa` may add an inflection class to the category, as in "n (9/10)".
        if word_labels and word.stem_label not in word_labels:
            word.stem_label = ""
    sentences = []
    for phrase in phrases:
        found = [word for raw in phrase.words if (word := words[raw]).form]
        text = _get_value(phrase.items, "txt", systems["word"])
        translations = {
            system: translation
            for system in systems["translation"]
            if (translation := _get_value(phrase.items, "gls", [system]))
        }
        text = text or " ".join([word.form for word in found])
        sentences.append(Sentence(f"line {phrase.line}", text, found, translations))
    word_system = next(iter(systems["word"]), "und")
    label_system = [*systems["pos"], *systems["gloss"], *systems["translation"], "en"][0]
    return FlexDocument(
        file.name,
        sentences,
        describe_layout("FLExText", systems),
        {system: normalize_language(system) for system in systems["translation"]},
        normalize_language(word_system),
        content,
        phrases,
        word_system,
        label_system,
    )


def _parse_phrases(content: bytes, name: str) -> Iterator[_Phrase]:
    parsed: dict[bytes, _RawWord] = {}
    for parent in parse_elements(BytesIO(content), name, "phrases"):
        # Some exports have `word` in place of `phrase`.
        for phrase in parent.iterchildren("phrase", "word"):
            words = []
            for element in phrase.iterdescendants("word"):
                markup = etree.tostring(element, with_tail=False)
                words.append(parsed.get(markup) or parsed.setdefault(markup, _parse_word(element)))
            yield _Phrase(get_line_number(phrase), _parse_items(phrase), words)
        parent.clear()


def _parse_word(word: Element) -> _RawWord:
    for parent in word.iterchildren("morphemes"):
        morphs = [(morph.get("type"), _parse_items(morph)) for morph in parent]
        is_guess = parent.get("analysisStatus") not in _APPROVED
        return _RawWord(_parse_items(word), tuple(morphs), is_guess)
    return _RawWord(_parse_items(word), (), False)


def _parse_items(parent: Element) -> tuple[_Item, ...]:
    return tuple(
        [
            _Item(
                item.get("type", ""),
                item.get("lang", ""),
                # An item with styled or mixed-language text has `run` children.
                "".join(map(str, item.itertext())) if len(item) else item.text or "",
                item.get("analysisStatus"),
            )
            for item in parent.iterchildren("item")
        ]
    )


def _select_writing_systems(
    phrases: list[_Phrase], words: Counter[_RawWord], name: str, options: ReadOptions
) -> dict[str, list[str]]:
    """Return the writing systems to read in each role, the preferred one first."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, count in words.items():
        for item in (*word.items, *(item for _, items in word.morphs for item in items)):
            if item.type in _ROLES and item.value and item.status != GUESS_STATUS:
                counts[_ROLES[item.type]][item.language] += count
    for item in (item for phrase in phrases for item in phrase.items):
        if item.type in ("txt", "gls") and item.value.strip():
            counts["word" if item.type == "txt" else "translation"][item.language] += 1
    roles = ("word", "gloss", "pos", "translation")
    systems = {role: [system for system, _ in counts[role].most_common()] for role in roles}
    systems["gloss"] = select_english_first({system: system for system in systems["gloss"]})
    found = {system: [system] for listed in systems.values() for system in listed}
    listing = f"In a FLEx file, a tier is one of the writing systems: {', '.join(found)}."
    selected = match_tiers(options.tiers, found, name, listing)
    systems |= {"word" if role == "text" else role: listed for role, listed in selected.items()}
    # The labels of two writing systems would be two names for each category.
    return systems | {"word": systems["word"][:1], "pos": systems["pos"][:1]}


def _get_value(items: Sequence[_Item], item_type: str, systems: Sequence[str]) -> str:
    """Return the value of the item of a type, in the first of `systems` that has one."""
    for system in systems:
        for item in items:
            if item.type == item_type and item.language == system and item.value.strip():
                return collapse_spaces(item.value)
    return ""


def _get_form(word: _RawWord, systems: Sequence[str]) -> str:
    """Return a word's form. A word from another language has it in another writing system."""
    others = [item.language for item in word.items]
    return _get_value(word.items, "txt", [*systems, *others]) or _get_value(
        word.items, "punct", others
    )


def _interpret_word(raw: _RawWord, systems: dict[str, list[str]]) -> Word:
    # FLEx guesses a whole analysis, and may mark only its `morphemes` as a guess.
    statuses = _APPROVED[1:] if raw.has_guessed_morphs else _APPROVED
    approved = [item for item in raw.items if item.status in statuses]
    morphemes = [
        Morpheme(
            _get_value(items, "txt", systems["word"]),
            _get_value(items, "gls", systems["gloss"]),
            "" if raw.has_guessed_morphs else _get_value(items, "msa", systems["pos"]),
            morph_type not in _STEM_TYPES,
        )
        for morph_type, items in raw.morphs
    ]
    return create_word(
        _get_form(raw, systems["word"]),
        _get_value(raw.items, "gls", systems["gloss"]),
        _get_value(approved, "pos", systems["pos"]),
        morphemes,
    )
