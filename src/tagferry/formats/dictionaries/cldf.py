"""What a CLDF table of entries or forms has beyond a word list: languages and variants."""

from collections.abc import Iterator

from tagferry.errors import InputError
from tagferry.formats.dictionaries.entries import Entry
from tagferry.formats.table import Table


def select_language(table: Table, language: str | None) -> Table:
    """Return the rows of one language, if the `Language_ID` column has several."""
    if "Language_ID" not in table.headers:
        return table
    cells = table.columns[table.headers.index("Language_ID")]
    identifiers = list(dict.fromkeys(filter(None, cells)))
    if len(identifiers) < 2:
        return table
    if language not in identifiers:
        listing = ", ".join(map(repr, identifiers[:20]))
        problem = f"this table has entries in {len(identifiers):,} languages: {listing}."
        remedy = f'Select one, as in `language="{identifiers[0]}"`.'
        raise InputError.at_line(table.name, None, f"{problem} {remedy}")
    return table.select_rows([index for index, cell in enumerate(cells) if cell == language])


def get_variants(table: Table, labels: list[str]) -> Iterator[Entry]:
    """Yield the forms in the `Variant_Form` column, under the label of their row."""
    if "Variant_Form" in table.headers:
        cells = table.columns[table.headers.index("Variant_Form")]
        for line, cell, label in zip(table.lines, cells, labels, strict=True):
            yield from ((line, form.strip(), label) for form in cell.split(";") if label)
