"""Toolbox (Shoebox) interlinear text.

A sentence is one or more *bundles*: a line of words (`\\tx`) and the lines aligned under it, which
Toolbox wraps together. Tagferry adds the line `\\psg` to each bundle. A guess on it starts with
`*`, as Toolbox's own guesses do. A label without the asterisk counts as assigned.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from tagferry.errors import InputError
from tagferry.formats.files import split_lines
from tagferry.formats.input_file import InputFile
from tagferry.formats.interlinear.document import Sentence, TaggedWord, Word, WritableDocument
from tagferry.formats.interlinear.editing import Edit, Editor, open_text
from tagferry.formats.interlinear.roles import (
    IGNORED,
    assign_roles,
    describe_layout,
    infer_language,
    infer_role,
    match_tiers,
)
from tagferry.formats.interlinear.sfm import Field, parse_fields
from tagferry.formats.interlinear.words import (
    Morpheme,
    clean_value,
    collapse_spaces,
    create_word,
    describe_unmatched_lines,
    format_guess,
    group_morphemes,
    parse_guess,
    strip_punctuation,
    validate_guess_count,
)
from tagferry.formats.options import ReadOptions

GUESS_MARKER = "psg"
_RECORD_MARKERS = ("ref", "rf", "id", "name", "itm")
_ALIGNED_ROLES = ("morpheme", "gloss", "pos")
_CELL = re.compile(r"[^ \t]+")

type Measure = Callable[[str], int]
"""The width of a string, in the unit that a file is aligned by."""


def _count_bytes(text: str) -> int:
    return len(text.encode())


def _count_spacing_characters(text: str) -> int:
    return sum(unicodedata.category(character) != "Mn" for character in text)


def _count_composed_characters(text: str) -> int:
    return len(unicodedata.normalize("NFC", text))


_MEASURES: tuple[Measure, ...] = (
    _count_bytes,
    len,
    _count_spacing_characters,
    _count_composed_characters,
)


@dataclass
class _Bundle:
    words: Field
    lines: dict[str, Field] = field(default_factory=dict)
    """The lines under `words`, by marker."""
    measure: Measure = len
    has_unmatched_line: bool = False


@dataclass
class ToolboxDocument(WritableDocument):
    """A Toolbox interlinear file."""

    editor: Editor
    bundles: list[list[_Bundle]]
    """The bundles of each sentence."""

    def render(self, tagged: Sequence[Sequence[TaggedWord]]) -> bytes:
        line_ends, edits = self.editor.find_line_ends(), list[Edit]()
        for bundles, sentence, words in zip(self.bundles, self.sentences, tagged, strict=True):
            pairs = zip(sentence.words, words, strict=True)
            for bundle in bundles:
                old_line = bundle.lines.get(GUESS_MARKER)
                old_cells = _CELL.findall(old_line.value) if old_line else []
                line = ""
                for column, (old, new) in zip(
                    _find_columns(bundle.words.value, bundle.measure), pairs, strict=False
                ):
                    padding = max(column - bundle.measure(line), 1 if line else 0)
                    line += " " * padding + format_guess(old, new, old_cells)
                markup = self.editor.newline + f"\\{GUESS_MARKER} {line}".encode()
                if old_line:
                    start, end = line_ends[old_line.line - 2], line_ends[old_line.end_line - 1]
                else:
                    last_line = max(f.end_line for f in (bundle.words, *bundle.lines.values()))
                    start = end = line_ends[last_line - 1]
                edits.append((start, end, markup))
        return self.editor.apply(edits)


def is_toolbox_text(lines: Sequence[str]) -> bool:
    """Return whether the first lines of a file are Toolbox text, and not a lexicon or USFM."""
    markers = {found.marker for found in parse_fields(lines)}
    roles = {infer_role(marker) for marker in markers}
    has_structure = bool(markers & {"_sh", "ref"}) or bool(roles & {"morpheme", "translation"})
    is_other_format = bool(markers & {"lx", "v"})
    return has_structure and not is_other_format and ("text" in roles or "ref" in markers)


def read_interlinear(file: InputFile, options: ReadOptions) -> ToolboxDocument:
    """Read a Toolbox text. Here, `tiers` names markers."""
    text, editor = open_text(file)
    fields = list(parse_fields(split_lines(text)))
    markers = _select_markers(fields, file.name, options)
    sentences, all_bundles = [], []
    for bundles, translations in _group_sentences(fields, markers):
        words = [word for bundle in bundles for word in _align_bundle(bundle, markers, file.name)]
        sentence_text = " ".join([word.form for word in words])
        location = f"line {bundles[0].words.line}"
        sentences.append(Sentence(location, sentence_text, words, translations))
        all_bundles.append(bundles)
    strip_punctuation(sentences)
    shown = {role: [f"\\{marker}" for marker in listed] for role, listed in markers.items()}
    layout = describe_layout("Toolbox text", shown)
    languages = {f"\\{marker}": infer_language(marker) for marker in markers["translation"]}
    unmatched = [b.words.line for bundles in all_bundles for b in bundles if b.has_unmatched_line]
    warnings = describe_unmatched_lines(file.name, unmatched)
    return ToolboxDocument(
        file.name, sentences, layout, languages, None, editor, all_bundles, warnings=warnings
    )


def _select_markers(fields: list[Field], name: str, options: ReadOptions) -> dict[str, list[str]]:
    """Return the markers of each role: any number for translations, and at most one for others."""
    found = {found.marker: [found.marker] for found in fields if found.value}
    listing = f"Its markers are {', '.join(found)}."
    selected = match_tiers(options.tiers, found, name, listing)
    inferred = {marker: infer_role(marker) for marker in found} | {GUESS_MARKER: IGNORED}
    roles = assign_roles(inferred, selected)
    markers = {
        role: [marker for marker in found if roles[marker] == role]
        for role in ("word", "text", *_ALIGNED_ROLES, "translation")
    }
    texts = markers.pop("text")
    words = selected.get("word") or selected.get("text") or markers["word"] + texts
    if not words:
        remedy = 'Name the one that has the words, as in `tiers={"word": "tx"}`.'
        raise InputError.at_line(name, None, f"no marker is a known text line. {listing} {remedy}")
    # Of a free transcription and an interlinearized line, the latter has the analysis under it.
    analyzed = set(markers["morpheme"] + markers["gloss"] + markers["pos"])
    following = (above.marker for above, below in pairwise(fields) if below.marker in analyzed)
    markers["word"] = [next((marker for marker in following if marker in words), words[0])]
    markers["gloss"].sort(key=lambda marker: marker != "ge")
    markers["pos"].sort(key=lambda marker: marker != "wps")
    return markers | {role: markers[role][:1] for role in _ALIGNED_ROLES}


def _group_sentences(
    fields: Iterable[Field], markers: dict[str, list[str]]
) -> Iterator[tuple[list[_Bundle], dict[str, str]]]:
    """Yield each sentence's bundles and translations.

    A sentence ends at a record marker, or at words that follow its translation. If a record has
    its translation above the words, the next translation with that marker starts a sentence.
    """
    aligned = {GUESS_MARKER, *(marker for role in _ALIGNED_ROLES for marker in markers[role])}
    bundles: list[_Bundle] = []
    translations: dict[str, str] = {}
    is_translated_below, last_line = False, 0
    for current in fields:
        marker = current.marker
        is_words, is_translation = marker in markers["word"], marker in markers["translation"]
        is_repeated = is_translation and f"\\{marker}" in translations and not is_translated_below
        is_record = marker in _RECORD_MARKERS and not is_words
        if is_record or (is_words and is_translated_below) or (is_repeated and bundles):
            if bundles:
                yield bundles, translations
            bundles, translations, is_translated_below = [], {}, False
        if is_words:
            if current.value.strip():
                bundles.append(_Bundle(current))
                last_line = current.end_line
        elif is_translation:
            is_translated_below = bool(bundles)
            if value := collapse_spaces(f"{translations.get(f'\\{marker}', '')} {current.value}"):
                translations[f"\\{marker}"] = value
        elif bundles and (marker in aligned or _is_under(current, last_line, bundles[-1])):
            bundles[-1].lines.setdefault(marker, current)
            last_line = current.end_line
    if bundles:
        yield bundles, translations


def _is_under(current: Field, last_line: int, bundle: _Bundle) -> bool:
    """Return whether a line without a role is part of a bundle, which must stay contiguous."""
    return current.line == last_line + 1 and ("  " in current.value or not bundle.lines)


def _find_columns(line: str, measure: Measure) -> list[int]:
    """Return the column at which each cell of a line starts."""
    line = line.expandtabs()
    if line.isascii():
        return [cell.start() for cell in _CELL.finditer(line)]
    columns, column, position = [], 0, 0
    for cell in _CELL.finditer(line):
        column += measure(line[position : cell.start()])
        position = cell.start()
        columns.append(column)
    return columns


def _align_cells(upper: str, lower: str, measure: Measure) -> list[list[int]] | None:
    """Return the indexes of the cells of `lower` under each cell of `upper`.

    The result is None if the lines are not aligned by `measure`, so that a cell of `lower`
    crosses the start of a cell of `upper`, or is the first under one and starts after it.
    """
    starts = _find_columns(upper, measure)
    groups: list[list[int]] = [[] for _ in starts]
    cells = zip(_find_columns(lower, measure), _CELL.findall(lower), strict=True)
    for index, (column, cell) in enumerate(cells):
        parent = bisect_right(starts, column) - 1
        if parent < 0 or (not groups[parent] and column != starts[parent]):
            return None
        if parent + 1 < len(starts) and column + measure(cell) >= starts[parent + 1]:
            return None
        groups[parent].append(index)
    return groups


def _group_cells(upper: str, lower: str, bundle: _Bundle) -> list[list[str]]:
    """Return the cells of `lower` under each cell of `upper`, or none if that is unclear."""
    cells, count = _CELL.findall(lower), len(_CELL.findall(upper))
    if not cells:
        return [[]] * count
    groups: Sequence[Sequence[int]] | None = None
    for measure in (bundle.measure, *_MEASURES):
        if groups := _align_cells(upper, lower, measure):
            bundle.measure = measure
            break
    # Text that was typed or edited outside Toolbox has the right cells in the wrong columns.
    by_boundaries = group_morphemes(cells)
    if len(cells) == count and not groups:
        groups = [[index] for index in range(count)]
    elif len(by_boundaries) == count:
        starts = {group[0] for group in by_boundaries}
        if not groups or any(group[0] not in starts for group in groups if group):
            groups = by_boundaries
    bundle.has_unmatched_line |= not groups
    return [[cells[index] for index in group] for group in groups or [[]] * count]


def _align_bundle(bundle: _Bundle, markers: dict[str, list[str]], name: str) -> Iterator[Word]:
    """Yield the words of a bundle, with the analysis under each."""
    lines = {marker: found.value for marker, found in bundle.lines.items()}
    morpheme_line, gloss_line, label_line = (
        "".join(lines.get(marker, "") for marker in markers[role]) for role in _ALIGNED_ROLES
    )
    word_line = bundle.words.value
    morphemes = _group_cells(word_line, morpheme_line, bundle)
    glosses, labels = (
        _group_by_word(word_line, morpheme_line, morphemes, line, bundle)
        for line in (gloss_line, label_line)
    )
    own_labels = _CELL.findall(lines.get(GUESS_MARKER, ""))
    if len(own_labels) != len(morphemes):
        line = bundle.lines.get(GUESS_MARKER, bundle.words).line
        validate_guess_count(own_labels, len(morphemes), name, line)
        own_labels = [""] * len(morphemes)
    for form, forms, word_glosses, categories, own in zip(
        _CELL.findall(word_line), morphemes, glosses, labels, own_labels, strict=True
    ):
        categories, label = list(map(parse_guess, categories)), parse_guess(own)
        if len(categories) == 1 and (len(forms) != 1 or markers["pos"] == ["wps"]):
            label, categories = clean_value(categories[0]) or label, []
        cells = zip_longest(forms, word_glosses, categories, fillvalue="")
        yield create_word(form, "", label, map(Morpheme._make, ((*cell, False) for cell in cells)))


def _group_by_word(
    word_line: str, morpheme_line: str, morphemes: list[list[str]], line: str, bundle: _Bundle
) -> list[list[str]]:
    """Return a line's cells by word: one for each morpheme, or else those under the word."""
    cells = _CELL.findall(line)
    if len(cells) != sum(map(len, morphemes)) or not cells:
        if not any(morphemes) or len(cells) in (0, len(morphemes)):
            by_word = _group_cells(word_line, line, bundle)
            if not any(morphemes) or not cells or all(by_word):
                return by_word
        cells = [" ".join(group) for group in _group_cells(morpheme_line, line, bundle)]
    remaining = iter(cells)
    return [[next(remaining) for _ in forms] for forms in morphemes]
