"""`tagferry languages`."""

from dataclasses import asdict

from tagferry.cli.options import Json
from tagferry.cli.printing import print_json, print_table
from tagferry.errors import InputError
lazy from tagferry.sources.ebible import search_languages


def languages(query: str = "", /, *, json: Json = False) -> None:
    """Search eBible's catalog for the languages and translations that `build --fetch` takes.

    Args:
        query: A language code, or part of a name or of a translation's id. Without it, all
            languages are listed.
    """
    matches = [(rows[0], [row.id for row in rows]) for rows in search_languages(query)]
    if json:
        print_json([asdict(first) | {"ids": ids} for first, ids in matches])
    elif matches:
        print_table(
            [
                (
                    first.code,
                    first.name,
                    first.own_name,
                    first.verses,
                    first.copyright,
                    " ".join(ids),
                )
                for first, ids in matches
            ],
            header=("Code", "Language", "Own name", "Verses", "Copyright", "Translations"),
        )
    else:
        raise InputError(
            f"eBible has no free translation into {query!r}. Try another name, or a part of it."
        )
