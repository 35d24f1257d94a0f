"""`tagferry info`."""

from typing import Annotated

from cyclopts import Parameter

import tagferry
from tagferry.cli.options import File, Json
from tagferry.cli.printing import format_fields, print_json, print_table
lazy from tagferry.model_card import MODEL_CONTENTS


def info(
    model: File,
    /,
    *,
    json: Json = False,
    card: Annotated[bool, Parameter(show_default=False)] = False,
    gold: Annotated[File | None, Parameter(metavar="FILE")] = None,
) -> None:
    """Show what a model was built from, and what it holds.

    Args:
        model: A model file, or the code of a packaged model, such as `en`.
        card: Print a model card in Markdown, for the README.md of a Hugging Face repository.
        gold: With --card, held-out gold on which to measure the card's accuracy.
    """
    if (gold and not card) or (json and card):
        raise tagferry.InputError("--gold needs --card, and --json cannot be combined with it.")
    tagger = tagferry.load(model)
    if card:
        evaluation = tagferry.evaluate(tagger, gold) if gold else None
        print(tagferry.create_model_card(tagger, evaluation), end="")
    elif json:
        words = sorted(tagger.tokenizer.rules.list_words())
        contents = {"tags": tagger.tags, "contents": MODEL_CONTENTS, "tokenizer_words": words}
        print_json(tagger.info | contents)
    else:
        print_table(_format_info(tagger))
        print(f"\n{MODEL_CONTENTS}")


def _format_info(tagger: tagferry.Tagger) -> list[tuple[str, str]]:
    info = tagger.info
    inputs = [
        f"{entry['role']}: {entry['size']:,} entries, checksum {entry['sha256'][:12]}"
        for entry in info["inputs"]
    ]
    return format_fields(
        {"built_by": f"tagferry {info['tagferry']}"}
        | {name: str(value) for name, value in info["settings"].items() if value is not None}
        | {"tags": " ".join(tagger.tags), "inputs": inputs}
        | info["summary"]
        | {"credits": info["credits"]}
    )
