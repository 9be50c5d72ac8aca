"""`geotag`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from photolocate.errors import InputError
from photolocate.geotag.proposal import (
    MATCH_RADIUS_M,
    MAX_MINUTES,
    MIN_CONFIDENCE,
    TIME_RADIUS_M,
    Proposal,
    Rules,
    SidecarName,
)
from photolocate.inputs.source import printable
from photolocate.outputs.formats import Format, Row, write_rows
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, shown_progress, tell

COLUMNS = [
    *("photo", "status", "lat", "lon", "radius_m", "confidence"),
    *("basis", "place", "near", "note"),
]


def geotag(
    path: options.LibraryPath,
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="SOURCE", help="Photos, folders of photos, or CSV tables."),
    ] = None,
    write: Annotated[bool, Option("--write", help="Save the positions as XMP sidecars.")] = False,
    in_place: Annotated[
        bool, Option("--in-place", help="With --write: save them in the photos instead.")
    ] = False,
    reviewed: Annotated[
        Path | None,
        Option("--from", metavar="CSV", help="Take the positions from a reviewed dry run."),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace positions that photos already have.")
    ] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest run that wrote.")] = False,
    sidecar_name: Annotated[
        SidecarName, Option(help="Name new sidecars IMG.jpg.xmp (full) or IMG.xmp.")
    ] = SidecarName.FULL,
    min_confidence: options.MinConfidence = MIN_CONFIDENCE,
    max_radius: Annotated[
        int | None,
        Option(
            metavar="METRES",
            help="Give no position with a wider radius.",
            show_default=f"{MATCH_RADIUS_M} for a match, {TIME_RADIUS_M} by time",
        ),
    ] = None,
    max_minutes: Annotated[
        float, Option(help="How far apart in time a photo may be placed by another; 0 for never.")
    ] = MAX_MINUTES,
    form: options.OutputFormat = Format.TABLE,
    jobs: options.Jobs = None,
) -> None:
    """Give positions to photos that have none. Without --write, only show them."""
    from photolocate.geotag import journal, plan, review, writing
    from photolocate.library import Library

    if undo and (sources or reviewed or in_place or overwrite):
        raise InputError("--undo takes back a whole run; give it the library and nothing else")
    if not (undo or sources or reviewed):
        raise InputError("name the photos to geotag, or give --from or --undo")
    if in_place and not write:
        raise InputError("--in-place changes the photos, so it needs --write as well")
    library = Library.open(path)
    rules = Rules(min_confidence, max_radius, max_minutes, overwrite)
    if undo:
        report = journal.undo(library)
        tell(f"{report.restored} files restored.")
        exit_if_any_failed(report.failed)
        return
    if sources:
        options.require_any(sources)
    proposals: Iterable[Proposal]
    if reviewed:
        proposals = review.read_reviewed(reviewed, sources or (), overwrite=overwrite)
    else:
        with shown_progress() as progress:
            proposals = plan.propose(library, sources or (), rules, jobs=jobs, progress=progress)
    if write:
        proposals = writing.write(
            library, proposals, in_place=in_place, overwrite=overwrite, sidecar_name=sidecar_name
        )
    # In a collection, the tagged photos would bury the few that a person reads the table for.
    _print_proposals(proposals, form, show_tagged=form is not Format.TABLE or bool(reviewed))


def _print_proposals(proposals: Iterable[Proposal], form: Format, show_tagged: bool) -> None:
    statuses: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for proposal in proposals:
            statuses[proposal.status] += 1
            if proposal.status == "tagged" and not show_tagged:
                continue
            row = proposal.to_dict()
            if proposal.status == "error":
                tell(f"failed: {proposal.note}")
            elif proposal.status == "doubted":
                tell(f"doubted: {row['photo']}: {proposal.note}")
            if form is Format.CSV:  # For --from, wherever the table is saved.
                row["photo"] = printable(proposal.source.path.absolute())
            yield row

    write_rows(rows(), COLUMNS, form, sys.stdout)
    names = {"tagged": "already tagged", "error": "failed"}
    counts = (f"{count} {names.get(status, status)}" for status, count in statuses.most_common())
    tell(f"{', '.join(counts) or 'No photos to geotag'}.")
    if statuses["proposed"]:
        tell("This was a dry run; --write saves the positions.")
    if statuses["written"]:
        tell("`photolocate geotag LIBRARY --undo` takes this run back.")
    if statuses["error"]:
        raise Exit(1)
