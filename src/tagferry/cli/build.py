"""`tagferry build` and `tagferry constrain`."""

from typing import Any

import tagferry
from tagferry.cli.options import BUILD_OPTIONS, Json, add_build_options
from tagferry.cli.printing import format_fields, print_json, print_table
from tagferry.cli.progress import is_quiet

_BUILD_ONLY_OPTIONS = {"review", "review_size", "report", "credit", "cross_validate"}


@add_build_options(BUILD_OPTIONS)
def build(*, json: Json = False, **options: Any) -> None:
    """Build a tagger from parallel text, dictionaries, raw text or tagged text.

    `tagferry build --bitext en.txt wo.txt --dictionary wo.tsv -o wo.model`
    """
    _validate_standard_output(options, json=json)
    info = tagferry.build(**options).info
    _print_summary(info["summary"] | {"credits": info["credits"]}, json=json)


@add_build_options(set(BUILD_OPTIONS) - _BUILD_ONLY_OPTIONS)
def constrain(*, json: Json = False, **options: Any) -> None:
    """Write the tags that the evidence allows each word, as CoNLL-U.

    `tagferry constrain --bitext en.txt wo.txt --dictionary wo.tsv -o wo.conllu`
    """
    _validate_standard_output(options, json=json)
    _print_summary(tagferry.constrain(**options), json=json)


def _validate_standard_output(options: dict[str, Any], *, json: bool) -> None:
    if json + [options.get(name) for name in ("output", "review", "report")].count("-") > 1:
        raise tagferry.OutputError(
            "two results would be mixed on standard output. Use `-` or --json only once."
        )


def _print_summary(summary: dict[str, Any], *, json: bool) -> None:
    if json:
        print_json(summary)
    elif not is_quiet():
        print_table(format_fields(summary), stderr=True)
