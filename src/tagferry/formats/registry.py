"""The registry of input formats: how each is detected, and which modules read it.

A format is one entry of `FORMATS`. For each of its roles, the entry names a module under
`tagferry.formats` that defines `read_<role>(file: InputFile, options: ReadOptions)`; `read_gold`
also takes the `Labels`. A module is imported on first use, so detection loads no parser library.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tagferry.errors import InputError
from tagferry.formats.input_file import FileHead, InputFile
from tagferry.formats.options import ReadOptions
lazy from tagferry.formats.bibles import usfm, vref
lazy from tagferry.formats.corpora import conllu
lazy from tagferry.formats.dictionaries import toolbox, unimorph
lazy from tagferry.formats.interlinear import toolbox as interlinear_toolbox

type Role = Literal["text", "pairs", "gold", "dictionary", "interlinear"]
"""What a file is given as. Each side of a bitext is a text."""


@dataclass(frozen=True)
class Format:
    """An entry of the registry. One without readers is only recognized, and refused by name."""

    name: str
    description: str
    """A noun phrase with its article, for messages."""
    readers: Mapping[Role, str] = frozendict()
    matches: Callable[[FileHead], bool] = lambda head: False
    """Whether a file's content is in this format."""
    suffixes: tuple[str, ...] = ()
    """The extensions that identify the format if no format matches the content."""
    is_plain_text: bool = False
    """Whether a matching file may as well be ordinary lines or a table, so is never refused."""

    def read(self, role: Role, file: InputFile, options: ReadOptions, *arguments: object) -> Any:
        """Read a file in one of this format's roles."""
        module = import_module(f"tagferry.formats.{self.readers[role]}")
        return getattr(module, f"read_{role}")(file, options, *arguments)


def _is_json_lines(head: FileHead) -> bool:
    return head.search(r'\A\s*\{\s*"(?:[^"\\]|\\.)*"\s*:')


def _is_markup(head: FileHead) -> bool:
    if head.search(r"(?i)\A\s*<(\?xml|!doctype|html[\s>])"):
        return True
    return bool(head.xml_root) and "</" in head.text and _has_mostly(head, r"\s*<")


def _has_mostly(head: FileHead, pattern: str) -> bool:
    """Return whether most of the filled lines start with a regular expression."""
    lines = [line for line in head.lines if line.strip()]
    return 2 * sum(bool(re.match(pattern, line)) for line in lines) > len(lines)


_CLDF_EXAMPLES_HEADER = r'(?i)\A(?:.*\n){0,5}(?:.*[,;\t])? *"?Primary[_ ]Text"? *(?:[,;\t]|$)'
_TABLE_READERS: Mapping[Role, str] = {
    "text": "corpora.table_text",
    "pairs": "corpora.pairs",
    "gold": "corpora.tagged_table",
    "dictionary": "dictionaries.word_list",
}
_INTERLINEAR_READERS: Mapping[Role, str] = {
    "text": "interlinear.records",
    "gold": "interlinear.records",
}

FORMATS = (
    Format(
        "parquet",
        "a Parquet file",
        {"text": "corpora.parquet", "pairs": "corpora.parquet"},
        lambda head: head.text.startswith("PAR1\x15"),
        (".parquet",),
    ),
    Format("spreadsheet", "a spreadsheet", _TABLE_READERS, lambda head: head.is_spreadsheet),
    Format(
        "document",
        "a word-processor document",
        matches=lambda head: head.text.startswith("{\\rtf"),
        suffixes=(".docx", ".doc", ".odt"),
    ),
    Format(
        "tmx",
        "a TMX translation memory",
        {"pairs": "corpora.tmx"},
        lambda head: head.xml_root == "tmx",
        (".tmx",),
    ),
    Format(
        "lift",
        "a LIFT lexicon",
        {"dictionary": "dictionaries.lift"},
        lambda head: head.xml_root == "lift",
        (".lift",),
    ),
    Format(
        "flextext",
        "a FLEx interlinear text",
        {**_INTERLINEAR_READERS, "interlinear": "interlinear.flextext"},
        lambda head: head.xml_root == "document" and "<interlinear-text" in head.text,
        (".flextext",),
    ),
    Format(
        "elan",
        "an ELAN file",
        {**_INTERLINEAR_READERS, "interlinear": "interlinear.elan"},
        lambda head: head.xml_root == "ANNOTATION_DOCUMENT",
        (".eaf",),
    ),
    Format(
        "osis",
        "an OSIS Bible",
        {"text": "bibles.osis"},
        lambda head: head.xml_root == "osis",
        (".osis",),
    ),
    Format(
        "toolbox-text",
        "a Toolbox interlinear text",
        {**_INTERLINEAR_READERS, "interlinear": "interlinear.toolbox"},
        lambda head: "\\" in head.text and interlinear_toolbox.is_toolbox_text(head.lines),
    ),
    Format(
        "usfm",
        "a USFM Bible",
        {"text": "bibles.usfm"},
        lambda head: usfm.is_usfm(head),
        (".usfm", ".sfm", ".ptx"),
    ),
    Format(
        "toolbox",
        "a Toolbox lexicon",
        {"dictionary": "dictionaries.toolbox"},
        lambda head: "\\" in head.text and toolbox.is_toolbox(head.lines),
    ),
    Format(
        "conllu",
        "a CoNLL-U file",
        {
            "text": "corpora.conllu",
            "gold": "corpora.conllu",
            "dictionary": "corpora.conllu",
            "interlinear": "interlinear.conllu",
        },
        lambda head: "\t" in head.text and conllu.is_conllu(head.lines),
        (".conllu",),
    ),
    Format(
        "jsonl",
        "a JSON Lines file",
        {"text": "corpora.jsonl", "pairs": "corpora.jsonl"},
        _is_json_lines,
        (".jsonl", ".ndjson", ".json"),
    ),
    Format(
        "kaikki",
        "a Wiktionary extract",
        {"dictionary": "dictionaries.kaikki"},
        _is_json_lines,
        (".jsonl", ".json"),
    ),
    Format(
        "cldf-examples",
        "a CLDF example table",
        {**_INTERLINEAR_READERS, "pairs": "corpora.pairs", "interlinear": "interlinear.cldf"},
        lambda head: head.search(_CLDF_EXAMPLES_HEADER),
    ),
    Format(
        "json",
        "a JSON array, not JSON Lines with one object per line",
        matches=lambda head: head.search(r'\A\s*\[\s*(\{\s*"|\[\s*"|"[^"]*"\s*[,\]]\s*("|$))'),
    ),
    Format("xml", "an XML or HTML document", matches=_is_markup),
    Format(
        "sfm",
        "a file of backslash markers, but neither Toolbox text nor USFM with an \\id line",
        matches=lambda head: _has_mostly(head, r"\\\w+( |$)"),
    ),
    Format(
        "unimorph",
        "a UniMorph table",
        {"dictionary": "dictionaries.unimorph"},
        lambda head: unimorph.is_unimorph(head.lines),
        is_plain_text=True,
    ),
    Format(
        "vref",
        "a Bible with one verse per line",
        {"text": "bibles.vref"},
        lambda head: vref.is_vref(head),
        is_plain_text=True,
    ),
    Format("table", "a table", _TABLE_READERS, suffixes=(".csv", ".tsv"), is_plain_text=True),
    Format("lines", "plain text", {"text": "corpora.lines"}, is_plain_text=True),
)
_FORMATS_BY_NAME = frozendict({format.name: format for format in FORMATS})
_DEFAULT_FORMATS: Mapping[Role, str] = {
    "text": "lines",
    "pairs": "table",
    "gold": "table",
    "dictionary": "table",
}
_ROLE_NOUNS: Mapping[Role, str] = {
    "text": "text",
    "pairs": "sentence pairs",
    "gold": "tagged text",
    "dictionary": "a dictionary",
    "interlinear": "interlinear text",
}
_DELIMITED_PAIRS_FORMATS = ("tsv", "csv", "bars")


def detect_formats(head: FileHead, role: Role | None = None) -> list[Format]:
    """Return the formats that a file may be in, best first. Ordinary text has none.

    With a `role`, the plain-text formats that cannot be read in it are not considered.
    """
    formats = [f for f in FORMATS if role is None or role in f.readers or not f.is_plain_text]
    by_suffix = [format for format in formats if head.suffix in format.suffixes]
    by_content = [format for format in formats if format.matches(head)]
    # Agreement of both comes first, as several formats may match the content.
    return sorted(by_content, key=lambda format: format not in by_suffix) or by_suffix


def select_format(
    file: InputFile, role: Role, name: str | None = None, *, default: str | None = None
) -> Format:
    """Return the format called `name`, else the detected one, which must support `role`."""
    if name:
        return _FORMATS_BY_NAME[name]
    detected = detect_formats(file.head, role)
    # A plain-text format never reads a file that is recognized as structured.
    candidates = [format for format in detected if not format.is_plain_text] or detected
    if readable := [format for format in candidates if role in format.readers]:
        return readable[0]
    if detected:
        raise _create_role_error(file, role, candidates[0])
    if default := default or _DEFAULT_FORMATS.get(role):
        return _FORMATS_BY_NAME[default]
    expected = ", ".join(format.description for format in FORMATS if role in format.readers)
    raise InputError.at_line(file.name, None, f"`{role}` takes one of these: {expected}.")


def _create_role_error(file: InputFile, role: Role, format: Format) -> InputError:
    if Path(file.path).is_dir():
        return InputError.at_line(file.name, None, "this is a directory. Name a file inside it.")
    parameters = [f"`{other}`" for other in reversed(list(format.readers))]
    if format.readers.get("text", "").startswith("bibles"):
        parameters.insert(0, "a side of `bitext`")
    remedy = f"Give it as {' or '.join(parameters)}." if parameters else "Convert it first."
    problem = f"this is {format.description}, which cannot be read as {_ROLE_NOUNS[role]}."
    return InputError.at_line(file.name, None, f"{problem} {remedy}")


class FormatNames(NamedTuple):
    """The formats that the options name, by their names in `FORMATS`."""

    source: str | None
    target: str | None
    pairs: str | None
    dictionary: str | None


def parse_format_options(options: ReadOptions) -> FormatNames:
    """Validate the options that name formats."""

    def parse(name: str | None, role: Role, parameter: str, *aliases: str) -> str | None:
        choices = [*aliases, *(format.name for format in FORMATS if role in format.readers)]
        name = validate_format(name, choices, parameter)
        return "table" if name in aliases else name

    source, _, target = (options.bitext_format or "").partition(",")
    return FormatNames(
        parse(source, "text", "bitext_format"),
        parse(target or source, "text", "bitext_format"),
        parse(options.pairs_format, "pairs", "pairs_format", *_DELIMITED_PAIRS_FORMATS),
        parse(options.dictionary_format, "dictionary", "dictionary_format"),
    )


def validate_format(name: str | None, choices: Sequence[str], parameter: str) -> str | None:
    """Return the normalized name of the format that `parameter` selects, if any."""
    if name and name.strip().lower() not in choices:
        raise InputError(
            f"`{parameter}` is {name!r}, which is not a format. Choose from {', '.join(choices)}."
        )
    return name.strip().lower() if name else None
