"""Read two Bibles, in any of their formats, as a bitext that is paired by verse."""

from tagferry.errors import InputError
from tagferry.formats.bibles import usfm, vref
from tagferry.formats.bibles.pairing import pair_verses
from tagferry.formats.bibles.verses import Verse, build_text, describe_books, normalize_verses
from tagferry.formats.input_file import InputFile
from tagferry.formats.records import Bitext
lazy from tagferry.formats.bibles import osis

BIBLE_FORMATS = frozendict({"usfm": "USFM", "osis": "OSIS", "vref": "vref"})
"""The display name of each Bible format, by its name in the registry."""


def read_bible_pair(
    source: InputFile, target: InputFile, formats: tuple[str | None, str | None]
) -> Bitext:
    """Read two Bibles in the given `formats`, and pair their verses. None stands for vref."""
    source_format, target_format = (format or "vref" for format in formats)
    sources, targets = _read_verses(source, source_format), _read_verses(target, target_format)
    _validate_excerpt(source.name, sources, targets)
    _validate_excerpt(target.name, targets, sources)
    sources, targets = (
        normalize_verses(sources, source.name),
        normalize_verses(targets, target.name),
    )
    pairs, skipped, repaired = pair_verses(sources, targets)
    if not pairs:
        counts = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
        raise InputError(
            f"{source.name} ({describe_books(sources)}) and {target.name} "
            f"({describe_books(targets)}) have no verse that can be paired ({counts}). "
            "Give the same books on both sides."
        )
    return Bitext(
        build_text(source.name, BIBLE_FORMATS[source_format], [pair.source for pair in pairs]),
        build_text(target.name, BIBLE_FORMATS[target_format], [pair.target for pair in pairs]),
        skipped=skipped,
        repaired=repaired,
    )


def _read_verses(file: InputFile, format: str) -> list[Verse]:
    if format == "osis":
        return osis.read_verses(file)
    return usfm.read_verses(file) if format == "usfm" else vref.read_verses(file)


def _validate_excerpt(name: str, verses: list[Verse], other_verses: list[Verse]) -> None:
    """Raise an error if lines without references face anything but as many such lines."""
    if not verses or not other_verses:
        return
    last = verses[-1].references[-1]
    if last.chapter == 0 and last != other_verses[-1].references[-1]:
        raise InputError.at_line(
            name,
            None,
            f"its {last.verse:,} lines cannot be matched with the verses of the other side. "
            f"Give it as USFM, as OSIS, or as a complete vref file of {vref.LINE_COUNT:,} lines.",
        )
