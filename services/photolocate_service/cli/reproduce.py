"""`reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from photolocate.errors import InputError
from photolocate.reports.destination import check_destination
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, shown_progress, tell


def reproduce(
    references: Annotated[
        Path, Argument(metavar="REFERENCES", help="A CSV table, or a folder of a folder a place.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The report.")],
    queries: Annotated[Path | None, Argument(metavar="QUERIES", help="Likewise.")] = None,
    oxford_truth: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Oxford Buildings' ground truth, in place of QUERIES. REFERENCES is its images.",
        ),
    ] = None,
    only_default: Annotated[
        bool, Option("--only-default", help="Measure only what groups and positions give vwg.")
    ] = False,
    jobs: options.Jobs = None,
) -> None:
    """Run the papers' experiments on your photos, and report them beside the published results."""
    from photolocate.reproduction.photo_set import load_photo_set, oxford_buildings, read_sources
    from photolocate.reproduction.report import write_reproduction

    check_destination(output, ".html")
    for given in filter(None, [references, queries, oxford_truth]):
        options.require_any([given])
    if queries and not oxford_truth:
        sources = read_sources(references), read_sources(queries)
    elif oxford_truth and not queries:
        sources = oxford_buildings(references, oxford_truth)
    else:
        raise InputError("give either QUERIES or --oxford-truth")
    with shown_progress() as progress:
        photo_set = load_photo_set(*sources, jobs, progress)
        write_reproduction(output, photo_set, only_default, jobs, progress)
    tell(f"Wrote {output}.")
    exit_if_any_failed(photo_set.failed)
