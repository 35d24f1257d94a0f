"""The tiers of an ELAN file, and the hierarchy of their annotations."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple

from tagferry.errors import InputError
from tagferry.formats.xml import Element, get_line_number, parse_elements

ANNOTATOR = "tagferry"
GUESS_TYPE, WORD_TYPE = "tagferry-pos", "tagferry-word"
"""The types of the tiers that tagferry adds."""

_ANNOTATION_TAGS = ("REF_ANNOTATION", "ALIGNABLE_ANNOTATION")
_OTHER_TAGS = ("PROPERTY", "TIME_SLOT", "TIER", "LINGUISTIC_TYPE", "CONSTRAINT")


class Annotation(NamedTuple):
    """A reference annotation, or a time-aligned one."""

    id: str
    value: str
    parent: str | None
    """The id of the parent annotation. That of a time-aligned annotation is found by time."""
    previous: str | None = None
    slots: tuple[str, str] | None = None


@dataclass(eq=False)
class Tier:
    """A tier. Its annotations are in the order of the file."""

    name: str
    type_name: str
    parent_name: str | None
    participant: str
    annotator: str
    language: str | None
    annotations: list[Annotation]
    parent: Tier | None = None
    constraint: str | None = None

    @property
    def own_type(self) -> str | None:
        """The type of a tier of tagferry's. With another annotator, it is the linguist's."""
        is_own = self.annotator == ANNOTATOR and self.type_name in (GUESS_TYPE, WORD_TYPE)
        return self.type_name if is_own else None

    @property
    def level(self) -> Tier:
        """The tier whose units this one describes: itself, unless it is an association."""
        is_association = self.constraint == "Symbolic_Association"
        return self.parent.level if self.parent and is_association else self

    @property
    def parent_level(self) -> Tier | None:
        """The level whose units this tier's level subdivides."""
        return self.level.parent.level if self.level.parent else None

    def is_within(self, level: Tier) -> bool:
        """Return whether this tier's level is `level` or a subdivision of it, at any depth."""
        return self.level is level or bool(self.parent_level and self.parent_level.is_within(level))


@dataclass
class TierFile:
    """The content of an ELAN file."""

    tiers: list[Tier] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    times: dict[str, int] = field(default_factory=dict)
    """The milliseconds of each time slot. An unaligned slot has those of the slot before it."""
    constraints: dict[str, str | None] = field(default_factory=dict)
    """The stereotype of each tier type."""
    stereotypes: set[str] = field(default_factory=set)
    """The stereotypes that the file declares."""

    def get_interval(self, annotation: Annotation) -> tuple[int, int]:
        """Return the start and end of a time-aligned annotation, in milliseconds."""
        start, end = annotation.slots or ("", "")
        return self.times.get(start, 0), self.times.get(end, 0)


def parse_tiers(content: bytes, name: str) -> TierFile:
    """Parse an ELAN file, and link its tiers and annotations to their parents."""
    file, annotations = TierFile(), list[Annotation]()
    for element in parse_elements(BytesIO(content), name, *_ANNOTATION_TAGS, *_OTHER_TAGS):
        get = element.get
        match element.tag:
            case "REF_ANNOTATION":
                parent, previous = get("ANNOTATION_REF"), get("PREVIOUS_ANNOTATION")
                annotation_id, value = get("ANNOTATION_ID", ""), _get_value(element)
                annotations.append(Annotation(annotation_id, value, parent, previous))
            case "ALIGNABLE_ANNOTATION":
                slots = get("TIME_SLOT_REF1", ""), get("TIME_SLOT_REF2", "")
                annotation_id, value = get("ANNOTATION_ID", ""), _get_value(element)
                annotations.append(Annotation(annotation_id, value, None, None, slots))
            case "TIME_SLOT" if (time := get("TIME_VALUE", "")).isdecimal():
                file.times[get("TIME_SLOT_ID", "")] = int(time)
            case "TIER" if next(element.iterancestors("TIER"), None) is not None:
                problem = "a TIER is inside another one. Save the file from ELAN again."
                raise InputError.at_line(name, get_line_number(element), problem)
            case "TIER":
                file.tiers.append(_create_tier(element, annotations))
                annotations = []
            case "PROPERTY":
                file.properties[get("NAME", "")] = element.text or ""
            case "LINGUISTIC_TYPE":
                file.constraints[get("LINGUISTIC_TYPE_ID", "")] = get("CONSTRAINTS")
            case "CONSTRAINT":
                file.stereotypes.add(get("STEREOTYPE", ""))
        element.clear()
    _link_tiers(file, name)
    return file


def _get_value(annotation: Element) -> str:
    return " ".join(text.split()) if len(annotation) and (text := annotation[0].text) else ""


def _create_tier(element: Element, annotations: list[Annotation]) -> Tier:
    get = element.get
    return Tier(
        get("TIER_ID", ""),
        get("LINGUISTIC_TYPE_REF", ""),
        get("PARENT_REF"),
        get("PARTICIPANT", ""),
        get("ANNOTATOR", ""),
        get("LANG_REF"),
        annotations,
    )


def _link_tiers(file: TierFile, name: str) -> None:
    by_name = {tier.name: tier for tier in file.tiers}
    for tier in file.tiers:
        tier.parent = by_name.get(tier.parent_name or "")
        tier.constraint = file.constraints.get(tier.type_name)
        if tier.parent and not tier.constraint and any(a.parent for a in tier.annotations):
            # Scripts write reference annotations without a stereotype.
            is_divided = any(annotation.previous for annotation in tier.annotations)
            tier.constraint = "Symbolic_Subdivision" if is_divided else "Symbolic_Association"
    depths = {tier: _compute_depth(tier, name) for tier in file.tiers}
    for tier in sorted(file.tiers, key=depths.__getitem__):
        if tier.parent and any(annotation.slots for annotation in tier.annotations):
            tier.annotations = _link_by_time(file, tier, tier.parent)


def _compute_depth(tier: Tier, name: str) -> int:
    ancestors = [tier]
    while parent := ancestors[-1].parent:
        if parent in ancestors:
            problem = f"the tier {parent.name!r} is its own ancestor. Correct its PARENT_REF."
            raise InputError.at_line(name, None, problem)
        ancestors.append(parent)
    return len(ancestors)


def _link_by_time(file: TierFile, tier: Tier, parent_tier: Tier) -> list[Annotation]:
    """Return a time-aligned tier's annotations, each with the parent that contains it."""
    parents = sorted(parent_tier.annotations, key=file.get_interval)
    starts = [file.get_interval(parent)[0] for parent in parents]
    parent_by_slot = {parent.slots[0]: parent.id for parent in parents if parent.slots}
    by_start = {child.slots[0]: child for child in tier.annotations if child.slots}
    linked: dict[str, Annotation] = {}
    for child in tier.annotations:
        start = child.slots[0] if child.slots else ""
        if child.id in linked or start not in file.times:
            continue
        index = bisect_right(starts, file.times[start]) - 1
        parent = parent_by_slot.get(start) or (parents[index].id if index >= 0 else None)
        # An annotation that starts at an unaligned slot follows the one that ends there.
        following: Annotation | None = child
        while following and following.slots and following.id not in linked:
            linked[following.id] = following._replace(parent=parent)
            end = following.slots[1]
            if end in file.times:
                break
            file.times[end], following = file.times[start], by_start.get(end)
    return sorted(linked.values(), key=lambda child: file.get_interval(child)[0])


class Hierarchy:
    """Finds the annotations that belong to a unit, which is an annotation of a level."""

    def __init__(self) -> None:
        self._groups: dict[tuple[Tier, Tier], dict[str, list[Annotation]]] = {}

    def group_by_unit(self, tier: Tier, level: Tier) -> dict[str, list[Annotation]]:
        """Return a tier's annotations in order, by the id of their ancestor on `level`."""
        if (tier, level) not in self._groups:
            if tier is level or not tier.parent:
                groups = {annotation.id: [annotation] for annotation in tier.annotations}
            else:
                groups = _group_by_parent(tier)
                if tier.parent is not level:
                    groups = {
                        unit: [child for parent in parents for child in groups.get(parent.id, ())]
                        for unit, parents in self.group_by_unit(tier.parent, level).items()
                    }
            self._groups[tier, level] = groups
        return self._groups[tier, level]

    def get_values(self, tier: Tier, level: Tier) -> dict[str, str]:
        """Return a tier's value for each unit of `level`. Several are joined with spaces."""
        if tier.parent is level and tier.level is level:
            return {annotation.parent or "": annotation.value for annotation in tier.annotations}
        return {
            unit: " ".join([annotation.value for annotation in annotations]).strip()
            for unit, annotations in self.group_by_unit(tier, level).items()
        }


def _group_by_parent(tier: Tier) -> dict[str, list[Annotation]]:
    groups: defaultdict[str, list[Annotation]] = defaultdict(list)
    unordered = set()
    for annotation in tier.annotations:
        siblings = groups[annotation.parent or ""]
        if annotation.previous and (not siblings or siblings[-1].id != annotation.previous):
            unordered.add(annotation.parent or "")
        siblings.append(annotation)
    for parent in unordered:
        by_previous = {annotation.previous: annotation for annotation in groups[parent]}
        ordered: list[Annotation] = []
        while following := by_previous.pop(ordered[-1].id if ordered else None, None):
            ordered.append(following)
        if len(ordered) == len(groups[parent]):
            groups[parent] = ordered
    return dict(groups)
