"""The report: one HTML file that needs no network. Its script renders the embedded JSON."""

import hashlib
import heapq
import json
import os
import time
import zlib
from base64 import b64encode
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from string import Template

from tagferry.formats.files import StrPath, atomic_write
from tagferry.formats.records import Text
from tagferry.formats.sheet import Sheet
from tagferry.formats.sheet.answers import get_label_separator
from tagferry.formats.sheet.rows import ANSWER, KEY, REVISION, WORD
from tagferry.formats.sheet.writing import format_table
from tagferry.review.audit import estimate_accuracy
from tagferry.review.bundling import bundle_modules, read_asset
from tagferry.review.diagnostics import Json, create_overview
from tagferry.review.presentation import describe_accuracy, describe_tags
from tagferry.review.profiles import Profile
from tagferry.review.tagged_corpus import TaggedCorpus

_STYLESHEETS = (
    "shared/base.css",
    "shared/tags.css",
    "shared/editor.css",
    "shared/overview.css",
    "report/report.css",
)
_SKETCH_SIZE = 64
_SKETCHED_SEGMENT_COUNT = 2000
_SHINGLE_LENGTH = 16


def write_report(
    path: StrPath, tagged: TaggedCorpus, sheet: Sheet, profiles: Mapping[str, Profile]
) -> None:
    """Write the report atomically. It asks about the words of `sheet`."""
    config, inputs = tagged.build.config, tagged.build.inputs
    texts = [*inputs.texts, *(bitext.target for bitext in inputs.bitexts), *inputs.golds]
    sheet_path = Path(config.review or next(iter(config.corrections), "sheet"))
    data = {
        "name": config.language or Path(texts[0].name).name,
        "buildTime": time.time_ns() // 1_000_000,
        "sketches": list(map(_compute_sketch, texts)),
        "corrections": [os.fspath(path) for path in config.corrections],
        "tags": describe_tags(sheet.tagset),
        "accuracy": describe_accuracy(estimate_accuracy(tagged, {})),
        "overview": create_overview(tagged),
        "sheet": _describe_sheet(sheet, profiles) | {"fileName": f"{sheet_path.stem}.csv"},
    }
    style, script = "".join(map(read_asset, _STYLESHEETS)), bundle_modules("report/main.js")
    page = Template(read_asset("report/index.html")).substitute(
        style=style,
        style_hash=_compute_csp_hash(style),
        script=script,
        script_hash=_compute_csp_hash(script),
        # Without `<`, no text can end the element that contains it.
        data=json.dumps(data, ensure_ascii=False, default=vars).replace("<", "\\u003c"),
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _compute_csp_hash(content: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(content.encode()).digest()).decode()}"


def _compute_sketch(text: Text) -> list[int]:
    """Return a bottom-k MinHash sketch, most of which survives corrections to the text."""
    segments = islice(filter(None, text.segments), _SKETCHED_SEGMENT_COUNT)
    hashes = {
        zlib.crc32(segment[start : start + _SHINGLE_LENGTH].encode(errors="replace"))
        for segment in segments
        for start in range(max(len(segment) - _SHINGLE_LENGTH, 0) + 1)
    }
    return heapq.nsmallest(_SKETCH_SIZE, hashes)


def _describe_sheet(sheet: Sheet, profiles: Mapping[str, Profile]) -> Json:
    """Include the sheet's own cells, so that the page saves the same sheet with new answers."""
    header_rows, body_rows = format_table(sheet)
    columns = {"word": WORD, "answer": ANSWER, "key": KEY, "revision": REVISION}
    return {
        "separator": sheet.separator,
        "labelSeparator": get_label_separator(sheet.tagset),
        "headerRows": header_rows,
        "columns": {field: sheet.ensure_column(name) for field, name in columns.items()},
        "rows": [
            {
                "word": row.word,
                "labels": sheet.parse_labels(row),
                "time": row.revision.latest if row.revision else None,
                "profile": profiles.get(row.word),
                "cells": cells,
            }
            for row, cells in zip(sheet.rows, body_rows, strict=True)
        ],
    }
