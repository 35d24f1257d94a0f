"""`tagferry build-all`."""

from dataclasses import asdict
from typing import Annotated, Any

from cyclopts import Parameter

from tagferry.cli.options import File, Json, add_build_options
from tagferry.cli.printing import print_json, print_table
from tagferry.cli.progress import show_only
from tagferry.errors import TagferryError
from tagferry.pipeline.config import SHARED_SETTINGS
lazy from tagferry.pipeline import batch

_SUMMARY_COLUMNS = {
    "pairs_used": "Pairs",
    "aligned_share": "Aligned",
    "dictionary_coverage": "Dictionary",
}


@add_build_options(SHARED_SETTINGS)
def build_all(
    manifest: File,
    /,
    *,
    output: Annotated[File, Parameter(alias="-o", metavar="DIR")],
    jobs: Annotated[int | None, Parameter(metavar="N")] = None,
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    json: Json = False,
    **settings: Any,
) -> None:
    """Build every language of a manifest, except those that are up to date.

    Args:
        manifest: A TOML file with a table of inputs for each language.
        output: The directory that gets a NAME.model for each language.
        jobs: How many cores to use; all by default. With a scheduler, how many for each language.
        scheduler: A Dask scheduler, whose workers see the inputs at the same paths.
    """
    show_only(lambda record: not batch.is_inside_build() or record.name == "tagferry.compile")
    outcomes = batch.build_all(manifest, output, jobs=jobs, scheduler=scheduler, **settings)
    if json:
        print_json([asdict(outcome) for outcome in outcomes])
    else:
        print_table(
            [
                (
                    o.language,
                    o.group or "",
                    o.status,
                    *map(o.summary.get, _SUMMARY_COLUMNS),
                    o.accuracy,
                )
                for o in outcomes
            ],
            header=("Language", "Group", "Status", *_SUMMARY_COLUMNS.values(), "Accuracy on dev"),
        )
        for line in dict.fromkeys(line for outcome in outcomes for line in outcome.credits):
            print(line)
    if failures := [f"{o.language}: {o.error}" for o in outcomes if o.error]:
        heading = f"{len(failures)} of {len(outcomes)} languages failed."
        raise TagferryError("\n".join([heading, *failures]))
