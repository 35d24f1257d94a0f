"""The functions that take the options of a build as keywords, and write its outputs."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from tagferry.errors import InputError
from tagferry.formats.corpora.conllu import format_allowed
from tagferry.formats.files import atomic_write, validate_outputs
from tagferry.formats.sheet import validate_not_sheets
from tagferry.pipeline.build import prepare_annotated_build
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.lattice import build_lattice
from tagferry.tagger import Tagger
lazy from tagferry.review.outputs import validate_review_outputs, write_review_outputs


def _accept_keywords[**Options, Result](
    create_config: Callable[Options, BuildConfig],
) -> Callable[[Callable[[BuildConfig], Result]], Callable[Options, Result]]:
    """Turn a function of a `BuildConfig` into one of its fields, with that as its signature."""

    def decorate(function: Callable[[BuildConfig], Result]) -> Callable[Options, Result]:
        @wraps(function)
        def call(*arguments: Options.args, **keywords: Options.kwargs) -> Result:
            return function(create_config(*arguments, **keywords))

        result = inspect.signature(function).return_annotation
        signature = inspect.signature(create_config).replace(return_annotation=result)
        vars(call)["__signature__"] = signature
        return call

    return decorate


@_accept_keywords(BuildConfig)
def build(config: BuildConfig) -> Tagger:
    """Build a tagger, and write the outputs that are named. `BuildConfig` has the options."""
    validate_outputs([config.output, config.review, config.report], config.get_input_paths())
    validate_not_sheets([config.output, config.report])
    has_review_outputs = config.review is not None or config.report is not None
    if has_review_outputs:
        validate_review_outputs(config)
    prepared, annotations = prepare_annotated_build(config)
    tagger = prepared.train_and_validate(annotations)
    if config.output is not None:
        tagger.save(config.output)
    if has_review_outputs:
        write_review_outputs(prepared, annotations, tagger)
    return tagger


@_accept_keywords(BuildConfig)
def constrain(config: BuildConfig) -> dict[str, Any]:
    """Write each word's allowed tags to `output` as CoNLL-U, and return the build's summary."""
    if config.output is None:
        raise InputError("constrain needs `output`, the file to write.")
    validate_outputs([config.output], config.get_input_paths())
    validate_not_sheets([config.output])
    prepared, annotations = prepare_annotated_build(config)
    data, text = prepared.data, prepared.data.corpus.text
    masks = data.tagset.pack_masks(build_lattice(config, data, annotations).get_allowed_tags())
    sentences = zip(text.to_sentences(), text.split_by_sentence(masks), strict=True)
    with atomic_write(config.output) as file:
        file.writelines(map(str.encode, format_allowed(sentences, data.tagset)))
    summary: dict[str, Any] = data.info["summary"] | {"answers": len(annotations.types)}
    return summary
