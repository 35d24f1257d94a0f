"""Read the files and the data in memory that a build names."""

from collections.abc import Callable
from dataclasses import dataclass

from tagferry.core.corpus import GLOSS_LAYER
from tagferry.core.tagset import TagSet
from tagferry.errors import InputError
from tagferry.formats.labels import TAG_MAP_REMEDY
from tagferry.formats.option_validation import validate_file_keys
from tagferry.formats.read import read_bitext, read_dictionary, read_gold, read_pairs, read_text
from tagferry.formats.records import Bitext, Dictionary, Text
from tagferry.formats.tagset_resolution import resolve_tagset
from tagferry.pipeline.config import BuildConfig
from tagferry.tagger import Tagger
lazy from tagferry.formats.interlinear.records import load_document
lazy from tagferry.pipeline.interlinear import read_interlinear

_MAX_LISTED_LABELS = 20
_EXAMPLE_LENGTH = 50
_EXAMPLE_WORD_COUNT = 6
_NO_EVIDENCE = (
    "there is nothing to learn from. Give `bitext`, `pairs`, `interlinear`, `gold` or `fetch`, "
    "or `dictionary` together with `text`."
)


@dataclass(frozen=True, kw_only=True)
class RawInputs:
    """The user's data, as it was read."""

    tagset: TagSet
    bitexts: tuple[Bitext, ...]
    """Those of `bitext`, then those of `pairs`, then any that other inputs contain."""
    dictionaries: tuple[Dictionary, ...]
    texts: tuple[Text, ...]
    """The user's own corpus: `text` and `interlinear`, which may be partly tagged."""
    golds: tuple[Text, ...]
    source_taggers: tuple[Tagger, ...] = ()
    """One for each bitext, from `assign_source_models`."""
    fetched_dictionary: Dictionary | None = None
    """The one of `dictionaries` that was downloaded."""
    respellings: tuple[str, ...] = ()
    """The rules of each input that `adapt_spelling` has respelled."""
    credits: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def read_files(config: BuildConfig) -> RawInputs:
    """Read every input of `config` but the downloads."""
    validate_file_keys(config)
    warnings: list[str] = []
    documents = [load_document(path, config) for path in config.interlinear]
    config = resolve_tagset(config, gold=config.gold, interlinear=documents, warn=warnings.append)
    links = iter(config.links)
    bitexts = [read_bitext(*sides, config, links=next(links, None)) for sides in config.bitext]
    bitexts += [read_pairs(pairs, config, links=next(links, None)) for pairs in config.pairs]
    texts = [read_text(text, config) for text in config.text]
    for document in documents:
        interlinear = read_interlinear(document, config)
        texts.append(interlinear.text)
        bitexts += interlinear.bitexts
        warnings += interlinear.warnings
    dictionaries = [read_dictionary(dictionary, config) for dictionary in config.dictionary]
    bitexts += [bitext for dictionary in dictionaries for bitext in dictionary.examples]
    warnings += [describe_unmapped_labels(each) for each in dictionaries if each.unmapped]
    has_other_evidence = bool(bitexts or config.fetch or (texts and dictionaries))
    golds = _read_golds(config, warnings.append, is_optional=has_other_evidence)
    inputs = RawInputs(
        tagset=config.get_tagset(),
        bitexts=tuple(bitexts),
        dictionaries=tuple(dictionaries),
        texts=tuple(texts),
        golds=tuple(golds),
        credits=(config.credit,) if config.credit else (),
        warnings=tuple(warnings),
    )
    _validate_evidence(config, inputs)
    return inputs


def _read_golds(
    config: BuildConfig, warn: Callable[[str], None], *, is_optional: bool
) -> list[Text]:
    """Read the gold. One without tags is an error only if the build has nothing else."""
    allow_untagged = is_optional or len(config.gold) > 1
    golds = [read_gold(gold, config, allow_untagged=allow_untagged) for gold in config.gold]
    for gold in golds:
        if gold.segments and not gold.tag_masks:
            warn(f"{gold.name}: no word in it has a tag, so it is not used. Give it as `text`.")
    return [gold for gold in golds if gold.tag_masks]


def describe_unmapped_labels(dictionary: Dictionary) -> str:
    """Return the warning for the entries whose labels are no known part of speech."""
    counts = dictionary.unmapped.most_common(_MAX_LISTED_LABELS)
    listing = ", ".join(f"{label[:40]!r} ({count:,})" for label, count in counts)
    return (
        f"{dictionary.name}: {dictionary.unmapped.total():,} entries were left out, as "
        f"their labels are no known part of speech: {listing}. {TAG_MAP_REMEDY}"
    )


def _validate_evidence(config: BuildConfig, inputs: RawInputs) -> None:
    """Raise an error if nothing can give a word a tag, or if an option lacks its input."""
    if inputs.bitexts or config.fetch:
        return
    remedy = "Give `bitext` or `pairs`, or leave the option out."
    if config.teacher is not None:
        raise InputError(
            f"`teacher` learns the tags from parallel text, and there is none. {remedy}"
        )
    is_annotated = any(text.tag_masks or GLOSS_LAYER in text.layers for text in inputs.texts)
    if not (inputs.golds or is_annotated or (inputs.texts and inputs.dictionaries)):
        # A warning may have the cause, such as a tier of translations that was not found.
        raise InputError("\n".join([_NO_EVIDENCE, *inputs.warnings]))
    for parameter, value in ("constraints", "token"), ("type_dictionary", "projected"):
        if getattr(config, parameter) == value:
            raise InputError(
                f'`{parameter}="{value}"` takes its tags from parallel text, '
                f"and there is none. {remedy}"
            )


def describe_inputs(inputs: RawInputs) -> list[str]:
    """Return one line for each input: how it was read, its size and an example entry.

    The lines quote the user's data, so no model stores them.
    """
    return [
        *map(describe_bitext, inputs.bitexts),
        *(describe_dictionary(dictionary, inputs.tagset) for dictionary in inputs.dictionaries),
        *(describe_text(text, inputs.tagset) for text in (*inputs.texts, *inputs.golds)),
    ]


def describe_bitext(bitext: Bitext) -> str:
    """Return how a bitext was read, with its first complete pair."""
    source, target = bitext.source, bitext.target
    pairs = [pair for pair in zip(source.segments, target.segments, strict=True) if all(pair)]
    layout = " and ".join(dict.fromkeys(filter(None, (source.layout, target.layout))))
    example = " → ".join(map(_quote, pairs[0])) if pairs else ""
    return _format_description(
        f"{source.name} → {target.name}", layout, len(pairs), "pair", example
    )


def describe_dictionary(dictionary: Dictionary, tagset: TagSet) -> str:
    """Return how a dictionary was read, with an entry from its middle."""
    # The first entries are often letters, affixes or symbols.
    forms = list(dictionary.entries or dictionary.glosses)
    example = ""
    if forms:
        form = forms[len(forms) // 2]
        tags = tagset.to_labels(dictionary.entries.get(form, 0))
        glosses = map(_quote, dictionary.glosses.get(form, [])[:1])
        example = " ".join([_quote(form), *tags[:_EXAMPLE_WORD_COUNT], *glosses])
    return _format_description(dictionary.name, dictionary.layout, len(forms), "form", example)


def describe_text(text: Text, tagset: TagSet) -> str:
    """Return how a text was read, with its first segment, or its first tagged words."""
    segments = list(filter(None, text.segments))
    example = _quote(segments[0]) if segments else ""
    for words, masks in zip(text.words or [], text.tag_masks or [], strict=False):
        tagged = [
            f"{word}/{','.join(tagset.to_labels(mask))}"
            for word, mask in zip(words, masks, strict=True)
            if mask != tagset.full_mask
        ]
        if tagged:
            example = _quote(" ".join(tagged[:_EXAMPLE_WORD_COUNT]))
            break
    return _format_description(text.name, text.layout, len(segments), "segment", example)


def _format_description(name: str, layout: str, count: int, unit: str, example: str) -> str:
    size = f"{count:,} {unit}{'' if count == 1 else 's'}"
    return f"{name}: read as {layout}; {size}" + (f", such as {example}" if example else "")


def _quote(text: str) -> str:
    return repr(text if len(text) <= _EXAMPLE_LENGTH else f"{text[:_EXAMPLE_LENGTH]}…")
