"""Read an interlinear corpus as text, bitext, gloss evidence and partial gold at once."""

from dataclasses import dataclass

from tagferry.formats.interlinear.document import Document
from tagferry.formats.interlinear.records import (
    build_bitexts,
    build_text,
    count_known_labels,
    load_document,
)
from tagferry.formats.labels import TAG_MAP_REMEDY
from tagferry.formats.options import ReadOptions, StrPath
from tagferry.formats.records import Bitext, Text
from tagferry.formats.tag_map import create_labels

_MAX_LISTED_LABELS = 20


@dataclass(frozen=True)
class InterlinearInputs:
    """The evidence in one interlinear file."""

    text: Text
    """All sentences, with their glosses, and with tag masks if any labels are assigned."""
    bitexts: tuple[Bitext, ...]
    """One for each language of translation. The target of each is `text`."""
    warnings: tuple[str, ...]


def read_interlinear(source: StrPath | Document, options: ReadOptions) -> InterlinearInputs:
    """Read a FLEx, ELAN, Toolbox, CLDF or CoNLL-U file, or a directory of the first four."""
    document = load_document(source, options)
    labels = create_labels(document.name, options)
    text = build_text(document, labels)
    bitexts = build_bitexts(document, text)
    warnings = list(document.warnings)
    counts = count_known_labels(document).most_common()
    if unknown := [(label, count) for label, count in counts if not labels.is_known(label)]:
        listed = unknown[:_MAX_LISTED_LABELS]
        listing = ", ".join(f"{label[:40]!r} ({count:,})" for label, count in listed)
        warnings.append(
            f"{document.name}: these labels are not in the tag set, so their words count as "
            f"unlabeled: {listing}. Add them to `tagset`, or map them: {TAG_MAP_REMEDY}"
        )
    if not bitexts:
        warnings.append(
            f"{document.name}: no translations were found. The file was read as {document.layout}. "
            'If it has any, name their tier, as in `tiers={"translation": "NAME"}`.'
        )
    return InterlinearInputs(text, tuple(bitexts), tuple(warnings))
