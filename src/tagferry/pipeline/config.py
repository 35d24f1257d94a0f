"""The options of a build. The command line derives its own from these and their docstrings."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from tagferry.errors import InputError
from tagferry.formats.option_validation import validate_read_options, validate_type
from tagferry.formats.options import AUTO_TAGSET, ReadOptions, StrPath
from tagferry.formats.read import DictionaryInput, GoldInput, PairsInput, TextInput
from tagferry.pipeline.input_lists import is_path, normalize_inputs
from tagferry.supervision.hyperparameters import Hyperparameters
lazy from tagferry.supervision.network import CrossLingualNetwork
lazy from tagferry.tagger import Tagger

# An alias is evaluated lazily, so defining `BuildConfig` imports no compiled code.
type SourceModelInput = StrPath | Tagger
type NetworkInput = CrossLingualNetwork | None

Method = Literal["default", "paper"]
Constraints = Literal["type", "token", "coupled"]
DictionaryKind = Literal["given", "projected", "union"]
ModelKind = Literal["crf", "hmm"]

SHARED_SETTINGS = ("method", "constraints", "type_dictionary", "model", "teacher", "seed")
"""The options that `build_all` applies to all its languages."""
LIBRARY_ONLY_OPTIONS = ("hyperparameters", "network")
"""The options that have no form on the command line or in a manifest."""
_INPUT_LISTS = ("pairs", "links", "dictionary", "text", "gold", "interlinear", "source_model")
_MIN_VALUES = {"seed": 0, "jobs": 1, "review_size": 1, "cross_validate": 2}
_CHOICES = {
    "method": Method,
    "constraints": Constraints,
    "type_dictionary": DictionaryKind,
    "model": ModelKind,
}


@dataclass(frozen=True, kw_only=True)
class BuildConfig(ReadOptions):
    """What to build from, and how. Data in memory may replace the path of an input."""

    bitext: Sequence[tuple[TextInput, TextInput]] = ()
    """A source text and its translation: line-aligned files, CoNLL-U or Bibles."""
    pairs: Sequence[PairsInput] = ()
    """Both sides in one file: TSV, CSV, TMX, JSON Lines, Parquet or a spreadsheet."""
    links: Sequence[StrPath] = ()
    """Another aligner's links, one file for each bitext and then each file of pairs."""
    dictionary: Sequence[DictionaryInput] = ()
    """Words with their tags: a table, Wiktionary, UniMorph, LIFT, Toolbox or CoNLL-U."""
    text: Sequence[TextInput] = ()
    """Text in the target language alone, best of the kind that will be tagged."""
    gold: Sequence[GoldInput] = ()
    """Tagged, or partly tagged, sentences."""
    interlinear: Sequence[StrPath] = ()
    """A corpus with any of translations, glosses and tags: FLEx, ELAN, Toolbox, CLDF or CoNLL-U."""
    corrections: Sequence[StrPath] = ()
    """A review sheet with answers."""
    fetch: str | None = None
    """A language code, whose Bible and dictionary are downloaded and added."""
    source_model: Sequence[SourceModelInput] = ()
    """The tagger of the source side: one for all, or one for each. By default it is recognized."""
    teacher: StrPath | None = None
    """A multilingual encoder, by its name on Hugging Face or its directory."""

    method: Method = "default"
    """tagferry's own method, or that of Täckström et al. (2013)."""
    constraints: Constraints = "coupled"
    """Whether the dictionary (type), the projected tags (token) or both limit a word's tags."""
    type_dictionary: DictionaryKind = "given"
    """The user's dictionary, one extracted from the projected tags, or their union."""
    model: ModelKind = "crf"
    """A partially observed CRF, or an HMM with features."""
    letters: str = ""
    """Characters that count as letters in this orthography."""
    credit: str | None = None
    """A line to record in the model, such as the license of its data."""
    seed: int = 0
    """The same inputs and seed give the same tagger."""
    jobs: int | None = None
    """How many cores to use; all by default. It does not change the result."""
    cross_validate: int | None = None
    """Also measure held-out accuracy on the gold, with this many folds."""
    hyperparameters: Hyperparameters = Hyperparameters()  # noqa: RUF009
    """How the evidence is weighed, and how the model is trained."""
    network: NetworkInput = None
    """A cross-lingual network to use in place of the one in the package."""

    output: StrPath | None = None
    """Where to write the result."""
    review: StrPath | None = None
    """Where to write the review sheet."""
    review_size: int = 50
    """How many new words the sheet asks about."""
    report: StrPath | None = None
    """Where to write the report."""

    def __post_init__(self) -> None:
        for name in "bitext", *_INPUT_LISTS, "corrections":
            object.__setattr__(self, name, normalize_inputs(name, getattr(self, name)))
        for name, minimum in _MIN_VALUES.items():
            if getattr(self, name) is not None or getattr(BuildConfig, name) is not None:
                object.__setattr__(self, name, _parse_integer(name, getattr(self, name), minimum))
        for name in "columns", "tiers":
            if getattr(self, name) is None:
                object.__setattr__(self, name, frozendict())
        validate_read_options(self)
        self._validate_types()
        self._validate_method()
        bitext_count = len(self.bitext) + len(self.pairs)
        for name, counts in ("source_model", (0, 1, bitext_count)), ("links", (0, bitext_count)):
            if len(getattr(self, name)) not in counts:
                raise InputError(
                    f"`{name}` is given {len(getattr(self, name))} times for {bitext_count} "
                    "bitexts. Give it once for each `bitext`, and then once for each `pairs`."
                )

    def _validate_types(self) -> None:
        for name in "output", "review", "report", "teacher":
            validate_type(name, getattr(self, name), str | os.PathLike | None, "a path")
        for name in "fetch", "credit":
            validate_type(name, getattr(self, name), str | None, "a string")
        validate_type("letters", self.letters, str, "a string")
        validate_type("hyperparameters", self.hyperparameters, Hyperparameters, "Hyperparameters")
        if self.network is not None:
            validate_type("network", self.network, CrossLingualNetwork, "a CrossLingualNetwork")
        for model in self.source_model:
            if not is_path(model):
                validate_type("source_model", model, Tagger, "a language code, a path or a Tagger")

    def _validate_method(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if value not in get_args(choices):
                listing = ", ".join(get_args(choices))
                raise InputError(f"`{name}` is {value!r}. Choose one of: {listing}.")
            if self.method != "paper" and value != getattr(BuildConfig, name):
                raise InputError(f'`{name}` belongs to the paper\'s method. Add `method="paper"`.')
        if self.method == "paper" and self.teacher is not None:
            raise InputError('`teacher` belongs to the default method. Leave out `method="paper"`.')

    def get_job_count(self) -> int:
        """Return how many cores the build uses."""
        return self.jobs or os.process_cpu_count() or 1

    def get_input_paths(self) -> list[StrPath]:
        """Return the files that the build reads, apart from the review sheets."""
        inputs: list[object] = [side for sides in self.bitext for side in sides]
        inputs += [item for name in _INPUT_LISTS for item in getattr(self, name)]
        inputs += [self.tag_map, self.teacher, None if self.tagset == AUTO_TAGSET else self.tagset]
        return [item for item in inputs if isinstance(item, str | os.PathLike)]

    def get_settings(self) -> dict[str, Any]:
        """Return the options that a model records. None of them is a path."""
        names = "fetch", *_CHOICES, "language", "letters", "seed"
        return {name: getattr(self, name) for name in names}


def _parse_integer(parameter: str, value: Any, minimum: int) -> int:
    """Return a built-in `int` for any integer, such as NumPy's, that is at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"`{parameter}` is {value!r:.60}, but it takes an integer.")
    if value < minimum:
        raise InputError(f"`{parameter}` is {value}, and must be at least {minimum}.")
    return int(value)
