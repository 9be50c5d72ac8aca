"""`locate`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from photolocate.geo import Area
from photolocate.outputs.formats import Format, Row, write_rows
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Result
from photolocate_service.cli import options
from photolocate_service.cli.console import tell

COLUMNS = ["photo", "status", "lat", "lon", "radius_m", "confidence", "place", "near", "error"]


def locate(
    path: options.LibraryPath,
    sources: options.SourcePaths,
    form: options.OutputFormat = Format.TABLE,
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
    within: Annotated[
        str | None, typer.Option(metavar="LAT,LON,KM", help="Search only this circle.")
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Estimate where photos were taken, from their pixels alone."""
    from photolocate.inputs.sources import find_photos
    from photolocate.library import Library

    library, area = Library.open(path), Area.parse(within) if within else None
    options.require_any(sources)
    if pending := library.info().pending:
        tell(f"{pending} stored photos are not searchable yet; `photolocate index` finishes them.")
    photos = [source.path for source in find_photos(sources)]
    print_results(
        library.locate_many(photos, min_confidence=min_confidence, within=area, jobs=jobs), form
    )


def print_results(results: Iterable[Result], form: Format) -> None:
    statuses: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for result in results:
            statuses[result.status] += 1
            if result.error:
                tell(f"failed: {result.error}")
            yield result.to_dict()

    write_rows(rows(), COLUMNS, form, sys.stdout)
    if statuses.total() != 1:
        tell(
            f"{statuses['located']} located, {statuses['unknown']} unknown, {statuses['error']} failed."
        )
    if statuses["error"]:
        raise typer.Exit(1)
