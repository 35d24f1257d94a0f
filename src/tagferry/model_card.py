"""A model card: Markdown with YAML front matter, as the Hugging Face Hub reads it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tagferry.errors import InputError
from tagferry.evaluation import TRAINING_DATA_WARNING, Evaluation
from tagferry.formats.files import StrPath
from tagferry.tagger import Tagger, load

MODEL_CONTENTS = (
    "This model holds the vocabulary of its inputs: every word as a hash, which anyone can test "
    "for a given word, and annotated words and tokenization rules in the clear. "
    "It holds no sentence and no file path."
)
_MEASUREMENTS = {
    "cross_validation": "Cross-validation on the gold",
    "audit": "Audit of random tokens",
}
"""The keys of a build's summary that hold an accuracy estimate, with their descriptions."""
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_<>\[\]|#]")


def create_model_card(tagger: Tagger | StrPath, evaluation: Evaluation | None = None) -> str:
    """Describe a tagger's inputs, licenses, settings and any measured accuracy."""
    tagger = tagger if isinstance(tagger, Tagger) else load(tagger)
    info, language = tagger.info, tagger.info["settings"].get("language")
    metadata = {
        "library_name": "tagferry",
        "pipeline_tag": "token-classification",
        "tags": ["tagferry", "part-of-speech"],
    } | ({"language": language} if language else {})
    inputs = [(one["role"], f"{one['size']:,}", one["sha256"][:12]) for one in info["inputs"]]
    settings = {name: value for name, value in info["settings"].items() if value not in (None, "")}
    tagset = tagger.tagset
    labels = zip(
        tagset.labels, (tag or "" for tag in tagset.upos), tagset.descriptions, strict=True
    )
    sections = {
        "Use": '```python\nimport tagferry\n\ntagger = tagferry.load("FILE.model")\n'
        'print(tagger.tag("Some text."))\n```',
        "Accuracy": _describe_accuracy(info["summary"], evaluation),
        "Tag set": "The 17 tags of Universal Dependencies (UPOS)."
        if tagset.is_upos
        else _format_table(("Label", "UPOS", "Description"), labels),
        "Inputs": _format_table(("Role", "Entries", "SHA-256"), inputs) + f"\n\n{MODEL_CONTENTS}",
        "Licenses and credits": "\n".join(f"- {_escape_text(line)}" for line in info["credits"])
        or "None were recorded. The licenses of the inputs may limit how this model is shared.",
        "Settings": _format_table(("Setting", "Value"), settings.items()),
    }
    # JSON values are valid YAML, and quoting keeps a code such as `no` a string.
    front_matter = "".join(f"{key}: {json.dumps(value)}\n" for key, value in metadata.items())
    title = f"# A part-of-speech tagger{f' for {_escape_text(language)}' if language else ''}"
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"---\n{front_matter}---\n\n{title}\n\nBuilt with tagferry {info['tagferry']}.\n{body}"


def _describe_accuracy(summary: Mapping[str, Any], evaluation: Evaluation | None) -> str:
    estimates = {name: summary[key] for key, name in _MEASUREMENTS.items() if summary.get(key)}
    if evaluation:
        if evaluation.is_training_data:
            raise InputError(f"a model card needs held-out scores, but {TRAINING_DATA_WARNING}")
        estimates[f"{evaluation.words:,} gold words"] = vars(evaluation.accuracy)
    rows = [
        (name, f"{estimate['value']:.1%}", f"{estimate['low']:.1%} to {estimate['high']:.1%}")
        for name, estimate in estimates.items()
    ]
    return (
        _format_table(("Measured on", "Accuracy", "95% interval"), rows)
        if rows
        else "Not measured."
    )


def _format_table(header: tuple[str, ...], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *(map(_escape_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _escape_text(value: object) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(str(value).split()))
