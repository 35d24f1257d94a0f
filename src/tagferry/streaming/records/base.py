"""A block of records in any format, and the fields that tagging adds to each record."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar

import msgspec
import numpy as np

from tagferry.core.arrays import IntArray
from tagferry.errors import InputError
from tagferry.kernels.strings import Column, StringColumn, StringTable, join_rows, select_strings
from tagferry.streaming.forms import quote_json
from tagferry.streaming.tagged_words import TaggedWords

DEFAULT_FIELD = "text"
_ID_FIELDS = ("id", "_id", "doc_id", "docid", "document_id", "uid", "uuid", "guid", "url")
_MAX_LISTED_FIELDS = 20
_MAX_TABULATED_OFFSET = 1 << 16


@dataclass(frozen=True)
class TaggedRecords:
    """The tagged words of the texts of some records."""

    field: str
    tagged: TaggedWords
    sentence_offsets: IntArray
    """The index of each record's first sentence, followed by the sentence count."""
    is_null: list[bool]

    @cached_property
    def word_offsets(self) -> IntArray:
        """The index of each record's first word, followed by the word count."""
        offsets: IntArray = self.tagged.words.offsets[self.sentence_offsets]
        return offsets

    @cached_property
    def sentence_starts(self) -> IntArray:
        """The index in its record of each sentence's first word."""
        firsts = self.word_offsets[:-1].repeat(np.diff(self.sentence_offsets))
        return self.tagged.words.offsets[:-1] - firsts

    def get_field_names(self) -> list[str]:
        """Return the names of the new fields. Each starts with the name of the text field."""
        names = ["tokens", "offsets", "tags"]
        names += [] if self.tagged.tagset.is_upos else ["upos"]
        names += [] if self.tagged.confidences is None else ["confidences"]
        return [f"{self.field.replace('.', '_')}_{name}" for name in (*names, "sentence_starts")]

    def format_json_items(self, *, doubles_quotes: bool = False) -> list[StringColumn]:
        """Return each new field as the items of a JSON array. CSV needs `doubles_quotes`."""
        tagged, word_count = self.tagged, len(self.tagged.tags)

        def join_items(*parts: Column) -> StringColumn:
            return join_rows(word_count, *parts).group(self.word_offsets, trim=1)

        def join_strings(items: Iterable[str], ids: IntArray) -> StringColumn:
            items = (item.replace('"', '""') for item in items) if doubles_quotes else items
            return join_items(select_strings([f"{item}," for item in items], ids))

        columns = [
            join_items(tagged.encode_forms("csv" if doubles_quotes else "jsonl")),
            join_items(*_format_spans(*tagged.spans)),
            join_strings(map(quote_json, tagged.tagset.labels), tagged.tags),
        ]
        if not tagged.tagset.is_upos:
            columns.append(join_strings(map(json.dumps, tagged.tagset.upos), tagged.tags))
        if confidences := tagged.format_confidences("")[1:]:
            columns.append(join_items(*confidences, ","))
        starts = join_rows(len(self.sentence_starts), self.sentence_starts, ",")
        return [*columns, starts.group(self.sentence_offsets, trim=1)]


@dataclass(kw_only=True)
class RecordBlock(ABC):
    """Consecutive records of one input. A worker parses them."""

    name: str
    field: str
    numbers: Sequence[int]
    """Each record's line number, or its row number in Parquet."""
    length: int
    """About how many characters it holds."""
    is_first: bool

    has_references: ClassVar[bool] = False
    """Whether the ids are verse references."""

    @abstractmethod
    def read_values(self, field: str) -> list[Any]:
        """Return one field of each record. It is None where a record lacks it."""

    @abstractmethod
    def list_fields(self) -> Collection[str]:
        """Return the names of the top-level fields of all records."""

    @abstractmethod
    def format_objects(self) -> list[str]:
        """Return each record as a JSON object."""

    def append_fields(self, records: TaggedRecords) -> tuple[bytes, Any]:
        """Return the header and the content of the block in its own format, with the new fields."""
        raise NotImplementedError(type(self))

    def describe_missing_field(self) -> str | None:
        """Return an error message if the block has records, but none has the text field."""
        return None

    def read_texts(self) -> list[str | None]:
        """Return the text of each record, or None."""
        values = self.read_values(self.field)
        if not {str, type(None)}.issuperset(map(type, values)):
            for index, value in enumerate(values):
                if isinstance(value, float) and value != value:
                    values[index] = None
                elif not isinstance(value, str | None):
                    problem = f"the field {self.field!r} holds {value!r:.60}, not a string or null."
                    remedy = "Correct the record, or name another `field`."
                    raise InputError.at_line(self.name, self.numbers[index], f"{problem} {remedy}")
        return values

    def read_ids(self, id_field: str | None) -> list[str]:
        """Return the id of each record, or an empty string."""
        fields = self.list_fields()
        if id_field and fields and id_field not in fields and id_field.split(".")[0] not in fields:
            raise InputError(describe_missing_field(self.name, id_field, fields, "id_field"))
        by_folded = {name.strip().lower().replace(" ", "_"): name for name in fields}
        field = id_field or next((by_folded[key] for key in _ID_FIELDS if key in by_folded), None)
        values = self.read_values(field) if field else [None] * len(self.numbers)
        return ["" if value is None else str(value) for value in values]

    def validate_new_fields(self, names: Iterable[str]) -> None:
        """Raise an error if a new field would replace one of the input."""
        if existing := sorted(set(names).intersection(self.list_fields())):
            problem = f"it already has the field {existing[0]!r}, which tagging would replace."
            raise InputError.at_line(self.name, None, f"{problem} Rename or remove that field.")


def describe_missing_field(
    name: str, field: str, fields: Iterable[str], parameter: str = "field"
) -> str:
    """Return the message for a field that an input lacks."""
    listing = ", ".join(f"{known!r:.40}" for known in list(fields)[:_MAX_LISTED_FIELDS]) or "none"
    return (
        f"{name}: no record has the field {field!r}. The fields are {listing}. "
        f"Name one with `{parameter}`."
    )


def _format_spans(starts: IntArray, ends: IntArray) -> list[Column]:
    """Return the columns of `[start,end],`. Small numbers are looked up, which is faster."""
    size = 1 << int(ends.max(initial=0)).bit_length()
    if size > _MAX_TABULATED_OFFSET:
        return ["[", starts, ",", ends, "],"]
    openings, closings = _tabulate_offsets(size)
    return [openings.select(starts), closings.select(ends)]


@cache
def _tabulate_offsets(size: int) -> tuple[StringTable, StringTable]:
    return join_rows(size, "[", np.arange(size), ","), join_rows(size, np.arange(size), "],")


def format_json_objects(records: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return each record as JSON. A value of a type that JSON lacks becomes a string."""
    encode = msgspec.json.Encoder(enc_hook=str).encode
    return [encode(record).decode() for record in records]
