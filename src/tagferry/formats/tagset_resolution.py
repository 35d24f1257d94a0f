"""Resolve the `tagset` option to a `TagSet`: from a file, a mapping or the labels in use."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tagferry.core.tagset import MAX_TAG_COUNT, MIN_TAG_COUNT, UPOS, TagSet
from tagferry.errors import InputError
from tagferry.formats.common_labels import get_upos_tags
from tagferry.formats.input_file import InputFile
from tagferry.formats.labels import Labels, fold_label, split_labels
from tagferry.formats.options import AUTO_TAGSET, ReadOptions, StrPath
from tagferry.formats.read import GoldInput, read_labeled_text
from tagferry.formats.registry import select_format
from tagferry.formats.tag_map import TagMap, read_tag_map
from tagferry.formats.tagset_file import LabelDefinition, parse_upos, read_tagset_file
lazy from tagferry.formats.interlinear import records as interlinear_records
lazy from tagferry.formats.interlinear.document import Document

type LabelCounts = Counter[tuple[str, str | None]]
"""Word counts by label and stated UPOS tag. The label is empty where a word has only UPOS."""
type Definitions = dict[str, LabelDefinition]

# Of the tags that a common label allows, the first of these is its UPOS.
_PREFERRED_TAGS = ("VERB", "CCONJ", "DET", "ADJ", "NOUN", "PRON")
# Fewer labels than this cannot describe running text: the annotation has only begun.
_MIN_COMPLETE_LABEL_COUNT = 4
_BASIC_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "CCONJ", "NUM", "PART")
_MIN_RELIABLE_WORD_COUNT = 200
# Counted in place of a UPOS tag for a word without letters or digits.
_PUNCTUATION_HINT = "punctuation"


def resolve_tagset[Options: ReadOptions](
    options: Options,
    *,
    gold: Sequence[GoldInput] = (),
    interlinear: Sequence[StrPath | Document] = (),
    warn: Callable[[str], None] = lambda message: None,
) -> Options:
    """Return `options` with a `TagSet` as its `tagset`, and with its `tag_map` read.

    Without a `tagset`, the labels of `interlinear` are used if any of them is not a UPOS tag.
    """
    source = options.tagset
    additions: TagMap = {}
    if isinstance(source, TagSet):
        tagset = source
    elif source is None or source == AUTO_TAGSET:
        is_explicit = source is not None
        unresolved = replace(options, tagset=None)
        counts = _count_interlinear_labels(interlinear, unresolved)
        if is_explicit and not (gold or interlinear):
            raise InputError(
                '`tagset="auto"` takes the labels from tagged text, and there is none. '
                "Give `gold` or `interlinear`, or a file of labels as `tagset`."
            )
        if is_explicit or _has_own_labels(counts):
            for item in gold:
                counts += _count_gold_labels(item, unresolved)
        tag_map = read_tag_map(options.tag_map or {}, unresolved)
        tagset, additions = _infer_tagset(counts, tag_map, warn)
    else:
        tagset = _read_tagset(source, options)
    resolved = replace(options, tagset=tagset)
    return replace(resolved, tag_map=additions | read_tag_map(options.tag_map or {}, resolved))


def _read_tagset(source: object, options: ReadOptions) -> TagSet:
    if isinstance(source, Mapping):
        name = "`tagset`"
        definitions = {
            str(label): LabelDefinition(parse_upos(upos, name, None))
            for label, upos in source.items()
        }
    elif isinstance(source, str | os.PathLike):
        file = InputFile(source, options)
        name, definitions = file.name, read_tagset_file(file, options)
    else:
        raise InputError(
            f'`tagset` is {source!r:.60}, but it takes a path, "auto", a TagSet, '
            "or a mapping of each label to its UPOS tag."
        )
    if not MIN_TAG_COUNT <= len(definitions) <= MAX_TAG_COUNT:
        problem = f"a tag set has {MIN_TAG_COUNT} to {MAX_TAG_COUNT} labels"
        raise InputError.at_line(name, None, f"{problem}, but this one has {len(definitions):,}.")
    if len(definitions) < MAX_TAG_COUNT:
        definitions |= _define_missing_tags(definitions, ["PUNCT"])
    return _create_tagset(definitions)


def _create_tagset(definitions: Definitions) -> TagSet:
    upos = {label: definition.upos for label, definition in definitions.items()}
    if upos == dict(zip(UPOS.labels, UPOS.upos, strict=True)):
        return UPOS
    descriptions = {label: definition.description for label, definition in definitions.items()}
    return TagSet.from_mapping(upos, descriptions)


def _define_missing_tags(definitions: Definitions, tags: Iterable[str]) -> Definitions:
    """Return a label for each of `tags` that is neither a label nor the UPOS of one."""
    present = {*definitions, *(definition.upos for definition in definitions.values())}
    return {tag: LabelDefinition(tag) for tag in tags if tag not in present}


def _has_own_labels(counts: LabelCounts) -> bool:
    return any(tag not in UPOS.indexes for label, _ in counts for tag in split_labels(label))


def _count_interlinear_labels(
    sources: Sequence[StrPath | Document], options: ReadOptions
) -> LabelCounts:
    counts: LabelCounts = Counter()
    for source in sources:
        counts += interlinear_records.count_labels(source, options)
    return counts


def _validate_not_pipe(path: StrPath) -> None:
    if path == "-" or Path(path).is_fifo():
        problem = "its labels are collected before it is read, so it cannot be a pipe."
        raise InputError.at_line(InputFile(path).name, None, f"{problem} Save it to a file.")


class _LabelRecorder(Labels):
    """Gives each distinct label an id in place of a mask, so that any reader reports its labels."""

    def __init__(self, name: str, tag_map: TagMap) -> None:
        super().__init__(name, tag_map)
        self.uses_xpos = True
        self.ids: dict[tuple[str, str | None], int] = {}

    def _get_id(self, label: str, upos: str | None) -> int:
        return self.ids.setdefault((label, upos), self.tagset.full_mask + 1 + len(self.ids))

    def get_gold_mask(self, label: str, line: int | None) -> int:
        return self._get_id(label if split_labels(label) or label == "," else "", None)

    def get_xpos_mask(self, xpos: str, upos: str, line: int | None) -> int:
        return self._get_id(xpos, upos if upos in UPOS.indexes else None)


def _count_gold_labels(gold: GoldInput, options: ReadOptions) -> LabelCounts:
    name = "the gold"
    if isinstance(gold, str | os.PathLike):
        _validate_not_pipe(gold)
        file = InputFile(gold, options)
        name, format = file.name, select_format(file, "gold")
        if "interlinear" in format.readers and format.name != "conllu":
            return _count_interlinear_labels([gold], options)
    recorder = _LabelRecorder(name, read_tag_map(options.tag_map or {}, options))
    text = read_labeled_text(gold, options, recorder)
    keys = {label_id: key for key, label_id in recorder.ids.items()}
    counts: LabelCounts = Counter()
    for words, label_ids in zip(text.words or [], text.tag_masks or [], strict=False):
        for word, label_id in zip(words, label_ids, strict=True):
            label, upos = keys[label_id]
            if label and not upos and not any(map(str.isalnum, word)):
                upos = _PUNCTUATION_HINT
            counts[label, upos] += 1
    del counts["", None]
    return counts


def _infer_tagset(
    counts: LabelCounts, tag_map: TagMap, warn: Callable[[str], None]
) -> tuple[TagSet, TagMap]:
    """Return the tag set of some labels, and a tag map for those beyond the size limit."""
    if not _has_own_labels(counts):
        return UPOS, {}
    upos_counts = _group_by_label(counts)
    unlabeled_tags = [tag for tag in UPOS.labels if counts["", tag]]
    folded_map = {fold_label(label): tags for label, tags in tag_map.items()}
    definitions: Definitions = {}
    for label in sorted(upos_counts, key=lambda label: (-upos_counts[label].total(), label)):
        mapped = tag_map.get(label, folded_map.get(fold_label(label)))
        if label and mapped != ():
            definitions[label] = LabelDefinition(_infer_upos(label, mapped, upos_counts[label]))
    word_count = sum(upos_counts[label].total() for label in definitions)
    label_count = sum(definition.upos != "PUNCT" for definition in definitions.values())
    is_incomplete = label_count < _MIN_COMPLETE_LABEL_COUNT
    required = [*(_BASIC_TAGS if is_incomplete else ()), *unlabeled_tags, "PUNCT"]
    added = _define_missing_tags(definitions, required)
    kept = list(definitions)[: MAX_TAG_COUNT - len(added)]
    dropped = {label: definitions[label].upos for label in list(definitions)[len(kept) :]}
    if dropped:
        warn(
            f"the tagged text has {len(definitions):,} labels, and the limit is {MAX_TAG_COUNT}. "
            f"The {len(dropped):,} rarest, such as {next(iter(dropped))!r}, are never predicted."
        )
    if is_incomplete:
        warn(
            f"the tagged text has only the labels {', '.join(map(repr, definitions))}, so UPOS "
            f"tags stand in for the other word classes: {', '.join(added)}. "
            "To predict only your own labels, list them all in a file and give it as `tagset`."
        )
    elif word_count < _MIN_RELIABLE_WORD_COUNT:
        warn(
            f"the tag set is taken from only {word_count} tagged words, and every word will get "
            "one of their labels. To add labels, list them all in a file and give it as `tagset`."
        )
    tagset = _create_tagset({label: definitions[label] for label in sorted(kept)} | added)
    return tagset, {label: (upos,) if upos else () for label, upos in dropped.items()}


def _group_by_label(counts: LabelCounts) -> dict[str, Counter[str | None]]:
    """Count the UPOS tags of each label. A list of other labels, such as "n,v", is no label."""
    grouped: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    labels = {label for label, _ in counts}
    for (label, upos), count in counts.items():
        parts = label.split(",")
        if len(parts) == 1 or not all(part.strip() in labels - {""} for part in parts):
            grouped[label][upos] += count
    return grouped


def _infer_upos(
    label: str, mapped: Sequence[str] | None, upos_counts: Counter[str | None]
) -> str | None:
    """Return a label's UPOS by the tag map, else by its words, else by its name."""
    stated = [tag for tag, _ in upos_counts.most_common() if tag in UPOS.indexes]
    if mapped:
        return _select_preferred_tag(mapped)
    if stated:
        return stated[0]
    if 2 * upos_counts[_PUNCTUATION_HINT] > upos_counts.total() and label not in UPOS.indexes:
        return "PUNCT"
    return label if label in UPOS.indexes else _select_preferred_tag(get_upos_tags(label))


def _select_preferred_tag(tags: Sequence[str]) -> str | None:
    return next((tag for tag in (*_PREFERRED_TAGS, *tags) if tag in tags), None)
