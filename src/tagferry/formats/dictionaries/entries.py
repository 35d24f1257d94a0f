"""Merge the entries of a dictionary in any format."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from tagferry.core.tagset import UPOS
from tagferry.errors import InputError
from tagferry.formats.labels import TAG_MAP_REMEDY, Labels
from tagferry.formats.records import Bitext, Dictionary

type Entry = tuple[int, str, str]
"""A line number, a form and its label."""

NO_LABEL = "(no label)"


def build_dictionary(
    entries: Iterable[Entry],
    labels: Labels,
    *,
    layout: str = "",
    glosses: Mapping[str, list[str]] = frozendict(),
    examples: Sequence[Bitext] = (),
) -> Dictionary:
    """Merge the tags of each form, and count the labels that map to no tag.

    A dictionary without any tag is an error, unless it has examples, or has glosses and no labels.
    """
    form_masks: dict[str, int] = {}
    label_masks: dict[str, int | None] = {}
    first_lines: dict[str, int] = {}
    unmapped: Counter[str] = Counter()
    if not labels.tagset.is_upos:
        entries = list(entries)
        labels = labels.adapt_to({label for _, _, label in entries})
    for line, form, label in entries:
        if not form:
            continue
        if label not in label_masks:
            label_masks[label], first_lines[label] = labels.get_dictionary_mask(label), line
        if mask := label_masks[label]:
            form_masks[form] = form_masks.get(form, 0) | mask
        elif mask is None:
            unmapped[label or NO_LABEL] += 1

    unknown = [label for label, mask in label_masks.items() if label and mask is None]
    known = [label for label, mask in label_masks.items() if mask]
    if "NOUN" in known or (known and all(label in UPOS.indexes for label in known)):
        for label in filter(_is_mistyped_tag, unknown):
            raise labels.create_unknown_label_error(label, first_lines[label])
    if not form_masks and not examples:
        if unknown:
            listing = ", ".join(f"{label[:40]!r} ({n})" for label, n in unmapped.most_common(10))
            problem = f"no label in this dictionary is a known part of speech: {listing}."
            line = first_lines[unknown[0]]
            raise InputError.at_line(labels.name, line, f"{problem} {TAG_MAP_REMEDY}")
        if not glosses:
            problem = "there is no word with a part of speech in this dictionary."
            remedy = "Give a word, a tab and its tag on each line, or set `dictionary_format`."
            raise InputError.at_line(labels.name, None, f"{problem} {remedy}")
    return Dictionary(labels.name, form_masks, unmapped, glosses, tuple(examples), layout)


def _is_mistyped_tag(label: str) -> bool:
    """Return whether a label among UPOS tags is in capitals or close to one of them."""
    return label.isupper() or bool(get_close_matches(label.upper(), UPOS.labels, n=1, cutoff=0.7))
