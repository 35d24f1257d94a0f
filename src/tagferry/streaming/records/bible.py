"""A Bible as records with the fields `ref` and `text`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from tagferry.formats.options import ReadOptions
from tagferry.streaming.plan import Source
from tagferry.streaming.records.base import DEFAULT_FIELD, RecordBlock, format_json_objects

_VERSES_PER_BLOCK = 4000


@dataclass(kw_only=True)
class VerseBlock(RecordBlock):
    """Verses, or bridges of several."""

    verses: list[dict[str, str]]

    has_references = True

    def read_values(self, field: str) -> list[Any]:
        """Return the reference or the text of each verse."""
        return [verse[field] for verse in self.verses]

    def read_ids(self, id_field: str | None) -> list[str]:
        """Return the references."""
        return self.read_values("ref")

    def list_fields(self) -> Collection[str]:
        """Return the two fields."""
        return self.verses[0]

    def format_objects(self) -> list[str]:
        """Return each verse as a JSON object."""
        return format_json_objects(self.verses)


def read_verse_blocks(source: Source, options: ReadOptions) -> Iterator[VerseBlock]:
    """Read a Bible in any format."""
    assert source.detected
    bible = source.detected.read("text", source.file, options)
    for start in range(0, len(bible.segments), _VERSES_PER_BLOCK):
        texts = bible.segments[start : start + _VERSES_PER_BLOCK]
        indexes = range(start, start + len(texts))
        yield VerseBlock(
            name=source.file.name,
            field=DEFAULT_FIELD,
            numbers=indexes,
            length=sum(map(len, texts)),
            is_first=not start,
            verses=[
                {"ref": bible.get_location(n), DEFAULT_FIELD: bible.segments[n]} for n in indexes
            ],
        )
