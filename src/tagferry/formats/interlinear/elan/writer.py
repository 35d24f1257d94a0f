"""Add parts of speech to an ELAN file, on tiers whose annotator is "tagferry".

EAF has no status for a single annotation. So a property of the document lists each guess with its
annotation's id, and an annotation that differs from that list has been corrected by the linguist.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tagferry.formats.interlinear.document import TaggedWord, WritableDocument
from tagferry.formats.interlinear.editing import (
    Edit,
    Editor,
    Span,
    append_children,
    escape_xml,
    find_elements,
    format_lines,
    get_indentation,
)
from tagferry.formats.interlinear.elan.tiers import (
    ANNOTATOR,
    GUESS_TYPE,
    WORD_TYPE,
    Annotation,
    Tier,
    TierFile,
)

GUESSES_PROPERTY = "tagferry-guesses"
_LAST_ID_PROPERTY = "lastUsedAnnotationId"
_STEREOTYPES = {GUESS_TYPE: "Symbolic_Association", WORD_TYPE: "Symbolic_Subdivision"}
_TOP_LEVEL = b"HEADER|TIME_ORDER|TIER|LINGUISTIC_TYPE|LOCALE|LANGUAGE|CONSTRAINT"

type Lines = list[tuple[int, str]]


class Anchor(NamedTuple):
    """The annotations of a sentence's words, or the one of its text if the file has none."""

    tier: Tier
    ids: list[str]
    has_words: bool


def _find_own_tier(file: TierFile, parent: Tier, type_name: str) -> Tier | None:
    return next((t for t in file.tiers if t.parent is parent and t.own_type == type_name), None)


def _read_guesses(file: TierFile) -> dict[str, str] | None:
    """Return the label that was guessed for each annotation id, or None if the list is lost."""
    try:
        listed = json.loads(file.properties[GUESSES_PROPERTY])
        return {key: label for label, keys in listed.items() for key in keys.split()}
    except KeyError, ValueError, AttributeError:
        return None


def read_confirmed_labels(file: TierFile, word_tier: Tier) -> dict[str, str]:
    """Return the labels on tagferry's tier that are not guesses, by the id of their word."""
    if not (tier := _find_own_tier(file, word_tier, GUESS_TYPE)):
        return {}
    guesses = _read_guesses(file)
    return {a.parent or "": a.value for a in tier.annotations if not _is_guess(a, guesses)}


def _is_guess(annotation: Annotation, guesses: dict[str, str] | None) -> bool:
    return guesses is None or guesses.get(annotation.id) == annotation.value


@dataclass
class ElanDocument(WritableDocument):
    """An ELAN file."""

    content: bytes
    file: TierFile
    anchors: list[Anchor]
    """Where each sentence is in the file."""

    def render(self, tagged: Sequence[Sequence[TaggedWord]]) -> bytes:
        changes = _Changes(self.file)
        for anchor, sentence, words in zip(self.anchors, self.sentences, tagged, strict=True):
            if anchor.has_words:
                for word_id, old, new in zip(anchor.ids, sentence.words, words, strict=True):
                    changes.set_label(anchor.tier, word_id, new, old.label)
            elif words:
                word_tier, previous = changes.get_tier(anchor.tier, WORD_TYPE), None
                labels = [word.label for word in sentence.words]
                for word, assigned in zip(words, labels or [""] * len(words), strict=True):
                    previous = changes.add_annotation(word_tier, word.form, anchor.ids[0], previous)
                    changes.set_label(word_tier, previous, word, assigned)
        editor = Editor(self.content, is_xml=True)
        return editor.apply(changes.compute_edits(editor.data))


@dataclass
class _Changes:
    """The tiers and annotations to add to a file, and the guesses to replace."""

    file: TierFile
    own_tiers: dict[tuple[Tier, str], Tier] = field(default_factory=dict)
    added: defaultdict[Tier, Lines] = field(default_factory=lambda: defaultdict(list))
    replaced: dict[str, str] = field(default_factory=dict)
    guesses: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        ids = [annotation.id for tier in self.file.tiers for annotation in tier.annotations]
        ids.append(self.file.properties.get(_LAST_ID_PROPERTY, ""))
        self.last_id = max(map(int, re.findall(r"\d+", " ".join(ids))), default=0)
        own = [tier for tier in self.file.tiers if tier.own_type == GUESS_TYPE]
        self.old_labels = {a.parent: a for tier in own for a in tier.annotations}
        self.old_guesses = _read_guesses(self.file)

    def get_tier(self, parent: Tier, type_name: str) -> Tier:
        """Return tagferry's tier of a type under `parent`, which is created on first use."""
        if (parent, type_name) not in self.own_tiers:
            tier = _find_own_tier(self.file, parent, type_name)
            self.own_tiers[parent, type_name] = tier or self._create_tier(parent, type_name)
        return self.own_tiers[parent, type_name]

    def _create_tier(self, parent: Tier, type_name: str) -> Tier:
        speaker = parent.name.partition("@")[2] or parent.participant
        name = stem = f"{type_name}@{speaker}" if speaker else type_name
        used, number = {tier.name for tier in (*self.file.tiers, *self.own_tiers.values())}, 1
        while name in used:
            number += 1
            name = f"{stem}-{number}"
        return Tier(name, type_name, parent.name, parent.participant, ANNOTATOR, None, [], parent)

    def add_annotation(self, tier: Tier, value: str, parent: str, previous: str | None) -> str:
        """Add a reference annotation, and return its id."""
        self.last_id += 1
        attributes = f'ANNOTATION_ID="a{self.last_id}" ANNOTATION_REF="{escape_xml(parent)}"'
        if previous:
            attributes += f' PREVIOUS_ANNOTATION="{previous}"'
        self.added[tier] += (
            (0, "<ANNOTATION>"),
            (1, f"<REF_ANNOTATION {attributes}>"),
            (2, _format_value(value)),
            (1, "</REF_ANNOTATION>"),
            (0, "</ANNOTATION>"),
        )
        return f"a{self.last_id}"

    def set_label(self, word_tier: Tier, word_id: str, word: TaggedWord, assigned: str) -> None:
        """Label a word that has no assigned label, or update the word's earlier guess."""
        if old := self.old_labels.get(word_id):
            if assigned and not _is_guess(old, self.old_guesses):
                return
            annotation_id = old.id
            self.replaced[annotation_id] = assigned or word.label
        elif assigned:
            return
        else:
            tier = self.get_tier(word_tier, GUESS_TYPE)
            annotation_id = self.add_annotation(tier, word.label, word_id, None)
        if word.is_guess or assigned:
            self.guesses[assigned or word.label].append(annotation_id)

    def compute_edits(self, data: bytes) -> Iterator[Edit]:
        """Yield the edits, which keep the order of elements that the EAF schema requires."""
        if not self.added and not self.replaced:
            return
        spans: defaultdict[bytes, list[Span]] = defaultdict(list)
        for span in find_elements(data, _TOP_LEVEL):
            spans[re.split(rb"[\s/>]", data[span.start + 1 : span.start + 20])[0]].append(span)
        for header in spans[b"HEADER"]:
            yield from self._update_properties(data, header)
        for tier, span in zip(self.file.tiers, spans[b"TIER"], strict=True):
            if tier.own_type == GUESS_TYPE:
                yield from self._replace_values(data, tier, span)
            if tier in self.added:
                yield append_children(data, span, self.added[tier])
        new_tiers = [tier for tier in self.own_tiers.values() if tier not in self.file.tiers]
        types = dict.fromkeys(tier.type_name for tier in new_tiers)
        stereotypes = [
            s for name in types if (s := _STEREOTYPES[name]) not in self.file.stereotypes
        ]
        insertions = {
            b"TIER": [line for tier in new_tiers for line in self._format_tier(tier)],
            b"LINGUISTIC_TYPE": [_format_type(n) for n in types if n not in self.file.constraints],
            b"LOCALE": [],
            b"LANGUAGE": [],
            b"CONSTRAINT": [
                (0, f'<CONSTRAINT STEREOTYPE="{s}" DESCRIPTION=""/>') for s in stereotypes
            ],
        }
        indentation, end = get_indentation(data, spans[b"TIER"][-1].start), 0
        for name, lines in insertions.items():
            end = spans[name][-1].end if spans[name] else end
            yield end, end, format_lines(lines, indentation, indentation)

    def _update_properties(self, data: bytes, header: Span) -> Iterator[Edit]:
        guesses = {label: " ".join(ids) for label, ids in sorted(self.guesses.items())}
        values = {_LAST_ID_PROPERTY: str(self.last_id), GUESSES_PROPERTY: json.dumps(guesses)}
        markup = {
            name: f'<PROPERTY NAME="{name}">{escape_xml(value).replace("&quot;", '"')}</PROPERTY>'
            for name, value in values.items()
        }
        for span in find_elements(data, b"PROPERTY", header):
            for name in list(markup):
                if name.encode() in data[span.start : span.content_start]:
                    yield span.start, span.end, markup.pop(name).encode()
        if markup:
            yield append_children(data, header, [(0, line) for line in markup.values()])

    def _replace_values(self, data: bytes, tier: Tier, span: Span) -> Iterator[Edit]:
        elements = find_elements(data, b"REF_ANNOTATION|ALIGNABLE_ANNOTATION", span)
        for annotation, element in zip(tier.annotations, elements, strict=True):
            if (label := self.replaced.get(annotation.id, annotation.value)) == annotation.value:
                continue
            if value := next(find_elements(data, b"ANNOTATION_VALUE", element), None):
                yield value.start, value.end, _format_value(label).encode()
            else:
                yield append_children(data, element, [(0, _format_value(label))])

    def _format_tier(self, tier: Tier) -> Lines:
        attributes = {
            "ANNOTATOR": tier.annotator,
            "LINGUISTIC_TYPE_REF": tier.type_name,
            "PARENT_REF": tier.parent_name,
            "PARTICIPANT": tier.participant,
            "TIER_ID": tier.name,
        }
        listed = " ".join(f'{key}="{escape_xml(text)}"' for key, text in attributes.items() if text)
        nested = ((depth + 1, markup) for depth, markup in self.added[tier])
        return [(0, f"<TIER {listed}>"), *nested, (0, "</TIER>")]


def _format_value(value: str) -> str:
    return f"<ANNOTATION_VALUE>{escape_xml(value)}</ANNOTATION_VALUE>"


def _format_type(name: str) -> tuple[int, str]:
    return 0, (
        f'<LINGUISTIC_TYPE CONSTRAINTS="{_STEREOTYPES[name]}" GRAPHIC_REFERENCES="false" '
        f'LINGUISTIC_TYPE_ID="{name}" TIME_ALIGNABLE="false"/>'
    )
