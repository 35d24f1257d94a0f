"""The JSON that the app and the report share. `frontend/types.d.ts` declares its types."""

import json
from importlib.resources import files
from string import ascii_lowercase

from tagferry.core.tagset import TagSet
from tagferry.review.audit import AccuracyEstimate
from tagferry.review.diagnostics import Json


def describe_tags(tagset: TagSet) -> list[Json]:
    """Return each label with its description and, if there are few enough, a letter key."""
    guide = json.loads((files("tagferry.review") / "upos_guide.json").read_bytes())
    if tagset.is_upos:
        return [entry | {"upos": entry["label"]} for entry in guide]
    upos_names = {entry["label"]: entry["name"] for entry in guide}
    keys = _assign_keys(tagset.labels)
    return [
        {
            "label": label,
            "upos": upos,
            "name": "",
            "description": description or upos_names.get(upos, ""),
            "examples": "",
            "key": keys.get(label, ""),
        }
        for label, upos, description in zip(
            tagset.labels, tagset.upos, tagset.descriptions, strict=True
        )
    ]


def describe_accuracy(estimate: AccuracyEstimate) -> Json:
    """Return an estimate as the `Accuracy` type."""
    return {
        "value": float(estimate.value),
        "low": float(estimate.low),
        "high": float(estimate.high),
        "sampleSize": estimate.sample_size,
        "skippedCount": estimate.skipped_count,
    }


def _assign_keys(labels: tuple[str, ...]) -> dict[str, str]:
    """Give each label a distinct letter: its first if that is free, else another of its own."""
    if len(labels) > len(ascii_lowercase):
        return {}
    keys: dict[str, str] = {}
    for letter_count, fallback in (1, ""), (None, ""), (0, ascii_lowercase):
        for label in sorted(set(labels) - set(keys), key=lambda label: (len(label), label)):
            letters = (c for c in label.lower()[:letter_count] + fallback if c in ascii_lowercase)
            if key := next((letter for letter in letters if letter not in keys.values()), None):
                keys[label] = key
    return keys
