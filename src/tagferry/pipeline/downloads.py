"""Add the Bibles and the dictionary that `fetch` downloads to the inputs of a build."""

import logging
from dataclasses import replace
from itertools import islice

from tagferry.errors import InputError
from tagferry.formats.options import ReadOptions
from tagferry.formats.read import read_bitext, read_dictionary
from tagferry.formats.tag_map import read_tag_map
from tagferry.pipeline.config import BuildConfig
from tagferry.pipeline.reading import RawInputs
lazy from tagferry.sources.fetch import fetch

logger = logging.getLogger(__name__)

_SAMPLE_SIZE = 1000


def add_downloads(config: BuildConfig, inputs: RawInputs) -> RawInputs:
    """Return the inputs with the downloads of `config.fetch`, if it is given."""
    if not config.fetch:
        return inputs
    fetched = fetch(config.fetch, sample=_sample_target_text(inputs), progress=_log_progress)
    # The user's encodings, formats and columns describe only the user's own files.
    tag_map = read_tag_map(config.tag_map or {}, replace(config, tagset=inputs.tagset))
    options = ReadOptions(tag_map=tag_map, tagset=inputs.tagset)
    bitext = read_bitext(fetched.source.path, fetched.target.path, options)
    credits = (f"{name}: {line}" for name, line in fetched.copyrights.items())
    inputs = replace(
        inputs,
        bitexts=(*inputs.bitexts, bitext),
        credits=(*inputs.credits, *credits),
        warnings=(*inputs.warnings, *fetched.notices),
    )
    if fetched.dictionary is None:
        return inputs
    try:
        dictionary = read_dictionary(fetched.dictionary.path, options)
    except InputError as error:
        warning = f"The downloaded dictionary is not used. {error}"
        return replace(inputs, warnings=(*inputs.warnings, warning))
    dictionaries = (*inputs.dictionaries, dictionary)
    return replace(inputs, dictionaries=dictionaries, fetched_dictionary=dictionary)


def _sample_target_text(inputs: RawInputs) -> str:
    """Return text from the user's own corpus or, if there is none, from the other inputs."""
    texts = inputs.texts + inputs.golds or [bitext.target for bitext in inputs.bitexts]
    collections = [text.segments for text in texts] or [
        list(dictionary.entries) for dictionary in inputs.dictionaries
    ]
    return " ".join(
        segment
        for segments in collections
        for segment in islice(filter(None, segments), _SAMPLE_SIZE)
    )


def _log_progress(description: str, done: int, total: int) -> None:
    logger.info(description, extra={"done": done, "total": total})
