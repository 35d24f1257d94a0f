"""Tag maps: the tags that each of the user's labels stands for."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from tagferry.core.tagset import UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.columns import ColumnSelector, invert_filter
from tagferry.formats.headers import normalize_header
from tagferry.formats.input_file import InputFile
from tagferry.formats.label_table import TAG_HEADER, read_label_table
from tagferry.formats.labels import TAG_MAP_REMEDY, Labels, split_labels
from tagferry.formats.options import DEFAULT_OPTIONS, ReadOptions, TagMapInput

type TagMap = dict[str, tuple[str, ...]]

DESCRIPTION_HEADER = (
    r"descriptions?|notes?|comments?|meanings?|definitions?|examples?|(full )?names?"
)
_UPOS_HEADER = r"upos( tags?)?|(ud|universal)( (pos|tags?|pos tags?))?"
_LABEL_HEADER = r"(\w+ )?(labels?|xpos|abbreviations?|abbr|codes?)"


def create_labels(name: str, options: ReadOptions) -> Labels:
    """Create the label converter of one input, from the tag map and the tag set of `options`."""
    return Labels(name, read_tag_map(options.tag_map or {}, options), options.get_tagset())


def read_tag_map(source: TagMapInput, options: ReadOptions = DEFAULT_OPTIONS) -> TagMap:
    """Return the tags of each label: UPOS tags, or labels of the tag set. A dash gives none."""
    tagset = options.get_tagset()
    if isinstance(source, Mapping):
        return {
            str(label): parse_tags(tags or (), tagset, f"the tag map, at {label!r}", None)
            for label, tags in source.items()
        }
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"`tag_map` is {source!r:.60}, but it takes a path or a mapping.")
    file = InputFile(source, options)
    selector = select_label_columns(file, options, tagset, ("label", "tag"))
    table, tag_column = selector.table, selector.assigned["tag"]
    tag_columns = [tag_column]
    # Further tags may follow in columns without a header, as in "v irr,AUX,VERB".
    for index in selector.get_unassigned():
        is_next = index == tag_columns[-1] + 1 and not selector.headers[index]
        if is_next and all(_count_tags(cell, tagset) for cell in table.get_sample(index)):
            tag_columns.append(index)
    tag_map: TagMap = {}
    for index, label in enumerate(table.columns[selector.assigned["label"]]):
        tags = " ".join(table.columns[column][index] for column in tag_columns).strip()
        if label and tags and not label.startswith("# "):
            parsed = parse_tags(tags, tagset, file.name, table.lines[index])
            tag_map[label] = tag_map.get(label, ()) + parsed
    if not tag_map:
        problem = "no line has both a label and a tag."
        raise InputError.at_line(file.name, None, f"{problem} {TAG_MAP_REMEDY}")
    return tag_map


def select_label_columns(
    file: InputFile, options: ReadOptions, tagset: TagSet, roles: Sequence[str]
) -> ColumnSelector:
    """Read a table, and assign the first two `roles`: the user's labels, and their tags."""
    table = read_label_table(file, Labels(file.name, tagset=tagset))

    def has_tag(row: list[str]) -> bool:
        return any(_count_tags(cell, tagset) for cell in row)

    def is_header(row: list[str]) -> bool:
        pattern = f"{TAG_HEADER}|{_UPOS_HEADER}|{_LABEL_HEADER}"
        return not has_tag(row) and any(re.fullmatch(pattern, normalize_header(c)) for c in row)

    # A `tag` column that is named for all files is meant for the dictionaries and the gold.
    requested = options.get_columns(file.path, is_shared_allowed="tag" not in roles)
    selector = ColumnSelector(
        table, requested, roles, path=file.path, is_header=is_header, is_data=has_tag
    )

    def filter_tags(candidates: list[int]) -> list[int]:
        counts = {
            index: sum(_count_tags(cell, tagset) for cell in selector.table.get_sample(index))
            for index in candidates
        }
        return [index for index, count in counts.items() if count == max(counts.values())]

    def filter_first(candidates: list[int]) -> list[int]:
        return [] if selector.table.headers else candidates[:1]

    label_role, tag_role, *_ = roles
    selector.require(
        tag_role,
        selector.match_headers(_UPOS_HEADER),
        invert_filter(selector.match_headers(f"{_LABEL_HEADER}|{DESCRIPTION_HEADER}")),
        filter_tags,
        invert_filter(filter_first),
        filter_first,
        allow_empty=True,
    )
    selector.require(
        label_role,
        selector.match_headers(_LABEL_HEADER),
        selector.match_headers(TAG_HEADER),
        selector.filter_text,
        invert_filter(selector.match_headers(DESCRIPTION_HEADER)),
        filter_first,
        conflicting_headers="descriptions?|notes?|comments?",
    )
    return selector


def _count_tags(cell: str, tagset: TagSet) -> int:
    """Score a cell as a list of tags: UPOS in capitals counts double."""
    tags = split_labels(cell)
    if not tags or not all(tag.upper() in UPOS.indexes or tag in tagset.indexes for tag in tags):
        return 0
    return 2 if tags[0] in UPOS.indexes else 1


def parse_tags(
    tags: str | Iterable[str], tagset: TagSet, name: str, line: int | None
) -> tuple[str, ...]:
    """Return the tags in a cell or a list, each a label of `tagset` or a UPOS tag in any case."""
    is_label = isinstance(tags, str) and tags in tagset.indexes
    parts = [str(tags)] if is_label else split_labels(tags)
    parsed = tuple(tag if tag in tagset.indexes else tag.upper() for tag in parts)
    for tag in parsed:
        if tag not in tagset.indexes and tag not in UPOS.indexes:
            raise InputError.at_line(name, line, tagset.describe_unknown_label(tag))
    return parsed
